using UnityEngine;

namespace Picket.Components
{
    // Shapes for gizmos, level with the ground.
    internal static class Figures
    {
        const int Pieces = 32;

        // Keeps lines from flickering in the floor.
        public static Vector3 Lift => Vector3.up * 0.05f;

        public static Vector3 Way(float yaw) => Quaternion.Euler(0, yaw, 0) * Vector3.forward;

        // With a span of 360 it is a ring, and a line that shows the yaw.
        public static void Sector(Vector3 centre, float yaw, float span, float radius)
        {
            Vector3 last = centre;
            float start = span < 360 ? yaw - span / 2 : yaw;
            for (int i = 0; i <= Pieces; i++)
            {
                Vector3 next = centre + Way(start + span * i / Pieces) * radius;
                Gizmos.DrawLine(last, next);
                last = next;
            }
            Gizmos.DrawLine(last, centre);
        }

        public static void Loop(params Vector3[] points)
        {
            for (int i = 0; i < points.Length; i++) Gizmos.DrawLine(points[i], points[(i + 1) % points.Length]);
        }
    }
}
