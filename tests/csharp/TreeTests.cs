using System;
using System.Collections.Generic;
using System.Linq;
using Picket;
using static Check;
using Node = Picket.BehaviourNode<Soldier>;

static class TreeTests
{
    sealed class Rooted : BehaviourTree<Soldier>
    {
        public Node Root;

        protected override Node GetRootNode() => Root;
    }

    // Tells of its start and its stop, and ends at a given tick.
    sealed class Leaf : Node
    {
        readonly string name;
        readonly int ticks;
        readonly Result result;
        int left;

        public Leaf(string name, int ticks = int.MaxValue, Result result = Result.Success)
        {
            this.name = name;
            this.ticks = ticks;
            this.result = result;
        }

        public override Result Start()
        {
            ctx.Agent.Story.Add(name);
            left = ticks;
            return Update();
        }

        public override Result Update() =>
            left-- > 0 ? Result.Running : name == "bomb" ? throw new FormatException() : result;

        public override void Stop(Result reason) => ctx.Agent.Story.Add($"{name} {reason}");
    }

    sealed class Stage : IDisposable
    {
        public readonly World World = new World();
        public readonly Soldier Soldier = new Soldier();
        public readonly Agent Agent;
        public readonly Rooted Tree;

        public Stage(Node root = null)
        {
            World.StateReset += reset => Soldier.Story.Add("reset " + reset.Name);
            World.Warned += warning => Soldier.Story.Add("warning");
            Agent = World.CreateAgent().Attach(Soldier);
            if (root != null) (Tree = new Rooted { Root = root }).Start(Agent, Soldier);
        }

        public void Expect(double seconds, string story)
        {
            World.Run(seconds);
            Story(story, Soldier.Story);
            Soldier.Story.Clear();
        }

        public void Dispose() => World.Dispose();
    }

    static Node Iterate(Func<Context<Soldier>, IEnumerable<Node>> children) => new IteratorNode<Soldier>(children);

    static IEnumerable<Node> Guarded(Context<Soldier> ctx)
    {
        try { yield return new Leaf("work"); }
        finally { ctx.Agent.Story.Add(ctx.Target.Exists ? "a target" : "finally"); }
    }

    public static void TheManualsSoldierFightsFleesAndSurrenders()
    {
        using (var world = new World())
        {
            var soldier = new Soldier();
            Agent agent = world.CreateAgent();
            new SoldierTree().Start(agent, soldier);
            world.Run(1);
            Story("", soldier.Story);
            world.Run(0.1);
            Story("fire", soldier.Story);
            world.Run(1.5);
            Near(new Vec3(0, 0, 3), agent.Position);
            soldier.IsInDanger = true;
            world.Run(2);
            Equal(MoveStatus.Driven, agent.Movement.Status);
            soldier.IsCaptured = true;
            world.Run(3);
            Equal(MoveStatus.Idle, agent.Movement.Status);
            Equal(2, agent.GetBoard<Tally>().Shots);
        }
    }

    public static void AnIteratorIsDisposedHoweverItIsAborted()
    {
        Action<Stage>[] ends =
        {
            stage => stage.Agent.Remove(), stage => stage.Tree.Stop(), stage => stage.Agent.SetTree(null),
            stage => stage.World.Dispose(), stage => new SoldierTree().Start(stage.Agent, stage.Soldier),
        };
        foreach (Action<Stage> end in ends)
            using (var stage = new Stage(Iterate(Guarded)))
            {
                stage.Expect(0.3, "work");
                end(stage);
                stage.Expect(0, "work Abort, finally");
            }
    }

    public static void ASelectorStopsBeforeItStartsAndBeginsAgain()
    {
        int branch = 1;
        using (var stage = new Stage(new SelectorNode<Soldier>(
            new Selection<Soldier>(ctx => branch == 0, new Leaf("first")),
                new Selection<Soldier>(ctx => branch == 1, Iterate(Guarded)))))
        {
            stage.Expect(0.2, "work");
            branch = 0;
            stage.Expect(0.1, "work Abort, finally, first");
            branch = 1;
            stage.Expect(0.1, "first Abort, work");
            branch = 2;
            stage.Expect(0.1, "work Abort, finally");
        }
    }

