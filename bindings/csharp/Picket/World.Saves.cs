using System;
using System.Collections.Generic;
using System.IO;
using System.Runtime.InteropServices;

namespace Picket
{
    // C# trees and boards travel inside the core's saves and snapshots, as a list of records of one byte each. The list
    // is filled only for the length of a call, so hashes and recordings never see it.
    public sealed unsafe partial class World
    {
        const string ObjectRecords = "csharp_objects";

        readonly Dictionary<string, object> shared = new Dictionary<string, object>();
        ObjectSaver saver;
        // Whether a part of a load still waits, and whether the game has since given an object that it may need.
        bool anyWaits, mayResume;

        /// <summary>
        /// Of all that a save holds but C# objects. The same on every platform, and the same as in C.
        /// </summary>
        public ulong Hash
        {
            get
            {
                RefuseInCallback();
                return Native.pk_world_hash(Handle);
            }
        }

        /// <summary>
        /// Names an object of the game that belongs to no agent, such as a manager or a prefab. A save then refers to
        /// it by that name, and does not copy it. Null takes the name away.
        /// </summary>
        public void Share(string name, object gameObject)
        {
            Require.NotNull(name, nameof(name));
            if (gameObject == null)
                shared.Remove(name);
            else
                shared[name] = gameObject;
            mayResume = true;
        }

        internal object FindShared(string name) => shared.TryGetValue(name, out object found) ? found : null;

        /// <summary>
        /// Portable, versioned and checksummed, with the running C# nodes and the boards. Assets, the level and the
        /// game's own objects are not in it.
        /// </summary>
        public byte[] Save()
        {
            PutObjects();
            try
            {
                return Bytes.Take((buffer, capacity, size) =>
                    Native.pk_world_save(Handle, buffer, capacity, size), Check);
            }
            finally { ResizeObjects(0); }
        }

        /// <summary>
        /// Replaces the state; no node is stopped or started. C# trees go on once the objects that they refer to are
        /// attached, and what cannot be loaded gives a StateReset. On failure the world is as it was.
        /// </summary>
        public void Load(byte[] save) => Replace(Require.NotNull(save, nameof(save)), save.Length, false);

        /// <summary>
        /// A copy for rollback, into a buffer that is replaced if it is null or too small. Returns its size.
        /// </summary>
        public int Snapshot(ref byte[] buffer)
        {
            PutObjects();
            try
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
            finally { ResizeObjects(0); }
        }

        /// <summary>Goes back to a snapshot of this world with these assets, as Load does to a save.</summary>
        public void Restore(byte[] snapshot, int size)
        {
            if ((uint)size > Require.NotNull(snapshot, nameof(snapshot)).Length)
                throw new ArgumentOutOfRangeException(nameof(size));
            Replace(snapshot, size, true);
        }

        void RegisterObjectRecords()
        {
            using (var pins = Pins.Open())
                Check(Native.pk_world_register_records(Handle,
                    ForeignNode.Table(pins, ObjectRecords, ValueKind.Uint8, 1, "byte")));
        }

        void* ResizeObjects(int size)
        {
            void* room = null;
            if (!isRecorded) Check(Native.world_resize_records(Handle, ObjectRecords, (uint)size, &room));
            return room;
        }

        void PutObjects()
        {
            RefuseInCallback();
            ResumeTrees();
            if (isRecorded || !HasObjectsToSave()) return;
            var living = new List<AgentRecord>(records.Values);
            living.RemoveAll(record => !this[record.Id].Exists);
            living.Sort((a, b) => a.Id.Bits.CompareTo(b.Id.Bits));
            ArraySegment<byte> bytes = (saver = saver ?? new ObjectSaver(this)).Write(living, shared);
            if (bytes.Count > 0) Marshal.Copy(bytes.Array, 0, (IntPtr)ResizeObjects(bytes.Count), bytes.Count);
        }

        bool HasObjectsToSave()
        {
            foreach (AgentRecord record in records.Values)
                if (record.Tree != null || record.Boards.Count + record.Runners.Count + record.Waiting.Count > 0)
                    return true;
            return false;
        }

        byte[] TakeObjects()
        {
            void* first;
            uint size;
            Check(Native.world_get_records(Handle, ObjectRecords, &first, &size));
            if (size == 0) return Array.Empty<byte>();
            var bytes = new byte[size];
            Marshal.Copy((IntPtr)first, bytes, 0, bytes.Length);
            ResizeObjects(0);
            return bytes;
        }

        // `attach` is called before the events are raised.
        internal void Load(byte[] save, Action attach) => Replace(save, save.Length, false, attach);

        void Replace(byte[] bytes, int size, bool isSnapshot, Action attach = null)
        {
            RefuseInCallback();
            fixed (byte* first = bytes)
                Check(isSnapshot
                    ? Native.pk_world_restore(Writable, first, (UIntPtr)size)
                    : Native.pk_world_load(Writable, first, (UIntPtr)size));
            byte[] objects = TakeObjects();
            Dictionary<ulong, Dictionary<Type, object>> oldBoards = null;
            foreach (AgentRecord record in records.Values)
            {
                if (record.Boards.Count > 0)
                {
                    (oldBoards = oldBoards ?? new Dictionary<ulong, Dictionary<Type, object>>())[record.Id.Bits] =
                        record.Boards;
                    record.Boards = new Dictionary<Type, object>();
                }
                record.Abandon();
                MayDepart(record.Id);
            }
            attach?.Invoke();
            if (objects.Length > 0) LoadObjects(objects, oldBoards, isSnapshot);
            Settle(Status.Ok);
        }

        void LoadObjects(byte[] bytes, Dictionary<ulong, Dictionary<Type, object>> oldBoards, bool isSnapshot)
        {
            List<SavedPart> parts;
            try { parts = (saver = saver ?? new ObjectSaver(this)).Read(bytes); }
            catch (Exception error)
                when (error is IOException || error is InvalidDataException || error is FormatException)
            {
                Report(EventKind.Reset, default(AgentId), ObjectRecords,
                    "the C# objects cannot be read: " + error.Message);
                return;
            }
            foreach (SavedPart part in parts)
            {
                // The assets may have changed, so that the node which ran it is gone.
                if (!isSnapshot && part.Kind == PartKind.Runner && !ForeignNode.HasFrame(this[part.Agent], part.Runner))
                    continue;
                Dictionary<Type, object> boards = null;
                oldBoards?.TryGetValue(part.Agent.Bits, out boards);
                PartLoader.Expect(this, part, boards);
            }
            LoadWaiting(isSnapshot ? LoadScope.All : LoadScope.TryTrees);
            mayResume = !isSnapshot;
        }

        void LoadWaiting(LoadScope scope)
        {
            var waiting = new List<AgentRecord>();
            foreach (AgentRecord record in records.Values)
                if (record.Waiting.Count > 0 && this[record.Id].Exists) waiting.Add(record);
            waiting.Sort((a, b) => a.Id.Bits.CompareTo(b.Id.Bits));
            foreach (AgentRecord record in waiting) PartLoader.Load(this, record, scope);
            anyWaits = waiting.Exists(record => record.Waiting.Count > 0);
        }

        internal void NoteNewObject() => mayResume = true;

        void ResumeTrees()
        {
            if (mayResume && anyWaits) LoadWaiting(LoadScope.All);
            mayResume = false;
        }
    }
}
