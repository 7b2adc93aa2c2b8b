using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Picket;
using static Check;

static class WorldTests
{
    const string Lookout =
        "sensors: {eyes: {sense: vision, interval: 0, cones: [{fov: 90, range: 10, awareness: high}]}}\n" +
                           "types: {lookout: {sensors: [eyes]}}\n";

    static World InUnityAxes() => new World(new WorldDef { Axes = Axes.Unity });

    // In Unity, x is to the right of one who faces z, and one who faces x has -z on his right.
    public static void AConeOffsetBy90LooksRight()
    {
        foreach (int facing in new[] { 0, 90 })
            using (World world = InUnityAxes())
            using (var assets = new Assets())
            {
                assets.AddSensor("eyes", new SensorDef { Cones = { new ConeDef { Fov = 40, Offset = 90 } } });
                assets.AddType("lookout", new AgentTypeDef { Sensors = { "eyes" } });
                world.SetAssets(assets);
                Agent lookout = world.CreateAgent("lookout", facing: facing);
                Vec3 right = facing == 0 ? new Vec3(3, 0, 0) : new Vec3(0, 0, -3);
                Agent left = world.CreateAgent(position: right * -1), seen = world.CreateAgent(position: right);
                world.Run(0.5);
                Equal(seen.Id, lookout.GetLinks().Single().Target);
                Near(right, lookout.Threat.Position);
                Equal(Reason.OutsideCone, lookout.GetSensor("eyes").Explain(left.GetSignals()[0].Id).Reason);
            }
    }

    public static void AnEchelonRightTrailsToTheRight()
    {
        using (World world = InUnityAxes())
        using (var assets = new Assets())
        {
            world.SetAssets(assets.AddFormation("echelon", new FormationDef { Shape = Shape.EchelonRight }));
            Squad squad =
                world.CreateSquad(new SquadDef { Formation = "echelon", Roster = { new RosterEntry(null, 3) } });
            Action<Func<Vec3, bool>> expect = isRightAndBehind =>
                Equal(3, squad.GetMembers()
                    .Count(member => isRightAndBehind(world[member.Agent].Position - squad.Leader.Position)));
            expect(way => way.X > 1 && way.Z < -1);
            squad.MoveTo(new Vec3(30, 0, 0));
            world.Run(25);
            expect(way => way.Z < -1 && way.X < -1);
        }
    }

    public static void AwarenessArrivesAsEventsAndAtHandlers()
    {
        using (var world = new World())
        {
            var story = new List<string>();
            world.RegisterHandler("react", link => story.Add($"handler {link.Awareness}"));
            world.Define(Lookout.Replace("interval: 0", "interval: 0, handler: react"));
            Agent lookout = world.CreateAgent("lookout"),
                thief = world.CreateAgent(position: new Vec3(0, 0, -3)).Attach("thief");
            lookout.AwarenessChanged += change =>
                story.Add($"{change.Sensor} {change.Target.Get<string>()} {change.From}>{change.To}");
            thief.AwarenessChanged += change => story.Add("the wrong agent");
            world.Run(1);
            world.SetPoses(new[] { new AgentPose { Agent = thief, Position = new Vec3(0, 0, 3) } });
            world.Run(1.5);
            thief.Remove();
            world.Run(0.1);
            Story("handler High, eyes thief None>High, handler Medium, eyes thief High>Medium, handler None, eyes thief Medium>None", story);
            Equal(null, thief.Get<string>());
            Equal(Status.ErrorStaleId, Throws<PicketException>(() => thief.SetFacing(0)).Status);
        }
    }

    public static void SensorsSignalsAndSoundsChangeAtRunTime()
    {
        using (World world = new World()
            .Define(Lookout.Replace("[eyes]", "[eyes, ears]").Replace("{eyes:", "{ears: {sense: hearing}, eyes:")))
        {
            Agent lookout = world.CreateAgent("lookout");
            Signal crate = world.CreateSignal(
                new SignalDef { Position = new Vec3(0, 0, 3), Tag = "箱", Heights = new[] { 0.5f, 1 } });
            Sensor eyes = lookout.GetSensor("eyes");
            SensorSettings settings = eyes.GetSettings();
            settings.Yaw = 180;
            eyes.SetSettings(settings);
            eyes.SetCones(new ConeDef { Awareness = Awareness.Low, Range = 4 });
            world.MakeSound(new SoundDef { Position = new Vec3(1, 0, 0), Tag = "bang" });
            world.Run(0.3);
            Story("箱 Low, bang High", lookout.GetLinks().Select(link => $"{link.Tag} {link.Awareness}"));
            Equal(4f, eyes.GetCones().Single().Range);
            That(world.Draw(DrawLayers.Cones).Any(item => item.Kind == DrawKind.Triangle && item.Point2.Z > 3),
                "the cone is drawn turned");
            crate.Remove();
            Story("bang", lookout.GetLinks().Select(link => link.Tag));
            Throws<PicketException>(() => world.CreateSignal(new SignalDef { Heights = new float[9] }), "height");
        }
    }

