using System.Collections.Generic;
using System.Linq;
using Picket;
using static Check;

// The level that changes, coordination, places and the further senses, each through its C# calls.
static class FeatureTests
{
    const string Corridor = "level: {grid: \"##########\\n#........#\\n#........#\\n##########\", " +
                            "doors: [{name: gate, from: [5, 1], to: [5, 3]}]}\n";
    static readonly Vec3 West = new Vec3(2, 0, 2), East = new Vec3(8, 0, 2), Up = new Vec3(0, 1, 0);

    public static void TheAssetsLevelIsTheWorldsUnlessTheGameGaveOne()
    {
        using (World world = new World().Define(Corridor), own = new World(), packed = new World())
        {
            That(!world.TestRay(West + Up, East + Up), "the door is there");
            world.SetDoorOpen(world.FindDoor("gate"), true);
            Throws<AssetsException>(() => world.Define("level: {grid: \"..\"}\ntrees: {bad: no_such_node}"));
            Throws<AssetsException>(() => world.Define("level: {file: castle.glb}"), "pack");
            That(world.Define(Corridor.Replace("gate,", "gate, height: 2,")).IsDoorOpen(0), "a reload keeps it open");
            That(world.Define("").TestRay(West + Up, West + new Vec3(0, 1, -9)), "the walls went with the section");

            own.SetLevel(null);
            That(own.Define(Corridor).TestRay(West + Up, East + Up), "the game's choice stands");

            using (AssetSet assets = AssetSet.Parse("picket: 1\n" + Corridor),
                imported = AssetSet.Parse("picket: 1\nlevel: {file: a.glb}"))
            using (Level level = Level.Read(assets))
            using (var pack = new Pack(Pack.Write(imported, level)))
            {
                Throws<PicketException>(() => level.CheckPosition(new Vec3(0.5f, 0, 0.5f)), "wall");
                packed.SetAssets(pack.Assets);
            }
            That(!packed.TestRay(West + Up, East + Up), "a pack's level comes with its assets");
        }
    }

    public static void WarningsNameTheirPlace()
    {
        using (var world = new World())
        using (AssetSet assets = AssetSet.Parse(
            "picket: 1\ntrees: {main: {states: {a: {do: wait_forever, transitions: [{on: sucess, to: a}]}}}}"))
        {
            world.SetAssets(assets);
            Equal(2, assets.GetWarnings().Single().Line);
        }
    }

    public static void LocksKeysAndConnectionsDecideWhoPasses()
    {
        var def = new LevelDef
        {
            Grid = "##########\n#........#\n#........#\n##########\n",
            Doors = { new DoorDef { From = new Vec3(5, 0, 1), To = new Vec3(5, 0, 3), Locked = true,
                Keys = { "warden" } } },
            Connections = { new ConnectionDef { Name = "vent", From = West, To = East, Cost = 30, On = false,
                Types = { "rat" } } },
            Areas = { new AreaDef { Name = "puddle", At = West, Radius = 0.2f } },
        };
        using (var level = new Level(def))
        using (World world = new World()
            .Define("types: {warden: {opens_doors: true}, cook: {opens_doors: true}, rat: {}}"))
        {
            world.SetLevel(level);
            Story("warden, rat", level.GetDoors()[0].Keys.Concat(level.GetConnections()[0].Types));
            var types = new[] { "warden", "cook", "rat" };
            IEnumerable<AnswerResult> results = types.Select(type => world.FindPathFor(type, West, East).Result);
            Story("Found, Partial, Partial", results);
            world.SetDoorLocked(0, false);
            world.SetConnectionOn(world.FindConnection("vent"), true);
            That(!world.IsDoorLocked(0) && world.IsConnectionOn(0), "both were switched");
            Story("Found, Found, Found", results);
            Near(West, world.FindArea("puddle").Info.At);
        }
    }

    public static void ObstaclesAndAreasComeMoveAndGo()
    {
        using (var world = new World())
        {
            Obstacle crate = world.CreateObstacle(new ObstacleDef
            {
                Name = "crate",
                Outline = new[] { new Vec3(4, 0, 1), new Vec3(6, 0, 1), new Vec3(5, 0, 4) },
            });
            Equal(crate.Id, world.CastRay(West + Up, East + Up).Obstacle);
            Equal(crate, world.FindObstacle("crate"));
            crate.Place(new Vec3(5, 0, 20), 90);
            crate.SetOn(false);
            ObstacleInfo info = world.GetObstacles().Single();
            That(world.TestRay(West + Up, East + Up) && !info.On && info.Facing == 90, "it is away, turned and off");
            crate.Remove();
            That(!crate.Exists, "it is gone");

            Area mud = world.CreateArea(new AreaDef { At = new Vec3(5, 0, 2), Width = 2, Depth = 2 });
            Equal(6f, world.FindPath(West, East).Length);
            mud.SetEffects(50, 0.5f, 0);
            That(world.FindPath(West, East).Length > 6.3f && world.GetAreas()[0].Speed == 0.5f, "the path goes round");
        }
    }

