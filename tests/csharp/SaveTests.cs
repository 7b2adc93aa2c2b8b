using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using Picket;
using static Check;
using Node = Picket.BehaviourNode<Soldier>;

static class SaveTests
{
    sealed class Tree : BehaviourTree<Soldier>
    {
        readonly Func<Context<Soldier>, IEnumerable<Node>> children;

        public Tree(Func<Context<Soldier>, IEnumerable<Node>> children) { this.children = children; }

        protected override Node GetRootNode() => new IteratorNode<Soldier>(children);
    }

    sealed class Stage : IDisposable
    {
        public readonly World World = new World();
        public readonly Soldier Soldier = new Soldier();
        public Agent Agent;

        public Stage()
        {
            World.StateReset += reset => Soldier.Story.Add($"{reset.Name}: {reset.Text}");
            World.Warned += warning => Soldier.Story.Add(warning.Text.Replace(Agent.ToString(), "it"));
        }

        public Stage(BehaviourTree<Soldier> tree) : this() { tree.Start(Agent = World.CreateAgent(), Soldier); }

        public Stage(Func<Context<Soldier>, IEnumerable<Node>> children) : this(new Tree(children)) { }

        public Stage Load(Stage from, bool attach = true)
        {
            World.Load(from.World.Save());
            Agent = World[from.Agent.Id];
            if (attach) Agent.Attach(Soldier);
            return this;
        }

        public void Expect(double seconds, string story)
        {
            World.Run(seconds);
            Story(story, Soldier.Story);
            Soldier.Story.Clear();
        }

        public void Dispose() => World.Dispose();
    }

    static IEnumerable<Node> FireThrice(Context<Soldier> ctx)
    {
        Tally tally = ctx.GetBoard<Tally>();
        try
        {
            for (int shot = 1; shot <= 3; shot++)
            {
                yield return new WaitNode<Soldier>(1);
                ctx.Agent.Story.Add($"shot {shot} at {ctx.Time:0}");
                tally.Shots++;
            }
            yield return new WaitForeverNode<Soldier>();
        }
        finally { ctx.Agent.Story.Add("finally"); }
    }

    public static void AnIteratorGoesOnFromItsYield()
    {
        using (var stage = new Stage(FireThrice))
        {
            stage.Expect(2.5, "shot 1 at 1, shot 2 at 2");
            Tally held = stage.Agent.GetBoard<Tally>();
            ulong hash = stage.World.Hash;
            byte[] save = stage.World.Save(), snapshot = null;
            int size = stage.World.Snapshot(ref snapshot);
            Equal(hash, stage.World.Hash);
            Throws<PicketException>(() => stage.World.Load(save.Take(save.Length - 1).ToArray()));
            stage.Expect(2, "shot 3 at 3");
            foreach (Action back in new Action[] { () => stage.World.Load(save), () =>
                stage.World.Restore(snapshot, size) })
            {
                back();
                Equal(2, held.Shots);
                Equal(hash, stage.World.Hash);
                stage.Expect(5, "shot 3 at 3");
                Equal(3, held.Shots);
            }
            stage.World.Load(save);
            stage.Agent.StopBrain();
            stage.Expect(1, "finally");
        }
    }

    public static void ANewWorldWaitsForItsObjectsAndCanBeSavedMeanwhile()
    {
        using (Stage first = new Stage(FireThrice), second = new Stage(), third = new Stage())
        {
            first.World.Run(2.5);
            second.Load(first, attach: false);
            Equal(2, second.Agent.GetBoard<Tally>().Shots);
            second.Expect(0.2, "it waits after a load, since no Soldier is attached to it");
            third.Load(second).Expect(5, "shot 3 at 3");
            Equal(3, third.Agent.GetBoard<Tally>().Shots);
            second.Agent.Attach(second.Soldier);
            second.Expect(5, "shot 3 at 3");
        }
    }

    public static void AfterALoadTheGameMayAttachAnotherObjectOrStartAfresh()
    {
        using (Stage stage = new Stage(FireThrice), other = new Stage(), stopped = new Stage())
        {
            stage.Expect(2.5, "shot 1 at 1, shot 2 at 2");
            new Tree(FireThrice).Start(other.Load(stage, attach: false).Agent, other.Soldier);
            other.Expect(1.2, "shot 1 at 4");
            stopped.Load(stage, attach: false).Agent.RestartBrain();
            stopped.Agent.Attach(stopped.Soldier);
            stopped.Expect(1.2, "shot 1 at 4");
            var respawned = new Soldier();
            stage.Load(stage, attach: false).Agent.Attach(respawned);
            stage.Expect(1, "");
            Story("shot 3 at 3", respawned.Story);
        }
    }

