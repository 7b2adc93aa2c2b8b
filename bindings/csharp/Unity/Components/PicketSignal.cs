using System;
using UnityEngine;

namespace Picket.Components
{
    /// <summary>
    /// Something that agents can see or hear: a dropped key, a radio, footsteps. On or under a PicketAgent's object it
    /// belongs to that agent. Agents are visible without one.
    /// </summary>
    [AddComponentMenu("Picket/Picket Signal")]
    public sealed class PicketSignal : PicketPart
    {
        [Tooltip("Vision, or hearing for a sound that lasts.")]
        public Sense sense = Sense.Vision;
        [Tooltip("A word by which brains and scripts tell it from others.")]
        public string signalTag = "";
        [Tooltip("Whose it is, if it has no agent. If empty, it is a threat to all.")]
        public string team = "";
        [Tooltip("Metres above the object at which eyes look for it."), Min(0)]
        public float height = 0.5f;
        [Tooltip("Metres that the sound carries."), Min(0)]
        public float soundRange = 10;
        [Tooltip("Metres that are added for each metre a second that it moves, which makes footsteps."), Min(0)]
        public float rangePerSpeed;
        [Tooltip("Whether the sound has to go round walls.")]
        public bool attenuated = true;

        // Tells the rays that aim at it, which its own colliders must not block.
        [NonSerialized] internal ulong User;
        [NonSerialized] PicketAgent owner;
        [NonSerialized] Vector3 last;
        [NonSerialized] bool hasOwner, wasMoving;
        [NonSerialized] string madeAs;

        public Signal Signal => IsReady() ? Self : default(Signal);

        Signal Self => World[new SignalId(Id)];

        public override string Problem =>
            sense == Sense.Vision || sense == Sense.Hearing
                ? null
                : "A signal is seen or heard. Choose Vision or Hearing.";

        public override bool Uses(string field) =>
            field == nameof(soundRange) || field == nameof(rangePerSpeed) || field == nameof(attenuated)
                ? sense == Sense.Hearing
            : field != nameof(team) || GetComponentInParent<PicketAgent>() == null;

        /// <summary>Makes its sound once. It may be disabled, so that it is silent otherwise.</summary>
        public void Play()
        {
            if (PicketManager.Current == null) return;
            PicketAgent maker = GetComponentInParent<PicketAgent>();
            PicketManager.Current.World.MakeSound(new SoundDef
            {
                Agent = maker == null ? default(AgentId) : maker.Agent.Id,
                Position = transform.position,
                Range = soundRange,
                Tag = OrNull(signalTag),
                Attenuated = attenuated,
            });
        }

        string Settings => $"{(owner == null ? 0 : owner.Id)} {sense} {signalTag} {team} {height} " +
            $"{soundRange} {rangePerSpeed} {attenuated}";

        internal override void Apply()
        {
            owner = GetComponentInParent<PicketAgent>();
            if (Id != 0 && Settings == madeAs) return;
            if (Id != 0) Leave();
            if (owner != null && owner.Id == 0) return;
            Restore();
            Id = World.CreateSignal(new SignalDef
            {
                Agent = new AgentId(owner == null ? 0 : owner.Id),
                User = User,
                Sense = sense,
                Tag = OrNull(signalTag),
                Team = owner == null ? OrNull(team) : null,
                Position = last,
                Heights = new[] { height },
                Range = soundRange,
                RangePerSpeed = rangePerSpeed,
                Attenuated = attenuated,
            }).Id.Bits;
        }

        internal override void Restore()
        {
            hasOwner = owner != null;
            User = SceneDefinitions.Hash(Key);
            madeAs = Settings;
            last = transform.position;
            wasMoving = true;
        }

        // It has ended already if its agent has.
        internal override void Leave()
        {
            Signal leaving = Self;
            Id = 0;
            try { leaving.Remove(); }
            catch (PicketException error) when (error.Status == Status.ErrorStaleId) { }
        }

        internal override void BeforeStep(float dt)
        {
            if (hasOwner) return;
            Vector3 at = transform.position;
            if (at != last || wasMoving) Self.Move(at, (at - last) * (1 / dt));
            wasMoving = at != last;
            last = at;
        }

        void OnDrawGizmosSelected()
        {
            Gizmos.color = Color.cyan;
            if (sense == Sense.Hearing)
                Figures.Sector(transform.position + Figures.Lift, 0, 360, soundRange);
            else
                Gizmos.DrawWireSphere(transform.position + Vector3.up * height, 0.15f);
        }
    }
}
