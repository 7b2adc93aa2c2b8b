using System;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Picket
{
    /// <summary>
    /// Agents, their senses and brains, and time. One thread at a time uses a world, and it must be disposed. A call
    /// that lists things clears and fills `into`, or a new list if that is null, and returns the list.
    /// </summary>
    public sealed unsafe partial class World : IDisposable
    {
        pk_world* handle;
        readonly bool isRecorded;
        Level level;
        // The YAML that the level was made from; null if the game gave the level, which the assets then never replace.
        string levelSource = "";
        readonly List<GCHandle> callbacks = new List<GCHandle>();
        ExceptionDispatchInfo deferred;

        internal readonly Context Context;
        internal readonly Jobs Jobs;
        internal Recorder Recorder;

        // The callback that is running, if any.
        internal Registration Callee;
        internal pk_context* Current;
        internal pk_value* InputArguments;

        public World(WorldDef def = null)
        {
            def = def ?? new WorldDef();
            CheckVersion();
            Context = new Context(this);
            pk_world_def raw = def.ToNative(default(Pins));
            if (def.Level != null) raw.level = def.Level.Handle;
            if (def.Timed) raw.clock = Callbacks.Clock;
            level = def.Level;
            level?.Retain();
            if (level != null) levelSource = null;
            Axes = def.Axes;
            try
            {
                if (def.JobRunner != null)
                {
                    raw.job_runner = Callbacks.RunJobs;
                    raw.job_runner_user = Keep(new Registration { Call = def.JobRunner });
                }
                var error = default(pk_error);
                pk_world* world;
                PicketException.Check(Native.pk_world_create(&raw, &world, &error), &error);
                handle = world;
                Jobs = new Jobs(def.WorkerCount);
                ForeignNode.RegisterTreeRoot(this);
                RegisterObjectRecords();
                using (var none = new AssetSet()) SetAssets(none);
            }
            catch
            {
                Free();
                throw;
            }
        }

        // A view of the world that a recording owns.
        internal World(pk_world* recorded)
        {
            handle = recorded;
            isRecorded = true;
        }

        static void CheckVersion()
        {
            string version = Utf8.Decode(Native.pk_version());
            if (new Version(version) < new Version(Native.PK_VERSION))
                throw new PicketException(Status.ErrorVersion,
                    $"picket_native is {version}, older than this binding's {Native.PK_VERSION}");
        }

        internal pk_world* Handle => handle != null ? handle : throw new ObjectDisposedException(nameof(World));

        // For the calls that change the world.
        internal pk_world* Writable =>
            isRecorded ? throw new InvalidOperationException("A recording's world cannot be changed.") : Handle;

        public Axes Axes { get; }
        public bool IsDisposed => handle == null;
        public double Time => Native.pk_world_get_time(Handle);
        public ulong StepCount => Native.pk_world_get_step_count(Handle);
        /// <summary>The work of the last step.</summary>
        public Stats Stats => Check(Native.world_get_stats(Handle, out Stats stats), stats);

        /// <summary>
        /// Compiles the assets against what is registered. With agents in the world this is a live reload. If they have
        /// mistakes it throws AssetsException, and the old assets go on running. Their `level` becomes the world's,
        /// unless the game has given it one.
        /// </summary>
        public void SetAssets(AssetSet assets)
        {
            using (AssetSet copy = Require.NotNull(assets, nameof(assets)).Copy())
            {
                uint section = copy.LevelSection;
                string source = levelSource == null ? null : section == 0 ? "" : copy.Write(section);
                Level baked = source == null ? null : assets.Baked;
                bool isNew = baked != null ? baked != level : source != levelSource;
                using (Level read = isNew && baked == null ? Level.Read(copy, new LevelDef { Axes = Axes }) : null)
                {
                    ForeignNode.DefineTreeRoot(copy);
                    Status status = Native.pk_world_set_assets(Writable, copy.Handle);
                    assets.CompileWarnings = copy.ReadWarnings();
                    if (status == Status.ErrorAssets) copy.Check(status);
                    Settle(status == Status.Ok && isNew ? SwapLevel(baked ?? read, source) : status);
                }
            }
        }

        /// <summary>
        /// Gives the running world another level, or with null the open plane. Doors, lights, obstacles and areas keep
        /// their state by name. The world keeps the level alive, and from now on ignores the assets' `level`.
        /// </summary>
        public void SetLevel(Level next) => Settle(SwapLevel(next, null));

        Status SwapLevel(Level next, string source)
        {
            Status status = Native.pk_world_set_level(Writable, next == null ? null : next.Handle);
            if (status != Status.Ok) return status;
            next?.Retain();
            level?.Release();
            level = next;
            levelSource = source;
            return status;
        }

        /// <summary>
        /// Senses, decides and moves over `dt` seconds, then raises the events. If a callback or a listener threw, the
        /// step is still completed, and the first exception is thrown again from here.
        /// </summary>
        public void Step(double dt)
        {
            if (Callee == null) ResumeTrees();
            Settle(Native.pk_world_step(Writable, dt));
        }

        public Agent CreateAgent(string type = null, Vec3 position = default(Vec3), float facing = 0,
            string team = null) =>
            CreateAgent(new AgentDef { Type = type, Position = position, Facing = facing, Team = team });

        public Agent CreateAgent(AgentDef def)
        {
            using (var pins = Pins.Open())
            {
                pk_agent_def raw = Require.NotNull(def, nameof(def)).ToNative(pins);
                AgentId id;
                Check(Native.pk_agent_create(Writable, &raw, &id));
                return this[id];
            }
        }

        /// <summary>
        /// Gives living agents other types; a null type is a plain body. They keep their ids, boards and squads. It
        /// costs as much as a save and a load, so make a frame's changes in one call. If any is refused, none is made.
        /// </summary>
        public void SetTypes(IReadOnlyCollection<KeyValuePair<AgentId, string>> types)
        {
            Status status;
            using (var pins = Pins.Open())
            {
                int stride = sizeof(pk_type_change);
                var raw = (pk_type_change*)pins.Allocate(Require.NotNull(types, nameof(types)).Count, stride);
                uint count = 0;
                foreach (KeyValuePair<AgentId, string> each in types)
                    raw[count++] = new pk_type_change { agent = each.Key, type = pins.Text(each.Value) };
                status = Native.pk_world_set_types(Writable, raw, count, (uint)stride);
            }
            Settle(status);
        }

        /// <summary>Spawns the roster in formation.</summary>
        public Squad CreateSquad(SquadDef def)
        {
            using (var pins = Pins.Open())
            {
                pk_squad_def raw = Require.NotNull(def, nameof(def)).ToNative(pins);
                SquadId id;
                Check(Native.pk_squad_create(Writable, &raw, &id));
                return this[id];
            }
        }

        public Signal CreateSignal(SignalDef def)
        {
            using (var pins = Pins.Open())
            {
                pk_signal_def raw = Require.NotNull(def, nameof(def)).ToNative(pins);
                SignalId id;
                Check(Native.pk_signal_create(Writable, &raw, &id));
                return this[id];
            }
        }

        /// <summary>A one-off sound.</summary>
        public SignalId MakeSound(SoundDef def)
        {
            using (var pins = Pins.Open())
            {
                pk_sound_def raw = Require.NotNull(def, nameof(def)).ToNative(pins);
                SignalId id;
                Check(Native.pk_world_make_sound(Writable, &raw, &id));
                return id;
            }
        }

        public Agent this[AgentId id] => new Agent(this, id);
        public Signal this[SignalId id] => new Signal(this, id);
        public Squad this[SquadId id] => new Squad(this, id);

        public List<AgentInfo> GetAgents(List<AgentInfo> into = null) =>
            Check(Native.world_get_agents(Handle, Or(ref into)), into);
        public List<AgentPose> GetPoses(List<AgentPose> into = null) =>
            Check(Native.world_get_poses(Handle, Or(ref into)), into);
        public List<Movement> GetMovements(List<Movement> into = null) =>
            Check(Native.world_get_movements(Handle, Or(ref into)), into);
        public List<SquadInfo> GetSquads(List<SquadInfo> into = null) =>
            Check(Native.world_get_squads(Handle, Or(ref into)), into);
        public List<ClaimInfo> GetClaims(List<ClaimInfo> into = null) =>
            Check(Native.world_get_claims(Handle, Or(ref into)), into);
        public List<TreeInfo> GetTrees(List<TreeInfo> into = null) =>
            Check(Native.world_get_trees(Handle, Or(ref into)), into);

        public List<NodeInfo> GetNodes(int tree, List<NodeInfo> into = null) =>
            Check(Native.tree_get_nodes(Handle, (uint)tree, Or(ref into)), into);

        /// <summary>Those of a tree's state machines.</summary>
        public List<TransitionInfo> GetTransitions(int tree, List<TransitionInfo> into = null) =>
            Check(Native.tree_get_transitions(Handle, (uint)tree, Or(ref into)), into);

        /// <summary>Who holds or waits for each token.</summary>
        public List<TokenInfo> GetTokens(List<TokenInfo> into = null) =>
            Check(Native.world_get_tokens(Handle, Or(ref into)), into);

        /// <summary>The lines that still keep others from saying the same bark.</summary>
        public List<BarkInfo> GetBarks(List<BarkInfo> into = null) =>
            Check(Native.world_get_barks(Handle, Or(ref into)), into);

        public List<SpotInfo> GetSpots(List<SpotInfo> into = null) =>
            Check(Native.world_get_spots(Handle, Or(ref into)), into);

        /// <summary>A smart object, for the `use` node.</summary>
        public SpotId CreateSpot(SpotDef def)
        {
            using (var pins = Pins.Open())
            {
                pk_spot_def raw = Require.NotNull(def, nameof(def)).ToNative(pins);
                SpotId id;
                Check(Native.pk_spot_create(Writable, &raw, &id));
                return id;
            }
        }

        public void RemoveSpot(SpotId spot) => Check(Native.pk_spot_remove(Writable, spot));

        /// <summary>The signals that belong to no agent.</summary>
        public List<SignalInfo> GetSignals(List<SignalInfo> into = null) => this[default(AgentId)].GetSignals(into);

        /// <summary>In one native call. A bad pose is skipped, the rest are applied, and then it throws.</summary>
        public void SetPoses(IReadOnlyList<AgentPose> poses)
        {
            int count = Require.NotNull(poses, nameof(poses)).Count;
            fixed (ulong* room = Scratch.Get((uint)count, sizeof(pk_pose)))
            {
                var raw = (pk_pose*)room;
                for (int i = 0; i < count; i++) raw[i] = poses[i].ToNative(default(Pins));
                Check(Native.pk_world_set_poses(Writable, raw, (uint)count, (uint)sizeof(pk_pose)));
            }
        }

        public void SetRelation(string team, string other, Relation relation) =>
            Check(Native.team_set_relation(Writable, team, other, relation));

        /// <summary>A "board.key" of a board of the world.</summary>
        public Value GetValue(string name) => this[default(AgentId)].GetValue(name);
        public void SetValue(string name, Value value) => this[default(AgentId)].SetValue(name, value);

        /// <summary>The most sight rays of one step; null is no limit.</summary>
        public void SetRayBudget(int? rays) =>
            Check(Native.pk_world_set_ray_budget(Writable, rays == null
                ? uint.MaxValue : Require.Count(rays.Value, nameof(rays))));

        /// <summary>
        /// The work that a step may spend on searches, in the units of Stats.PathWork; zero is no limit.
        /// </summary>
        public int PathBudget
        {
            get => (int)Native.pk_world_get_path_budget(Handle);
            set => Check(Native.pk_world_set_path_budget(Writable, Require.Count(value, nameof(value))));
        }

        /// <summary>The work that a step may spend on place queries, in about rays; zero is no limit.</summary>
        public int TacticsBudget
        {
            get => (int)Native.pk_world_get_tactics_budget(Handle);
            set => Check(Native.pk_world_set_tactics_budget(Writable, Require.Count(value, nameof(value))));
        }

        /// <summary>The work that a step may spend on finding sounds' ways round walls, from 1.</summary>
        public void SetSoundBudget(int work) =>
            Check(Native.pk_world_set_sound_budget(Writable, Require.Count(work, nameof(work))));

        /// <summary>The slots that a formation gives `count` members on open ground.</summary>
        public SlotOffset[] GetFormationOffsets(string formation, int count)
        {
            var offsets = new SlotOffset[count];
            fixed (SlotOffset* first = offsets)
                Check(Native.formation_get_offsets(Handle, formation, first, (uint)count));
            return offsets;
        }

        /// <summary>Lines, triangles and labels for a debug view, of one agent or by default of all.</summary>
        public List<DrawItem> Draw(DrawLayers layers = DrawLayers.Dynamic, AgentId agent = default(AgentId),
            List<DrawItem> into = null)
        {
            pk_draw_def def;
            Native.pk_draw_def_init(&def, (uint)sizeof(pk_draw_def));
            def.layers = layers;
            def.agent = agent;
            return Check(Native.world_draw(Handle, &def, Or(ref into)), into);
        }

        /// <summary>
        /// Aborts every running node, ends the recorder and frees all native state. Not from a callback.
        /// </summary>
        public void Dispose()
        {
            if (handle == null || isRecorded) return;
            RefuseInCallback();
            Free();
            ThrowDeferred();
        }

        void Free()
        {
            if (handle != null) Native.pk_world_destroy(handle);
            handle = null;
            Recorder?.Dispose();
            level?.Release();
            foreach (GCHandle callback in callbacks) callback.Free();
            callbacks.Clear();
            records.Clear();
            shared.Clear();
        }

        internal void ForgetRecorded() => handle = null;

        internal void RefuseInCallback()
        {
            if (Callee != null)
                throw new PicketException(Status.ErrorState,
                    "this cannot be called from a callback; call it between steps");
        }

        void* Keep(Registration registration)
        {
            registration.World = this;
            GCHandle callback = GCHandle.Alloc(registration);
            callbacks.Add(callback);
            return (void*)GCHandle.ToIntPtr(callback);
        }

        internal static List<T> Or<T>(ref List<T> list) => list ?? (list = new List<T>());

        // Holds an exception that must not pass through C, until the call that led to it has returned.
        internal void Defer(Exception error) => deferred = deferred ?? ExceptionDispatchInfo.Capture(error);

        void ThrowDeferred()
        {
            if (deferred == null || Callee != null || raising) return;
            ExceptionDispatchInfo error = deferred;
            deferred = null;
            error.Throw();
        }

        internal void Check(Status status)
        {
            if (status != Status.Ok) throw new PicketException(status, Utf8.Decode(Native.pk_world_get_error(Handle)));
            ThrowDeferred();
        }

        internal T Check<T>(Status status, T result)
        {
            Check(status);
            return result;
        }
    }
}
