using System;
using System.Collections.Generic;
using System.Linq;
using Assets.Scripts;
using Picket;
using Picket.Components;
using StandIn;
using UnityEngine;
using UnityEngine.AI;
using static Check;

// A scene with a manager. It fails a test that leaves anything in the log.
sealed class TestScene : IDisposable
{
    readonly Engine engine = new Engine();
    public readonly PicketManager Manager;
    public readonly List<string> Heard = new List<string>();

    public TestScene(string yaml = null)
    {
        Manager = Add<PicketManager>("manager");
        if (yaml != null) Manager.brains = new[] { new TextAsset("picket: 1\n" + yaml) { name = "game" } };
    }

    public static T Add<T>(string name, float x = 0, float z = 0, Component parent = null, float y = 0)
        where T : Component
    {
        var made = new GameObject(name);
        made.transform.position = new Vector3(x, y, z);
        made.transform.parent = parent?.transform;
        return made.AddComponent<T>();
    }

    public static PicketRoute Route(params float[] xz)
    {
        var route = Add<PicketRoute>("route");
        for (int i = 0; i < xz.Length; i += 2) Add<MonoBehaviour>("point", xz[i], xz[i + 1], route);
        return route;
    }

    // A floor 2 m wide, from x = 0 to 10.
    public static void BakeCorridor() => Engine.NavMesh = new NavMeshTriangulation
    {
        vertices = new[] { new Vector3(0, 0, 0), new Vector3(10, 0, 0), new Vector3(10, 0, 2), new Vector3(0, 0, 2) },
        indices = new[] { 0, 2, 1, 0, 3, 2 },
    };

    public void Play(double seconds) => engine.Play(seconds);

    public void Expect(double seconds, string story)
    {
        Play(seconds);
        Story(story, Heard);
        Heard.Clear();
    }

    public static void ExpectLog(string words)
    {
        That(Engine.Log.Count == 1 &&
            Engine.Log[0].Contains(words), $"the log '{string.Join("|", Engine.Log)}' says '{words}'");
        Engine.Log.Clear();
    }

    public void Dispose()
    {
        engine.Dispose();
        Story("", Engine.Log);
    }
}

static class ComponentTests
{
    static T Add<T>(string name, float x = 0, float z = 0, Component parent = null, float y = 0) where T : Component =>
        TestScene.Add<T>(name, x, z, parent, y);

    static PicketAgent AddGuard(TestScene scene, string type = "guard", float x = 0, float z = 0)
    {
        var guard = Add<PicketAgent>("guard", x, z);
        guard.type = type;
        guard.targetSpotted.AddListener(target => scene.Heard.Add("spotted " + target.name));
        guard.targetLost.AddListener(target => scene.Heard.Add("lost " + target.name));
        return guard;
    }

    public static void TheStockGuardPatrolsSpotsAndChases()
    {
        using (var scene = new TestScene())
        {
            PicketAgent guard = AddGuard(scene), player = Add<PicketAgent>("player", 14, 0);
            guard.gameObject.AddComponent<PicketSensor>();
            guard.route = TestScene.Route(4, 0, 9, 0);
            scene.Expect(1, "");
            That(guard.transform.position.x > 0.5f &&
                Math.Abs(guard.transform.eulerAngles.y - 90) < 5, "it walks along x");
            scene.Expect(9, "spotted player");
            That((guard.Agent.Position - player.transform.position).magnitude < 2.5f, "it has caught up");
            Near(new Vec3(14, 0, 0), player.transform.position, 0);
            player.gameObject.SetActive(false);
            scene.Expect(0.1, "lost player");
            World world = scene.Manager.World;
            scene.Manager.enabled = false;
            That(world.IsDisposed && !guard.Agent.Exists, "the world went with the manager");
            scene.Manager.enabled = true;
            That(guard.Agent.Exists, "the guard joins the next");
        }
    }