    // Random trees, built both as C# nodes and as a file, must tell the same story at the same times.
    public static void NodesAgreeWithTheCores()
    {
        for (int seed = 0; seed < 150; seed++)
            using (Stage managed = new Stage(), core = new Stage())
            {
                var leaves = new List<KeyValuePair<int, Result>>();
                new Rooted { Root = Grow(new Random(seed), 3, leaves, out string yaml) }.Start(managed.Agent,
                    managed.Soldier);
                var left = new int[leaves.Count];
                Func<Context, int> index = context => (int)context.GetArgument(0).Number;
                Func<Context, Result> update = context =>
                    left[index(context)]-- > 0 ? Result.Running : leaves[index(context)].Value;
                core.World.RegisterAction("leaf", context =>
                {
                    core.Soldier.Story.Add($"{index(context)}");
                    left[index(context)] = leaves[index(context)].Key;
                    return update(context);
                }, update, (context, reason) =>
                    core.Soldier.Story.Add($"{index(context)} {reason}"), new Parameter("index"));
                core.World.Define($"trees: {{random: {yaml}}}");
                core.Agent.SetTree("random");
                for (int step = 0; step < 25; step++)
                {
                    managed.World.Step(0.1);
                    core.World.Step(0.1);
                    Equal(string.Join(", ", core.Soldier.Story), string.Join(", ", managed.Soldier.Story),
                        $"step {step} of {yaml}");
                }
            }
    }

    static Node Grow(Random random, int depth, List<KeyValuePair<int, Result>> leaves, out string yaml)
    {
        int kind = depth == 0 ? 9 + random.Next(4) : random.Next(10);
        double seconds = random.Next(5) / 8.0;
        string time = FormattableString.Invariant($"{seconds}"), a = null, b = null;
        Node first = kind < 9 ? Grow(random, depth - 1, leaves, out a) : null, second = kind < 5
            ? Grow(random, depth - 1, leaves, out b)
            : null;
        switch (kind)
        {
            case 0: yaml = $"[{a}, {b}]"; return new SequenceNode<Soldier>(first, second);
            case 1: yaml = $"{{fallback: [{a}, {b}]}}"; return new FallbackNode<Soldier>(first, second);
            case 2: yaml = $"{{parallel: [{a}, {b}]}}"; return new ParallelNode<Soldier>(first, second);
            case 3:
                yaml =
                $"{{parallel: [{a}, {b}], until: any}}"; return new ParallelNode<Soldier>(Until.Any, first, second);
            case 4:
                yaml = $"{{selector: [{{when: time > 0.55 and time < 1.25, do: {a}}}, {{do: {b}}}]}}";
                return new SelectorNode<Soldier>(new Selection<Soldier>(ctx =>
                    ctx.Time > 0.55 && ctx.Time < 1.25, first), new Selection<Soldier>(second));
            case 5: yaml = $"{{invert: {a}}}"; return new InvertNode<Soldier>(first);
            case 6: yaml = $"{{succeed: {a}}}"; return new SucceedNode<Soldier>(first);
            case 7: yaml = $"{{fail: {a}}}"; return new FailNode<Soldier>(first);
            case 8: yaml = $"{{timeout: {time}, do: {a}}}"; return new TimeoutNode<Soldier>(seconds, first);
            case 9: yaml = $"{{wait: {time}}}"; return new WaitNode<Soldier>(seconds);
        }
        var leaf = new KeyValuePair<int, Result>(random.Next(4), random.Next(3) == 0 ? Result.Failure : Result.Success);
        yaml = $"{{leaf: {leaves.Count}}}";
        leaves.Add(leaf);
        return new Leaf($"{leaves.Count - 1}", leaf.Key, leaf.Value);
    }

    static IEnumerable<Node> Stubborn(Context<Soldier> ctx)
    {
        var attempt = new SucceedNode<Soldier>(new Leaf("try", 0, Result.Failure));
        yield return attempt;
        ctx.Agent.Story.Add($"it was a {attempt.ChildResult}");
        yield return null;
        yield return new WaitUntilNode<Soldier>(context => context.Agent.IsInDanger);
        yield return new WaitWhileNode<Soldier>(context => context.Agent.IsCaptured);
        yield return new Leaf("last", 0);
        yield return new CheckNode<Soldier>(context => false);
        ctx.Agent.Story.Add("never");
    }

    public static void AFailureEndsASequenceUnlessItIsTried()
    {
        using (var stage = new Stage(Iterate(Stubborn)))
        {
            stage.Expect(1, "try, try Failure, it was a Failure");
            stage.Soldier.IsInDanger = stage.Soldier.IsCaptured = true;
            stage.Expect(1, "");
            stage.Soldier.IsCaptured = false;
            stage.Expect(0.1, "last, last Success");
        }
    }

    public static void EveryBuiltInActionFitsAChannel()
    {
        Vec3 place = new Vec3(0, 0, 5);
        var actions = new Dictionary<string, Value[]>
        {
            ["search"] = new Value[] { place },
            ["patrol"] = new[] { Value.Route("round") },
            ["take_cover"] = new[] { Value.None, place },
            ["look_at"] = new Value[] { place },
            ["face"] = new Value[] { place },
            ["follow_slot"] = new Value[0],
        };
        foreach (KeyValuePair<string, Value[]> action in actions)
            using (var stage = new Stage(new ActionNode<Soldier>(action.Key, action.Value)))
            {
                var started = new List<string>();
                stage.World.Define("routes: {round: [[0, 5], [5, 5]]}").EnableEvent(EventKind.Action);
                stage.World.EventRaised += happened => started.Add(happened.Name);
                stage.Expect(1, "");
                That(started.Contains(action.Key), action.Key + " ran");
                if (action.Key == "patrol") That(stage.Agent.Position.Z > 2, "it walks its route");
            }
    }

