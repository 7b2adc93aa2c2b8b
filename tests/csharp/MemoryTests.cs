using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using Picket;
using static Check;

static class MemoryTests
{
    // glibc's mallinfo2.
    [StructLayout(LayoutKind.Explicit, Size = 80)]
    struct Heap
    {
        [FieldOffset(32)] public long Mapped;
        [FieldOffset(56)] public long InUse;
    }

    [DllImport("libc.so.6")] static extern Heap mallinfo2();

    static long NativeBytes()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Heap heap = mallinfo2();
        return heap.InUse + heap.Mapped;
    }

    static WeakReference LiveAndDie()
    {
        using (Assets assets = Assets.Load("small.yaml", path =>
            System.Text.Encoding.UTF8.GetBytes("picket: 1\nlevel: {grid: \"...\\n...\"}")))
        using (Level level = Level.Read(assets))
        using (var world = new World(new WorldDef { Level = level }))
        {
            var stream = new MemoryStream();
            world.RegisterInput("one", context => 1.0);
            world.AnswerByCallback(QueryKind.Ray, query => Answer.Ray(true));
            world.SetAssets(assets);
            new SoldierTree().Start(world.CreateAgent(position: new Vec3(1, 0, 1)), new Soldier());
            var recorder = new Recorder(world, stream);
            world.Step(0.1);
            recorder.Flush();
            using (var recording = new Recording(stream.ToArray())) Equal("csharp_tree",
                recording.Seek(1)[recording.GetAgents()[0].Id].Brain.Name);
            Throws<AssetsException>(() => Assets.Parse("["));
            return new WeakReference(world);
        }
    }

    // The runtime's own heap settles as it warms up, so a later round may count. One block a world would be 32 bytes.
    public static void AThousandWorldsLeakNothing()
    {
        long before = NativeBytes();
        using (ScenarioTests.Make()) That(NativeBytes() - before > 20000, "the measure sees a world");
        for (int i = 0; i < 50; i++) LiveAndDie();
        long growth = long.MaxValue;
        for (int round = 0; round < 3 && growth >= 16000; round++)
        {
            var worlds = new WeakReference[1000];
            before = NativeBytes();
            for (int i = 0; i < worlds.Length; i++) worlds[i] = LiveAndDie();
            growth = NativeBytes() - before;
            That(worlds.Count(world => world.IsAlive) <= 2,
                "the worlds were collected"); // Mono's stack scan may keep the last
        }
        That(growth < 16000, $"1,000 worlds left {growth} bytes");
    }

    sealed class Pacer : BehaviourTree<Soldier>
    {
        protected override BehaviourNode<Soldier> GetRootNode() => new SelectorNode<Soldier>(new Selection<Soldier>(
            ctx => ++ctx.GetBoard<Tally>().Shots > 0 && ctx.Self.Info.Type != null,
            new SequenceNode<Soldier>(new MoveToNode<Soldier>(new Vec3(1, 0, 9)), new WaitNode<Soldier>(0.2),
                new MoveToNode<Soldier>(new Vec3(2, 0, 9)))));
    }

    public static void ASteadyStepMakesNoGarbage()
    {
        using (var world = new World(new WorldDef { Timed = true }))
        using (Assets assets = Assets.Parse(
            "picket: 1\nsensors: {eyes: {sense: vision, cooldown: 0.3, handler: react_to_signal, cones: [{fov: 90, range: 9, awareness: high}]}}\n" +
            "types: {lookout: {sensors: [eyes], tree: [log: Hm, {beep: tune}, wait: 0.2]}}"))
        using (new Recorder(world, Stream.Null))
        {
            world.RegisterProperty("health");
            world.RegisterCommand("beep", new Parameter("sound", ValueKind.Name));
            Healer.Define(world, assets);
            int changes = 0, commands = 0, queries = 0;
            world.AwarenessChanged += change => changes++;
            world.CommandIssued += command =>
                world.FinishCommand(command.Ticket, ++commands > 0 ? Result.Success : Result.Failure);
            world.AnswerByCallback(QueryKind.Ray, query => Answer.Ray(++queries > 0));
            var healer = new Healer();
            Agent lookout = world.CreateAgent("lookout", team: "blue").Attach(new Healer()),
                pacer = world.CreateAgent(position: new Vec3(0, 0, 9));
            world.CreateAgent("healer", new Vec3(5, 0, 5), team: "blue").Attach(healer);
            new Pacer().Start(pacer, new Soldier());
            var poses = new List<AgentPose>();
            var links = new List<Link>();
            var movements = new List<Movement>();
            var sound = new SoundDef { Tag = "step" };
            AgentPose[] thief = { new AgentPose { Agent = world.CreateAgent(new AgentDef { HostMoves = true }) } };

            long allocated = 0;
            for (int step = 0; step < 1000; step++)
            {
                if (step == 200)
                {
                    changes = commands = queries = healer.Shots = 0;
                    allocated = GC.GetAllocatedBytesForCurrentThread();
                }
                thief[0].Position = new Vec3(0, 0, step / 10 % 2 == 0 ? -3 : 3);
                world.SetPoses(thief);
                lookout.SetValue("health", step);
                world.MakeSound(sound);
                world.Step(0.1);
                world.GetPoses(poses);
                world.GetMovements(movements);
                lookout.GetLinks(links);
            }
            Equal(0, GC.GetAllocatedBytesForCurrentThread() - allocated, "bytes in 800 steps");
            That(changes > 50 && commands > 50 && queries > 50 && healer.Shots == 800, "every path was taken");
            allocated = GC.GetAllocatedBytesForCurrentThread();
            world.GetPoses();
            That(GC.GetAllocatedBytesForCurrentThread() > allocated, "the measure sees a new list");
        }
    }
}
