using System;
using System.Collections.Generic;
using System.Text;

namespace Picket
{
    // Short texts are remembered in both directions, so that the names that cross on every step make no garbage.
    internal static unsafe class Utf8
    {
        const int LongestKept = 256, MostKept = 16384;

        [ThreadStatic] static Dictionary<string, byte[]> encoded;
        [ThreadStatic] static Dictionary<ulong, KeyValuePair<byte[], string>> decoded;

        // With a zero at the end. The result is shared, and must not be changed.
        public static byte[] Encode(string text)
        {
            if (text == null) return null;
            if (encoded == null) encoded = new Dictionary<string, byte[]>();
            if (encoded.TryGetValue(text, out byte[] bytes)) return bytes;
            if (text.IndexOf('\0') >= 0) throw new ArgumentException("A name or a path cannot hold a zero character.");
            bytes = Encoding.UTF8.GetBytes(text + "\0");
            if (encoded.Count == MostKept) encoded.Clear();
            if (text.Length <= LongestKept) encoded[text] = bytes;
            return bytes;
        }

        public static string Decode(byte* bytes)
        {
            if (bytes == null) return null;
            ulong hash = 14695981039346656037;
            int length = 0;
            for (; bytes[length] != 0; length++) hash = unchecked((hash ^ bytes[length]) * 1099511628211);
            if (length == 0) return "";
            if (length > LongestKept) return Encoding.UTF8.GetString(bytes, length);
            if (decoded == null) decoded = new Dictionary<ulong, KeyValuePair<byte[], string>>();
            if (decoded.TryGetValue(hash, out var known) && Same(known.Key, bytes, length)) return known.Value;

            var copy = new byte[length];
            for (int i = 0; i < length; i++) copy[i] = bytes[i];
            string text = Encoding.UTF8.GetString(copy);
            if (decoded.Count == MostKept) decoded.Clear();
            decoded[hash] = new KeyValuePair<byte[], string>(copy, text);
            return text;
        }

        static bool Same(byte[] known, byte* bytes, int length)
        {
            if (known.Length != length) return false;
            for (int i = 0; i < length; i++)
                if (known[i] != bytes[i]) return false;
            return true;
        }
    }
}
