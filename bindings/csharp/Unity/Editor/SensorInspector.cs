using Picket.Components;
using UnityEditor;
using UnityEngine;

namespace Picket.Inspectors
{
    // Adds a handle in the scene view at the tip of each cone, which sets its range.
    [CustomEditor(typeof(PicketSensor))]
    public sealed class SensorInspector : PartInspector
    {
        void OnSceneGUI()
        {
            var sensor = (PicketSensor)target;
            if (sensor.sense != Sense.Vision) return;
            foreach (PicketSensor.Cone cone in sensor.cones)
            {
                Vector3 way = Quaternion.Euler(0, sensor.transform.eulerAngles.y + cone.offset, 0) * Vector3.forward;
                Handles.color = cone.color;
                EditorGUI.BeginChangeCheck();
                Vector3 tip = Handles.Slider(sensor.Origin + way * cone.range, way);
                if (!EditorGUI.EndChangeCheck()) continue;
                Undo.RecordObject(sensor, "Change a cone's range");
                cone.range = Mathf.Max(0, Vector3.Dot(tip - sensor.Origin, way));
                // Without this, a prefab's instance may lose the change.
                PrefabUtility.RecordPrefabInstancePropertyModifications(sensor);
                sensor.MarkChanged();
            }
        }
    }
}
