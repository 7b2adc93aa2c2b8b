using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.Events;

namespace Picket.Components
{
    /// <summary>Who moves an agent's body.</summary>
    public enum BodyMotion
    {
        /// <summary>Picket while it has a brain, a squad or an order, and otherwise the game.</summary>
        Automatic,
        /// <summary>The game's script. Agent.Movement.Velocity says how the brain would move it.</summary>
        Script,
    }

    /// <summary>
    /// Makes its object a character that can be sensed, and that can sense, think and walk. With no type and no action
    /// set it is only sensed, which suits a player. The object and all its components are attached to the agent.
    /// </summary>
    [AddComponentMenu("Picket/Picket Agent"), DisallowMultipleComponent]
    public sealed class PicketAgent : PicketPart
    {
        [Tooltip("'guard', which is built in, or a type of the manager's brains.")]
        public string type = "";
        [Tooltip("A brain that is made in the inspector. It replaces the type's.")]
        public PicketActionSet actionSet;
        [Tooltip("Agents of different teams are enemies. If empty, it is 'npc' with a brain and 'player' without.")]
        public string team = "";
        public PicketRoute route;
        [Tooltip("The key of its boards that gets its route.")]
        public string routeKey = "guard.route";

        [Header("Movement")]
        [Tooltip("Picket moves a body through its NavMeshAgent or CharacterController, if it has one.")]
        public BodyMotion motion;
        [Tooltip("Whether the body's rotation is the way that the agent faces.")]
        public bool rotatesBody = true;
        [Tooltip("Metres a second; 0 leaves it to the type."), Min(0)]
        public float maxSpeed;
        [Tooltip("Metres; 0 leaves it to the type."), Min(0)]
        public float radius;
        [Tooltip("Degrees a second; 0 leaves it to the type."), Min(0)]
        public float turnRate;
        [Tooltip("Whether it opens closed doors on its way, even if its type does not.")]
        public bool opensDoors;
        [Tooltip("It senses and thinks this share as often. Lower it far from the player."), Range(0.01f, 1)]
        public float importance = 1;

        [Header("Events")]
        [Tooltip("It has recognised an enemy or a signal by sight.")]
        public UnityEvent<GameObject> targetSpotted = new UnityEvent<GameObject>();
        [Tooltip("Its awareness of what it had spotted has cooled to none.")]
        public UnityEvent<GameObject> targetLost = new UnityEvent<GameObject>();
        public UnityEvent<AwarenessChange> awarenessChanged = new UnityEvent<AwarenessChange>();
        [Tooltip("Its brain has a line to say.")]
        public UnityEvent<string> said = new UnityEvent<string>();
        public UnityEvent<string> actionChosen = new UnityEvent<string>();
        public UnityEvent<string> stateEntered = new UnityEvent<string>();
        public UnityEvent stuck = new UnityEvent();

        readonly Dictionary<ulong, GameObject> spotted = new Dictionary<ulong, GameObject>();
        [NonSerialized] PicketSensor[] sensors = { };
        [NonSerialized] string wantedType, wantedRoute, appliedRoute, appliedTeam;
        Body body;

        /// <summary>Its agent, for everything that the fields do not cover. Use it from Start on.</summary>
        public Agent Agent => IsReady() ? Self : default(Agent);

        internal Agent Self => World[new AgentId(Id)];
        internal override Stage Order => Stage.Agent;
        internal string Team => OrNull(team) ?? (HasBrain ? "npc" : "player");

        bool HasBrain => OrNull(type) != null || actionSet != null;

        public override bool Uses(string field) => field != nameof(routeKey) || route != null;

        internal override void Define(SceneDefinitions definitions)
        {
            string baseType = OrNull(type);
            definitions.UseType(baseType);
            if (baseType != null && !definitions.HasType(baseType))
                throw new PicketException(Status.ErrorNotFound,
                    $"none of the manager's brains defines the type '{baseType}'");
            sensors = GetComponentsInChildren<PicketSensor>(true).Where(sensor => sensor.Owner == this).ToArray();
            var keys = new List<string>();
            if (sensors.Length > 0)
                keys.Add("sensors: " + SceneDefinitions.List(
                    definitions.SensorsOf(baseType, sensors.Select(sensor => sensor.sense).ToList())
                        .Concat(sensors.Select((sensor, index) => sensor.Define(definitions, index)))
                            .Select(SceneDefinitions.Quote)));
            if (actionSet != null)
                keys.Add("utility: " + definitions.Add("utility", "actions", (assets, name) =>
                    assets.AddUtility(name, actionSet.ToDef())));
            if (maxSpeed > 0) keys.Add("speed: " + SceneDefinitions.Number(maxSpeed));
            if (radius > 0) keys.Add("radius: " + SceneDefinitions.Number(radius));
            if (turnRate > 0) keys.Add("turn_rate: " + SceneDefinitions.Number(turnRate));
            if (opensDoors) keys.Add("opens_doors: true");
            if (keys.Count > 0 && baseType != null) keys.Add("base: " + SceneDefinitions.Quote(baseType));
            wantedType = keys.Count == 0
                ? baseType
                : definitions.Add("types", baseType ?? "agent", "{" + string.Join(", ", keys) + "}");
            wantedRoute = route == null ? null : route.Add(definitions);
        }