    public static void SensorsReplaceTheTypesAndTurnWithAHead()
    {
        using (var scene = new TestScene(
            "sensors: {eyes: {cones: [{fov: 360, range: 50, awareness: high}]}, ears: {sense: hearing}}\n" +
            "types: {lookout: {sensors: [eyes, ears]}, sentry: {base: lookout}}"))
        {
            PicketAgent guard = AddGuard(scene, "sentry");
            var head = Add<PicketSensor>("head", parent: guard);
            head.cones = new[] { new PicketSensor.Cone { fov = 20, offset = 90 } };
            head.awarenessChanged.AddListener(change => scene.Heard.Add($"{change.To}"));
            head.cooldown = 0.3f;
            head.transform.eulerAngles = new Vector3(0, 90, 0);
            Engine.Drawn.Clear();
            Engine.Send(head, "OnDrawGizmos");
            Vector3 tip = Engine.Drawn[16];
            That(tip.z < -6.9f, "one who faces x has -z on the right");
            Add<PicketSignal>("key", tip.x / 2, tip.z / 2).gameObject.AddComponent<SphereCollider>();
            Add<PicketAgent>("unseen", -tip.x / 2, -tip.z / 2);
            var radio = Add<PicketSignal>("radio", 3);
            radio.sense = Sense.Hearing;
            scene.Expect(0.5, "High, spotted key");
            That(guard.Agent.GetLinks().Any(link => link.Sensor == "ears"), "it keeps the type's ears");
            AgentId id = guard.Agent;
            guard.maxSpeed = 9;
            guard.MarkChanged();
            That(guard.Agent.Id == id && guard.Agent.Info.Speed == 9, "an edit changes the living agent");
            head.enabled = false;
            scene.Expect(1, "Medium, Low, None, lost key");
            radio.enabled = false;
            radio.signalTag = "click";
            radio.Play();
            scene.Play(0.2);
            Equal("click", guard.Agent.Threat.Tag);
        }
    }

    public static void OnlyCollidersOnTheMaskAndOfNoAgentBlockSight()
    {
        using (var scene = new TestScene())
        {
            // Both stand on one vehicle, whose wall must still block.
            var vehicle = Add<MonoBehaviour>("vehicle");
            PicketAgent guard = AddGuard(scene, ""), player = Add<PicketAgent>("player", 0, 5, vehicle);
            guard.team = "guards";
            guard.transform.parent = vehicle.transform;
            guard.gameObject.AddComponent<PicketSensor>();
            for (int i = 0; i < 40; i++) Add<SphereCollider>("limb", 0, 4.5f, player, 1.2f);
            var wall = Add<SphereCollider>("wall", 0, 2.5f, vehicle, 1.2f);
            wall.radius = 1.5f;
            scene.Expect(1, "");
            wall.gameObject.layer = 3;
            scene.Expect(1, "spotted player");
        }
    }

    public static void AgentsOpenDoorsAndGoRoundObstaclesOnACopyOfTheNavMesh()
    {
        using (var scene = new TestScene("types: {porter: {tree: [move_to: [9, -1], wait_forever]}}"))
        {
            TestScene.BakeCorridor();
            PicketAgent porter = AddGuard(scene, "porter", 1, 1);
            porter.opensDoors = true;
            var door = Add<PicketDoor>("door", 5, 1);
            door.transform.eulerAngles = new Vector3(0, 90, 0);
            door.width = 3;
            door.leaf = Add<SphereCollider>("leaf", 5, 1, door).gameObject;
            door.opened.AddListener(by => scene.Heard.Add("opened by " + by?.name));
            door.closed.AddListener(by => scene.Heard.Add("closed"));
            scene.Expect(5, "opened by guard");
            That(door.open && !door.leaf.activeSelf, "the leaf is away");
            Near(new Vec3(9, 0, 1), porter.transform.position);

            World world = scene.Manager.World;
            Func<AnswerResult> way = () => world.FindPath(new Vec3(1, 0, 1), new Vec3(7, 0, 1)).Result;
            var crate = Add<PicketObstacle>("crate", 3, 1, y: 0.5f);
            crate.size = new Vector3(1, 1, 4);
            var mud = Add<PicketArea>("mud", 7, 1, y: 0.5f);
            mud.speedScale = 0.5f;
            Equal(0.5f, mud.Area.Info.Speed);
            Equal(AnswerResult.Partial, way());
            crate.transform.position = new Vector3(3, 0.5f, 30);
            scene.Play(0.1);
            Equal(AnswerResult.Found, way());
            door.open = false;
            scene.Expect(0.1, "closed");
            Equal(AnswerResult.Partial, way());
            door.enabled = false;
            scene.Play(0.1);
            Equal(AnswerResult.Found, way());
            TestScene.ExpectLog("main/door");
        }
    }

