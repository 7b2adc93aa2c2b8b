using UnityEngine;

namespace Picket.Components
{
    /// <summary>
    /// Something that agents walk round and take cover behind, such as a crate. Leave it out of the baked NavMesh, and
    /// give it a collider so that it blocks sight.
    /// </summary>
    [AddComponentMenu("Picket/Picket Obstacle")]
    public sealed class PicketObstacle : PicketShape
    {
        public Obstacle Obstacle => IsReady() ? Self : default(Obstacle);

        Obstacle Self => World[new ObstacleId(Id)];

        internal override ulong Create() => World.CreateObstacle(new ObstacleDef
        {
            At = Foot,
            Facing = Facing,
            Width = Width,
            Depth = Depth,
            Radius = Radius,
            Height = Size.y,
        }).Id.Bits;

        internal override void Place() => Self.Place(Foot, Facing);
        internal override void Restore() => MoveTo(Self.Info.At, Self.Info.Facing);

        internal override void Leave()
        {
            if (Self.Exists) Self.Remove();
        }
    }
}
