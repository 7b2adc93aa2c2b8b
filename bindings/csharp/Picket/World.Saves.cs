using System;
using System.Collections.Generic;
using System.Linq;

namespace Picket
{
    public sealed unsafe partial class World
    {
        uint restoreCount;

        // Marks the C# nodes that have started since the last restore, since a snapshot brings back the marks of older
        // ones.
        internal uint Epoch;

        /// <summary>Of all that a save holds. The same on every platform, and the same as in C.</summary>
        public ulong Hash
        {
            get
            {
                RefuseInCallback();
                return Native.pk_world_hash(Handle);
            }
        }

        /// <summary>Portable, versioned and checksummed. Assets, the level and C# objects are not in it.</summary>
        public byte[] Save() =>
            Bytes.Take((buffer, capacity, size) => Native.pk_world_save(Handle, buffer, capacity, size), Check);

        /// <summary>
        /// Replaces the state. C# nodes are aborted, and start again with a StateReset event each. On failure the world
        /// is as it was.
        /// </summary>
        public void Load(byte[] save) => Replace(Require.NotNull(save, nameof(save)), save.Length, false);

        /// <summary>
        /// A raw copy for rollback, into a buffer that is replaced if it is null or too small. Returns its size.
        /// </summary>
        public int Snapshot(ref byte[] buffer)
        {
            while (true)
            {
                UIntPtr size;
                Status status;
                fixed (byte* first = buffer)
                    status = Native.pk_world_snapshot(Handle, first, (UIntPtr)(buffer?.Length ?? 0), &size);
                if (status != Status.ErrorCapacity) return Check(status, (int)size);
                buffer = new byte[(long)size + (long)size / 4];
            }
        }

        /// <summary>
        /// Goes back to a snapshot of this world with these assets. C# nodes start again, as after a load.
        /// </summary>
        public void Restore(byte[] snapshot, int size)
        {
            if ((uint)size > Require.NotNull(snapshot, nameof(snapshot)).Length)
                throw new ArgumentOutOfRangeException(nameof(size));
            Replace(snapshot, size, true);
        }

        Status Apply(byte[] bytes, int size, bool isSnapshot)
        {
            fixed (byte* first = bytes)
                return isSnapshot
                    ? Native.pk_world_restore(Writable, first, (UIntPtr)size)
                    : Native.pk_world_load(Writable, first, (UIntPtr)size);
        }

        void Replace(byte[] bytes, int size, bool isSnapshot)
        {
            RefuseInCallback();
            if (RunningNodes > 0)
            {
                // Their clean-up must see the old state and leave no mark on the new, and must not run for a refused
                // save.
                byte[] before = null;
                int beforeSize = Snapshot(ref before);
                Check(Apply(bytes, size, isSnapshot));
                Check(Apply(before, beforeSize, true));
                AbortNodes();
            }
            Status status = Apply(bytes, size, isSnapshot);
            if (status != Status.Ok) Check(status);
            Epoch = isSnapshot ? ++restoreCount : 0;
            foreach (KeyValuePair<ulong, AgentRecord> record in records) MayDepart(new AgentId(record.Key));
            Settle(status);
        }

        internal int RunningNodes;

        void AbortNodes()
        {
            Callee = new Registration { World = this };
            foreach (Runner runner in records.OrderBy(record => record.Key).SelectMany(record => record.Value.Runners)
                .ToList()) runner.End();
            Callee = null;
            var dropped = default(pk_event);
            while (Native.pk_world_poll_events(handle, &dropped, 1, (uint)sizeof(pk_event)) == 1) { }
        }
    }
}
