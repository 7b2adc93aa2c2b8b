using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Picket
{
    /// <summary>
    /// Live reload: gives a world an asset file, and gives it again when it or anything that it includes changes.
    /// </summary>
    public sealed class AssetWatcher : IDisposable
    {
        readonly World world;
        readonly string path;
        readonly Action<Assets> amend;
        FileSupply files;

        /// <summary>Loads the file now. `amend`, if given, adds definitions from code after each load.</summary>
        public AssetWatcher(World world, string path, Action<Assets> amend = null)
        {
            this.world = Require.NotNull(world, nameof(world));
            this.path = Require.NotNull(path, nameof(path));
            this.amend = amend;
            try { Reload(); }
            catch
            {
                Dispose();
                throw;
            }
        }

        /// <summary>
        /// Reloads if a file has changed, and says whether it did. A faulty edit throws AssetsException once, and the
        /// old assets go on running.
        /// </summary>
        public bool Poll()
        {
            if (files == null) throw new ObjectDisposedException(nameof(AssetWatcher));
            if (!files.Changed) return false;
            Reload();
            return true;
        }

        public void Dispose()
        {
            files?.Dispose();
            files = null;
        }

        void Reload()
        {
            files?.Dispose();
            files = new FileSupply(null);
            using (Assets assets = files.Load(path))
            {
                amend?.Invoke(assets);
                world.SetAssets(assets);
            }
        }
    }

    // Where one load gets its files, and which it asked for.
    internal sealed unsafe class FileSupply : IDisposable
    {
        readonly Func<string, byte[]> supply;
        pk_files* handle;
        GCHandle self, lastFile;
        ExceptionDispatchInfo failure;

        public FileSupply(Func<string, byte[]> supply)
        {
            this.supply = supply;
            self = GCHandle.Alloc(this, GCHandleType.Weak);
            IntPtr callback = supply == null ? IntPtr.Zero : Callbacks.SupplyFile;
            handle = Native.pk_files_create(callback, (void*)GCHandle.ToIntPtr(self));
            if (handle == null) PicketException.Check(Status.ErrorMemory);
        }

        public bool Changed => Native.pk_files_changed(handle);

        public Assets Load(string path) => AssetSet.Make(assets => LoadInto(assets, path));

        public void LoadInto(AssetSet assets, string path)
        {
            Status status = Native.text_load_from(assets.Handle, path, handle);
            failure?.Throw();
            assets.Check(status);
        }

        public bool TrySupply(byte* path, void** data, UIntPtr* size)
        {
            try
            {
                byte[] bytes = failure == null ? supply(Utf8.Decode(path)) : null;
                if (bytes == null) return false;
                if (lastFile.IsAllocated) lastFile.Free();
                lastFile = GCHandle.Alloc(bytes, GCHandleType.Pinned);
                *data = (void*)lastFile.AddrOfPinnedObject();
                *size = (UIntPtr)bytes.Length;
                return true;
            }
            catch (Exception error)
            {
                failure = ExceptionDispatchInfo.Capture(error);
                return false;
            }
        }

        public void Dispose()
        {
            Native.pk_files_destroy(handle);
            handle = null;
            if (self.IsAllocated) self.Free();
            if (lastFile.IsAllocated) lastFile.Free();
        }
    }
}