    static IEnumerable<Node> Perish(Context<Soldier> ctx)
    {
        ctx.Self.Remove();
        yield return Iterate(Guarded);
    }

    static IEnumerable<Node> Convert(Context<Soldier> ctx)
    {
        new Rooted { Root = new Leaf("new") }.Start(ctx.Self, ctx.Agent);
        yield return Iterate(Guarded);
    }

    public static void ANodeMayRemoveItsAgentOrSwapItsTree()
    {
        using (var stage = new Stage(Iterate(Perish))) stage.Expect(0.3, "work, work Abort, finally");
        using (var stage = new Stage(Iterate(Convert))) stage.Expect(0.3, "work, work Abort, finally, new");
    }

    public static void AWaitStandsStillInAPause()
    {
        using (var stage = new Stage(new FightNode()))
        {
            stage.Expect(0.5, "");
            stage.Agent.PauseBrain();
            stage.Expect(5, "");
            stage.Agent.ResumeBrain();
            stage.Expect(0.5, "");
            stage.Expect(0.1, "fire");
        }
    }

    static IEnumerable<Node> Spin(Context<Soldier> ctx)
    {
        for (; ; ctx.GetBoard<Tally>().Shots++) yield return new WaitNode<Soldier>(0);
    }

    static IEnumerable<Node> Recurse(Context<Soldier> ctx)
    {
        yield return Iterate(Recurse);
    }

    public static void EveryStepEndsAndLimitsAreNamed()
    {
        using (var stage = new Stage(Iterate(Spin)))
        {
            stage.Expect(0.1, "warning");
            Equal(256, stage.Agent.GetBoard<Tally>().Shots);
            stage.Expect(0.2, "");
        }
        using (var stage = new Stage(Iterate(Recurse))) Throws<PicketException>(() =>
            stage.World.Step(0.1), "128 deep");
        using (var stage = new Stage(
            new ParallelNode<Soldier>(Enumerable.Range(0, 9).Select(i => (Node)new WaitNode<Soldier>(1)).ToArray())))
            Throws<PicketException>(() => stage.World.Step(0.1), "at most 8");
        using (var stage = new Stage(new ActionNode<Soldier>("no_such_action"))) stage.Expect(0.1, "warning");
        var twice = new Leaf("twice");
        using (var stage = new Stage(twice))
        {
            new Rooted { Root = twice }.Start(stage.World.CreateAgent(), new Soldier());
            Throws<InvalidOperationException>(() => stage.World.Step(0.1), "already running");
            stage.Expect(0, "twice");
        }
    }

    public static void ANodeThatThrowsFailsAndIsStopped()
    {
        using (var stage = new Stage(new FallbackNode<Soldier>(new Leaf("bomb", 1), new Leaf("next"))))
        {
            That(Throws<FormatException>(() => stage.World.Run(1)).StackTrace.Contains("Leaf"),
                "the trace leads to the node");
            stage.Expect(1, "bomb, bomb Failure, next");
        }
    }

    public static void NodesThatALoadDropsLeaveNoMark()
    {
        using (var stage = new Stage())
        {
            stage.Agent.MoveTo(new Vec3(9, 0, 0));
            stage.World.Run(0.5);
            byte[] save = stage.World.Save();
            ulong hash = stage.World.Hash;
            Agent newcomer = stage.World.CreateAgent();
            foreach (Agent agent in new[] { stage.Agent, newcomer })
                new Rooted { Root = new FleeNode() }.Start(agent, new Soldier { IsInDanger = true });
            stage.World.Run(0.5);
            stage.World.Load(save);
            Equal(hash, stage.World.Hash);
            Equal(null, newcomer.Get<Soldier>());
        }
    }

    public static void AFileUsesANodeAndAReloadKeepsOrAbortsIt()
    {
        using (var stage = new Stage())
        {
            stage.World.RegisterNode("guarded", () => Iterate(Guarded));
            stage.World.Define("trees: {main: [parallel: [guarded, guarded], wait: 50]}");
            stage.Agent.SetTree("main");
            stage.Expect(0.3, "work, work");
            stage.World.Define("trees: {main: [parallel: [guarded, guarded], wait: 60]}");
            stage.Expect(0.3, "");
            stage.World.Define("trees: {main: wait_forever}");
            stage.Expect(0.3, "work Abort, finally, work Abort, finally, reset main");
        }
    }
}
