using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.AI;

namespace Picket.Components
{
    /// <summary>Where agents get their paths, unless the manager's files have a level.</summary>
    public enum NavigationSource
    {
        /// <summary>Picket plans on a copy of Unity's NavMesh, with its own doors, obstacles and areas.</summary>
        CopyNavMesh,
        /// <summary>Unity plans each path, with its links, carving and area costs.</summary>
        AskNavMesh,
        /// <summary>An open plane.</summary>
        None,
    }

    /// <summary>Runs Picket for a scene. The other components find it by themselves. It steps in FixedUpdate.</summary>
    [AddComponentMenu("Picket/Picket Manager"), DisallowMultipleComponent, DefaultExecutionOrder(-100)]
    public sealed partial class PicketManager : MonoBehaviour
    {
        [Tooltip("Asset files (.yaml). One may include another of this list by its name.")]
        public TextAsset[] brains = { };
        [Tooltip("What 'picket pack' wrote, named .bytes. The brains are laid over it.")]
        public TextAsset pack;
        [Tooltip("Prefabs whose scripts have methods that the brains use, if they are not in the scene at the start.")]
        public GameObject[] prefabs = { };
        [Tooltip("Unused if the brains or the pack have a level.")]
        public NavigationSource navigation = NavigationSource.CopyNavMesh;
        [Tooltip("The layers that block sight and sound. Agents' colliders never do.")]
        public LayerMask sightMask = 1;
        [Tooltip("The layers that stop a shot, and so give cover.")]
        public LayerMask coverMask = 1;
        [Tooltip("The light where no lamp reaches. Unused if the brains or the pack have a level."), Range(0, 1)]
        public float ambientLight = 1;
        public int seed = 1;
        [Tooltip("What is drawn as gizmos while the game runs.")]
        public Overlay debugDraw;

        /// <summary>DrawLayers, as an enum that Unity can show.</summary>
        [Flags]
        public enum Overlay
        {
            Nothing = 0,
            Navmesh = (int)DrawLayers.Navmesh,
            Lamps = (int)DrawLayers.Lights,
            Cones = (int)DrawLayers.Cones,
            Doors = (int)DrawLayers.Doors,
            Sounds = (int)DrawLayers.Sounds,
            Paths = (int)DrawLayers.Paths,
            Slots = (int)DrawLayers.Slots,
            Duties = (int)DrawLayers.Duties,
            Links = (int)DrawLayers.Links,
            Agents = (int)DrawLayers.Agents,
        }

        readonly List<PicketPart> parts = new List<PicketPart>(), listeners = new List<PicketPart>();
        readonly HashSet<string> warned = new HashSet<string>();
        readonly List<DrawItem> drawn = new List<DrawItem>();
        internal readonly List<AgentPose> Poses = new List<AgentPose>();
        World world;
        Pack openPack;
        SceneDefinitions definitions;
        EngineAnswers answers;
        [NonSerialized] LevelDef navMesh;
        [NonSerialized] string builtLevel;
        [NonSerialized] bool isFlushing, isLevelStale, hasStepped;
        [NonSerialized] float appliedLight;

        /// <summary>The enabled manager, or null.</summary>
        public static PicketManager Current { get; private set; }

        /// <summary>
        /// Register the game's own inputs, actions and nodes with it in Awake, before the brains compile.
        /// </summary>
        public World World => world ?? Open();

        internal World OpenWorld => world;
        internal bool HasFileLevel => answers.UsesLevel;

        World Open()
        {
            openPack = pack == null ? null : new Pack(pack.bytes);
            world = new World(new WorldDef { Axes = openPack?.Axes ?? Axes.Unity, Seed = (ulong)seed });
            definitions = new SceneDefinitions(world, openPack);
            definitions.SetBrains(brains);
            answers = new EngineAnswers(this);
            world.AnswerByCallback(QueryKind.Ray, answers.CastRay);
            world.EnableEvent(EventKind.Door);
            world.EnableEvent(EventKind.Lock);
            world.EnableEvent(EventKind.Spot);
            world.EventRaised += Dispatch;
            world.AwarenessChanged += change => change.Agent.Get<PicketAgent>()?.Notice(change);
            navMesh = null;
            builtLevel = null;
            appliedLight = 1;
            hasStepped = false;
            ReloadBrains();
            return world;
        }

        void OnEnable()
        {
            if (Current != null)
                Debug.LogError($"There is already a PicketManager, on {Current.name}; this one does nothing.", this);
            else
                Current = this;
            PicketPart.AnyChanged = true;
        }