    public static void ALevelFromArraysHasWallsDoorsAndPaths()
    {
        var def = new LevelDef
        {
            NavmeshVertices = new[] { new Vec3(0, 0, 0), new Vec3(10, 0, 0), new Vec3(10, 0, 2), new Vec3(0, 0, 2) },
            Polygons = new[] { 0, 1, 2, 3 },
            PolygonSizes = new[] { 4 },
            Doors = { new DoorDef { Name = "gate", From = new Vec3(5, 0, 0), To = new Vec3(5, 0, 2) } },
        };
        using (var level = new Level(def))
        using (var world = new World(new WorldDef { Level = level }))
        {
            Vec3 west = new Vec3(1, 0, 1), east = new Vec3(9, 0, 1), up = new Vec3(0, 1, 0);
            Equal("gate", level.GetDoors().Single().Name);
            Equal(0, world.CastRay(west + up, east + up).Door);
            Equal(AnswerResult.Partial, world.FindPath(west, east).Result);
            world.SetDoorOpen(world.FindDoor("gate"), true);
            var clear = new bool[2];
            world.TestRays(
                new[] { new RaySegment(west + up, east + up), new RaySegment(west + up, new Vec3(1, 1, 5)) }, 2, clear);
            Story("True, False", clear);
            var points = new List<PathPoint>();
            Equal(8f, world.FindPath(west, east, points).Length);
            Near(east, points.Last().Position);
            Agent walker = world.CreateAgent(position: west);
            walker.MoveTo(east);
            world.Run(4);
            Equal(MoveStatus.Arrived, walker.Movement.Status);
        }
        def.PolygonSizes[0] = 400;
        Throws<ArgumentException>(() => new Level(def), "add up to 400");
        Throws<ArgumentException>(() => new Level(new LevelDef { Vertices = new Vec3[4] }), "Vertices");
    }

    public static void TheHostAnswersByCallbackAndByTicket()
    {
        using (World world = InUnityAxes().Define(Lookout))
        {
            Agent lookout = world.CreateAgent("lookout"), hidden = world.CreateAgent(position: new Vec3(1, 0, 4));
            Agent seen = world.CreateAgent(position: new Vec3(-1, 0, 4));
            world.AnswerByCallback(QueryKind.Ray, query => Answer.Ray(query.Target != hidden.Id));
            world.AnswerByTicket(QueryKind.Path);
            Vec3 corner = new Vec3(5, 0, 4), goal = new Vec3(5, 0, 8);
            hidden.MoveTo(goal);
            world.Run(0.3);
            Equal(seen.Id, lookout.GetLinks().Single().Target);
            Equal(MoveStatus.Planning, hidden.Movement.Status);
            Query asked = world.PollQueries().Single();
            world.Answer(asked.Ticket, Answer.Path(new[] { asked.From, corner, goal }, 3));
            world.Run(0.2);
            Near(corner, hidden.GetPath()[0]);
        }
    }

    public static void CommandsCarryEveryKindOfArgument()
    {
        using (var world = new World())
        {
            var story = new List<string>();
            ulong ticket = 0;
            world.RegisterProperty("health", initial: "80");
            world.RegisterInput("twice", ValueKind.Number, context =>
                2 * context.GetArgument(0).Number, ValueKind.Number);
            world.RegisterCommand("emote", new Parameter("clip", ValueKind.Name),
                new Parameter("power") { Initial = "twice(self.health)" },
                                  new Parameter("at", ValueKind.Position), new Parameter("loud", ValueKind.Bool),
                                      new Parameter("by") { Optional = true });
            world.Define("types: {mime: {tree: [{emote: wave, at: [1, 2, 3], loud: true}, log: Done, wait_forever]}}");
            world.CommandIssued += command =>
            {
                story.Add($"{command.Kind} {command.Action}: {string.Join(" ", command.Arguments)}");
                ticket = command.Ticket;
            };
            world.Logged += line => story.Add(line.Text);
            Agent mime = world.CreateAgent("mime");
            mime.SetValue("health", mime.GetValue("health").Number + 1);
            world.Run(1);
            world.FinishCommand(ticket, Result.Success);
            world.Run(1);
            Story("Start emote: wave 162 (1, 2, 3) true absent, Done", story);
            That(world.ExportManifest().Contains("emote"), "the manifest lists it");
        }
    }

    public static void AFormationRuleIsADelegate()
    {
        using (var world = new World())
        {
            world.RegisterFormation("abreast", (slot, count) => new SlotOffset(slot - count, 1));
            world.Define("formations: {wide: {shape: rule, rule: abreast}}");
            Story("-3, -2, -1", world.GetFormationOffsets("wide", 3).Select(offset => offset.Right));
        }
    }