    public static void LampsLightADarkScene()
    {
        using (var scene = new TestScene())
        {
            scene.Manager.ambientLight = 0;
            AddGuard(scene, "").gameObject.AddComponent<PicketSensor>();
            Add<PicketSignal>("key", 0, 4);
            var lamp = Add<PicketLamp>("lamp", 0, 4, y: 2);
            var bulb = lamp.gameObject.AddComponent<Light>();
            lamp.on = false;
            scene.Expect(1, "");
            That(!bulb.enabled, "the bulb is off");
            lamp.on = true;
            scene.Expect(1.5, "spotted key");
        }
    }

    public static void NavMeshAgentsAndControllersCarryBodiesAlongUnitysPaths()
    {
        foreach (Type carrier in new[] { typeof(NavMeshAgent), typeof(CharacterController), typeof(Light) })
            using (var scene = new TestScene())
            {
                float pivot = carrier == typeof(Light) ? 0 : 1;
                scene.Manager.navigation = NavigationSource.AskNavMesh;
                Engine.Detour = new Vector3(4, 0, 0);
                var walker = Add<PicketAgent>("walker", y: pivot);
                if (walker.gameObject.AddComponent(carrier) is NavMeshAgent navigator) navigator.baseOffset = 1;
                Near(default(Vec3), walker.Agent.Position, 0);
                walker.Agent.MoveTo(new Vector3(4, 0, 4));
                scene.Play(0.8);
                That(walker.transform.position.x > 1.5f &&
                    Math.Abs(walker.transform.position.z) < 0.1f, "it makes the detour");
                scene.Play(3);
                Near(new Vec3(4, pivot, 4), walker.transform.position);
                walker.motion = BodyMotion.Script;
                walker.transform.eulerAngles = new Vector3(0, 270, 0);
                walker.Agent.MoveTo(default(Vec3));
                scene.Play(0.5);
                Near(new Vec3(4, pivot, 4), walker.transform.position);
                That(walker.Agent.Movement.Velocity.Length > 1, "the script is told how to move");
            }
    }

    public static void ASquadSpawnsInFormationAndPatrols()
    {
        using (var scene = new TestScene())
        {
            var squad = Add<PicketSquad>("squad");
            squad.memberPrefab = Add<PicketAgent>("private");
            squad.memberPrefab.gameObject.SetActive(false);
            squad.memberCount = 3;
            squad.formation = ScriptableObject.CreateInstance<PicketFormation>();
            squad.formation.shape = PicketFormation.Layout.EchelonRight;
            squad.route = TestScene.Route(0, 40, 0, 0);
            scene.Play(5);
            PicketAgent[] members = squad.GetComponentsInChildren<PicketAgent>();
            Vec3 leader = squad.Squad.Leader.Position;
            That(leader.Z > 5, "it is on its way");
            Equal(3, members.Count(member => member.transform.position.x > 1 && member.transform.position.z > 1));
            members[0].gameObject.SetActive(false);
            Equal(2, squad.Squad.GetMembers().Count);
            squad.leaderChanged.AddListener(agent => scene.Heard.Add(agent.name));
            squad.leader = Add<PicketAgent>("player");
            squad.MarkChanged();
            scene.Expect(0.1, "player");
        }
    }

