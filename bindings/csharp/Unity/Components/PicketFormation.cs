using System.Linq;
using UnityEngine;

namespace Picket.Components
{
    /// <summary>Where a squad's members stand. Lengths are metres.</summary>
    [CreateAssetMenu(menuName = "Picket/Formation")]
    public sealed class PicketFormation : ScriptableObject
    {
        /// <summary>The values of Shape that need no code.</summary>
        public enum Layout { Line, Circle, Wedge, Column, EchelonLeft, EchelonRight, Slots }

        public Layout shape;
        [Min(1)] public int perRow = 3;
        [Min(0.1f)] public float rowSpacing = 2, columnSpacing = 2;
        [Min(1)] public int perRing = 5;
        [Min(0.1f)] public float radius = 2.5f, ringSpacing = 2.5f;
        [Tooltip("Where the first ring starts, in degrees clockwise from forward."), Range(-180, 180)]
        public float angle;
        [Tooltip("Each is (right, forward). Further members file behind them.")]
        public Vector2[] slots = { new Vector2(0, -2) };
        [Tooltip("Moves the whole formation by (right, forward).")]
        public Vector2 offset;
        public bool turnWithLeader = true;

        /// <summary>Whether a field matters to its shape. The inspector hides the rest.</summary>
        public bool Uses(string field)
        {
            switch (field)
            {
                case nameof(perRow): return shape == Layout.Line;
                case nameof(rowSpacing): return shape != Layout.Circle && shape != Layout.Slots;
                case nameof(columnSpacing): return Uses(nameof(rowSpacing)) && shape != Layout.Column;
                case nameof(perRing):
                case nameof(radius):
                case nameof(ringSpacing):
                case nameof(angle): return shape == Layout.Circle;
                case nameof(slots): return shape == Layout.Slots;
                default: return true;
            }
        }

        /// <summary>Null gives rows of three.</summary>
        public static FormationDef ToDef(PicketFormation formation) =>
            formation == null ? new FormationDef() : new FormationDef
            {
                Shape = (Shape)formation.shape,
                PerRow = formation.perRow,
                RowSpacing = formation.rowSpacing,
                ColumnSpacing = formation.columnSpacing,
                PerRing = formation.perRing,
                Radius = formation.radius,
                RingSpacing = formation.ringSpacing,
                Angle = formation.angle,
                Slots = formation.slots.Select(slot => new SlotOffset(slot.x, slot.y)).ToList(),
                Offset = new SlotOffset(formation.offset.x, formation.offset.y),
                TurnWithLeader = formation.turnWithLeader,
            };

        /// <summary>Where that many members stand on open ground.</summary>
        public static SlotOffset[] GetSlots(PicketFormation formation, int count)
        {
            using (var world = new World())
            using (var assets = new AssetSet())
            {
                world.SetAssets(assets.AddFormation("formation", ToDef(formation)));
                return world.GetFormationOffsets("formation", count);
            }
        }
    }
}