    class Plan
    {
        public Plan Next;
        public Awareness? Mood;
        public (int, string) Pair;
    }

    static IEnumerable<Node> Hoard(Context<Soldier> ctx)
    {
        List<string> story = ctx.Agent.Story;
        var plan = new Plan { Mood = Awareness.Low, Pair = (7, "é") };
        plan.Next = plan;
        var names = new Dictionary<string,
            Plan>(StringComparer.OrdinalIgnoreCase)
        { ["a"] = plan, ["b"] = null, ["c"] = null };
        names.Remove("b");
        var seen = new HashSet<Plan> { plan };
        var stack = new Stack<int>(new[] { 1, 2 });
        var queue = new Queue<Vec3>(new[] { new Vec3(1, 2, 3) });
        int[,] grid = { { 1, 2, 3 }, { 4, 5, 6 } };
        var random = new Random(5);
        int calls = 0;
        Func<int> count = () => ++calls;
        Agent self = ctx.Self;
        foreach (string key in names.Keys)
            foreach (int even in Enumerable.Range(0, 4).Where(number => number % 2 == 0))
                foreach (char letter in new List<char> { 'x', 'y' })
                    foreach (double share in (IEnumerable<double>)new[] { 0.5 })
                    {
                        yield return null;
                        story.Add($"{key}{even}{letter}{share} {count()} {calls} {random.Next(1000)}");
                    }
        story.Add($"{names["A"].Next == plan} {seen.Contains(plan)} {plan.Mood} {plan.Pair} {stack.Pop()} " +
                  $"{queue.Peek()} {grid[1, 0]} {self == ctx.Self}");
        yield return new WaitForeverNode<Soldier>();
    }

    public static void LocalsOfEveryKindSurviveAtEveryStep()
    {
        var story = new List<string>();
        using (var unbroken = new Stage(Hoard))
        {
            unbroken.World.Run(1.2);
            Equal("True True Low (7, é) 2 (1, 2, 3) 4 True", unbroken.Soldier.Story.Last());
            var stage = new Stage(Hoard);
            for (int step = 0; step < 12; step++)
                using (Stage old = stage)
                {
                    old.World.Step(0.1);
                    story.AddRange(old.Soldier.Story);
                    stage = new Stage().Load(old);
                }
            stage.Dispose();
            Story(string.Join(", ", unbroken.Soldier.Story), story);
        }
    }

    class Diary
    {
        public int Pages;
        public Stream Book;
        public Soldier Friend;
        [NonSerialized] public Stream Cache = null;
    }

    static IEnumerable<Node> Scribble(Context<Soldier> ctx)
    {
        ctx.Agent.Story.Add("start");
        Stream paper = ctx.GetBoard<Diary>().Book;
        for (; ; paper.WriteByte(1)) yield return new MoveToNode<Soldier>(new Vec3(0, 0, 50));
    }

    public static void WhatCannotBeSavedIsNamedUnlessItIsShared()
    {
        const string Why = ": a MemoryStream cannot be saved unless it is attached or shared";
        using (Stage stage = new Stage(Scribble), other = new Stage(), sharing = new Stage())
        {
            Diary diary = stage.Agent.GetBoard<Diary>();
            diary.Pages = 4;
            diary.Book = new MemoryStream();
            diary.Friend = new Soldier();
            Agent friend = stage.World.CreateAgent().Attach(diary.Friend);
            stage.Expect(0.3, "start");
            other.Load(stage).World[friend.Id].Attach(sharing.Soldier);
            other.Expect(0.3, $"start, Diary.Book{Why}, SaveTests.Scribble.paper{Why}");
            Diary loaded = other.Agent.GetBoard<Diary>();
            That(loaded.Pages == 4 && loaded.Book == null && loaded.Friend == sharing.Soldier, "the rest is loaded");
            stage.Load(stage).Expect(0, $"Diary.Book{Why}, SaveTests.Scribble.paper{Why}");
            stage.Load(stage).Expect(0.3, $"Diary.Book{Why}, start");

            stage.World.Share("book", diary.Book);
            sharing.Load(stage).World[friend.Id].Attach(new Soldier());
            sharing.Expect(0.1, "it waits after a load, since nothing is shared as 'book'");
            sharing.World.Share("book", Stream.Null);
            sharing.Expect(1, "");
            Equal(Stream.Null, sharing.Agent.GetBoard<Diary>().Book);
        }
    }

