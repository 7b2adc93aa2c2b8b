using System;

namespace Picket
{
    internal interface ITreeRoot : ITreePart
    {
        void Begin(Runner runner);
        // The next Begin asks the game for a new root.
        void DropRoot();
    }

    internal interface IRootNode : ITreePart
    {
        Result Tick(Context context);
        void Abort(Context context);
        void Abandon();
    }

    internal enum RunnerMode
    {
        Free,
        Running,
        // It has been loaded, but its nodes have not been made yet.
        Waiting,
        // Its nodes could not be loaded, which has been reported. They start again at the next tick.
        Lost,
    }

    // What a save holds of a runner.
    internal sealed class SavedRunner : ITreePart
    {
        public IRootNode Root;
        public Context Context;
        public uint BusyChannels;
        public bool Warned;
    }

    // One running tree of C# nodes. An agent keeps its runners for reuse, so a root that restarts makes no garbage.
    internal sealed unsafe class Runner : ITreePart
    {
        public readonly Agent Self;
        public readonly int Index;
        public RunnerMode Mode;
        IRootNode root;
        Context context;
        uint busyChannels;
        int budget;
        bool warned, ending;

        public Runner(Agent self, int index)
        {
            Self = self;
            Index = index;
        }

        // Null for one that is lost.
        public SavedRunner Save() => root == null
            ? null
            : new SavedRunner { Root = root, Context = context, BusyChannels = busyChannels, Warned = warned };

        public void Resume(SavedRunner saved)
        {
            Mode = saved == null ? RunnerMode.Lost : RunnerMode.Running;
            if (saved == null) return;
            root = saved.Root;
            context = saved.Context;
            busyChannels = saved.BusyChannels;
            warned = saved.Warned;
        }

        // Ends it with no call to the game's code.
        public void Abandon()
        {
            root?.Abandon();
            root = null;
            Mode = RunnerMode.Free;
        }

        public void Begin<TAgent>(BehaviourNode<TAgent> node, TAgent agent) where TAgent : class
        {
            root = node ?? throw new InvalidOperationException("A tree's root node is null.");
            var typed = context as Context<TAgent> ?? new Context<TAgent>(this);
            typed.Agent = agent;
            typed.FirstTarget = typed.Target;
            context = typed;
            busyChannels = 0;
            warned = false;
            Mode = RunnerMode.Running;
        }

        public Result Tick()
        {
            budget = Native.PK_MAX_INSTANT_CHILDREN;
            return root.Tick(context);
        }

        // The core has stopped the channels already, or is about to replace them.
        public void End()
        {
            ending = true;
            root?.Abort(context);
            ending = false;
            root = null;
            Mode = RunnerMode.Free;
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
