using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using StandIn;

// As much of UnityEngine as the package uses. Public members are declared as Unity's scripting reference has them, and
// what only tests need is in the namespace StandIn. It shows that the package compiles and is wired rightly, and
// nothing about Unity itself. Rotations are about y alone.
namespace UnityEngine
{
    public struct Vector2
    {
        public float x, y;

        public Vector2(float x, float y)
        {
            this.x = x;
            this.y = y;
        }
    }

    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z)
        {
            this.x = x;
            this.y = y;
            this.z = z;
        }

        public static Vector3 forward => new Vector3(0, 0, 1);
        public static Vector3 up => new Vector3(0, 1, 0);
        public static Vector3 one => new Vector3(1, 1, 1);
        public float magnitude => (float)Math.Sqrt(Dot(this, this));

        public static float Dot(Vector3 lhs, Vector3 rhs) => lhs.x * rhs.x + lhs.y * rhs.y + lhs.z * rhs.z;
        public static Vector3 Scale(Vector3 a, Vector3 b) => new Vector3(a.x * b.x, a.y * b.y, a.z * b.z);
        public static Vector3 operator +(Vector3 a, Vector3 b) => new Vector3(a.x + b.x, a.y + b.y, a.z + b.z);
        public static Vector3 operator -(Vector3 a, Vector3 b) => a + b * -1;
        public static Vector3 operator *(Vector3 a, float d) => new Vector3(a.x * d, a.y * d, a.z * d);
        public static bool operator ==(Vector3 lhs, Vector3 rhs) => (lhs - rhs).magnitude < 1e-5f;
        public static bool operator !=(Vector3 lhs, Vector3 rhs) => !(lhs == rhs);
        public override bool Equals(object other) => other is Vector3 v && x == v.x && y == v.y && z == v.z;
        public override int GetHashCode() => x.GetHashCode();
    }

    public struct Quaternion
    {
        internal float Yaw;

        public static Quaternion Euler(float x, float y, float z) => new Quaternion { Yaw = y };

        // 90 degrees turns z into x.
        public static Vector3 operator *(Quaternion rotation, Vector3 point)
        {
            float cos = (float)Math.Cos(rotation.Yaw * Math.PI / 180),
                sin = (float)Math.Sin(rotation.Yaw * Math.PI / 180);
            return new Vector3(point.x * cos + point.z * sin, point.y, point.z * cos - point.x * sin);
        }
    }

    public struct Mathf
    {
        public static float Clamp01(float value) => Math.Min(1, Math.Max(0, value));
        public static float Max(float a, float b) => Math.Max(a, b);
        public static float DeltaAngle(float current, float target) => ((target - current) % 360 + 540) % 360 - 180;
    }

    public struct Color
    {
        public float r, g, b, a;

        public Color(float r, float g, float b)
        {
            this.r = r;
            this.g = g;
            this.b = b;
            a = 1;
        }

        public static Color red => new Color(1, 0, 0);
        public static Color green => new Color(0, 1, 0);
        public static Color cyan => new Color(0, 1, 1);
        public static Color magenta => new Color(1, 0, 1);
        public static Color yellow => new Color(1, 0.92f, 0.016f);
        public static Color gray => new Color(0.5f, 0.5f, 0.5f);
        public static Color white => new Color(1, 1, 1);
    }

    public struct Rect
    {
        public Rect(float x, float y, float width, float height)
        {
            this.x = x;
            this.y = y;
            this.width = width;
            this.height = height;
        }

        public float x { get; set; }
        public float y { get; set; }
        public float width { get; set; }
        public float height { get; set; }
        public Vector2 center => new Vector2(x + width / 2, y + height / 2);
    }

    public struct LayerMask
    {
        int bits;

        public static implicit operator int(LayerMask mask) => mask.bits;
        public static implicit operator LayerMask(int intVal) => new LayerMask { bits = intVal };
    }

    public enum WeightedMode { None, In, Out, Both }

    public struct Keyframe
    {
        public float time { get; set; }
        public float value { get; set; }
        public float inTangent { get; set; }
        public float outTangent { get; set; }
        public float inWeight { get; set; }
        public float outWeight { get; set; }
        public WeightedMode weightedMode { get; set; }
    }

    public class AnimationCurve
    {
        public Keyframe[] keys { get; set; } = { };
    }

    public class Object
    {
        internal string OwnName = "";

        public string name
        {
            get => this is Component component ? component.gameObject.OwnName : OwnName;
            set => (this is Component component ? component.gameObject : this).OwnName = value;
        }

        // It copies the components of one object, with their public fields.
        public static T Instantiate<T>(T original, Vector3 position, Quaternion rotation, Transform parent)
            where T : Object
        {
            GameObject source = ((Component)(Object)original).gameObject,
                copy = new GameObject(source.name + "(Clone)");
            copy.transform.parent = parent;
            copy.transform.position = position;
            copy.transform.rotation = rotation;
            foreach (Component component in source.Components.Skip(1))
            {
                Component twin = copy.AddComponent(component.GetType());
                foreach (FieldInfo field in component.GetType().GetFields())
                    field.SetValue(twin, field.GetValue(component));
            }
            return copy.Components.OfType<T>().First();
        }
    }

    public class ScriptableObject : Object
    {
        public static T CreateInstance<T>() where T : ScriptableObject => Activator.CreateInstance<T>();
    }

    public class TextAsset : Object
    {
        internal byte[] Content;

        public TextAsset(string text) { Content = System.Text.Encoding.UTF8.GetBytes(text); }

        public byte[] bytes => Content;
    }

    public sealed class GameObject : Object
    {
        internal readonly List<Component> Components = new List<Component>();

        public GameObject(string name)
        {
            this.name = name;
            transform = AddComponent<Transform>();
            Engine.Objects.Add(this);
        }

        public Transform transform { get; }
        public int layer { get; set; }
        public bool activeSelf { get; private set; } = true;
        public bool activeInHierarchy =>
            activeSelf && (transform?.parent == null || transform.parent.gameObject.activeInHierarchy);
        public SceneManagement.Scene scene => default(SceneManagement.Scene);

        public void SetActive(bool value)
        {
            activeSelf = value;
            foreach (Behaviour behaviour in GetComponentsInChildren<Behaviour>(true)) behaviour.Sync();
        }

        public T AddComponent<T>() where T : Component => (T)AddComponent(typeof(T));

        public Component AddComponent(Type componentType)
        {
            var component = (Component)Activator.CreateInstance(componentType, true);
            component.Holder = this;
            Components.Add(component);
            (component as Behaviour)?.Sync();
            return component;
        }

        public T[] GetComponents<T>() => Components.OfType<T>().ToArray();
        public T[] GetComponentsInChildren<T>() => GetComponentsInChildren<T>(false);

        public T[] GetComponentsInChildren<T>(bool includeInactive) => GetComponents<T>().Concat(transform.Children
            .Where(child => includeInactive || child.gameObject.activeInHierarchy)
            .SelectMany(child => child.GetComponentsInChildren<T>(includeInactive))).ToArray();
    }

    public class Component : Object
    {
        internal GameObject Holder;

        public GameObject gameObject => Holder;
        public Transform transform => Holder.transform;

        public T GetComponent<T>()
        {
            foreach (object component in Holder.Components)
                if (component is T found) return found;
            return default(T);
        }

        public T[] GetComponents<T>() => Holder.GetComponents<T>();
        public Component[] GetComponents(Type type) => Holder.Components.Where(type.IsInstanceOfType).ToArray();
        public T[] GetComponentsInChildren<T>() => Holder.GetComponentsInChildren<T>();
        public T[] GetComponentsInChildren<T>(bool includeInactive) =>
            Holder.GetComponentsInChildren<T>(includeInactive);
        public T GetComponentInParent<T>() => GetComponentInParent<T>(false);

        public T GetComponentInParent<T>(bool includeInactive)
        {
            for (Transform at = transform; at != null; at = at.parent)
                if ((includeInactive || at.gameObject.activeInHierarchy) && at.GetComponent<T>() != null)
                    return at.GetComponent<T>();
            return default(T);
        }
    }

    public class Transform : Component
    {
        internal readonly List<Transform> Children = new List<Transform>();
        Transform above;
        Vector3 offset;
        float turn;

        protected Transform() { }

        public Transform parent
        {
            get => above;
            set
            {
                Vector3 at = position;
                Quaternion way = rotation;
                above?.Children.Remove(this);
                (above = value)?.Children.Add(this);
                position = at;
                rotation = way;
            }
        }

        public Vector3 position
        {
            get => above == null ? offset : above.position + above.rotation * offset;
            set => offset = above == null
                ? value
                : Quaternion.Euler(0, -above.rotation.Yaw, 0) * (value - above.position);
        }

        public Quaternion rotation
        {
            get => Quaternion.Euler(0, turn + (above?.rotation.Yaw ?? 0), 0);
            set => turn = value.Yaw - (above?.rotation.Yaw ?? 0);
        }

        public Vector3 eulerAngles
        {
            get => new Vector3(0, (rotation.Yaw % 360 + 360) % 360, 0);
            set => rotation = Quaternion.Euler(value.x, value.y, value.z);
        }

        public Vector3 lossyScale => Vector3.one;
        public int childCount => Children.Count;

        public Transform GetChild(int index) => Children[index];
        public bool IsChildOf(Transform parent) => parent == this || above != null && above.IsChildOf(parent);
    }

    public class Behaviour : Component
    {
        bool isEnabled = true;

        public bool enabled
        {
            get => isEnabled;
            set
            {
                isEnabled = value;
                Sync();
            }
        }

        public bool isActiveAndEnabled { get; private set; }

        internal void Sync()
        {
            if (isActiveAndEnabled == (isEnabled && gameObject.activeInHierarchy)) return;
            isActiveAndEnabled = !isActiveAndEnabled;
            Engine.Send(this, isActiveAndEnabled ? "OnEnable" : "OnDisable");
        }
    }

    public class MonoBehaviour : Behaviour { }

    public sealed class Light : Behaviour { }

    public class Collider : Component
    {
        public bool enabled { get; set; } = true;
    }

    public class SphereCollider : Collider
    {
        public float radius { get; set; } = 0.5f;
    }

    public class CharacterController : Collider
    {
        public float height { get; set; } = 2;
        public Vector3 center { get; set; }

        public bool SimpleMove(Vector3 speed)
        {
            transform.position += new Vector3(speed.x, 0, speed.z) * Time.fixedDeltaTime;
            return true;
        }
    }

    public enum QueryTriggerInteraction { UseGlobal, Ignore, Collide }

    public struct RaycastHit
    {
        public Collider collider { get; internal set; }
    }

    public class Physics
    {
        // Only spheres are hit, and not one that the ray starts in.
        public static int RaycastNonAlloc(Vector3 origin, Vector3 direction, RaycastHit[] results, float maxDistance,
            int layerMask, QueryTriggerInteraction queryTriggerInteraction)
        {
            int count = 0;
            foreach (GameObject each in Engine.Objects)
            {
                var sphere = each.transform.GetComponent<SphereCollider>();
                if (sphere == null || !each.activeInHierarchy || (layerMask >> each.layer & 1) == 0) continue;
                Vector3 way = each.transform.position - origin;
                float along = Math.Min(maxDistance, Math.Max(0, Vector3.Dot(way, direction)));
                if (way.magnitude > sphere.radius && (way - direction * along).magnitude < sphere.radius &&
                    count < results.Length)
                    results[count++] = new RaycastHit { collider = sphere };
            }
            return count;
        }
    }

    public sealed class Gizmos
    {
        public static Color color { get; set; }

        public static void DrawLine(Vector3 from, Vector3 to) => Engine.Drawn.Add(to);
        public static void DrawWireSphere(Vector3 center, float radius) => Engine.Drawn.Add(center);
    }

    public class Time
    {
        public static float fixedDeltaTime { get; set; } = 0.02f;
    }

    public class Application
    {
        public static bool isPlaying => Engine.IsPlaying;
    }

    public class Debug
    {
        public static void LogWarning(object message, Object context) => Engine.Log.Add($"{message}");
        public static void LogError(object message, Object context) => Engine.Log.Add($"{message}");
    }

    public class GUIContent { }

    public class GUILayoutOption { }

    public class GUILayout
    {
        public static bool Button(string text, params GUILayoutOption[] options) => text == Engine.Clicked;
    }

    public class GUILayoutUtility
    {
        public static Rect GetRect(float width, float height) => new Rect(0, 0, width, height);
    }

    [AttributeUsage(AttributeTargets.Field)]
    public abstract class PropertyAttribute : Attribute { }

    public class TooltipAttribute : PropertyAttribute
    {
        public TooltipAttribute(string tooltip) { }
    }

    public class HeaderAttribute : PropertyAttribute
    {
        public HeaderAttribute(string header) { }
    }

    public sealed class RangeAttribute : PropertyAttribute
    {
        public RangeAttribute(float min, float max) { }
    }

    public sealed class MinAttribute : PropertyAttribute
    {
        public MinAttribute(float min) { }
    }

    public class DefaultExecutionOrder : Attribute
    {
        public DefaultExecutionOrder(int order) { }
    }

    public sealed class AddComponentMenu : Attribute
    {
        public AddComponentMenu(string menuName) { }
    }

    public sealed class DisallowMultipleComponent : Attribute { }

    public sealed class CreateAssetMenuAttribute : Attribute
    {
        public string menuName { get; set; }
    }
}

namespace UnityEngine.SceneManagement
{
    public struct Scene
    {
        public string name => "main";
        public bool isLoaded => true;

        public bool IsValid() => true;
        public GameObject[] GetRootGameObjects() =>
            Engine.Objects.Where(each => each.transform.parent == null).ToArray();
    }
}

namespace UnityEngine.Scripting
{
    public class RequireAttributeUsagesAttribute : Attribute { }
}

namespace UnityEngine.Events
{
    public delegate void UnityAction();

    public delegate void UnityAction<T0>(T0 arg0);

    public class UnityEvent
    {
        UnityAction listeners;

        public void AddListener(UnityAction call) => listeners += call;
        public void Invoke() => listeners?.Invoke();
    }

    public class UnityEvent<T0>
    {
        UnityAction<T0> listeners;

        public void AddListener(UnityAction<T0> call) => listeners += call;
        public void Invoke(T0 arg0) => listeners?.Invoke(arg0);
    }
}
