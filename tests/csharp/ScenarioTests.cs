using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Picket;
using static Check;

static class ScenarioTests
{
    const double Dt = 1.0 / 60;
    static string File => Path.Combine(Sources, "scenario.yaml");

    internal static World Make(Assets assets, Level level, Action<Jobs> runner = null)
    {
        var world = new World(new WorldDef
        {
            Axes = Axes.Unity,
            Level = level,
            Seed = 7,
            JobRunner = runner,
            WorkerCount = runner == null ? 1 : 2
        });
        world.RegisterInput("tiredness", context => context.Random() * 0.6);
        world.RegisterAction("whistle", context =>
            context.Self.MakeSound((float)context.GetArgument(0).Number), new Parameter("range"));
        world.SetAssets(assets);
        world.CreateAgent("guard", new Vec3(15, 0, -3.5f), 270);
        world.CreateSquad(new SquadDef
        {
            Formation = "wedge",
            Team = "blue",
            Roster = { new RosterEntry("marcher", 4) },
            Position = new Vec3(5, 0, -3.5f),
            Facing = 90,
        }).MoveTo(new Vec3(16, 0, -6));
        return world;
    }

    // The level is disposed before the world, which must keep it alive.
    internal static World Make(Action<Jobs> runner = null)
    {
        using (Assets assets = Assets.Load(File))
        using (Level level = Level.Read(assets))
            return Make(assets, level, runner);
    }

    static List<string> Play(World world, int steps)
    {
        var hashes = new List<string>();
        for (int step = 0; step < steps; step++)
        {
            world.Step(Dt);
            hashes.Add(world.Hash.ToString("x16"));
        }
        return hashes;
    }

    static readonly string[] InC = OutputOf("csharp_scenario", File);

    static void GoesOnAsInC(World world)
    {
        int from = (int)world.StepCount;
        List<string> hashes = Play(world, InC.Length - from);
        for (int i = 0; i < hashes.Count; i++) Equal(InC[from + i], hashes[i], $"step {from + i}");
    }

    public static void EveryStepHashesAsInC()
    {
        using (World world = Make())
        {
            var levels = new HashSet<Awareness>();
            world.AwarenessChanged += change => levels.Add(change.To);
            GoesOnAsInC(world);
            That(levels.Contains(Awareness.High) && InC.Distinct().Count() == 600, "something happened");
        }
    }

    public static void APackPlaysTheSame()
    {
        byte[] bytes;
        using (Assets assets = Assets.Load(File))
        using (Level level = Level.Read(assets))
            bytes = Pack.Write(assets, level);
        using (var pack = new Pack(bytes))
        using (World world = Make(pack.Assets, pack.Level))
            GoesOnAsInC(world);
        bytes[bytes.Length / 2] ^= 1;
        Equal(Status.ErrorFormat, Throws<PicketException>(() => new Pack(bytes)).Status);
        Equal(Status.ErrorFormat, Throws<PicketException>(() => new Pack(new byte[0])).Status);
    }

    public static void SavesAndSnapshotsChangeNothing()
    {
        using (World first = Make(), second = Make())
        {
            Play(first, 200);
            second.Load(first.Save());
            GoesOnAsInC(second);
            byte[] snapshot = null;
            int size = first.Snapshot(ref snapshot);
            Play(first, 50);
            first.Restore(snapshot, size);
            Equal(200ul, first.StepCount);
            GoesOnAsInC(first);
        }
    }

    public static void JobsOnThreadsOrLeftOutChangeNothing()
    {
        int batches = 0;
        Action<Jobs> threaded = jobs => System.Threading.Tasks.Parallel.For(0, 2, worker =>
        {
            for (int job = jobs.Count - 1 - worker; job >= 0; job -= 2) jobs.Run(job, worker);
        });
        using (World plain = Make(), lazy = Make(jobs => batches++), parallel = Make(threaded))
        {
            World[] worlds = { plain, lazy, parallel };
            foreach (World world in worlds)
                for (int i = 0; i < 300; i++)
                    world.CreateAgent("guard", new Vec3(1.5f + i % 20 * 0.35f, 0, -1.5f - i / 20 * 0.4f), i, "red");
            Equal(1, worlds.Select(world => Play(world, 10).Last()).Distinct().Count());
            That(batches > 0, "the runner was used");
        }
    }

    public static void ARecordingTellsWhatHappened()
    {
        var stream = new MemoryStream();
        var changes = new List<Awareness>();
        AgentPose guard;
        using (World world = Make())
        using (new Recorder(world, stream))
        {
            world.AwarenessChanged += change => changes.Add(change.To);
            Play(world, 300);
            guard = world.GetPoses()[0];
            GoesOnAsInC(world);
        }
        World past;
        using (var recording = new Recording(stream.ToArray()))
        {
            That(recording.Info.Complete, "it is complete");
            Equal(6, recording.GetAgents().Count);
            Story(string.Join(", ", changes),
                recording.GetEvents(0, 10, kind: EventKind.Awareness).Select(change => (Awareness)change.To));
            past = recording.Seek(5.001);
            Near(guard.Position, past[guard.Agent].Position, 0.03f);
            Throws<InvalidOperationException>(() => past.Step(Dt), "recording");
        }
        Throws<ObjectDisposedException>(() => past.GetAgents());
        Equal(Status.ErrorFormat, Throws<PicketException>(() => new Recording(new byte[100])).Status);
    }

    public static void TheRingDumpsAndABrokenStreamDoesNotStopTheGame()
    {
        using (World world = Make())
        {
            var dump = new MemoryStream();
            using (var ring = new Recorder(world))
            {
                Play(world, 60);
                ring.Dump(dump);
            }
            using (var recording = new Recording(dump.ToArray())) That(Math.Abs(recording.Info.End - 1) < 0.02,
                "it holds a second");

            var stream = new MemoryStream();
            var recorder = new Recorder(world, stream);
            stream.Dispose();
            GoesOnAsInC(world);
            That(Throws<PicketException>(recorder.Flush).InnerException is ObjectDisposedException,
                "the cause is kept");
        }
    }
}
