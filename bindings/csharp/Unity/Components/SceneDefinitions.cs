using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Text;
using System.Text.RegularExpressions;
using UnityEngine;

namespace Picket.Components
{
    // One world's assets: the manager's pack and files, with what components define laid over them.
    internal sealed unsafe class SceneDefinitions : IDisposable
    {
        const string Root = "scene", StockGuard = "stock:guard";

        readonly World world;
        readonly Pack pack;
        readonly HashSet<Type> scripts = new HashSet<Type>();
        readonly HashSet<MethodInfo> methods = new HashSet<MethodInfo>();
        // YAML by "section/name". What is in `made` but not in `compiled` is new, and is dropped if it has mistakes.
        Dictionary<string, string> made = new Dictionary<string, string>(), compiled = new Dictionary<string, string>();
        TextAsset[] brains = Array.Empty<TextAsset>();
        AssetSet files;
        bool usesStockGuard, isStale = true;

        public SceneDefinitions(World world, Pack pack)
        {
            this.world = world;
            this.pack = pack;
        }

        public bool HasLevel => Files.LevelSection != 0 || pack?.Level != null;
        public List<Problem> Warnings { get; private set; } = new List<Problem>();

        AssetSet Files => files ?? (files = ReadFiles());

        public void SetBrains(TextAsset[] list)
        {
            brains = list.Where(brain => brain != null).ToArray();
            Dispose();
        }

        // Forgets the files, which are read again if they are needed.
        public void Dispose()
        {
            files?.Dispose();
            files = null;
            isStale = true;
        }

        // One made-up file includes the others, so that each is read once.
        AssetSet ReadFiles()
        {
            IEnumerable<string> paths = brains.Select(brain => brain.name + ".yaml");
            string root = "picket: 1\ninclude: " +
                List((usesStockGuard ? paths.Prepend(StockGuard) : paths).Select(Quote));
            AssetSet read = pack == null ? new AssetSet() : pack.Assets.Copy();
            try
            {
                using (var supply = new FileSupply(path => path == Root ? Encoding.UTF8.GetBytes(root) : Supply(path)))
                    supply.LoadInto(read, Root);
                return read;
            }
            catch
            {
                read.Dispose();
                throw;
            }
        }

        // A TextAsset has no path in a player, so an include is matched by its name alone.
        byte[] Supply(string path) =>
            brains.FirstOrDefault(brain => brain.name == Path.GetFileNameWithoutExtension(path))?.bytes;

        public void UseType(string type)
        {
            if (type != "guard" || usesStockGuard || Find(Files, "types", type) != 0) return;
            usesStockGuard = true;
            Dispose();
        }

        public bool HasType(string type) => Find(Files, "types", type) != 0;

        // Registers the attributed methods of an object's scripts, each for the class that declares it.
        public void UseScripts(GameObject body)
        {
            foreach (MonoBehaviour script in body.GetComponents<MonoBehaviour>())
                if (script != null && !(script is PicketPart)) UseScript(script.GetType());
        }

        delegate void Registrar(World world, HashSet<MethodInfo> seen);

        void UseScript(Type type)
        {
            if (type == typeof(MonoBehaviour) || !scripts.Add(type)) return;
            UseScript(type.BaseType);
            int before = methods.Count;
            MethodInfo register = typeof(Methods<>).MakeGenericType(type)
                .GetMethod(nameof(Methods<object>.RegisterUnseen));
            ((Registrar)register.CreateDelegate(typeof(Registrar)))(world, methods);
            isStale |= methods.Count != before;
        }

        // The sensors that a type of the files has or inherits, but for those of some senses.
        public IEnumerable<string> SensorsOf(string type, ICollection<Sense> except)
        {
            uint list = 0;
            for (var seen = new HashSet<string>(); type != null && list == 0 && seen.Add(type);)
            {
                uint definition = Find(Files, "types", type);
                list = Native.item_get(Files.Handle, definition, "sensors");
                type = TextOf(Native.item_get(Files.Handle, definition, "base"));
            }
            var names = new List<string>();
            for (uint i = 0; i < Native.pk_item_count(Files.Handle, list); i++)
                names.Add(TextOf(Native.pk_item_at(Files.Handle, list, i)));
            if (TextOf(list) != null) names.Add(TextOf(list));
            return names.Where(name => name != null && !except.Contains(SenseOf(name)));
        }

        Sense SenseOf(string sensor)
        {
            string word = TextOf(Native.item_get(Files.Handle, Find(Files, "sensors", sensor), "sense"));
            return Enum.TryParse(word, true, out Sense sense) ? sense : Sense.Vision;
        }

        string TextOf(uint item) => Utf8.Decode(Native.pk_item_get_text(Files.Handle, item));

        static uint Find(AssetSet assets, string section, string name) => Native.item_find(assets.Handle,
            Native.item_get(assets.Handle, Native.pk_assets_root(assets.Handle), section), name);

        public void Put(string section, string name, string yaml)
        {
            string key = section + "/" + name;
            if (made.TryGetValue(key, out string known) && known == yaml) return;
            made[key] = yaml;
            isStale = true;
        }

        // The name that it gives depends only on the content, so equal components share it and it is the same in every
        // run.
        public string Add(string section, string stem, string yaml)
        {
            string name = $"{Regex.Replace(stem, @"^(?=\d)|\W", "_")}_{(uint)Hash(yaml):x8}";
            Put(section, name, yaml);
            return name;
        }

        // `add` defines the name that it is given.
        public string Add(string section, string stem, Action<AssetSet, string> add)
        {
            using (var scratch = new AssetSet())
            {
                add(scratch, stem);
                return Add(section, stem, scratch.Write(Find(scratch, section, stem)));
            }
        }

        public static ulong Hash(string text) =>
            text.Aggregate(14695981039346656037, (hash, letter) => unchecked((hash ^ letter) * 1099511628211));

        public void DropNew() => made = new Dictionary<string, string>(compiled);

        // On failure it throws, and the world keeps what it had.
        public void Compile()
        {
            if (!isStale) return;
            using (AssetSet all = Files.Copy())
            {
                all.Baked = pack?.Level;
                foreach (KeyValuePair<string, string> each in made.OrderBy(each => each.Key, StringComparer.Ordinal))
                    Define(all, each.Key.Split(new[] { '/' }, 2), each.Value);
                world.SetAssets(all);
                Warnings = Files.GetWarnings().Concat(all.GetWarnings()).ToList();
            }
            compiled = new Dictionary<string, string>(made);
            isStale = false;
        }

        // `spots` is a list, which merging appends to.
        static void Define(AssetSet into, string[] key, string yaml)
        {
            if (key[0] == "spots")
                into.Check(Native.pk_assets_merge(into.Handle, into.ParseItem(key[1], $"{{spots: [{yaml}]}}")));
            else
                into.Define(key[0], key[1], yaml);
        }

        public static string Quote(string text) => "'" + text.Replace("'", "''") + "'";
        public static string Number(float number) => number.ToString("R", CultureInfo.InvariantCulture);
        public static string List(IEnumerable<string> items) => "[" + string.Join(", ", items) + "]";

        // In the axes of asset files.
        public string Position(Vector3 at)
        {
            float sign = world.Axes.Forward < 0 ? -1 : 1;
            return List(new[] { sign * at.x, at.y, -sign * at.z }.Select(Number));
        }
    }
}
