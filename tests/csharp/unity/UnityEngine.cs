using System;
using System.Collections.Generic;

// As much of UnityEngine as the sample uses. It shows that the sample compiles and is wired rightly, and nothing about
// Unity itself.
namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z)
        {
            this.x = x;
            this.y = y;
            this.z = z;
        }

        public static bool operator ==(Vector3 a, Vector3 b) => a.Equals(b);
        public static bool operator !=(Vector3 a, Vector3 b) => !a.Equals(b);
        public override bool Equals(object other) => base.Equals(other);
        public override int GetHashCode() => base.GetHashCode();
        public static Vector3 forward => new Vector3(0, 0, 1);
        public static Vector3 operator +(Vector3 a, Vector3 b) => new Vector3(a.x + b.x, a.y + b.y, a.z + b.z);
        public static Vector3 operator *(Vector3 a, float scale) => new Vector3(a.x * scale, a.y * scale, a.z * scale);
    }

    // Yaw alone: 90 degrees turns z into x.
    public struct Quaternion
    {
        float cos, sin;

        public static Quaternion Euler(float x, float y, float z) =>
            new Quaternion { cos = (float)Math.Cos(y * Math.PI / 180), sin = (float)Math.Sin(y * Math.PI / 180) };

        public static Vector3 operator *(Quaternion q, Vector3 v) =>
            new Vector3(v.x * q.cos + v.z * q.sin, v.y, v.z * q.cos - v.x * q.sin);
    }

    public enum WeightedMode { None, In, Out, Both }
    public struct Keyframe { public float time, value, inTangent, outTangent, inWeight, outWeight; public WeightedMode weightedMode; }
    public class AnimationCurve { public Keyframe[] keys; }
    public struct Mathf { public static float Clamp01(float value) => Math.Min(1, Math.Max(0, value)); }

    public struct Color
    {
        public static Color red => default(Color);
        public static Color yellow => default(Color);
        public static Color cyan => default(Color);
    }

    public struct LayerMask
    {
        int bits;

        public static implicit operator int(LayerMask mask) => mask.bits;
        public static implicit operator LayerMask(int bits) => new LayerMask { bits = bits };
    }

    public class Object
    {
        public string name { get; set; }
    }

    public class Transform : Object
    {
        public Vector3 position { get; set; }
        public Vector3 eulerAngles { get; set; }

        public bool IsChildOf(Transform parent) => parent == this;
    }

    public class MonoBehaviour : Object
    {
        public Transform transform { get; } = new Transform();
    }

    public enum QueryTriggerInteraction { UseGlobal, Ignore, Collide }

    public struct RaycastHit
    {
        public Transform transform { get; set; }
    }

    public static class Physics
    {
        // What every ray hits.
        public static readonly List<Transform> InTheWay = new List<Transform>();

        public static int RaycastNonAlloc(Vector3 origin, Vector3 direction, RaycastHit[] results, float maxDistance,
            int layerMask,
                                          QueryTriggerInteraction triggers)
        {
            for (int i = 0; i < InTheWay.Count; i++) results[i] = new RaycastHit { transform = InTheWay[i] };
            return InTheWay.Count;
        }
    }

    public static class Gizmos
    {
        public static readonly List<Vector3> Points = new List<Vector3>();

        public static Color color { get; set; }

        public static void DrawLine(Vector3 from, Vector3 to) => Points.Add(to);
    }

    public static class Time
    {
        public static float fixedDeltaTime => 0.02f;
    }

    public static class Debug
    {
        public static void LogWarning(object message, Object context) => throw new Exception($"{message}");
    }

    public sealed class TooltipAttribute : Attribute
    {
        public TooltipAttribute(string tooltip) { }
    }

    public sealed class RangeAttribute : Attribute
    {
        public RangeAttribute(float min, float max) { }
    }

    public sealed class DefaultExecutionOrder : Attribute
    {
        public DefaultExecutionOrder(int order) { }
    }
}

namespace UnityEngine.Scripting
{
    public sealed class RequireAttributeUsagesAttribute : Attribute { }
}

namespace UnityEngine.Events
{
    public class UnityEvent<T>
    {
        Action<T> listeners;

        public void AddListener(Action<T> listener) => listeners += listener;

        public void Invoke(T argument) => listeners?.Invoke(argument);
    }
}
