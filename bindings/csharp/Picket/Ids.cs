using System;
using System.Runtime.InteropServices;

namespace Picket
{
    /// <summary>It survives saving and loading, and a stale one is detected. The default is null.</summary>
    [Serializable, StructLayout(LayoutKind.Sequential)]
    public struct AgentId : IEquatable<AgentId>
    {
        public ulong Bits;

        public AgentId(ulong bits) { Bits = bits; }

        public bool IsNull => Bits == 0;

        public static bool operator ==(AgentId a, AgentId b) => a.Bits == b.Bits;
        public static bool operator !=(AgentId a, AgentId b) => a.Bits != b.Bits;
        public bool Equals(AgentId other) => Bits == other.Bits;
        public override bool Equals(object other) => other is AgentId && Equals((AgentId)other);
        public override int GetHashCode() => Bits.GetHashCode();
        public override string ToString() => $"agent {Bits:x}";
    }

    /// <summary>It survives saving and loading, and a stale one is detected. The default is null.</summary>
    [Serializable, StructLayout(LayoutKind.Sequential)]
    public struct SignalId : IEquatable<SignalId>
    {
        public ulong Bits;

        public SignalId(ulong bits) { Bits = bits; }

        public bool IsNull => Bits == 0;

        public static bool operator ==(SignalId a, SignalId b) => a.Bits == b.Bits;
        public static bool operator !=(SignalId a, SignalId b) => a.Bits != b.Bits;
        public bool Equals(SignalId other) => Bits == other.Bits;
        public override bool Equals(object other) => other is SignalId && Equals((SignalId)other);
        public override int GetHashCode() => Bits.GetHashCode();
        public override string ToString() => $"signal {Bits:x}";
    }

    /// <summary>It survives saving and loading, and a stale one is detected. The default is null.</summary>
    [Serializable, StructLayout(LayoutKind.Sequential)]
    public struct SquadId : IEquatable<SquadId>
    {
        public ulong Bits;

        public SquadId(ulong bits) { Bits = bits; }

        public bool IsNull => Bits == 0;

        public static bool operator ==(SquadId a, SquadId b) => a.Bits == b.Bits;
        public static bool operator !=(SquadId a, SquadId b) => a.Bits != b.Bits;
        public bool Equals(SquadId other) => Bits == other.Bits;
        public override bool Equals(object other) => other is SquadId && Equals((SquadId)other);
        public override int GetHashCode() => Bits.GetHashCode();
        public override string ToString() => $"squad {Bits:x}";
    }
}
