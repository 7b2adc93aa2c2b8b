using System;
using UnityEngine;
using UnityEngine.Events;

namespace Picket.Sample
{
    /// <summary>Sees or hears the signals of other teams, and tells the game through an event.</summary>
    public sealed class PicketSensor : MonoBehaviour
    {
        [Serializable]
        public sealed class Cone
        {
            public Awareness awareness = Awareness.High;
            [Range(0, 360)] public float fov = 60;
            public float range = 7;
            [Tooltip("Degrees clockwise from forward.")]
            public float offset;
            [Tooltip("Seconds in full sight before it gives its level.")]
            public float delay;
            public Color color = Color.red;
            public bool draw = true;
        }

        public Sense sense = Sense.Vision;
        public string team = "guards";
        [Tooltip("Seconds from high awareness to none.")]
        public float cooldown = 3;
        public float eyeHeight = 1.6f;
        public bool drawCones = true;
        public Cone[] cones =
        {
            new Cone { awareness = Awareness.High, fov = 60, range = 7, delay = 0.32f, color = Color.red },
            new Cone { awareness = Awareness.Medium, fov = 93, range = 5, delay = 0.5f, color = Color.yellow },
            new Cone { awareness = Awareness.Low, fov = 140, range = 2, offset = 180, color = Color.cyan },
        };
        [Tooltip("The change's Target.Get<Transform>() is what was sensed.")]
        public UnityEvent<AwarenessChange> awarenessChanged = new UnityEvent<AwarenessChange>();

        public Agent Agent { get; private set; }

        void OnEnable()
        {
            var def = new SensorDef { Sense = sense, Cooldown = cooldown, EyeHeight = eyeHeight };
            if (sense == Sense.Vision)
                foreach (Cone cone in cones)
                    def.Cones.Add(new ConeDef
                    {
                        Awareness = cone.awareness,
                        Fov = cone.fov,
                        Range = cone.range,
                        Offset = cone.offset,
                        Delay = cone.delay
                    });
            Agent agent = Agent = PicketManager.Current.Add(transform, team, def);
            if (sense == Sense.Vision) agent.GetSensor(agent.Info.Type).SetCones(def.Cones.ToArray());
            agent.AwarenessChanged += awarenessChanged.Invoke;
        }

        void OnDisable()
        {
            if (Agent.Exists) Agent.Remove();
        }

        void OnDrawGizmos()
        {
            const int Pieces = 32;
            if (!drawCones || sense != Sense.Vision) return;
            foreach (Cone cone in cones)
            {
                if (!cone.draw) continue;
                Gizmos.color = cone.color;
                Vector3 last = transform.position;
                for (int i = 0; i <= Pieces; i++)
                {
                    float angle = transform.eulerAngles.y + cone.offset + cone.fov * ((float)i / Pieces - 0.5f);
                    Vector3 next = transform.position + Quaternion.Euler(0, angle, 0) * Vector3.forward * cone.range;
                    Gizmos.DrawLine(last, next);
                    last = next;
                }
                Gizmos.DrawLine(last, transform.position);
            }
        }
    }
}
