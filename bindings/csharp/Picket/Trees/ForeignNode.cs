using System;

namespace Picket
{
    // The C side of C# nodes: one foreign node of the core runs a whole tree of them, and lends it channels for the
    // core's own actions. Its state in C is only the number of its runner, counted from 1.
    internal static unsafe class ForeignNode
    {
        public const string TreeRoot = "csharp_tree";
        public const int ChannelCount = 8;
        const string StateTable = "csharp_node";
        const int StackSize = 256;
        // In place of a runner's number: the core has started the node, and C# has not.
        const uint NotBegun = uint.MaxValue;

        // A struct of fields of one kind, each `size` bytes.
        public static pk_table* Table(Pins pins, string name, ValueKind kind, int size, params string[] names)
        {
            var fields = (pk_field*)pins.Allocate(names.Length, sizeof(pk_field));
            for (int i = 0; i < names.Length; i++)
                fields[i] = new pk_field
                {
                    name = pins.Text(names[i]),
                    type = kind,
                    offset = (uint)(i * size),
                    count = 1
                };
            var table = (pk_table*)pins.Allocate(1, sizeof(pk_table));
            *table = new pk_table
            {
                name = pins.Text(name),
                fields = fields,
                field_count = (uint)names.Length,
                field_stride = (uint)sizeof(pk_field),
                size = (uint)(names.Length * size),
            };
            return table;
        }

        public static pk_node_def Describe(Pins pins)
        {
            pk_node_def def;
            Native.pk_node_def_init(&def, (uint)sizeof(pk_node_def));
            def.kind = NodeKind.Foreign;
            def.flags = Native.PK_SAVED_BY_HOST;
            def.channel_count = ChannelCount;
            def.stack_size = StackSize;
            def.start = Callbacks.NodeStart;
            def.update = Callbacks.NodeUpdate;
            def.stop = Callbacks.NodeStop;
            // The last two are what saves of format 1 have instead. Those hold no C# objects, and load with no runner.
            def.state = Table(pins, StateTable, ValueKind.Uint32, sizeof(uint), "saved_runner", "runner", "epoch");
            return def;
        }

        // Every world has a tree of one node, which runs whatever BehaviourTree was started on the agent.
        public static void RegisterTreeRoot(World world) =>
            world.RegisterForeign(TreeRoot, BeginTree, Array.Empty<Parameter>());

        public static void DefineTreeRoot(AssetSet assets) =>
            assets.Define("trees", TreeRoot, Native.node_leaf(assets.Handle, TreeRoot, null));

        static void BeginTree(Runner runner, Agent self)
        {
            AgentRecord record = self.World.RecordOf(self);
            if (record.Tree != null)
                record.Tree.Begin(runner);
            else
                WarnOnce(self.World, record, TreeRoot, "its BehaviourTree could not be loaded: call Start again");
        }

        static void WarnOnce(World world, AgentRecord record, string name, string text)
        {
            if (!record.Warned) world.Report(EventKind.Warning, record.Id, name, text);
            record.Warned = true;
        }

        public static Result Tick(Registration callee, pk_context* context, bool starting)
        {
            World world = callee.World;
            AgentRecord record = world.RecordOf(context->agent);
            var number = (uint*)context->state;
            if (record.Waiting.Count > 0)
            {
                if (!record.Warned)
                    WarnOnce(world, record, callee.Name, "it waits after a load, since " + record.WaitsFor);
                if (starting) *number = NotBegun;
                return Result.Running;
            }
            Runner runner = Find(record, *number);
            if (runner?.Mode == RunnerMode.Running) return runner.Tick();

            if (!starting && *number != NotBegun)
            {
                for (uint channel = 0; channel < ChannelCount; channel++) Native.pk_child_abort(context, channel);
                if (runner?.Mode != RunnerMode.Lost)
                    world.Report(EventKind.Reset, record.Id, callee.Name,
                        "its C# nodes are not in the save, so it starts again");
                runner?.Abandon();
            }
            *number = NotBegun;
            int index = 0;
            while (index < record.Runners.Count && record.Runners[index].Mode != RunnerMode.Free) index++;
            runner = record.RunnerAt(world[record.Id], index);
            ((Action<Runner, Agent>)callee.Call)(runner, runner.Self);
            if (runner.Mode != RunnerMode.Running) return Result.Failure;
            *number = (uint)index + 1;
            return runner.Tick();
        }

        public static void Stop(World world, pk_context* context)
        {
            AgentRecord record = world.FindRecord(context->agent);
            Runner runner = Find(record, *(uint*)context->state);
            if (runner?.Mode == RunnerMode.Waiting) LoadForStop(world, record, runner);
            runner?.End();
        }

        // A tree that is stopped straight after a load still gets its clean-up, if its objects are there.
        static void LoadForStop(World world, AgentRecord record, Runner runner)
        {
            PartLoader.Load(world, record, LoadScope.All);
            record.Waiting.RemoveAll(part => part.Kind == PartKind.Runner && part.Runner == runner.Index);
        }

        static Runner Find(AgentRecord record, uint number) =>
            record != null && number != 0 && number <= record.Runners.Count ? record.Runners[(int)number - 1] : null;

        // Whether a running node of the agent's has the runner with that index.
        public static bool HasFrame(Agent agent, int runner)
        {
            for (uint count = 0; ;)
            {
                ulong[] room = Scratch.Get(count, sizeof(pk_frame_info));
                uint capacity = (uint)(room.LongLength * sizeof(ulong) / sizeof(pk_frame_info));
                fixed (ulong* words = room)
                {
                    var frames = (pk_frame_info*)words;
                    agent.World.Check(Native.pk_agent_get_frames(agent.World.Handle, agent, frames, capacity,
                        (uint)sizeof(pk_frame_info), &count));
                    if (count > capacity) continue;
                    for (pk_frame_info* frame = frames; frame < frames + count; frame++)
                        if (frame->state_table != null && Utf8.Decode(frame->state_table->name) == StateTable &&
                            *(uint*)frame->state == runner + 1) return true;
                    return false;
                }
            }
        }
    }
}