        // Who moves an agent is fixed when it is made, so a change to that makes a new one.
        internal override void Apply()
        {
            PicketSquad squad = GetComponentInParent<PicketSquad>();
            var wanted = new Body(this, HasBrain || squad != null && squad.leader != this);
            if (Id != 0 && wanted.HostMoves != body.HostMoves) Leave();
            body = wanted;
            if (Id == 0 || !Self.Exists)
            {
                Id = 0;
                Id = World.CreateAgent(new AgentDef
                {
                    Type = wantedType,
                    Name = name,
                    Team = appliedTeam = Team,
                    HostMoves = body.HostMoves,
                    Position = body.Feet,
                    Facing = Facing,
                }).Id.Bits;
                appliedRoute = null;
                spotted.Clear();
                foreach (PicketSignal signal in GetComponentsInChildren<PicketSignal>()) signal.MarkChanged();
                foreach (PicketSquad each in Enabled.OfType<PicketSquad>())
                    if (each == squad || each.leader == this) each.MarkChanged();
            }
            AttachAll();
            if (Self.Info.Type != (wantedType ?? "")) Self.SetType(wantedType);
            if (Team != appliedTeam) Self.SetTeam(appliedTeam = Team);
            Self.SetImportance(importance);
            foreach (PicketSensor sensor in sensors) sensor.Refresh(Self);
            if (wantedRoute != appliedRoute) Self.SetValue(routeKey, Value.Route(wantedRoute));
            appliedRoute = wantedRoute;
        }

        void AttachAll()
        {
            Self.Attach(gameObject);
            foreach (Component component in GetComponents<Component>())
                if (component != null) Self.Attach(component);
        }

        internal override void Leave()
        {
            Agent leaving = Self;
            Id = 0;
            if (leaving.Exists) leaving.Remove();
        }

        internal override void Restore()
        {
            AttachAll();
            body = body ?? new Body(this, HasBrain);
            body.Teleport(Self.Pose);
            // The components may have been edited since the save.
            if (Self.Info.Type != (wantedType ?? "")) MarkChanged();
            spotted.Clear();
            foreach (Link link in Self.GetLinks())
                if (link.Sense == Sense.Vision && link.Awareness == Awareness.High) spotted[link.Signal.Bits] = null;
        }

        internal override void BeforeStep(float dt)
        {
            if (!Self.Exists) return;
            body.Report(Manager.Poses, dt);
            foreach (PicketSensor sensor in sensors)
                if (sensor != null) sensor.Follow(Self, transform);
        }

        internal override void AfterStep(float dt)
        {
            if (Self.Exists) body.Move(dt);
        }

        internal override void Handle(WorldEvent happened)
        {
            switch (happened.Kind)
            {
                case EventKind.Log: said.Invoke(happened.Text); break;
                case EventKind.Choice: actionChosen.Invoke(happened.Name); break;
                case EventKind.Transition: stateEntered.Invoke(happened.Name); break;
                case EventKind.Stuck: stuck.Invoke(); break;
            }
        }

        internal void Notice(AwarenessChange change)
        {
            if (change.Agent.Id.Bits != Id) return;
            awarenessChanged.Invoke(change);
            foreach (PicketSensor sensor in sensors)
                if (sensor != null && sensor.DefinedAs == change.Sensor) sensor.awarenessChanged.Invoke(change);
            if (change.Sense != Sense.Vision) return;
            bool wasSpotted = spotted.TryGetValue(change.Signal.Bits, out GameObject target);
            if (change.To == Awareness.High && !wasSpotted)
                targetSpotted.Invoke(spotted[change.Signal.Bits] = ObjectOf(change));
            else if (change.To == Awareness.None && spotted.Remove(change.Signal.Bits))
                targetLost.Invoke(target != null ? target : ObjectOf(change));
        }

        /// <summary>The object of the agent or the PicketSignal that was sensed; null if it has none.</summary>
        public static GameObject ObjectOf(AwarenessChange change)
        {
            if (!change.Target.Id.IsNull) return change.Target.Get<GameObject>();
            foreach (PicketPart part in Enabled)
                if (part is PicketSignal && part.Id == change.Signal.Bits) return part.gameObject;
            return null;
        }

        void OnDrawGizmosSelected()
        {
            Gizmos.color = Color.white;
            Figures.Sector(new Body(this, false).Feet, transform.eulerAngles.y, 360, radius > 0 ? radius : 0.4f);
        }
    }

    /// <summary>Lets a script start a C# tree on its own object.</summary>
    public static class BehaviourTreeExtensions
    {
        /// <summary>Makes the tree the brain of the PicketAgent that is on the script's object, or above it.</summary>
        public static void Start<TAgent>(this BehaviourTree<TAgent> tree, TAgent script) where TAgent : Component
        {
            PicketAgent agent = script.GetComponentInParent<PicketAgent>();
            if (agent == null || !agent.IsReady())
                throw new InvalidOperationException(
                    $"{script.name} needs an enabled PicketAgent, and the scene a PicketManager.");
            tree.Start(agent.Self, script);
        }
    }
}
