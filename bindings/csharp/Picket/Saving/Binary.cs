using System;
using System.IO;

namespace Picket
{
    // What an entry of a saved graph starts with. The numbers are in saves.
    internal enum EntryKind : byte
    {
        Copy,
        World,
        WorldContext,
        Runner,
        Attached,
        Shared,
        // A field or an element of another of the game's objects.
        Member,
        // A board or a BehaviourTree, which is loaded in place, field by field.
        Board,
        Tree,
        // What a delegate calls.
        Method,
    }

    internal enum TypeKind : byte { Named, Generic, Array }

    // Numbers as a saved graph holds them.
    internal static class Binary
    {
        public static void WriteCount(this BinaryWriter writer, int count)
        {
            uint rest = (uint)count;
            for (; rest >= 0x80; rest >>= 7) writer.Write((byte)(rest | 0x80));
            writer.Write((byte)rest);
        }

        public static int ReadCount(this BinaryReader reader)
        {
            long count = 0;
            for (int shift = 0; shift < 35; shift += 7)
            {
                byte part = reader.ReadByte();
                count |= (long)(part & 0x7f) << shift;
                if (part < 0x80 && count <= int.MaxValue) return (int)count;
            }
            throw new InvalidDataException("a count is too large");
        }

        // A count of things that follow, each of at least a byte.
        public static int ReadLength(this BinaryReader reader)
        {
            int length = reader.ReadCount();
            return length <= reader.BaseStream.Length - reader.BaseStream.Position
                ? length
                : throw new InvalidDataException("a list is longer than the data");
        }

        public static void WritePrimitive(this BinaryWriter writer, TypeCode code, object value)
        {
            switch (code)
            {
                case TypeCode.Boolean: writer.Write((bool)value); break;
                case TypeCode.Char: writer.Write((ushort)(char)value); break;
                case TypeCode.SByte: writer.Write((sbyte)value); break;
                case TypeCode.Byte: writer.Write((byte)value); break;
                case TypeCode.Int16: writer.Write((short)value); break;
                case TypeCode.UInt16: writer.Write((ushort)value); break;
                case TypeCode.Int32: writer.Write((int)value); break;
                case TypeCode.UInt32: writer.Write((uint)value); break;
                case TypeCode.Int64: writer.Write((long)value); break;
                case TypeCode.UInt64: writer.Write((ulong)value); break;
                case TypeCode.Single: writer.Write((float)value); break;
                case TypeCode.Double: writer.Write((double)value); break;
                default: writer.Write((decimal)value); break;
            }
        }

        public static object ReadPrimitive(this BinaryReader reader, TypeCode code)
        {
            switch (code)
            {
                case TypeCode.Boolean: return reader.ReadBoolean();
                case TypeCode.Char: return (char)reader.ReadUInt16();
                case TypeCode.SByte: return reader.ReadSByte();
                case TypeCode.Byte: return reader.ReadByte();
                case TypeCode.Int16: return reader.ReadInt16();
                case TypeCode.UInt16: return reader.ReadUInt16();
                case TypeCode.Int32: return reader.ReadInt32();
                case TypeCode.UInt32: return reader.ReadUInt32();
                case TypeCode.Int64: return reader.ReadInt64();
                case TypeCode.UInt64: return reader.ReadUInt64();
                case TypeCode.Single: return reader.ReadSingle();
                case TypeCode.Double: return reader.ReadDouble();
                default: return reader.ReadDecimal();
            }
        }
    }
}
