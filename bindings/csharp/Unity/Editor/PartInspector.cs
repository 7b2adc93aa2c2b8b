using System;
using System.Linq;
using Picket.Components;
using UnityEditor;
using UnityEngine;

namespace Picket.Inspectors
{
    // Shows the fields that matter, what is wrong, and while the game runs what an agent is doing.
    [CustomEditor(typeof(PicketPart), true)]
    public class PartInspector : Editor
    {
        public override bool RequiresConstantRepaint() => Application.isPlaying && target is PicketAgent;

        public override void OnInspectorGUI()
        {
            var part = (PicketPart)target;
            DrawFields(serializedObject, part.Uses);
            if (part.Problem != null) EditorGUILayout.HelpBox(part.Problem, MessageType.Warning);
            if (Application.isPlaying && part is PicketAgent agent && agent.Agent.Exists) DrawState(agent.Agent);
        }

        internal static void DrawFields(SerializedObject fields, Func<string, bool> uses)
        {
            fields.Update();
            SerializedProperty field = fields.GetIterator();
            for (bool first = true; field.NextVisible(first); first = false)
                if (field.name != "m_Script" && uses(field.name)) EditorGUILayout.PropertyField(field, true);
            fields.ApplyModifiedProperties();
        }

        static void DrawState(Agent agent)
        {
            EditorGUILayout.LabelField("Doing", agent.Brain.Action);
            EditorGUILayout.LabelField("Movement", agent.Movement.Status.ToString());
            foreach (StateInfo state in agent.GetStates()) EditorGUILayout.LabelField("State", state.Name);
            foreach (Score score in agent.GetScores())
                EditorGUILayout.LabelField(score.Action, score.Value.ToString("0.00"));
            foreach (Link link in agent.GetLinks().Where(link => link.Awareness != Awareness.None))
            {
                Agent other = agent.World[link.Target];
                string label = other.Exists ? other.Info.Name : link.Tag;
                EditorGUILayout.LabelField(label, $"{link.Awareness}, by {link.Sense}");
            }
        }
    }
}
