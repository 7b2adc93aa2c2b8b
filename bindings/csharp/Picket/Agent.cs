using System;
using System.Collections.Generic;

namespace Picket
{
    /// <summary>
    /// An agent of a world. It is only a reference: once the agent is gone, calls throw with Status.ErrorStaleId.
    /// </summary>
    public readonly unsafe struct Agent : IEquatable<Agent>
    {
        public readonly World World;
        public readonly AgentId Id;

        internal Agent(World world, AgentId id)
        {
            World = world;
            Id = id;
        }

        World Owner => World ?? throw new InvalidOperationException("This Agent was never created.");

        public bool Exists => World != null && !World.IsDisposed && Native.pk_agent_exists(World.Handle, Id);
        public AgentInfo Info => Owner.Check(Native.agent_get_info(World.Handle, Id, out AgentInfo info), info);
        public AgentPose Pose => Owner.Check(Native.agent_get_pose(World.Handle, Id, out AgentPose pose), pose);
        public Vec3 Position => Pose.Position;

        /// <summary>
        /// Aborts its nodes and ends every link to it. From a callback, this happens when the phase is over.
        /// </summary>
        public void Remove()
        {
            Owner.MayDepart(Id);
            World.Check(Native.pk_agent_remove(World.Writable, Id));
        }

        // The game's objects.

        /// <summary>
        /// Ties an object of the game to it, for nodes and attributed methods. It replaces one of the same class.
        /// A save refers to it, and does not copy it.
        /// </summary>
        public Agent Attach(object host)
        {
            Type type = Require.NotNull(host, nameof(host)).GetType();
            List<object> attached = Owner.RecordOf(Id).Attached;
            attached.RemoveAll(other => other.GetType() == type);
            attached.Add(host);
            World.NoteNewObject();
            return this;
        }

        /// <summary>The first attached object that is a T, or null.</summary>
        public T Get<T>() where T : class
        {
            AgentRecord record = World?.FindRecord(Id);
            for (int i = 0; record != null && i < record.Attached.Count; i++)
                if (record.Attached[i] is T found) return found;
            return null;
        }

        internal T GetAttached<T>() where T : class =>
            Get<T>() ?? throw new InvalidOperationException(
                $"No {typeof(T).Name} is attached to {Id} '{Info.Name}'; see Agent.Attach.");

        /// <summary>Its board of that class, made on first use. Its fields are saved.</summary>
        public T GetBoard<T>() where T : class, new()
        {
            AgentRecord record = Owner.RecordOf(Id);
            if (record.Waiting.Count > 0) PartLoader.Load(World, record, LoadScope.Boards);
            Dictionary<Type, object> boards = record.Boards;
            if (!boards.TryGetValue(typeof(T), out object board)) boards[typeof(T)] = board = new T();
            return (T)board;
        }

        /// <summary>A property, or a "board.key" of the assets. These are saved.</summary>
        public Value GetValue(string name)
        {
            pk_value raw;
            Owner.Check(Native.agent_get_value(World.Handle, Id, name, &raw));
            return Value.From(World, &raw);
        }

        public void SetValue(string name, Value value)
        {
            pk_value raw = value.ToNative(Owner);
            World.Check(Native.agent_set_value(World.Writable, Id, name, &raw));
        }

        // Its body.

        /// <summary>For many agents, World.SetPoses is faster.</summary>
        public void SetPose(Vec3 position, float facing, Vec3 velocity = default(Vec3), bool crouched = false)
        {
            var raw = new pk_pose { position = position, facing = facing, velocity = velocity };
            raw.crouched = crouched ? 1u : 0u;
            Owner.Check(Native.pk_agent_set_pose(World.Writable, Id, &raw, (uint)sizeof(pk_pose)));
        }

        public void SetFacing(float facing) => Owner.Check(Native.pk_agent_set_facing(World.Writable, Id, facing));
        public void SetCrouched(bool crouched) =>
            Owner.Check(Native.pk_agent_set_crouched(World.Writable, Id, crouched));
        public void SetSpeed(float speed) => Owner.Check(Native.pk_agent_set_speed(World.Writable, Id, speed));
        /// <summary>For many agents, World.SetTypes is much faster.</summary>
        public void SetType(string type) => Owner.SetTypes(new[] { new KeyValuePair<AgentId, string>(Id, type) });
        public void SetTeam(string team) => Owner.Check(Native.agent_set_team(World.Writable, Id, team));
        /// <summary>Level of detail, from 0.01 to 1. It senses and thinks that share as often.</summary>
        public void SetImportance(float importance) =>
            Owner.Check(Native.pk_agent_set_importance(World.Writable, Id, importance));

        public Relation GetRelation(AgentId other)
        {
            Relation relation;
            Owner.Check(Native.pk_agent_get_relation(World.Handle, Id, other, &relation));
            return relation;
        }

        // Senses.

        /// <summary>World.AwarenessChanged, for this agent's links alone.</summary>
        public event Action<AwarenessChange> AwarenessChanged
        {
            add => Owner.RecordOf(Id).AwarenessChanged += value;
            remove
            {
                AgentRecord record = World?.FindRecord(Id);
                if (record != null) record.AwarenessChanged -= value;
            }
        }

        /// <summary>Its strongest hostile link. With none, the link has a null signal and no awareness.</summary>
        public Link Threat => Owner.Check(Native.agent_get_threat(World.Handle, Id, out Link link), link);

        public Sensor GetSensor(string name) => new Sensor(Owner[Id], name);

        public List<Link> GetLinks(List<Link> into = null) =>
            Owner.Check(Native.agent_get_links(World.Handle, Id, World.Or(ref into)), into);

        public List<SensorInfo> GetSensors(List<SensorInfo> into = null) =>
            Owner.Check(Native.agent_get_sensors(World.Handle, Id, World.Or(ref into)), into);

        public List<SignalInfo> GetSignals(List<SignalInfo> into = null) =>
            Owner.Check(Native.agent_get_signals(World.Handle, Id, World.Or(ref into)), into);

        /// <summary>How lit its signals are, from 0 to 1; null leaves it to the light queries.</summary>
        public void SetLight(float? light) => Owner.Check(Native.pk_agent_set_light(World.Writable, Id, light ?? -1));

        /// <summary>A one-off sound, where it stands.</summary>
        public void MakeSound(float range, string tag = null, bool attenuated = true)
        {
            fixed (byte* text = Utf8.Encode(tag))
            {
                pk_sound_def def;
                Native.pk_sound_def_init(&def, (uint)sizeof(pk_sound_def));
                def.agent = Id;
                def.range = range;
                def.tag = text;
                def.attenuated = attenuated ? 1u : 0u;
                Owner.Check(Native.pk_world_make_sound(World.Writable, &def, null));
            }
        }

        /// <summary>Tells it something at once, as a hit tells where the attacker stood.</summary>
        public void Tell(ReportDef report)
        {
            using (var pins = Pins.Open())
            {
                pk_report_def raw = Require.NotNull(report, nameof(report)).ToNative(pins);
                Owner.Check(Native.pk_agent_tell(World.Writable, Id, &raw));
            }
        }

        /// <summary>Tells the team mates within `range` of its threat.</summary>
        public void CallForHelp(float range) => Owner.Check(Native.pk_agent_call_for_help(World.Writable, Id, range));

        /// <summary>Gives its damage sensors a link, placed back along the blow. Health stays the game's.</summary>
        public void ReportHit(Vec3 direction, AgentId attacker = default(AgentId), string tag = null)
        {
            fixed (byte* text = Utf8.Encode(tag))
            {
                pk_hit_def def;
                Native.pk_hit_def_init(&def, (uint)sizeof(pk_hit_def));
                def.direction = direction;
                def.attacker = attacker;
                def.tag = text;
                Owner.Check(Native.pk_agent_report_hit(World.Writable, Id, &def));
            }
        }

        /// <summary>Ends its links to a signal and to that signal's agent, or by default all its links.</summary>
        public void Forget(SignalId signal = default(SignalId)) =>
            Owner.Check(Native.pk_agent_forget(World.Writable, Id, signal));

        /// <summary>Marks the same links as dealt with.</summary>
        public void MarkHandled(SignalId signal = default(SignalId), bool handled = true) =>
            Owner.Check(Native.pk_agent_mark_handled(World.Writable, Id, signal, handled));

        /// <summary>The team that others take it for; empty if it wears no disguise.</summary>
        public string Disguise => Utf8.Decode(Native.pk_agent_get_disguise(Owner.Handle, Id));
        /// <summary>Null takes the disguise off.</summary>
        public void SetDisguise(string team) => Owner.Check(Native.agent_set_disguise(World.Writable, Id, team));

        /// <summary>Of the lamp that it carries, which is its type's `light`.</summary>
        public bool IsLightOn => Native.pk_agent_light_is_on(Owner.Handle, Id);
        public void SwitchLight(bool on) => Owner.Check(Native.pk_agent_switch_light(World.Writable, Id, on));

        // Places. A query runs within later steps, so ask and then poll.

        /// <summary>
        /// Starts a query of `places` or `cover`; null is the default cover query. A null threat is its own.
        /// </summary>
        public void FindPlace(PlaceUse use, string query = null, Vec3? threat = null)
        {
            Vec3 at = threat.GetValueOrDefault();
            Owner.Check(Native.agent_find_place(World.Writable, Id, use, query, threat.HasValue ? &at : null));
        }

        public void ReleasePlace(PlaceUse use) => Owner.Check(Native.pk_agent_release_place(World.Writable, Id, use));
        public PlaceInfo GetPlace(PlaceUse use) =>
            Owner.Check(Native.agent_get_place(World.Handle, Id, use, out PlaceInfo place), place);

        /// <summary>The points that the query last tried, the best first.</summary>
        public List<PlacePoint> GetPlacePoints(PlaceUse use, List<PlacePoint> into = null) =>
            Owner.Check(Native.agent_get_place_points(World.Handle, Id, use, World.Or(ref into)), into);

        /// <summary>The points of the `search` that it takes part in.</summary>
        public List<SearchPoint> GetSearchPoints(List<SearchPoint> into = null) =>
            Owner.Check(Native.agent_get_search_points(World.Handle, Id, World.Or(ref into)), into);

        // Its brain.

        public BrainInfo Brain => Owner.Check(Native.agent_get_brain(World.Handle, Id, out BrainInfo brain), brain);

        /// <summary>Aborts what runs, and starts a tree of the assets. Null leaves it with no brain.</summary>
        public void SetTree(string tree) => Owner.Check(Native.agent_set_tree(World.Writable, Id, tree));
        public void SetUtility(string set) => Owner.Check(Native.agent_set_utility(World.Writable, Id, set));
        /// <summary>Its waits and timeouts stand still too.</summary>
        public void PauseBrain() => Owner.Check(Native.pk_agent_pause_brain(World.Writable, Id));
        public void ResumeBrain() => Owner.Check(Native.pk_agent_resume_brain(World.Writable, Id));
        public void StopBrain() => Owner.Check(Native.pk_agent_stop_brain(World.Writable, Id));
        /// <summary>Does not wait for clean-ups that take time, as for a death.</summary>
        public void StopBrainNow() => Owner.Check(Native.pk_agent_stop_brain_now(World.Writable, Id));
        public void RestartBrain() => Owner.Check(Native.pk_agent_restart_brain(World.Writable, Id));
        /// <summary>Seconds between ticks; 0 is every step.</summary>
        public void SetThinkInterval(double seconds) =>
            Owner.Check(Native.pk_agent_set_think_interval(World.Writable, Id, seconds));

        /// <summary>Fires the transitions that wait for this event, at its next tick.</summary>
        public void SendEvent(string name) => Owner.Check(Native.agent_send_event(World.Writable, Id, name));

        /// <summary>One for each of its running state machines, outer ones first.</summary>
        public List<StateInfo> GetStates(List<StateInfo> into = null) =>
            Owner.Check(Native.agent_get_states(World.Handle, Id, World.Or(ref into)), into);

        /// <summary>Its utility sets choose this action until it is released. A null target means its best.</summary>
        public void ForceAction(string action, AgentId target = default(AgentId)) =>
            Owner.Check(Native.agent_force_action(World.Writable, Id, action, target));

        public void ReleaseAction() => Owner.Check(Native.pk_agent_release_action(World.Writable, Id));

        public List<Score> GetScores(List<Score> into = null) =>
            Owner.Check(Native.agent_get_scores(World.Handle, Id, World.Or(ref into)), into);

        /// <summary>Those of record number `score` of GetScores.</summary>
        public List<ConsiderationInfo> GetConsiderations(int score, List<ConsiderationInfo> into = null) =>
            Owner.Check(Native.agent_get_considerations(World.Handle, Id, (uint)score, World.Or(ref into)), into);

        /// <summary>One for each node of World.GetNodes(Brain.Tree).</summary>
        public List<NodeState> GetNodeStates(List<NodeState> into = null) =>
            Owner.Check(Native.agent_get_node_states(World.Handle, Id, World.Or(ref into)), into);

        // Movement. A new order replaces the last.

        public Movement Movement =>
            Owner.Check(Native.agent_get_movement(World.Handle, Id, out Movement movement), movement);

        /// <summary>
        /// Call it on every step to follow a moving goal. `within` is 0.1 m by default, and a null speed is its own.
        /// With `lookAt` it strafes.
        /// </summary>
        public void MoveTo(Vec3 goal, float? within = null, float? speed = null, Vec3? lookAt = null)
        {
            pk_move_def def;
            Native.pk_move_def_init(&def, (uint)sizeof(pk_move_def));
            def.within = within ?? def.within;
            def.has_look_at = lookAt.HasValue ? 1u : 0u;
            def.look_at = lookAt.GetValueOrDefault();
            def.speed = speed ?? def.speed;
            Owner.Check(Native.pk_agent_move_to(World.Writable, Id, &goal, &def));
        }

        /// <summary>Keeps a velocity, as a player's stick does, sliding along walls.</summary>
        public void Drive(Vec3 velocity) => Owner.Check(Native.pk_agent_drive(World.Writable, Id, &velocity));
        public void Stop() => Owner.Check(Native.pk_agent_stop(World.Writable, Id));
        /// <summary>Turns at its turn rate, and keeps that facing while it walks.</summary>
        public void Face(float facing) => Owner.Check(Native.pk_agent_face(World.Writable, Id, facing));
        public void FaceAhead() => Owner.Check(Native.pk_agent_face_ahead(World.Writable, Id));
        /// <summary>The next corners of its path.</summary>
        public List<Vec3> GetPath(List<Vec3> into = null) =>
            Owner.Check(Native.agent_get_path(World.Handle, Id, World.Or(ref into)), into);

        public static implicit operator AgentId(Agent agent) => agent.Id;
        public static bool operator ==(Agent a, Agent b) => a.Equals(b);
        public static bool operator !=(Agent a, Agent b) => !a.Equals(b);
        public bool Equals(Agent other) => World == other.World && Id == other.Id;
        public override bool Equals(object other) => other is Agent && Equals((Agent)other);
        public override int GetHashCode() => Id.GetHashCode();
        public override string ToString() => Id.ToString();
    }
}