    public static void AFileReloadsLiveAndATypoChangesNothing()
    {
        string folder = Directory.CreateDirectory(Path.Combine(Path.GetTempPath(), "picket é " + Guid.NewGuid()))
            .FullName;
        Action<string> write = node =>
            File.WriteAllText(Path.Combine(folder, "brain.yaml"),
                $"\uFEFFpicket: 1\r\ntrees:\r\n  watch: [wait: 4, {node}]\r\n");
        try
        {
            write("log: All is well.");
            File.WriteAllText(Path.Combine(folder, "game.yaml"),
                "picket: 1\ninclude: [brain.yaml]\ntypes: {sentry: {tree: watch}}");
            using (var world = new World())
            using (var watcher = new AssetWatcher(world, Path.Combine(folder, "game.yaml")))
            {
                var story = new List<string>();
                world.Logged += line => story.Add($"{line.Time} {line.Text}");
                world.CreateAgent("sentry");
                world.Run(1);
                That(!watcher.Poll(), "nothing changed");
                write("lgo: Halt");
                Equal(3, Throws<AssetsException>(() => watcher.Poll(), "brain.yaml:3:").Problems.Single().Line);
                That(!watcher.Poll(), "a mistake is reported once");
                write("log: Halt!");
                That(watcher.Poll(), "it reloaded");
                world.Run(4);
                Story("4 Halt!", story);
            }
        }
        finally { Directory.Delete(folder, true); }
    }

    public static void FilesMayComeFromADelegate()
    {
        Func<string, byte[]> supply = path =>
            System.Text.Encoding.UTF8.GetBytes(path == "a.yaml"
                ? "picket: 1\ninclude: [b.yaml]" : "picket: 1\ntrees: {idle: wait_forever}");
        using (Assets assets = Assets.Load("a.yaml", supply)) That(assets.ToYaml().Contains("idle"),
            "the include was read");
        Throws<IOException>(() => Assets.Load("a.yaml", path => { throw new IOException("no disc"); }), "no disc");
        Throws<AssetsException>(() => Assets.Load("stock:gaurd"), "guard");
        Throws<AssetsException>(() => Assets.Parse(""));
        using (Assets built = new Assets().Define("trees", "idle", "wait_forever"), read = Assets.Parse(built.ToYaml()))
            That(read.ToYaml().Contains("picket: 1") && read.ToYaml().Contains("idle"), "it reads back");
    }

    public static void MisuseThrowsAndLeavesTheWorldUsable()
    {
        var world = new World();
        Throws<PicketException>(() => world.CreateAgent("nobody"), "nobody");
        Throws<PicketException>(() => world.Step(double.NaN));
        Throws<PicketException>(() => world.Load(new byte[40]));
        Throws<PicketException>(() => new World(new WorldDef { WorkerCount = -1 }), "worker");
        Throws<ArgumentException>(() => world.CreateAgent("a\0b"));
        Throws<InvalidOperationException>(() => default(Agent).Stop(), "never created");
        Agent agent = world.CreateAgent();
        foreach (Action call in new Action[] { () => agent.GetValue(null), () => agent.ForceAction(null), () =>
            world.FindDoor(null),
                                               () => agent.GetSensor(null).GetSettings(), () =>
                                                   world.RegisterProperty(null) })
            Throws<PicketException>(call);
        world.RegisterAction("end_it", context => context.World.Dispose());
        world.Define("trees: {fatal: end_it}");
        agent.SetTree("fatal");
        Throws<PicketException>(() => world.Step(0.1), "callback");
        world.Dispose();
        world.Dispose();
        That(!agent.Exists, "it went with its world");
        Throws<ObjectDisposedException>(() => agent.Stop());
    }

    public static void ExceptionsOfEveryKindOfCallbackComeOutAfterTheStep()
    {
        foreach (string culprit in "input targets start stop handler query listener".Split(' '))
            using (var world = new World())
            {
                bool armed = true;
                Func<string, bool> pass = name => armed && name == culprit ? throw new FormatException(name) : true;
                world.RegisterInput("keen", context => pass("input"));
                world.RegisterTargets("everyone", (context, list) =>
                    list.Add(pass("targets") ? context.Self.Id : default(AgentId)));
                world.RegisterAction("act", context =>
                    pass("start") ? Result.Success : Result.Failure, null, (context, reason) => pass("stop"));
                world.RegisterHandler("react", link => pass("handler"));
                world.AnswerByCallback(QueryKind.Ray, query => Answer.Ray(pass("query")));
                world.AwarenessChanged += change => pass("listener");
                world.Define(Lookout.Replace("interval: 0", "interval: 0, handler: react")
                    .Replace("[eyes]", "[eyes], utility: work") +
                             "utility: {work: {actions: [{name: a, for_each: everyone, considerations: [input: keen], do: act}]}}");
                Agent lookout = world.CreateAgent("lookout");
                world.CreateAgent(position: new Vec3(0, 0, -3));
                Throws<FormatException>(() => world.Step(0.1), culprit);
                Equal(1ul, world.StepCount);
                armed = false;
                world.Run(1);
                Equal(Awareness.High, lookout.Threat.Awareness);
            }
    }
}
