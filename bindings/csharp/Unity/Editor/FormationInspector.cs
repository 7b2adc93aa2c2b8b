using System;
using System.Linq;
using Picket.Components;
using UnityEditor;
using UnityEngine;

namespace Picket.Inspectors
{
    // Shows the fields that the shape uses, and a plan of a squad in it, with forward at the top.
    [CustomEditor(typeof(PicketFormation))]
    public sealed class FormationInspector : Editor
    {
        const float Side = 160, Dot = 8;
        int count = 8;

        public override void OnInspectorGUI()
        {
            var formation = (PicketFormation)target;
            PartInspector.DrawFields(serializedObject, formation.Uses);
            count = EditorGUILayout.IntSlider("Members shown", count, 1, 32);
            try { DrawPlan(PicketFormation.GetSlots(formation, count)); }
            catch (PicketException error) { EditorGUILayout.HelpBox(error.Message, MessageType.Warning); }
        }

        static void DrawPlan(SlotOffset[] slots)
        {
            Vector2 centre = GUILayoutUtility.GetRect(Side, Side).center;
            float reach = slots.Max(slot => Math.Max(Math.Abs(slot.Right), Math.Abs(slot.Forward)));
            float scale = (Side / 2 - Dot) / Math.Max(reach, 1);
            Action<SlotOffset, Color> draw = (slot, color) => EditorGUI.DrawRect(
                new Rect(centre.x + slot.Right * scale - Dot / 2, centre.y - slot.Forward * scale - Dot / 2, Dot, Dot),
                    color);
            draw(default(SlotOffset), Color.yellow);
            foreach (SlotOffset slot in slots) draw(slot, Color.cyan);
        }
    }
}
