using System;
using System.Collections.Generic;
using System.Threading;

namespace Picket
{
    /// <summary>
    /// What blocks sight, where agents walk, doors and lights. It never changes, so worlds and threads can share it.
    /// </summary>
    public sealed unsafe class Level : IDisposable
    {
        readonly pk_level* handle;
        int holders = 1, disposed;

        public Level(LevelDef def)
        {
            using (var pins = Pins.Open())
            {
                pk_level_def raw = Require.NotNull(def, nameof(def)).ToNative(pins);
                var error = default(pk_error);
                pk_level* level;
                PicketException.Check(Native.pk_level_create(&raw, &level, &error), &error);
                handle = level;
            }
        }

        internal Level(pk_level* handle) { this.handle = handle; }

        internal pk_level* Handle => disposed == 0 ? handle : throw new ObjectDisposedException(nameof(Level));

        /// <summary>
        /// The level of the assets' `level` section, or null if there is none. The section is laid over `baseDef`,
        /// which gives the axes. A section that names a mesh or a map must be baked first, by `picket pack`.
        /// </summary>
        public static Level Read(AssetSet assets, LevelDef baseDef = null)
        {
            using (var pins = Pins.Open())
            {
                pk_level_def raw = (baseDef ?? new LevelDef()).ToNative(pins);
                var error = default(pk_error);
                pk_level* level;
                Status status =
                    Native.pk_level_read(Require.NotNull(assets, nameof(assets)).Handle, &raw, null, &level, &error);
                if (status == Status.ErrorAssets) assets.Check(status);
                PicketException.Check(status, &error);
                return level == null ? null : new Level(level);
            }
        }

        public LevelInfo Info
        {
            get
            {
                PicketException.Check(Native.level_get_info(Handle, out LevelInfo info));
                return info;
            }
        }

        public List<DoorDef> GetDoors()
        {
            var doors = new List<DoorDef>();
            PicketException.Check(Native.level_get_doors(Handle, doors));
            return doors;
        }

        public List<LightDef> GetLights()
        {
            var lights = new List<LightDef>();
            PicketException.Check(Native.level_get_lights(Handle, lights));
            return lights;
        }

        public List<ConnectionDef> GetConnections()
        {
            var connections = new List<ConnectionDef>();
            PicketException.Check(Native.level_get_connections(Handle, connections));
            return connections;
        }

        /// <summary>Throws for a place that is inside a wall or off the level, as World.CreateAgent does.</summary>
        public void CheckPosition(Vec3 position)
        {
            var error = default(pk_error);
            PicketException.Check(Native.pk_level_check_position(Handle, &position, &error), &error);
        }

        /// <summary>The point moved onto the floor beneath it, or with none onto the lowest.</summary>
        public Vec3 GetFloor(Vec3 point)
        {
            Vec3 floor;
            PicketException.Check(Native.pk_level_get_floor(Handle, &point, &floor));
            return floor;
        }

        /// <summary>It is freed when the last world that uses it has been disposed too.</summary>
        public void Dispose()
        {
            if (Interlocked.Exchange(ref disposed, 1) == 0) Release();
        }

        internal void Retain() => Interlocked.Increment(ref holders);

        internal void Release()
        {
            if (Interlocked.Decrement(ref holders) == 0) Native.pk_level_destroy(handle);
        }
    }

    /// <summary>Assets and a baked level in one block, as `picket pack` writes it.</summary>
    public sealed unsafe class Pack : IDisposable
    {
        public Assets Assets { get; private set; }
        /// <summary>Null for an open plane.</summary>
        public Level Level { get; private set; }

        /// <summary>`axes` are those of the level's own calls; null is the pack's Axes.</summary>
        public Pack(byte[] bytes, Axes? axes = null)
        {
            Axes chosen = axes ?? Axes.Default;
            Read(Require.NotNull(bytes, nameof(bytes)), chosen);
            Axes = ChooseAxes(Assets);
            if (axes != null || Axes.Equals(chosen)) return;
            Dispose();
            Read(bytes, Axes);
        }

        void Read(byte[] bytes, Axes axes)
        {
            var error = default(pk_error);
            pk_assets* assets;
            pk_level* level;
            fixed (byte* first = bytes)
                PicketException.Check(
                    Native.pk_pack_read(first, (UIntPtr)bytes.Length, &axes, null, &assets, &level, &error), &error);
            Assets = new Assets(assets);
            Assets.Baked = Level = level == null ? null : new Level(level);
        }

        /// <summary>
        /// The axes in which its level lies on the same file in the engine. In Unity they are Axes.UnityImport if the
        /// level was baked from a glTF, FBX or OBJ file. Otherwise they are Axes.Default.
        /// </summary>
        public Axes Axes { get; }

        static Axes ChooseAxes(AssetSet assets)
        {
#if UNITY_5_3_OR_NEWER
            uint file = Native.item_get(assets.Handle, assets.LevelSection, "file");
            string name = Utf8.Decode(Native.pk_item_get_text(assets.Handle, file)) ?? "";
            foreach (string ending in new[] { ".gltf", ".glb", ".fbx", ".obj" })
                if (name.EndsWith(ending, StringComparison.OrdinalIgnoreCase)) return Axes.UnityImport;
#endif
            return Axes.Default;
        }

        public static byte[] Write(AssetSet assets, Level level = null)
        {
            Require.NotNull(assets, nameof(assets));
            return Bytes.Take((buffer, capacity, size) =>
            {
                var error = default(pk_error);
                pk_level* baked = level == null ? null : level.Handle;
                Status status = Native.pk_pack_write(assets.Handle, baked, null, buffer, capacity, size, &error);
                if (status != Status.ErrorCapacity) PicketException.Check(status, &error);
                return status;
            }, assets.Check);
        }

        public void Dispose()
        {
            Assets.Dispose();
            Level?.Dispose();
        }
    }
}
