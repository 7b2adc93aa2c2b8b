using System;
using UnityEngine;
using UnityEngine.Events;

namespace Picket.Components
{
    /// <summary>A smart object: a place that one agent at a time can use, such as a bench.</summary>
    [AddComponentMenu("Picket/Picket Spot")]
    public sealed class PicketSpot : PicketPart
    {
        [Tooltip("What a brain's 'use' node asks for.")]
        public string spotTag = "";
        [Tooltip("Whether its user turns the way that the object looks.")]
        public bool setsFacing = true;
        public UnityEvent<PicketAgent> claimed = new UnityEvent<PicketAgent>(),
            released = new UnityEvent<PicketAgent>();

        [NonSerialized] string madeAs;

        internal override Stage Order => Stage.Level;

        public override string Problem => OrNull(spotTag) == null ? "It needs a tag, for brains to ask for." : null;

        internal override void Define(SceneDefinitions definitions)
        {
            if (Problem == null)
                definitions.Put("spots", OrNull(spotTag), $"{{tag: {SceneDefinitions.Quote(OrNull(spotTag))}}}");
        }

        internal override void Apply()
        {
            var def = new SpotDef
            {
                Tag = OrNull(spotTag),
                Position = transform.position,
                Facing = setsFacing ? Facing : float.NaN,
            };
            string making = $"{def.Tag} {def.Position} {def.Facing}";
            if (Id != 0 && making == madeAs) return;
            if (Id != 0) Leave();
            Id = 0;
            if (def.Tag != null) Id = World.CreateSpot(def).Bits;
            madeAs = making;
        }

        internal override void Leave() => World.RemoveSpot(new SpotId(Id));

        internal override void Handle(WorldEvent happened)
        {
            if (happened.Kind == EventKind.Spot && happened.Subject == Id)
                (happened.To == 1 ? claimed : released).Invoke(World[happened.Agent].Get<PicketAgent>());
        }

        void OnDrawGizmos()
        {
            Gizmos.color = Color.magenta;
            Figures.Sector(transform.position + Figures.Lift, transform.eulerAngles.y, 360, 0.3f);
        }
    }
}