        // Unity also calls this before it reloads scripts, which no world may outlive.
        void OnDisable()
        {
            if (Current == this) Current = null;
            if (world == null) return;
            try { world.Dispose(); }
            finally
            {
                foreach (PicketPart part in parts)
                {
                    part.Id = 0;
                    part.Manager = null;
                    part.MarkChanged();
                }
                parts.Clear();
                listeners.Clear();
                definitions.Dispose();
                openPack?.Dispose();
                world = null;
            }
        }

        /// <summary>
        /// Reads `brains` again, as a live reload. With mistakes, which are logged, the old ones go on.
        /// </summary>
        public void ReloadBrains()
        {
            definitions?.SetBrains(brains);
            foreach (PicketPart part in PicketPart.Enabled) part.MarkChanged();
            PicketPart.AnyChanged = isLevelStale = true;
        }

        /// <summary>Copies Unity's NavMesh again, after it has been rebuilt or carved.</summary>
        public void ReloadNavMesh()
        {
            navMesh = null;
            builtLevel = null;
            PicketPart.AnyChanged = isLevelStale = true;
        }

        void FixedUpdate()
        {
            if (Current != this) return;
            // A script may have asked for an agent before the scene's NavMesh was added.
            if (!hasStepped && navMesh?.Polygons?.Length == 0) ReloadNavMesh();
            Flush();
            hasStepped = true;
            if (ambientLight != appliedLight && !HasFileLevel) world.AmbientLight = appliedLight = ambientLight;
            float dt = Time.fixedDeltaTime;
            Poses.Clear();
            for (int i = 0; i < parts.Count; i++)
                if (parts[i].Id != 0) parts[i].BeforeStep(dt);
            try
            {
                world.SetPoses(Poses);
                world.Step(dt);
            }
            finally
            {
                for (int i = 0; i < parts.Count; i++)
                    if (parts[i].Id != 0) parts[i].AfterStep(dt);
            }
        }

        // Makes the world agree with the components. Within a callback of the step that has to wait.
        internal void Flush()
        {
            if (World.Callee != null || isFlushing || !PicketPart.AnyChanged) return;
            isFlushing = true;
            try
            {
                bool someWait = false;
                while (PicketPart.AnyChanged)
                {
                    PicketPart.AnyChanged = false;
                    List<PicketPart> changed = PicketPart.Enabled.Where(part => part.IsChanged && part.IsInLoadedScene)
                        .OrderBy(part => part.Order).ToList();
                    foreach (PicketPart part in changed) Admit(part);
                    if (!Compile(changed))
                    {
                        foreach (PicketPart part in changed) part.IsChanged = true;
                        return;
                    }
                    if (isLevelStale) Try(this, BuildLevel);
                    foreach (PicketPart part in changed)
                        if (part.Manager == this) Try(part, part.Apply);
                    someWait = PicketPart.Enabled.Exists(part => part.IsChanged);
                }
                PicketPart.AnyChanged = someWait;
            }
            finally { isFlushing = false; }
        }

        void Admit(PicketPart part)
        {
            part.IsChanged = false;
            isLevelStale |= part is PicketFixture;
            if (part.Problem != null) Warn($"{part.name}: {part.Problem}", part);
            if (part.Manager == this) return;
            part.Manager = this;
            parts.Add(part);
            if (part is PicketDoor || part is PicketSpot || part is PicketSquad) listeners.Add(part);
        }

        internal void Dismiss(PicketPart part)
        {
            parts.Remove(part);
            listeners.Remove(part);
            if (part is PicketFixture) PicketPart.AnyChanged = isLevelStale = true;
            try
            {
                if (part.Id != 0) part.Leave();
            }
            finally
            {
                part.Id = 0;
                part.Manager = null;
            }
        }

        // Drops from `changed` the parts that have mistakes. False if the files have.
        bool Compile(List<PicketPart> changed)
        {
            foreach (GameObject body in Bodies(changed)) Try(body, () => definitions.UseScripts(body));
            if (!TryQuietly(() => Define(definitions, changed)))
            {
                // Brains may need the routes and the spots, so those are tried with the files.
                definitions.DropNew();
                if (!Try(this, () => Define(definitions, changed.Where(part => part.Order == PicketPart.Stage.Level))))
                    return false;
                changed.RemoveAll(part =>
                {
                    bool failed = !Try(part, () => Define(definitions, new[] { part }));
                    if (failed) definitions.DropNew();
                    return failed;
                });
            }
            answers.UsesLevel = definitions.HasLevel;
            foreach (Problem warning in definitions.Warnings) Warn(warning.Text, this);
            return true;
        }

