using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Picket
{
    // Keeps arrays and texts in place for the length of a `using` block, for the structs that point to them.
    internal unsafe struct Pins : IDisposable
    {
        [ThreadStatic] static List<GCHandle> handles;
        int first;

        public static Pins Open()
        {
            if (handles == null) handles = new List<GCHandle>();
            return new Pins { first = handles.Count };
        }

        public byte* Text(string text) => (byte*)Pin(Utf8.Encode(text));

        public byte** Texts(List<string> texts, string name)
        {
            var list = (byte**)Allocate(texts.Count, sizeof(byte*));
            for (int i = 0; i < texts.Count; i++) list[i] = Text(Require.NotNull(texts[i], name));
            return list;
        }

        public void* Pin(Array array)
        {
            if (array == null || array.Length == 0) return null;
            GCHandle handle = GCHandle.Alloc(array, GCHandleType.Pinned);
            handles.Add(handle);
            return (void*)handle.AddrOfPinnedObject();
        }

        public void* Allocate(int count, int size) => Pin(new ulong[((long)count * size + 7) / 8]);

        public void Dispose()
        {
            for (int i = first; i < handles.Count; i++) handles[i].Free();
            handles.RemoveRange(first, handles.Count - first);
        }
    }

    // Room for the records of one native call that makes no callback.
    internal static class Scratch
    {
        [ThreadStatic] static ulong[] words;

        public static ulong[] Get(uint count, int size)
        {
            long needed = Math.Max(((long)count * size + 7) / 8, 1024);
            if (words == null || words.LongLength < needed) words = new ulong[needed + needed / 2];
            return words;
        }
    }
}
