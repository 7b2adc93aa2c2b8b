using System;
using StandIn;

// The navigation module's stand-in. Every point is on its NavMesh, and a path goes by way of Engine.Detour.
namespace UnityEngine.AI
{
    public struct NavMeshTriangulation
    {
        public Vector3[] vertices;
        public int[] indices;
    }

    public struct NavMeshBuildSettings
    {
        public float agentRadius { get; set; }
    }

    public struct NavMeshHit
    {
        public Vector3 position { get; set; }
    }

    public enum NavMeshPathStatus { PathComplete, PathPartial, PathInvalid }

    public sealed class NavMeshPath
    {
        internal Vector3[] Corners;

        public NavMeshPathStatus status => NavMeshPathStatus.PathComplete;

        public int GetCornersNonAlloc(Vector3[] results)
        {
            int count = Math.Min(results.Length, Corners.Length);
            Array.Copy(Corners, results, count);
            return count;
        }
    }

    public static class NavMesh
    {
        public const int AllAreas = -1;

        public static NavMeshTriangulation CalculateTriangulation() => Engine.NavMesh;
        public static NavMeshBuildSettings GetSettingsByIndex(int index) =>
            new NavMeshBuildSettings { agentRadius = 0.5f };

        public static bool SamplePosition(Vector3 sourcePosition, out NavMeshHit hit, float maxDistance, int areaMask)
        {
            hit = new NavMeshHit { position = new Vector3(sourcePosition.x, 0, sourcePosition.z) };
            return Math.Abs(sourcePosition.y) <= maxDistance;
        }

        public static bool Raycast(Vector3 sourcePosition, Vector3 targetPosition, out NavMeshHit hit, int areaMask)
        {
            hit = new NavMeshHit { position = targetPosition };
            return false;
        }

        public static bool CalculatePath(Vector3 sourcePosition, Vector3 targetPosition, int areaMask, NavMeshPath path)
        {
            path.Corners = new[] { sourcePosition, Engine.Detour, targetPosition };
            return true;
        }
    }

    public sealed class NavMeshAgent : Behaviour
    {
        public float baseOffset { get; set; }
        public bool updateRotation { get; set; } = true;
        public bool isOnNavMesh => true;

        public void Move(Vector3 offset) => transform.position += offset;

        public bool Warp(Vector3 newPosition)
        {
            transform.position = newPosition + Vector3.up * baseOffset;
            return true;
        }
    }
}
