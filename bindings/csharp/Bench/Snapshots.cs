using System;
using System.Collections.Generic;
using System.Diagnostics;
using Picket;

// What a snapshot and a restore of 1,000 agents cost, with C# trees and with the same tree from a file.
static class Snapshots
{
    const int Agents = 1000, Batch = 50;

    sealed class Soldier
    {
        public bool IsCaptured = false;
    }

    sealed class Tally
    {
        public int Shots;
    }

    sealed class Tree : BehaviourTree<Soldier>
    {
        protected override BehaviourNode<Soldier> GetRootNode() => new SelectorNode<Soldier>(
            new Selection<Soldier>(ctx => ctx.Agent.IsCaptured, new WaitForeverNode<Soldier>()),
            new Selection<Soldier>(new IteratorNode<Soldier>(Fire)));

        static IEnumerable<BehaviourNode<Soldier>> Fire(Context<Soldier> ctx)
        {
            for (int shot = 0; shot < 3; shot++, ctx.GetBoard<Tally>().Shots++) yield return new WaitNode<Soldier>(1);
        }
    }

    const string File =
        "picket: 1\nboards: {tally: {keys: {shots: {type: number}, captured: {type: bool}}}}\n" +
        "trees: {fire: {selector: [{when: tally.captured, do: wait_forever}, " +
        "{do: {repeat: 3, do: [wait: 1, set: {tally.shots: tally.shots + 1}]}}]}}";

    static void Main()
    {
        Measure("C# trees", agent => new Tree().Start(agent, new Soldier()));
        Measure("trees of a file", agent => agent.SetTree("fire"));
    }

    static void Measure(string title, Action<Agent> start)
    {
        using (var world = new World())
        using (AssetSet assets = AssetSet.Parse(File))
        {
            world.SetAssets(assets);
            for (int i = 0; i < Agents; i++) start(world.CreateAgent(position: new Vec3(i * 2, 0, 0)));
            for (int step = 0; step < 15; step++) world.Step(0.1);
            byte[] buffer = null;
            int size = world.Snapshot(ref buffer);
            Console.WriteLine(
                $"{Agents} {title}: {size / 1000} kB; snapshot {Cost(() => world.Snapshot(ref buffer))}; " +
                              $"restore {Cost(() => world.Restore(buffer, size))}");
        }
    }

    // The mean processor time, with that of garbage collection.
    static string Cost(Action action)
    {
        action();
        long bytes = GC.GetAllocatedBytesForCurrentThread();
        TimeSpan start = Process.GetCurrentProcess().TotalProcessorTime;
        int rounds = 0;
        double spent;
        do
            for (int end = rounds + Batch; rounds < end; rounds++) action();
        while ((spent = (Process.GetCurrentProcess().TotalProcessorTime - start).TotalMilliseconds) < 1000);
        bytes = GC.GetAllocatedBytesForCurrentThread() - bytes;
        return $"{spent / rounds:0.00} ms, {bytes / rounds / 1000} kB of garbage";
    }
}
