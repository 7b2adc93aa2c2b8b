using UnityEngine;

namespace Picket.Components
{
    /// <summary>
    /// Ground that agents avoid or cross slowly, such as mud, or smoke that dims their sight.
    /// </summary>
    [AddComponentMenu("Picket/Picket Area")]
    public sealed class PicketArea : PicketShape
    {
        [Tooltip("What a metre inside counts as, when a path is planned."), Range(1, 1000)]
        public float cost = 1;
        [Tooltip("Multiplies the speed of whoever is inside."), Range(0.01f, 2)]
        public float speedScale = 1;
        [Tooltip("The share of visibility that is lost in each metre."), Range(0, 1)]
        public float opacity;
        [Tooltip("What a type's area_costs call it.")]
        public string areaTag = "";

        public Area Area => IsReady() ? Self : default(Area);

        Area Self => World[new AreaId(Id)];

        internal override string Settings => $"{base.Settings} {cost} {speedScale} {opacity} {areaTag}";

        internal override ulong Create() => World.CreateArea(new AreaDef
        {
            At = Foot,
            Facing = Facing,
            Width = Width,
            Depth = Depth,
            Radius = Radius,
            Height = Size.y,
            Cost = cost,
            Speed = speedScale,
            Opacity = opacity,
            Tag = OrNull(areaTag),
        }).Id.Bits;

        internal override void Place() => Self.Place(Foot, Facing);
        internal override void Restore() => MoveTo(Self.Info.At, Self.Info.Facing);

        internal override void Leave()
        {
            if (Self.Exists) Self.Remove();
        }
    }
}
