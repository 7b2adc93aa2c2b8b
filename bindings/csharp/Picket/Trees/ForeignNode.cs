using System;

namespace Picket
{
    // The C side of C# nodes: one foreign node of the core runs a whole tree of them, and lends it channels for the
    // core's own actions. Its state in C is only the number of its runner.
    internal static unsafe class ForeignNode
    {
        public const string TreeRoot = "csharp_tree";
        public const int ChannelCount = 8;
        const int StackSize = 256;

        struct State
        {
            public uint Runner, Epoch; // runners count from 1
        }

        public static pk_node_def Describe(Pins pins)
        {
            var fields = (pk_field*)pins.Allocate(2, sizeof(pk_field));
            fields[0] = new pk_field { name = pins.Text("runner"), type = ValueKind.Uint32, offset = 0, count = 1 };
            fields[1] = new pk_field
            {
                name = pins.Text("epoch"),
                type = ValueKind.Uint32,
                offset = sizeof(uint),
                count = 1
            };
            var state = (pk_table*)pins.Allocate(1, sizeof(pk_table));
            *state = new pk_table
            {
                name = pins.Text("csharp_node"),
                fields = fields,
                field_count = 2,
                field_stride = (uint)sizeof(pk_field),
                size = (uint)sizeof(State),
            };
            pk_node_def def;
            Native.pk_node_def_init(&def, (uint)sizeof(pk_node_def));
            def.kind = NodeKind.Foreign;
            def.channel_count = ChannelCount;
            def.stack_size = StackSize;
            def.update = Callbacks.NodeUpdate;
            def.stop = Callbacks.NodeStop;
            def.state = state;
            return def;
        }

        // Every world has a tree of one node, which runs whatever BehaviourTree was started on the agent.
        public static void RegisterTreeRoot(World world) =>
            world.RegisterForeign(TreeRoot, BeginTree, Array.Empty<Parameter>());

        public static void DefineTreeRoot(Assets assets) =>
            assets.Define("trees", TreeRoot, Native.node_leaf(assets.Handle, TreeRoot, null));

        static void BeginTree(Runner runner, Agent self)
        {
            AgentRecord record = self.World.RecordOf(self);
            record.Tree?.Begin(runner);
            if (record.Tree != null || record.WarnedOfNoTree) return;
            record.WarnedOfNoTree = true;
            self.World.Report(EventKind.Warning, self, TreeRoot,
                "it was saved with a BehaviourTree, which is not in a save: call Start again");
        }

        public static Result Update(Registration callee, pk_context* context)
        {
            World world = callee.World;
            var state = (State*)context->state;
            Runner runner = Find(world, context);
            if (runner != null) return runner.Tick();

            if (state->Runner != 0)
            {
                for (uint channel = 0; channel < ChannelCount; channel++) Native.pk_child_abort(context, channel);
                world.Report(EventKind.Reset, context->agent, callee.Name,
                    "a snapshot cannot hold a C# node, so it starts again");
            }
            *state = default(State);
            AgentRecord record = world.RecordOf(context->agent);
            int index = 0;
            while (index < record.Runners.Count && record.Runners[index].InUse) index++;
            if (index == record.Runners.Count) record.Runners.Add(new Runner(world[context->agent]));
            runner = record.Runners[index];
            ((Action<Runner, Agent>)callee.Call)(runner, runner.Self);
            if (!runner.InUse) return Result.Failure;
            *state = new State { Runner = (uint)index + 1, Epoch = world.Epoch };
            return runner.Tick();
        }

        public static void Stop(World world, pk_context* context) => Find(world, context)?.End();

        static Runner Find(World world, pk_context* context)
        {
            var state = (State*)context->state;
            AgentRecord record = world.FindRecord(context->agent);
            if (state->Runner == 0 || state->Epoch != world.Epoch || record == null ||
                state->Runner > record.Runners.Count) return null;
            Runner runner = record.Runners[(int)state->Runner - 1];
            return runner.InUse ? runner : null;
        }
    }

    internal interface ITreeRoot
    {
        void Begin(Runner runner);
    }

    internal interface IRootNode
    {
        Result Tick(Context context);
        void Abort(Context context);
    }

    // One running tree of C# nodes. An agent keeps its runners for reuse, so a root that restarts makes no garbage.
    internal sealed unsafe class Runner
    {
        public readonly Agent Self;
        IRootNode root;
        Context context;
        uint busyChannels;
        int budget;
        bool warned, ending;

        public Runner(Agent self) { Self = self; }

        public bool InUse => root != null;

        public void Begin<TAgent>(BehaviourNode<TAgent> node, TAgent agent) where TAgent : class
        {
            root = node ?? throw new InvalidOperationException("A tree's root node is null.");
            var typed = context as Context<TAgent> ?? new Context<TAgent>(this);
            typed.Agent = agent;
            typed.FirstTarget = typed.Target;
            context = typed;
            busyChannels = 0;
            warned = false;
            Self.World.RunningNodes++;
        }

        public Result Tick()
        {
            budget = Native.PK_MAX_INSTANT_CHILDREN;
            return root.Tick(context);
        }

        // The core has stopped the channels already, or is about to replace them.
        public void End()
        {
            if (root == null) return;
            ending = true;
            root.Abort(context);
            ending = false;
            root = null;
            Self.World.RunningNodes--;
        }

        // Whether a loop may start another child in this tick.
        public bool Spend(object node)
        {
            if (budget-- > 0) return true;
            if (!warned)
                Self.World.Report(EventKind.Warning, Self, node.GetType().Name,
                                  "it yielded too many children that took no time, so it goes on at the next tick");
            warned = true;
            return false;
        }

        public int TakeChannel()
        {
            for (int channel = 0; channel < ForeignNode.ChannelCount; channel++)
            {
                if ((busyChannels & 1u << channel) != 0) continue;
                busyChannels |= 1u << channel;
                return channel;
            }
            throw new PicketException(Status.ErrorLimit,
                $"a C# tree can run at most {ForeignNode.ChannelCount} waits and actions at once");
        }

        public void FreeChannel(int channel)
        {
            busyChannels &= ~(1u << channel);
            if (!ending) Native.pk_child_abort(context.Current, (uint)channel);
        }
    }
}
