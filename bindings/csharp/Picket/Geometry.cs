using System;
using System.Runtime.InteropServices;

namespace Picket
{
    /// <summary>
    /// A position, a velocity or a direction, in the world's axes. In Unity it converts to and from Vector3.
    /// </summary>
    [Serializable, StructLayout(LayoutKind.Sequential)]
    public struct Vec3 : IEquatable<Vec3>
    {
        public float X, Y, Z;

        public Vec3(float x, float y, float z)
        {
            X = x;
            Y = y;
            Z = z;
        }

        public float Length => (float)Math.Sqrt(X * X + Y * Y + Z * Z);

        public static Vec3 operator +(Vec3 a, Vec3 b) => new Vec3(a.X + b.X, a.Y + b.Y, a.Z + b.Z);
        public static Vec3 operator -(Vec3 a, Vec3 b) => new Vec3(a.X - b.X, a.Y - b.Y, a.Z - b.Z);
        public static Vec3 operator *(Vec3 a, float scale) => new Vec3(a.X * scale, a.Y * scale, a.Z * scale);
        public static bool operator ==(Vec3 a, Vec3 b) => a.Equals(b);
        public static bool operator !=(Vec3 a, Vec3 b) => !a.Equals(b);

#if UNITY_5_3_OR_NEWER
        public static implicit operator Vec3(UnityEngine.Vector3 v) => new Vec3(v.x, v.y, v.z);
        public static implicit operator UnityEngine.Vector3(Vec3 v) => new UnityEngine.Vector3(v.X, v.Y, v.Z);

        // With conversions both ways, these would be ambiguous if they were left out.
        public static UnityEngine.Vector3 operator +(Vec3 a, UnityEngine.Vector3 b) => a + (Vec3)b;
        public static UnityEngine.Vector3 operator +(UnityEngine.Vector3 a, Vec3 b) => (Vec3)a + b;
        public static UnityEngine.Vector3 operator -(Vec3 a, UnityEngine.Vector3 b) => a - (Vec3)b;
        public static UnityEngine.Vector3 operator -(UnityEngine.Vector3 a, Vec3 b) => (Vec3)a - b;
        public static bool operator ==(Vec3 a, UnityEngine.Vector3 b) => (UnityEngine.Vector3)a == b;
        public static bool operator ==(UnityEngine.Vector3 a, Vec3 b) => b == a;
        public static bool operator !=(Vec3 a, UnityEngine.Vector3 b) => !(a == b);
        public static bool operator !=(UnityEngine.Vector3 a, Vec3 b) => !(b == a);
#endif

        public bool Equals(Vec3 other) => X.Equals(other.X) && Y.Equals(other.Y) && Z.Equals(other.Z);
        public override bool Equals(object other) => other is Vec3 && Equals((Vec3)other);
        public override int GetHashCode() => unchecked((X.GetHashCode() * 31 + Y.GetHashCode()) * 31 + Z.GetHashCode());
        public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
    }

    /// <summary>The host's conventions. Cast a negated axis for the opposite direction.</summary>
    [Serializable, StructLayout(LayoutKind.Sequential)]
    public struct Axes
    {
        public Axis Right, Up, Forward;
        public float UnitsPerMetre;

        /// <summary>x right, y up, -z forward: also Godot's, and that of asset files.</summary>
        public static Axes Gltf => Preset(AxesPreset.Gltf);
        /// <summary>x right, y up, z forward: left-handed.</summary>
        public static Axes Unity => Preset(AxesPreset.Unity);
        /// <summary>
        /// Unity's, with files placed as Unity imports a model: x is negated. A file's forward is then Unity's back, so
        /// a facing is a yaw plus 180; see FacingOf.
        /// </summary>
        public static Axes UnityImport =>
            new Axes { Right = (Axis)(-(int)Axis.X), Up = Axis.Y, Forward = (Axis)(-(int)Axis.Z), UnitsPerMetre = 1 };
        /// <summary>y right, z up, x forward, in centimetres.</summary>
        public static Axes Unreal => Preset(AxesPreset.Unreal);

        /// <summary>Unity's when compiled by Unity, else glTF's.</summary>
#if UNITY_5_3_OR_NEWER
        public static Axes Default => Unity;
#else
        public static Axes Default => Gltf;
#endif

        /// <summary>
        /// The facing of a Unity transform with that eulerAngles.y, in Unity's or UnityImport's axes.
        /// </summary>
        public float FacingOf(float yaw) => Forward < 0 ? (yaw + 180) % 360 : yaw;
        /// <summary>The inverse of FacingOf.</summary>
        public float YawOf(float facing) => FacingOf(facing);

        static unsafe Axes Preset(AxesPreset preset)
        {
            Axes axes;
            Native.pk_axes_init(&axes, preset);
            return axes;
        }
    }

    /// <summary>Metres from a squad's anchor, along its heading.</summary>
    [Serializable, StructLayout(LayoutKind.Sequential)]
    public struct SlotOffset
    {
        public float Right, Forward;

        public SlotOffset(float right, float forward)
        {
            Right = right;
            Forward = forward;
        }
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct RaySegment
    {
        public Vec3 From, To;

        public RaySegment(Vec3 from, Vec3 to)
        {
            From = from;
            To = to;
        }
    }
}
