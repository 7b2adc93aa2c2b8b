using System;
using System.Collections.Generic;
using System.Text;

namespace Picket
{
    /// <summary>
    /// Definitions in source form, from YAML, from a pack or from code. World.SetAssets compiles a copy.
    /// </summary>
    public unsafe class AssetSet : IDisposable
    {
        pk_assets* handle;

        public AssetSet() : this(Native.pk_assets_create(null)) { }

        internal AssetSet(pk_assets* handle)
        {
            if (handle == null) PicketException.Check(Status.ErrorMemory);
            this.handle = handle;
        }

        // The level of the pack that they came from, if any.
        internal Level Baked;

        internal pk_assets* Handle => handle != null ? handle : throw new ObjectDisposedException(nameof(AssetSet));

        /// <summary>Reads a file, or "stock:NAME", with what it includes.</summary>
        /// <param name="path">Includes are relative to it.</param>
        /// <param name="supply">Gives a file's bytes, or null to leave it to the disk.</param>
        public static AssetSet Load(string path, Func<string, byte[]> supply = null)
        {
            Require.NotNull(path, nameof(path));
            using (var files = new FileSupply(supply)) return files.Load(path);
        }

        /// <summary>
        /// Reads a whole file from memory. Messages give `name` as the file, and includes are relative to it.
        /// </summary>
        public static AssetSet Parse(string yaml, string name = "text")
        {
            byte[] bytes = Encoding.UTF8.GetBytes(Require.NotNull(yaml, nameof(yaml)) + "\0");
            return Make(assets =>
            {
                fixed (byte* text = bytes, file = Utf8.Encode(name))
                    assets.Check(Native.pk_text_parse(assets.Handle, file, text, (UIntPtr)(bytes.Length - 1)));
            });
        }

        internal static Assets Make(Action<AssetSet> fill)
        {
            var assets = new Assets();
            try { fill(assets); }
            catch
            {
                assets.Dispose();
                throw;
            }
            return assets;
        }

        /// <summary>Defines a name in a section, such as "trees", from YAML, such as "[wait: 1, log: Hello]".</summary>
        public AssetSet Define(string section, string name, string yaml) =>
            Define(section, name, ParseItem(name, yaml));

        public AssetSet AddSensor(string name, SensorDef def)
        {
            using (var pins = Pins.Open())
            {
                pk_sensor_def raw = Require.NotNull(def, nameof(def)).ToNative(pins);
                return Added(Native.assets_add_sensor(Handle, name, &raw));
            }
        }

        public AssetSet AddType(string name, AgentTypeDef def)
        {
            using (var pins = Pins.Open())
            {
                pk_agent_type_def raw = Require.NotNull(def, nameof(def)).ToNative(pins);
                return Added(Native.assets_add_type(Handle, name, &raw));
            }
        }

        public AssetSet AddFormation(string name, FormationDef def)
        {
            using (var pins = Pins.Open())
            {
                pk_formation_def raw = Require.NotNull(def, nameof(def)).ToNative(pins);
                return Added(Native.assets_add_formation(Handle, name, &raw));
            }
        }

        public AssetSet AddUtility(string name, UtilityDef def) =>
            Define("utility", name, Require.NotNull(def, nameof(def)).Build(this));

        /// <summary>What is valid but probably a slip, as found by loading, Level.Read and World.SetAssets.</summary>
        public List<Problem> GetWarnings()
        {
            List<Problem> warnings = ReadWarnings();
            warnings.AddRange(CompileWarnings.FindAll(found => !warnings.Exists(known => known.Text == found.Text)));
            return warnings;
        }

        // World.SetAssets compiles a copy, and leaves its warnings here.
        internal List<Problem> CompileWarnings = new List<Problem>();

        internal List<Problem> ReadWarnings()
        {
            var warnings = new List<Problem>();
            for (uint i = 0; i < Native.pk_assets_warning_count(Handle); i++)
                if (Native.assets_get_warning(Handle, i, out Problem warning) == Status.Ok) warnings.Add(warning);
            return warnings;
        }