    public static void AnActionSetScoresScriptsThroughWeightedCurves()
    {
        using (var scene = new TestScene("types: {idler: {tree: [wait_forever]}}"))
        {
            var set = ScriptableObject.CreateInstance<PicketActionSet>();
            var hunger = new PicketActionSet.Factor { input = "hunger" };
            hunger.curve.keys = new[]
            {
                new Keyframe { outWeight = 1, inWeight = 0.9f, weightedMode = WeightedMode.Out },
                new Keyframe { time = 1, value = 1, inWeight = 0.9f },
            };
            set.actions = new[]
            {
                new PicketActionSet.Entry { name = "idle", weight = 0.6f },
                new PicketActionSet.Entry { name = "meal", considerations = new[] { hunger },
                    methods = new[] { "eat", "log: Yum" } },
            };
            PicketAgent agent = AddGuard(scene, "idler"), other = Add<PicketAgent>("other", 9);
            agent.actionSet = other.actionSet = set;
            agent.actionChosen.AddListener(scene.Heard.Add);
            agent.said.AddListener(scene.Heard.Add);
            Soldier soldier = agent.gameObject.AddComponent<Soldier>(),
                sergeant = other.gameObject.AddComponent<Sergeant>();
            // Half way along the Bezier piece, whose handles are at x = 1 and 2/3.
            soldier.hunger = 0.75f;
            sergeant.hunger = 1;
            scene.Expect(0.1, "idle");
            That(Math.Abs(agent.Agent.GetConsiderations(1)[0].Value - 0.5) < 0.002 &&
                sergeant.hunger == -1, "each was called");
            soldier.hunger = 1;
            scene.Expect(0.1, "meal, Yum, idle");
        }
    }

    public static void SpotsAndRoutesServeBrainFilesThatIncludeOneAnother()
    {
        using (var scene = new TestScene("include: [trees/rest.yaml]\ntypes: {idler: {tree: rest}}"))
        {
            scene.Manager.brains = scene.Manager.brains.Append(new TextAsset(
                "picket: 1\ntrees: {rest: [{use: bench, do: {wait: 0.5}}, patrol: round]}")
            { name = "rest" })
                    .ToArray();
            PicketAgent idler = AddGuard(scene, "idler");
            TestScene.Route(2, 30, 0, 30).routeName = "round";
            var bench = Add<PicketSpot>("bench", 2);
            bench.spotTag = "bench";
            bench.claimed.AddListener(by => scene.Heard.Add("claimed by " + by.name));
            bench.released.AddListener(by => scene.Heard.Add("released"));
            scene.Expect(3, "claimed by guard, released");
            That(idler.transform.position.z > 2, "it walks the route");
        }
    }

    public static void AMistakeIsLoggedOnceAndStopsNobodyElse()
    {
        using (var scene = new TestScene("types: {idler: {tree: [wait: 1, log: Old]}}"))
        {
            PicketAgent good = AddGuard(scene, "idler"), bad = AddGuard(scene, "idlr", 3);
            good.said.AddListener(scene.Heard.Add);
            scene.Expect(1.1, "Old");
            TestScene.ExpectLog("guard: none of the manager's brains defines the type 'idlr'");
            bad.enabled = false;
            scene.Manager.brains[0] =
                new TextAsset("picket: 1\ntypes: {idler: {tree: [wait: 1, lgo: New]}}") { name = "game" };
            scene.Manager.ReloadBrains();
            scene.Expect(1, "Old");
            TestScene.ExpectLog("game.yaml:2:");
            scene.Manager.brains[0] =
                new TextAsset("picket: 1\ntypes: {idler: {tree: [wait: 1, log: New]}}") { name = "game" };
            scene.Manager.ReloadBrains();
            scene.Expect(1, "New");
            Add<PicketSensor>("stray");
            scene.Play(0.1);
            TestScene.ExpectLog("needs a PicketAgent");
        }
    }

    static Sentry BuildOutpost(bool reversed)
    {
        var sentries = new Sentry[2];
        foreach (int i in reversed ? new[] { 1, 0 } : new[] { 0, 1 })
        {
            sentries[i] = Add<PicketAgent>("sentry " + i, i * 10).gameObject.AddComponent<Sentry>();
            sentries[i].post = Add<MonoBehaviour>("post", i * 10, 3 + i * 30).transform;
        }
        Add<PicketDoor>("door", 50);
        Add<PicketObstacle>("crate", 60);
        Add<PicketSignal>("key", 70);
        return sentries[0];
    }

    static T Find<T>() => Engine.Objects.SelectMany(each => each.GetComponents<T>()).Single();