    public static void StatesTokensSpotsAndBarksCanBeDrivenAndRead()
    {
        using (var world = new World())
        {
            var commands = new List<Command>();
            world.RegisterCommand("sit", windsDown: true);
            world.CommandIssued += commands.Add;
            world.Define("tokens: {turn: {count: 1}}\nspots: [{tag: bench}]\nbarks: {sigh: {lines: [Ah.]}}\n" +
                         "types: {idler: {tree: {states: {" +
                         "rest: {do: [bark: sigh, {with: turn, do: {use: bench, do: sit}}], " +
                         "transitions: [{on: alarm, to: alert}]}, " +
                         "alert: {do: wait_forever}}}}}");
            SpotId bench = world.CreateSpot(new SpotDef { Tag = "bench", Position = new Vec3(1, 0, 0) });
            Agent idler = world.CreateAgent("idler");
            world.Run(1.5);
            That(world.GetTokens().Single().Held && world.GetSpots().Single().User == idler.Id, "it holds both");
            Equal("Ah.", world.GetBarks().Single().Line);
            Equal("alarm", world.GetTransitions(idler.Brain.Tree).Single().Event);
            idler.SendEvent("alarm");
            world.Run(0.5);
            Equal(CommandKind.Cancel, commands.Last().Kind);
            Equal("rest", idler.GetStates().Single().Name);
            world.FinishCommand(commands[0].Ticket, Result.Success);
            world.Run(0.3);
            Equal("alert", idler.GetStates().Single().Name);
            world.RemoveSpot(bench);
            idler.StopBrainNow();
            That(world.GetSpots().Count == 0 && idler.Brain.Mode == BrainMode.Stopped, "both are over");
        }
    }

    public static void APlaceQueryFindsCoverBehindAnObstacle()
    {
        using (var world = new World())
        {
            world.TacticsBudget = 5000;
            world.CreateObstacle(new ObstacleDef { At = new Vec3(4, 0, 0), Width = 1, Depth = 3, Height = 2.5f });
            Agent agent = world.CreateAgent();
            var threat = new Vec3(15, 0, 0);
            agent.FindPlace(PlaceUse.Claim, threat: threat);
            world.Run(0.5);
            PlaceInfo place = agent.GetPlace(PlaceUse.Claim);
            That(place.Status == PlaceStatus.Found && !world.TestRay(threat + Up, place.Position + Up), "it hides");
            Equal(PlaceVerdict.Chosen, agent.GetPlacePoints(PlaceUse.Claim)[0].Verdict);
            agent.ReleasePlace(PlaceUse.Claim);
            Equal(0, world.GetClaims().Count);
            Equal(5000, world.TacticsBudget);
            world.Define("trees: {hunt: {search: [0, 0]}}");
            agent.SetTree("hunt");
            world.Run(1);
            That(agent.GetSearchPoints().Any(point => point.Mark == SearchMark.OwnGoal), "it searches");
        }
    }

    public static void HitsDisguisesAndTorchesReachTheSenses()
    {
        using (World world = new World().Define(
            "sensors: {skin: {sense: damage}, eyes: {cones: [{fov: 90, range: 9, awareness: high}]}}\n" +
            "types: {guard: {sensors: [skin, eyes], light: {radius: 4}}}"))
        {
            world.SetSoundBudget(1000);
            Agent guard = world.CreateAgent("guard", team: "blue"),
                spy = world.CreateAgent(position: new Vec3(0, 0, -4));
            spy.SetDisguise("blue");
            guard.SwitchLight(false);
            world.Run(0.5);
            That(spy.Disguise == "blue" && guard.Threat.Signal.IsNull && !guard.IsLightOn, "the spy passes");
            guard.ReportHit(new Vec3(1, 0, 0), tag: "arrow");
            Near(new Vec3(-5, 0, 0), guard.Threat.Position);
            guard.MarkHandled();
            That(guard.GetLinks().Single(link => link.Tag == "arrow").Handled, "it is handled");
            guard.Forget();
            Equal(0, guard.GetLinks().Count);
        }
    }

    public static void AnAgentStrafesAndCrossesTheHostsLinks()
    {
        using (var world = new World())
        {
            var crossed = new List<int>();
            int walls = 0;
            world.EventRaised += happened =>
                crossed.AddRange(happened.Kind == EventKind.Connection ? new[] { happened.Detail } : new int[0]);
            world.AnswerByCallback(QueryKind.Path, query =>
                Answer.Path(new[] { query.From, new Vec3(2, 0, 0), new Vec3(4, 0, 0), query.To }, 4,
                    connections: new[] { -1, 7, -1, -1 }));
            world.AnswerByCallback(QueryKind.Walls, query => Answer.Walls(new Vec3[2], 0 * ++walls));
            Agent agent = world.CreateAgent();
            agent.MoveTo(new Vec3(9, 0, 0), lookAt: new Vec3(0, 0, 1000));
            world.Run(2);
            Story("7", crossed);
            That(walls > 0 && System.Math.Abs(agent.Pose.Facing - 180) < 2, $"it faces {agent.Pose.Facing}");
        }
    }
}