        // No item if there is none.
        internal uint LevelSection => Native.item_get(Handle, Native.pk_assets_root(Handle), "level");

        internal string Write(uint item)
        {
            byte[] bytes = Bytes.Take(
                (buffer, capacity, size) => Native.pk_text_write(Handle, item, buffer, capacity, size), Check);
            return Encoding.UTF8.GetString(bytes, 0, bytes.Length - 1);
        }

        /// <summary>The whole document, as a file that reads back the same.</summary>
        public string ToYaml()
        {
            using (AssetSet copy = Copy())
            {
                uint root = Native.pk_assets_root(copy.Handle);
                Native.item_put(copy.Handle, root, "picket",
                    Native.pk_item_number(copy.Handle, Native.PK_FORMAT_VERSION));
                return copy.Write(root);
            }
        }

        public void Dispose()
        {
            Native.pk_assets_destroy(handle);
            handle = null;
        }

        internal AssetSet Copy() => new AssetSet(Native.pk_assets_copy(Handle, null));

        internal AssetSet Define(string section, string name, uint item)
        {
            Check(Native.pk_assets_status(Handle));
            Check(Native.assets_define(Handle, Require.NotNull(section, nameof(section)),
                Require.NotNull(name, nameof(name)), item));
            return this;
        }

        internal uint ParseItem(string name, string yaml)
        {
            byte[] bytes = Encoding.UTF8.GetBytes(Require.NotNull(yaml, nameof(yaml)) + "\0");
            fixed (byte* text = bytes, file = Utf8.Encode(name))
                return Native.pk_text_parse_item(Handle, file, text, (UIntPtr)(bytes.Length - 1));
        }

        AssetSet Added(uint item)
        {
            Check(Native.pk_assets_status(Handle));
            return item != 0 ? this : throw new PicketException(Status.ErrorArgument, "the definition was not added");
        }

        // Problems leave with the exception, so the assets can be mended and used again.
        internal void Check(Status status)
        {
            if (status != Status.ErrorAssets || Native.pk_assets_problem_count(Handle) == 0)
            {
                PicketException.Check(status);
                return;
            }
            var problems = new List<Problem>();
            Problem problem;
            for (uint i = 0; Native.assets_get_problem(Handle, i, out problem) == Status.Ok; i++) problems.Add(problem);
            Native.pk_assets_clear_problems(Handle);
            throw new AssetsException(problems);
        }
    }

    /// <summary>
    /// Another name for AssetSet. It cannot be used in a Unity project that has a namespace called Assets.
    /// </summary>
    public sealed unsafe class Assets : AssetSet
    {
        public Assets() { }

        internal Assets(pk_assets* handle) : base(handle) { }

        public static new Assets Load(string path, Func<string, byte[]> supply = null) =>
            (Assets)AssetSet.Load(path, supply);
        public static new Assets Parse(string yaml, string name = "text") => (Assets)AssetSet.Parse(yaml, name);
        public new Assets Define(string section, string name, string yaml) => (Assets)base.Define(section, name, yaml);
        public new Assets AddSensor(string name, SensorDef def) => (Assets)base.AddSensor(name, def);
        public new Assets AddType(string name, AgentTypeDef def) => (Assets)base.AddType(name, def);
        public new Assets AddFormation(string name, FormationDef def) => (Assets)base.AddFormation(name, def);
        public new Assets AddUtility(string name, UtilityDef def) => (Assets)base.AddUtility(name, def);
    }

    // For the calls that give bytes, and say how many when they do not fit.
    internal static unsafe class Bytes
    {
        public delegate Status Writer(byte* buffer, UIntPtr capacity, UIntPtr* size);

        public static byte[] Take(Writer write, Action<Status> check)
        {
            UIntPtr size = UIntPtr.Zero;
            Status status = write(null, size, &size);
            if (status != Status.ErrorCapacity) check(status);
            var bytes = new byte[(long)size];
            fixed (byte* buffer = bytes) check(write(buffer, size, &size));
            return bytes;
        }
    }
}
