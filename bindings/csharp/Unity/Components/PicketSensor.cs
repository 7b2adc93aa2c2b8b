using System;
using System.Linq;
using UnityEngine;
using UnityEngine.Events;

namespace Picket.Components
{
    /// <summary>
    /// Eyes, ears or another sense for the PicketAgent on its object or above it. It replaces the type's sensors of
    /// that sense. On a child object, such as a head, it looks the way that the child does.
    /// </summary>
    [AddComponentMenu("Picket/Picket Sensor")]
    public sealed class PicketSensor : PicketPart
    {
        [Serializable]
        public sealed class Cone
        {
            public Awareness awareness = Awareness.High;
            [Range(0, 360)] public float fov = 60;
            [Min(0)] public float range = 7;
            [Tooltip("Degrees clockwise from forward."), Range(-180, 180)]
            public float offset;
            [Tooltip("Seconds in full sight before it gives its level."), Min(0)]
            public float delay;
            public bool seesInTheDark;
            public Color color = Color.red;
            public bool draw = true;
        }

        public Sense sense = Sense.Vision;
        [Tooltip("Where cones overlap, the highest awareness counts.")]
        public Cone[] cones =
        {
            new Cone { awareness = Awareness.High, fov = 60, range = 7, delay = 0.32f, color = Color.red },
            new Cone { awareness = Awareness.Medium, fov = 93, range = 5, delay = 0.5f, color = Color.yellow },
            new Cone { awareness = Awareness.Low, fov = 140, range = 2, offset = 180, color = Color.cyan },
        };
        public bool drawCones = true;
        [Tooltip("Multiplies the range of the sounds that it hears."), Min(0)]
        public float acuity = 1;
        [Tooltip("Metres above the body's feet."), Min(0)]
        public float eyeHeight = 1.6f;
        [Tooltip("Seconds from high awareness to none."), Min(0)]
        public float cooldown = 6;
        [Tooltip("Seconds between its looks."), Min(0)]
        public float interval = 0.1f;
        public Detects detects;
        [Tooltip("PicketAgent.ObjectOf gives what was sensed.")]
        public UnityEvent<AwarenessChange> awarenessChanged = new UnityEvent<AwarenessChange>();

        [NonSerialized] internal string DefinedAs;
        [NonSerialized] float appliedYaw;

        internal PicketAgent Owner => GetComponentInParent<PicketAgent>(true);

        /// <summary>Its sensor, for settings and explanations.</summary>
        public Sensor Sensor => Owner.Agent.GetSensor(DefinedAs);

        public override string Problem =>
            Owner == null ? "A sensor needs a PicketAgent on its object, or above it."
            : sense == Sense.Report ? "Reports need no sensor. Choose another sense."
            : sense == Sense.Vision && cones.Length == 0 ? "It has no cones, so it sees nothing." : null;

        public override bool Uses(string field) =>
            field == nameof(cones) || field == nameof(drawCones) ? sense == Sense.Vision
            : field != nameof(acuity) || sense == Sense.Hearing;

        protected override void OnEnable()
        {
            base.OnEnable();
            Apply();
        }

        protected override void OnDisable()
        {
            base.OnDisable();
            Apply();
        }

        // It is part of its agent's type, and has no counterpart of its own.
        internal override void Apply()
        {
            if (Owner != null) Owner.MarkChanged();
        }

        internal string Define(SceneDefinitions definitions, int index)
        {
            var def = new SensorDef
            {
                Sense = sense,
                Acuity = acuity,
                EyeHeight = eyeHeight,
                Cooldown = cooldown,
                Interval = interval,
                Detects = detects,
            };
            if (sense == Sense.Vision)
                def.Cones.AddRange(cones.Select(cone => new ConeDef
                {
                    Awareness = cone.awareness,
                    Fov = cone.fov,
                    Range = cone.range,
                    Offset = cone.offset,
                    Delay = cone.delay,
                    NeedsLight = cone.seesInTheDark ? 0 : 1,
                }));
            return DefinedAs = definitions.Add("sensors", sense.ToString().ToLowerInvariant() + (index + 1),
                (assets, name) => assets.AddSensor(name, def));
        }

        internal void Refresh(Agent agent)
        {
            SensorSettings settings = agent.GetSensor(DefinedAs).GetSettings();
            settings.Enabled = isActiveAndEnabled;
            appliedYaw = settings.Yaw;
            agent.GetSensor(DefinedAs).SetSettings(settings);
        }

        internal void Follow(Agent agent, Transform body)
        {
            float yaw = Mathf.DeltaAngle(body.eulerAngles.y, transform.eulerAngles.y);
            if (Math.Abs(yaw - appliedYaw) < 0.01f) return;
            SensorSettings settings = agent.GetSensor(DefinedAs).GetSettings();
            settings.Yaw = appliedYaw = yaw;
            agent.GetSensor(DefinedAs).SetSettings(settings);
        }

        /// <summary>Where its cones start on the ground.</summary>
        public Vector3 Origin => Owner == null ? transform.position : new Body(Owner, false).Feet;

        void OnDrawGizmos()
        {
            if (!drawCones || sense != Sense.Vision) return;
            foreach (Cone cone in cones.Where(cone => cone.draw))
            {
                Gizmos.color = cone.color;
                Figures.Sector(Origin + Figures.Lift, transform.eulerAngles.y + cone.offset, cone.fov, cone.range);
            }
        }
    }
}