    // Two releases of a game. Their names are equally long, so that one can be written over the other in a snapshot.
    static class GameV1
    {
        public class Memory
        {
            public int Kept = 0, Gone = 0, Retyped = 0;
        }

        public static IEnumerable<Node> Same(Context<Soldier> ctx)
        {
            ctx.Agent.Story.Add("start");
            yield return new WaitNode<Soldier>(1);
            ctx.Agent.Story.Add("end");
        }

        public static IEnumerable<Node> Edited(Context<Soldier> ctx)
        {
            ctx.Agent.Story.Add("start");
            yield return new WaitForeverNode<Soldier>();
        }

        public class Brain : BehaviourTree<Soldier>
        {
            protected override Node GetRootNode() => new WaitForeverNode<Soldier>();
        }
    }

    static class GameV2
    {
        public class Memory
        {
            public int Kept = 0, Added = 9;
            public string Retyped = "new";
        }

        public static IEnumerable<Node> Same(Context<Soldier> ctx)
        {
            ctx.Agent.Story.Add("start");
            yield return new WaitNode<Soldier>(1);
            ctx.Agent.Story.Add("end");
        }

        public static IEnumerable<Node> Edited(Context<Soldier> ctx)
        {
            ctx.Agent.Story.Add("start");
            yield return null;
            yield return new WaitForeverNode<Soldier>();
        }

        public class Brain : BehaviourTree<Soldier>
        {
            protected override Node GetRootNode() => new IteratorNode<Soldier>(Same);
        }
    }

    static void Patch(World world)
    {
        byte[] snapshot = null, name = Encoding.ASCII.GetBytes("GameV1");
        int size = world.Snapshot(ref snapshot);
        for (int at = 0; at + name.Length <= size; at++)
            if (new ArraySegment<byte>(snapshot, at, name.Length).SequenceEqual(name)) snapshot[at + name.Length - 1]++;
        world.Restore(snapshot, size);
    }

    public static void WhatAPatchChangedIsNamedAndTheRestIsKept()
    {
        using (var stage = new Stage(GameV1.Same))
        {
            stage.Expect(0.5, "start");
            stage.Agent.GetBoard<GameV1.Memory>().Kept = 5;
            Patch(stage.World);
            stage.Expect(0.6,
                "Memory.Gone: the program no longer has it, Memory.Retyped: its type has changed since the save, " +
                              "Memory.Added: it is not in the save, end");
            GameV2.Memory memory = stage.Agent.GetBoard<GameV2.Memory>();
            That(memory.Kept == 5 && memory.Added == 9 && memory.Retyped == "new", "the board has what fits");
        }
        using (var stage = new Stage(GameV1.Edited))
        {
            stage.Expect(0.5, "start");
            Patch(stage.World);
            stage.Expect(0.5, "GameV2.Edited: its code has changed since the save, start");
        }
        using (var stage = new Stage(new GameV1.Brain()))
        {
            stage.World.Run(0.5);
            Patch(stage.World);
            stage.Expect(0.5, "Brain.GetRootNode: its code has changed since the save, start");
        }
    }

    public static void NodesOfFilesAndAttributedIteratorsAreSavedToo()
    {
        Func<string, Stage> make = tree =>
        {
            var made = new Stage();
            made.World.RegisterNode("thrice", () =>
                new IteratorNode<Soldier>(ctx => FireThrice(made.Soldier == ctx.Agent ? ctx : null)));
            made.World.RegisterMethods<Healer>();
            made.World.Define($"trees: {{main: {tree}}}\n" +
                              "utility: {care: {actions: [{name: heal, for_each: allies, do: heal}]}}");
            return made;
        };
        const string Both = "{parallel: [thrice, utility: care]}";
        using (Stage stage = make(Both), other = make(Both), edited = make("wait_forever"))
        {
            stage.Agent = stage.World.CreateAgent(team: "blue").Attach(stage.Soldier).Attach(new Healer());
            Agent ward = stage.World.CreateAgent(team: "blue").Attach(new Healer());
            stage.Agent.SetTree("main");
            stage.Expect(0.5, "");
            var hurt = new Healer { Health = 0 };
            other.Load(stage).Agent.Attach(new Healer());
            other.World[ward.Id].Attach(hurt);
            other.Expect(0.6, "shot 1 at 1");
            Equal(1f, hurt.Health);

            edited.Load(stage, attach: false).World.Run(1);
            That(edited.Soldier.Story.Single().StartsWith("main: "), "only the core reports the edit");
        }
    }

