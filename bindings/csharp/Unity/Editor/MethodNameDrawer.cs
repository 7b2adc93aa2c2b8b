using System;
using System.Linq;
using System.Reflection;
using Picket.Components;
using UnityEditor;
using UnityEngine;

namespace Picket.Inspectors
{
    // A text, with a menu of the project's attributed methods beside it.
    [CustomPropertyDrawer(typeof(MethodNameAttribute))]
    public sealed class MethodNameDrawer : PropertyDrawer
    {
        const float MenuWidth = 48;
        string[] names;

        public override void OnGUI(Rect position, SerializedProperty property, GUIContent label)
        {
            Type mark = ((MethodNameAttribute)attribute).Mark;
            names = names ?? TypeCache.GetMethodsWithAttribute(mark)
                .SelectMany(method =>
                    method.GetCustomAttributes(mark).Select(each => ((PicketMethodAttribute)each).NameOf(method)))
                .Distinct().OrderBy(name => name).ToArray();
            float width = position.width - MenuWidth;
            EditorGUI.PropertyField(new Rect(position.x, position.y, width, position.height), property, label);
            int chosen =
                EditorGUI.Popup(new Rect(position.x + width, position.y, MenuWidth, position.height), -1, names);
            if (chosen >= 0) property.stringValue = names[chosen];
        }
    }
}
