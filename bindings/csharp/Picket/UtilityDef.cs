using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace Picket
{
    /// <summary>A utility set. What is left null takes the default of a file.</summary>
    public sealed class UtilityDef
    {
        public float? Margin, BackOff, Interval;
        public List<UtilityAction> Actions;

        public UtilityDef(params UtilityAction[] actions) { Actions = actions.ToList(); }

        internal uint Build(AssetSet assets)
        {
            var items = new ItemBuilder(assets);
            uint set = items.Put(items.Map(), "actions", items.List(Actions.Select(action => action.Build(items))));
            items.Put(set, "margin", items.Number(Margin));
            items.Put(set, "back_off", items.Number(BackOff));
            return items.Put(set, "interval", items.Number(Interval));
        }
    }

    /// <summary>Something to do, and the considerations that score it.</summary>
    public sealed class UtilityAction
    {
        public string Name;
        public float Weight = 1;
        /// <summary>
        /// "allies", "squad_mates", "threats", "links" or a registered list, to score it once for each.
        /// </summary>
        public string ForEach;
        /// <summary>Leaves out targets that are farther than this many metres; null is any distance.</summary>
        public float? Range;
        /// <summary>For "links": only those with this tag; or null.</summary>
        public string Tag;
        /// <summary>
        /// Nodes that run at once, each as a file would have it: "shoot", or "{move_to: target.position}".
        /// </summary>
        public List<string> Methods;
        public List<Consideration> Considerations = new List<Consideration>();

        public UtilityAction(string name, params string[] methods)
        {
            Name = name;
            Methods = methods.ToList();
        }

        /// <summary>Adds a consideration. With no keys, the input itself is the score.</summary>
        public UtilityAction Consider(string input, params CurveKey[] keys)
        {
            Considerations.Add(new Consideration { Input = input, Keys = keys.ToList() });
            return this;
        }

#if UNITY_5_3_OR_NEWER
        /// <summary>The same with a curve, weighted tangents included. It is flat beyond its ends.</summary>
        public UtilityAction Consider(string input, UnityEngine.AnimationCurve curve) =>
            Consider(input, System.Array.ConvertAll(Require.NotNull(curve, nameof(curve)).keys, key => (CurveKey)key));
#endif

        internal uint Build(ItemBuilder items)
        {
            uint action = items.Put(items.Map(), "name", items.Text(Name));
            items.Put(action, "weight", items.Number(Weight));
            items.Put(action, "for_each", items.Text(ForEach));
            items.Put(action, "range", items.Number(Range));
            items.Put(action, "tag", items.Text(Tag));
            items.Put(action, "considerations",
                items.List(Considerations.Select(consideration => consideration.Build(items))));
            return items.Put(action, "methods", items.List(Methods.Select(method => items.Parse(Name, method))));
        }
    }

    /// <summary>An input through a curve.</summary>
    public sealed class Consideration
    {
        /// <summary>A registered input's name, or any expression.</summary>
        public string Input;
        public List<CurveKey> Keys = new List<CurveKey>();

        internal uint Build(ItemBuilder items)
        {
            uint consideration = items.Put(items.Map(), "input", items.Text(Input));
            if (Keys.Count == 0) return consideration;
            uint keys = items.List(CurveKey.WithoutWeights(Keys)
                .Select(key => items.List(key.Numbers.Select(number => items.Number(number)))));
            return items.Put(consideration, "curve", items.Put(items.Map(), "keys", keys));
        }
    }

    // Makes the items of a document. Null gives no item, which a map leaves out.
    internal sealed unsafe class ItemBuilder
    {
        readonly AssetSet assets;

        public ItemBuilder(AssetSet assets) { this.assets = assets; }

        public uint Map() => Native.pk_item_map(assets.Handle);

        public uint Put(uint map, string key, uint value) => Native.item_put(assets.Handle, map, key, value);

        public uint Text(string text) => text == null ? 0 : Native.item_text(assets.Handle, text);

        public uint Parse(string name, string yaml) => assets.ParseItem(name, yaml);

        public uint Number(float? number) =>
            Text(number?.ToString("R", CultureInfo.InvariantCulture).Replace("Infinity", "inf"));

        public uint List(IEnumerable<uint> items)
        {
            uint[] all = items.ToArray();
            assets.Check(Native.pk_assets_status(assets.Handle));
            fixed (uint* first = all) return Native.pk_item_list(assets.Handle, first, (uint)all.Length);
        }
    }
}