    public static void ASaveOfFormat1StartsItsTreeAgain()
    {
        using (var stage = new Stage(FireThrice))
        {
            stage.World.Load(File.ReadAllBytes(Path.Combine(Sources, "version-1.save")));
            stage.Expect(1.1, "csharp_tree: its C# nodes are not in the save, so it starts again, shot 1 at 4");
        }
    }

    // Random trees.

    sealed class Counter : Node
    {
        readonly int ticks;
        int left;

        public Counter(int ticks) { this.ticks = ticks; }

        public override Result Start()
        {
            ctx.Agent.Story.Add($"count {left = ticks}");
            return Update();
        }

        public override Result Update() =>
            left-- > 0 ? Result.Running : ctx.Random() < 0.7 ? Result.Success : Result.Failure;

        public override void Stop(Result reason) => ctx.Agent.Story.Add($"{left} {reason}");
    }

    sealed class Grown : BehaviourTree<Soldier>
    {
        public int Seed;

        protected override Node GetRootNode() => Grow(new Random(Seed), 4);
    }

    static IEnumerable<Node> Improvise(Context<Soldier> ctx, int seed, int depth)
    {
        var random = new Random(seed);
        try
        {
            for (int round = random.Next(1, 4); round > 0; round--)
            {
                var attempt = new SucceedNode<Soldier>(Grow(random, depth));
                yield return attempt;
                ctx.Agent.Story.Add($"{round} {attempt.ChildResult} {++ctx.GetBoard<Tally>().Shots}");
            }
        }
        finally { ctx.Agent.Story.Add("finally"); }
    }

    static Node Grow(Random random, int depth)
    {
        int number = random.Next(1000);
        Func<Node> child = () => Grow(random, depth - 1);
        switch (depth == 0 ? 8 + random.Next(4) : random.Next(9))
        {
            case 0: return new SequenceNode<Soldier>(child(), child(), child());
            case 1: return new FallbackNode<Soldier>(child(), child());
            case 2: return depth > 2 ? child() : new ParallelNode<Soldier>((Until)(number % 2), child(), child());
            case 3:
                return new SelectorNode<Soldier>(new Selection<Soldier>(ctx => (ctx.Time + number) % 3 < 1, child()),
                    new Selection<Soldier>(child()));
            case 4: return new InvertNode<Soldier>(child());
            case 5: return new TimeoutNode<Soldier>(number / 400.0, child());
            case 6:
            case 7: return new IteratorNode<Soldier>(ctx => Improvise(ctx, number, depth - 1));
            case 8: return new WaitNode<Soldier>(number / 1000.0);
            case 9: return new MoveToNode<Soldier>(new Vec3(number % 3, 0, number % 4));
            case 10: return new WaitUntilNode<Soldier>(ctx => ctx.Random() < 0.3);
            default: return new Counter(number % 5);
        }
    }

    public static void RandomTreesSavedAtRandomStepsEqualUnbrokenRuns()
    {
        int lines = 0;
        for (int seed = 0; seed < 60; seed++)
            using (var unbroken = new Stage(new Grown { Seed = seed }))
            {
                var random = new Random(seed);
                var stage = new Stage(new Grown { Seed = seed });
                for (int step = 0; step < 60; step++)
                {
                    stage = Disturb(stage, random);
                    unbroken.World.Step(0.1);
                    stage.Expect(0.1, string.Join(", ", unbroken.Soldier.Story));
                    Equal(unbroken.World.Hash, stage.World.Hash, $"seed {seed}, step {step}");
                    lines += unbroken.Soldier.Story.Count;
                    unbroken.Soldier.Story.Clear();
                }
                Equal(unbroken.Agent.GetBoard<Tally>().Shots, stage.Agent.GetBoard<Tally>().Shots);
                stage.Dispose();
            }
        That(lines > 1000, "the trees did something");
    }

    // Moves to a new world, or runs ahead and comes back by a save or a snapshot, or does nothing.
    static Stage Disturb(Stage stage, Random random)
    {
        int way = random.Next(10);
        if (way == 0)
            using (stage) return new Stage().Load(stage);
        if (way > 2) return stage;
        byte[] bytes = way == 1 ? stage.World.Save() : null;
        int size = way == 1 ? 0 : stage.World.Snapshot(ref bytes);
        stage.World.Run(random.Next(8) * 0.1);
        stage.Soldier.Story.Clear();
        if (way == 1)
            stage.World.Load(bytes);
        else
            stage.World.Restore(bytes, size);
        return stage;
    }
}