        IEnumerable<GameObject> Bodies(IEnumerable<PicketPart> list) =>
            list.OfType<PicketAgent>().Select(agent => agent.gameObject)
                .Concat(prefabs.Where(prefab => prefab != null));

        static void Define(SceneDefinitions into, IEnumerable<PicketPart> list)
        {
            foreach (PicketPart part in list) part.Define(into);
            into.Compile();
        }

        /// <summary>
        /// Compiles the brains and those components in a world of its own, and gives the mistakes and warnings, or an
        /// empty text. It knows attributed methods, but not what the game registers in code.
        /// </summary>
        public string Check(IList<PicketPart> components)
        {
            try
            {
                using (Pack trialPack = pack == null ? null : new Pack(pack.bytes))
                using (var trial = new World())
                using (var found = new SceneDefinitions(trial, trialPack))
                {
                    found.SetBrains(brains);
                    foreach (GameObject body in Bodies(components)) found.UseScripts(body);
                    Define(found, components);
                    return string.Join("\n", found.Warnings.Select(warning => warning.Text));
                }
            }
            catch (Exception error) when (IsMistake(error)) { return error.Message; }
        }

        void BuildLevel()
        {
            isLevelStale = false;
            if (HasFileLevel) return;
            navMesh = navMesh ?? ReadNavMesh();
            List<PicketFixture> fixtures = parts.OfType<PicketFixture>().ToList();
            navMesh.Doors.Clear();
            navMesh.Lights.Clear();
            string source = string.Join("\n", fixtures.Select(fixture => fixture.AddTo(navMesh)));
            if (source == builtLevel) return;
            using (var level = new Level(navMesh)) world.SetLevel(level);
            builtLevel = source;
            foreach (PicketFixture fixture in fixtures) Try(fixture, fixture.Apply);
        }

        LevelDef ReadNavMesh()
        {
            var def = new LevelDef { Axes = world.Axes };
            if (navigation == NavigationSource.AskNavMesh)
            {
                world.AnswerByCallback(QueryKind.Path, answers.FindPath);
                world.AnswerByCallback(QueryKind.Nearest, answers.FindNearest);
                return def;
            }
            world.AnswerByLevel(QueryKind.Path);
            world.AnswerByLevel(QueryKind.Nearest);
            if (navigation == NavigationSource.None) return def;
            NavMeshTriangulation mesh = NavMesh.CalculateTriangulation();
            def.NavmeshVertices = Array.ConvertAll(mesh.vertices, vertex => (Vec3)vertex);
            def.Polygons = mesh.indices;
            def.AgentRadius = NavMesh.GetSettingsByIndex(0).agentRadius;
            return def;
        }

        void Dispatch(WorldEvent happened)
        {
            PicketAgent agent = world[happened.Agent].Get<PicketAgent>();
            if (happened.Kind == EventKind.Warning || happened.Kind == EventKind.Reset)
                Debug.LogWarning($"{happened.Name}: {happened.Text}", agent != null ? (Component)agent : this);
            if (agent != null) agent.Handle(happened);
            if (happened.Kind != EventKind.Door && happened.Kind != EventKind.Lock && happened.Kind != EventKind.Spot &&
                happened.Kind != EventKind.Leader) return;
            for (int i = 0; i < listeners.Count; i++)
                if (listeners[i].Id != 0) listeners[i].Handle(happened);
        }

        void Warn(string text, UnityEngine.Object about)
        {
            if (warned.Add(text)) Debug.LogWarning(text, about);
        }

        static bool IsMistake(Exception error) => error is PicketException || error is ArgumentException;

        // One component's mistake must not stop the others.
        static bool Try(UnityEngine.Object about, Action action)
        {
            try { action(); }
            catch (Exception error) when (IsMistake(error))
            {
                Debug.LogError($"{about.name}: {error.Message}", about);
                return false;
            }
            return true;
        }

        static bool TryQuietly(Action action)
        {
            try { action(); }
            catch (Exception error) when (IsMistake(error)) { return false; }
            return true;
        }

        void OnDrawGizmos()
        {
            if (world == null || debugDraw == Overlay.Nothing) return;
            DrawLayers layers = (DrawLayers)debugDraw & (DrawLayers.Static | DrawLayers.Dynamic);
            foreach (DrawItem item in world.Draw(layers, into: drawn))
            {
                if (item.Kind != DrawKind.Line) continue;
                Gizmos.color = new Color((item.Color >> 24) / 255f, (item.Color >> 16 & 255) / 255f,
                    (item.Color >> 8 & 255) / 255f);
                Gizmos.DrawLine(item.Point0 + Figures.Lift, item.Point1 + Figures.Lift);
            }
        }
    }
}
