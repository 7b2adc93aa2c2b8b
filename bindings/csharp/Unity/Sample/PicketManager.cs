using System;
using System.Collections.Generic;
using UnityEngine;

namespace Picket.Sample
{
    /// <summary>Owns the scene's world. Keep it enabled for as long as its sensors and signals are.</summary>
    [DefaultExecutionOrder(-100)]
    public sealed class PicketManager : MonoBehaviour
    {
        [Tooltip("The layers that block sight. Neither the sensor's own colliders nor the signal's ever do.")]
        public LayerMask obstacles = 1;
        [Tooltip("Seconds between a sensor's looks.")]
        public float interval = 0.1f;

        readonly List<Agent> agents = new List<Agent>();
        readonly List<AgentPose> poses = new List<AgentPose>();
        readonly HashSet<string> types = new HashSet<string>();
        readonly RaycastHit[] hits = new RaycastHit[16];
        Assets assets;
        static PicketManager current;

        public static PicketManager Current =>
            current != null
                ? current
                : throw new InvalidOperationException("The scene needs an enabled PicketManager.");

        public World World { get; private set; }

        void OnEnable()
        {
            current = this;
            types.Clear();
            assets = new Assets().Define("types", "body", "{signals: []}");
            World = new World();
            World.SetAssets(assets);
            World.AnswerByCallback(QueryKind.Ray, CastRay);
            World.Warned += warning => Debug.LogWarning($"{warning.Name}: {warning.Text}", this);
        }

        void OnDisable()
        {
            current = null;
            agents.Clear();
            assets.Dispose();
            World.Dispose();
        }

        void FixedUpdate()
        {
            poses.Clear();
            agents.RemoveAll(agent => !agent.Exists);
            foreach (Agent agent in agents)
            {
                Transform body = agent.Get<Transform>();
                Vec3 position = body.position, velocity = (position - agent.Position) * (1 / Time.fixedDeltaTime);
                poses.Add(new AgentPose
                {
                    Agent = agent,
                    Position = position,
                    Velocity = velocity,
                    Facing = body.eulerAngles.y
                });
            }
            World.SetPoses(poses);
            World.Step(Time.fixedDeltaTime);
        }

        Answer CastRay(Query query)
        {
            Transform asker = World[query.Agent].Get<Transform>(), target = World[query.Target].Get<Transform>();
            Vec3 way = query.To - query.From;
            int count = Physics.RaycastNonAlloc(query.From, way, hits, way.Length, obstacles,
                QueryTriggerInteraction.Ignore);
            for (int i = 0; i < count; i++)
                if (!IsPartOf(hits[i].transform, asker) && !IsPartOf(hits[i].transform, target))
                    return Answer.Ray(false);
            return Answer.Ray(true);
        }

        // A sensor may sit on a child of its character, such as the head.
        static bool IsPartOf(Transform hit, Transform body) =>
            body != null && (hit.IsChildOf(body) || body.IsChildOf(hit));

        /// <summary>
        /// An agent that follows a transform. It has no signals, and with a def one sensor, named as its type.
        /// </summary>
        public Agent Add(Transform body, string team, SensorDef sensor = null)
        {
            string type = sensor == null ? "body" : $"{sensor.Sense} {sensor.Cooldown} {sensor.EyeHeight}";
            if (sensor != null && types.Add(type))
            {
                sensor.Interval = interval;
                World.SetAssets(assets.AddSensor(type, sensor)
                    .AddType(type, new AgentTypeDef { Base = "body", Sensors = { type } }));
            }
            var def = new AgentDef
            {
                Type = type,
                Name = body.name,
                Team = team,
                HostMoves = true,
                Position = body.position
            };
            Agent agent = World.CreateAgent(def).Attach(body);
            agents.Add(agent);
            return agent;
        }
    }
}
