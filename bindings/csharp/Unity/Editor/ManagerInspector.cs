using System.Linq;
using Picket.Components;
using UnityEditor;
using UnityEngine;

namespace Picket.Inspectors
{
    // Checks the brains before the game runs, and reloads them while it does.
    [CustomEditor(typeof(PicketManager))]
    public sealed class ManagerInspector : Editor
    {
        string verdict;

        public override void OnInspectorGUI()
        {
            var manager = (PicketManager)target;
            PartInspector.DrawFields(serializedObject, field => true);
            if (Application.isPlaying)
            {
                if (GUILayout.Button("Reload brains")) manager.ReloadBrains();
                return;
            }
            if (manager.gameObject.scene.IsValid() && GUILayout.Button("Check brains"))
                verdict = manager.Check(manager.gameObject.scene.GetRootGameObjects()
                    .SelectMany(root => root.GetComponentsInChildren<PicketPart>()).ToList());
            if (verdict != null)
                EditorGUILayout.HelpBox(verdict == "" ? "No mistakes." : verdict,
                    verdict == "" ? MessageType.Info : MessageType.Warning);
        }
    }
}
