using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using StandIn;
using UnityEngine;

// The editor's stand-in. What an inspector shows goes to Engine.Shown.
namespace UnityEditor
{
    public class CustomEditor : Attribute
    {
        public CustomEditor(Type inspectedType) { }
        public CustomEditor(Type inspectedType, bool editorForChildClasses) { }
    }

    public sealed class CustomPropertyDrawer : Attribute
    {
        public CustomPropertyDrawer(Type type) { }
    }

    public class Editor : ScriptableObject
    {
        public UnityEngine.Object target { get; set; }
        public SerializedObject serializedObject => new SerializedObject(target);

        public virtual void OnInspectorGUI() { }
        public virtual bool RequiresConstantRepaint() => false;
    }

    public abstract class PropertyDrawer
    {
        public PropertyAttribute attribute { get; internal set; }

        public virtual void OnGUI(Rect position, SerializedProperty property, GUIContent label) { }
    }

    public class SerializedObject
    {
        readonly object target;

        public SerializedObject(UnityEngine.Object obj) { target = obj; }

        public void Update() { }
        public bool ApplyModifiedProperties() => false;

        public SerializedProperty GetIterator() => new SerializedProperty
        {
            Names = new Queue<string>(
                new[] { "m_Script" }.Concat(target.GetType().GetFields().Select(field => field.Name))),
        };
    }

    public class SerializedProperty
    {
        internal Queue<string> Names;

        public string name { get; private set; }
        public string stringValue { get; set; }

        public bool NextVisible(bool enterChildren) => Names.Count > 0 && (name = Names.Dequeue()) != null;
    }

    public enum MessageType { None, Info, Warning, Error }

    public sealed class EditorGUILayout
    {
        public static void HelpBox(string message, MessageType type) => Engine.Shown.Add(message);
        public static void LabelField(string label, string label2, params GUILayoutOption[] options) =>
            Engine.Shown.Add($"{label}: {label2}");
        public static int IntSlider(string label, int value, int leftValue, int rightValue,
            params GUILayoutOption[] options) => value;

        public static bool PropertyField(SerializedProperty property, bool includeChildren,
            params GUILayoutOption[] options)
        {
            Engine.Shown.Add(property.name);
            return false;
        }
    }

    public sealed class EditorGUI
    {
        public static void BeginChangeCheck() { }
        public static bool EndChangeCheck() => Engine.Drag != 0;
        public static void DrawRect(Rect rect, Color color) =>
            Engine.Drawn.Add(new Vector3(rect.center.x, rect.center.y, 0));
        public static bool PropertyField(Rect position, SerializedProperty property, GUIContent label,
            bool includeChildren = false) => false;
        public static int Popup(Rect position, int selectedIndex, string[] displayedOptions) =>
            Array.IndexOf(displayedOptions, Engine.Clicked);
    }

    public sealed class Handles
    {
        public static Color color { get; set; }

        public static Vector3 Slider(Vector3 position, Vector3 direction) => position + direction * Engine.Drag;
    }

    public class Undo
    {
        public static void RecordObject(UnityEngine.Object objectToUndo, string name) { }
    }

    public sealed class PrefabUtility
    {
        public static void RecordPrefabInstancePropertyModifications(UnityEngine.Object targetObject) =>
            Engine.Overridden = targetObject;
    }

    public static class TypeCache
    {
        public struct MethodCollection : IEnumerable<MethodInfo>
        {
            internal IEnumerable<MethodInfo> Methods;

            IEnumerator<MethodInfo> IEnumerable<MethodInfo>.GetEnumerator() => Methods.GetEnumerator();
            IEnumerator IEnumerable.GetEnumerator() => Methods.GetEnumerator();
        }

        public static MethodCollection GetMethodsWithAttribute(Type attrType) => new MethodCollection
        {
            Methods = attrType.Assembly.GetTypes().SelectMany(type => type.GetMethods()).Where(method =>
                method.IsDefined(attrType)),
        };
    }
}
