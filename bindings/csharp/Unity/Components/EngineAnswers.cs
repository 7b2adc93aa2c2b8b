using UnityEngine;
using UnityEngine.AI;

namespace Picket.Components
{
    // Answers a world's queries from Unity's physics and NavMesh.
    internal sealed class EngineAnswers
    {
        // In metres: how far off the NavMesh a path's end may be, and a point that is to be moved onto it.
        const float PathReach = 2, NearestReach = 10;
        // A surface at the far end of a ray does not block it.
        const float EndMargin = 0.01f;

        readonly PicketManager manager;
        readonly NavMeshPath path = new NavMeshPath();
        RaycastHit[] hits = new RaycastHit[16];
        Vector3[] corners = new Vector3[32];
        Vec3[] points = new Vec3[32];

        // The walls of a level from a file block too, whether or not the scene has colliders for them.
        public bool UsesLevel;

        public EngineAnswers(PicketManager manager) { this.manager = manager; }

        public Answer CastRay(Query query)
        {
            if (UsesLevel && !manager.OpenWorld.TestRay(query.From, query.To)) return Answer.Ray(false);
            Vec3 way = query.To - query.From;
            if (way.Length <= EndMargin) return Answer.Ray(true);
            bool isSolid = query.Purpose == RayPurpose.Shot || query.Purpose == RayPurpose.Cover;
            int mask = isSolid ? manager.coverMask : manager.sightMask;
            for (; ; hits = new RaycastHit[hits.Length * 2])
            {
                int count = Physics.RaycastNonAlloc(query.From, way * (1 / way.Length), hits, way.Length - EndMargin,
                    mask, QueryTriggerInteraction.Ignore);
                for (int i = 0; i < count; i++)
                    if (Blocks(hits[i].collider, query)) return Answer.Ray(false);
                if (count < hits.Length) return Answer.Ray(true);
            }
        }

        // It goes by the collider: RaycastHit.transform is that of the rigid body, which may be a vehicle's.
        static bool Blocks(Collider collider, Query query)
        {
            if (collider.GetComponentInParent<PicketAgent>() != null) return false;
            PicketSignal signal = collider.GetComponentInParent<PicketSignal>();
            return signal == null || signal.User == 0 || signal.User != query.TargetUser;
        }

        public Answer FindPath(Query query)
        {
            if (!NavMesh.SamplePosition(query.From, out NavMeshHit from, PathReach, NavMesh.AllAreas))
                return Answer.None;
            bool isReached = NavMesh.SamplePosition(query.To, out NavMeshHit to, PathReach, NavMesh.AllAreas);
            if (!isReached && !NavMesh.SamplePosition(query.To, out to, NearestReach, NavMesh.AllAreas))
                return Answer.None;
            if (!NavMesh.CalculatePath(from.position, to.position, NavMesh.AllAreas, path)) return Answer.None;
            int count;
            while ((count = path.GetCornersNonAlloc(corners)) >= corners.Length)
            {
                corners = new Vector3[corners.Length * 2];
                points = new Vec3[corners.Length];
            }
            if (count == 0) return Answer.None;
            for (int i = 0; i < count; i++) points[i] = corners[i];
            if (count == 1) points[count++] = points[0];
            return Answer.Path(points, count, !isReached || path.status != NavMeshPathStatus.PathComplete);
        }

        public Answer FindNearest(Query query)
        {
            if (!NavMesh.SamplePosition(query.To, out NavMeshHit near, NearestReach, NavMesh.AllAreas))
                return Answer.None;
            if (query.From != query.To &&
                NavMesh.SamplePosition(query.From, out NavMeshHit from, PathReach, NavMesh.AllAreas) &&
                NavMesh.Raycast(from.position, near.position, out NavMeshHit wall, NavMesh.AllAreas))
                return Answer.Nearest(wall.position);
            return Answer.Nearest(near.position);
        }
    }
}