    public static void ASaveGoesOnInAnotherSceneWithItsCSharpTrees()
    {
        byte[] save;
        using (var scene = new TestScene())
        {
            Sentry sentry = BuildOutpost(false);
            Add<PicketAgent>("visitor", 80);
            scene.Play(1);
            Find<PicketDoor>().open = true;
            Find<PicketObstacle>().transform.position = new Vector3(60, 0, 5);
            scene.Play(2.7);
            Equal(2, sentry.shots);
            save = scene.Manager.SaveState();
        }
        using (var scene = new TestScene())
        {
            var newcomer = Add<PicketAgent>("newcomer", 90);
            Sentry sentry = BuildOutpost(true);
            scene.Play(0.02);
            Throws<PicketException>(() => scene.Manager.LoadState(new byte[9]), "SaveState");
            scene.Manager.LoadState(save);
            TestScene.ExpectLog("/visitor:PicketAgent is in the save but not in the scene");
            Near(new Vec3(0, 0, 3), sentry.transform.position);
            Near(new Vec3(60, 0, 5), Find<PicketObstacle>().transform.position);
            That(Find<PicketDoor>().open, "the door is open");
            scene.Play(5);
            Equal(1, sentry.shots);
            Near(new Vec3(0, 0, 3), sentry.transform.position);
            Near(new Vec3(90, 0, 0), newcomer.Agent.Position);
            Equal(3, scene.Manager.World.GetAgents().Count);
        }
    }

    // The file's wall stands at z = 4 from x = 1 to 3, so Unity's importer puts it from x = -1 to -3.
    public static void AMeshLevelLiesWhereUnityImportsIt()
    {
        byte[] bytes;
        var wall = new[] { new Vec3(1, 0, 4), new Vec3(3, 0, 4), new Vec3(2, 9, 4) };
        using (AssetSet assets = AssetSet.Parse(
            "picket: 1\nlevel: {file: Yard.FBX}\ntypes: {walker: {tree: {move_to: [2, 2]}}}"))
        using (var level = new Level(new LevelDef { Axes = Axes.Gltf, Vertices = wall }))
            bytes = Pack.Write(assets, level);
        using (var pack = new Pack(bytes)) Near(new Vec3(-3, 0, 4), pack.Level.Info.Low);
        using (var scene = new TestScene())
        {
            scene.Manager.pack = Engine.Asset("yard", bytes);
            PicketAgent guard = AddGuard(scene, "walker", -2, 0);
            guard.gameObject.AddComponent<PicketSensor>();
            var key = Add<PicketSignal>("key", -2, 5);
            scene.Expect(2, "");
            Near(new Vec3(-2, 0, 2), guard.transform.position);
            That(Math.Abs(Mathf.DeltaAngle(0, guard.transform.eulerAngles.y)) < 1, "it faces the way that it walked");
            key.transform.position = new Vector3(-2, 0, 3.8f);
            scene.Expect(1.5, "spotted key");
        }
    }

    public static void VectorsOfBothKindsMix()
    {
        var ours = new Vec3(1, 2, 3);
        var theirs = new Vector3(1, 2, 5);
        Equal(2f, (ours - theirs).magnitude);
        Near(new Vec3(2, 4, 10), theirs + ours + (theirs - ours), 0);
        That(ours != theirs && theirs != ours && ours == (Vector3)ours, "they compare");
    }

    public static void ASteadyStepMakesNoGarbage()
    {
        using (var scene = new TestScene("types: {walker: {tree: [move_to: [2, -1], move_to: [8, -1]]}}"))
        {
            TestScene.BakeCorridor();
            AddGuard(scene, "walker", 1, 1).gameObject.AddComponent<PicketSensor>();
            AddGuard(scene, "walker", 9, 1).gameObject.AddComponent<NavMeshAgent>();
            Add<PicketAgent>("player", 9, 1.8f);
            Add<PicketLamp>("lamp");
            Add<PicketDoor>("door", 20);
            Add<PicketObstacle>("crate", 30);
            Add<PicketSignal>("key", 5);
            scene.Play(10);
            Action step = Engine.Message(scene.Manager, "FixedUpdate");
            var guards = Engine.Objects.SelectMany(each => each.GetComponents<PicketAgent>());
            foreach (PicketAgent guard in guards)
                guard.targetSpotted = guard.targetLost = new UnityEngine.Events.UnityEvent<GameObject>();
            long before = GC.GetAllocatedBytesForCurrentThread();
            for (int i = 0; i < 500; i++) step();
            Equal(0, GC.GetAllocatedBytesForCurrentThread() - before);
        }
    }
}
