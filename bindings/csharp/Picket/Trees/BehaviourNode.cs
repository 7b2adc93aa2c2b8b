using System;

namespace Picket
{
    /// <summary>
    /// A node that controls a TAgent. One object runs in one place at a time, and may be started again once it has
    /// ended. If it throws it fails, and World.Step throws the exception again.
    /// </summary>
    public abstract class BehaviourNode<TAgent> : IRootNode where TAgent : class
    {
        // The names of the fields of Picket's nodes are in saves, so never rename one.

        // The running children form a list, oldest first.
        BehaviourNode<TAgent> parent, firstChild, nextSibling;
        int depth;

        /// <summary>Set from just before Start.</summary>
        protected Context<TAgent> ctx { get; private set; }

        public bool IsRunning { get; private set; }

        /// <summary>Called when the node is entered. By default it calls Update.</summary>
        public virtual Result Start() => Update();

        /// <summary>Called on each later tick. By default it runs until it is aborted.</summary>
        public virtual Result Update() => Result.Running;

        /// <summary>
        /// Called once for each start, with Success, Failure or Abort, after its children have been stopped.
        /// </summary>
        public virtual void Stop(Result reason) { }

        /// <summary>For decorators and composites: starts the child if it is not running, or else updates it.</summary>
        protected Result TickChild(BehaviourNode<TAgent> child) =>
            Require.NotNull(child, nameof(child)).Tick(ctx, this);

        /// <summary>Children that still run when this node ends are aborted without it.</summary>
        protected void AbortChild(BehaviourNode<TAgent> child)
        {
            if (child != null && child.parent == this) child.End(Result.Abort);
        }

        // Clean-up that a subclass's own Stop cannot leave out.
        internal virtual void Release() => Reset();

        // Makes it ready to start again, with no call to the game's code or to the core.
        internal virtual void Reset() { }

        internal bool BelongsTo(Agent agent) => ctx.Self == agent;

        void IRootNode.Abandon()
        {
            while (firstChild != null) ((IRootNode)firstChild).Abandon();
            parent?.Relink(this, nextSibling);
            parent = nextSibling = null;
            IsRunning = false;
            Reset();
        }

        Result IRootNode.Tick(Context context) => Tick((Context<TAgent>)context, null);

        void IRootNode.Abort(Context context)
        {
            if (ctx == context) End(Result.Abort);
        }

        Result Tick(Context<TAgent> context, BehaviourNode<TAgent> caller)
        {
            bool starting = !IsRunning;
            if (starting)
                Enter(context, caller);
            else if (ctx != context || parent != caller)
                throw new InvalidOperationException(
                    $"This {GetType().Name} is already running elsewhere; make one for each place and agent.");
            Result result = Result.Failure;
            try { result = starting ? Start() : Update(); }
            catch (Exception error) { context.World.Defer(error); }
            if (result == Result.Running) return result;
            if (result != Result.Success) result = Result.Failure;
            End(result);
            return result;
        }

        void Enter(Context<TAgent> context, BehaviourNode<TAgent> caller)
        {
            depth = caller == null ? 1 : caller.depth + 1;
            if (depth > Native.PK_MAX_TREE_DEPTH)
                throw new PicketException(Status.ErrorLimit,
                    $"{GetType().Name} is nested more than {Native.PK_MAX_TREE_DEPTH} deep");
            ctx = context;
            parent = caller;
            IsRunning = true;
            caller?.Relink(null, this);
        }

        // Sets the link that leads to a running child, or with null to the end of the list.
        void Relink(BehaviourNode<TAgent> old, BehaviourNode<TAgent> next)
        {
            BehaviourNode<TAgent> before = null;
            for (BehaviourNode<TAgent> child = firstChild; child != old; child = child.nextSibling) before = child;
            if (before == null)
                firstChild = next;
            else
                before.nextSibling = next;
        }

        void End(Result reason)
        {
            if (!IsRunning) return;
            IsRunning = false;
            while (firstChild != null) firstChild.End(Result.Abort);
            parent?.Relink(this, nextSibling);
            parent = nextSibling = null;
            try { Release(); }
            catch (Exception error) { ctx.World.Defer(error); }
            try { Stop(reason); }
            catch (Exception error) { ctx.World.Defer(error); }
        }
    }

    /// <summary>A brain made of C# nodes, for one agent. When its root ends, it restarts at the next step.</summary>
    public abstract class BehaviourTree<TAgent> : ITreeRoot where TAgent : class
    {
        BehaviourNode<TAgent> root;
        TAgent agent;

        /// <summary>
        /// The agent that it was started on. Pause, resume and restart the tree through its brain calls.
        /// </summary>
        public Agent Self { get; private set; }

        /// <summary>Called once by each Start, and after a load that could not keep the nodes.</summary>
        protected abstract BehaviourNode<TAgent> GetRootNode();

        /// <summary>
        /// Makes this the brain of `self`, and attaches `agent` to it. The tree ends when `self` is removed.
        /// </summary>
        public void Start(Agent self, TAgent agent)
        {
            if (self != Self && IsBrain && Self.Brain.Mode != BrainMode.Stopped)
                throw new InvalidOperationException(
                    $"This {GetType().Name} is already the brain of another agent; make one for each.");
            if (self != Self && IsBrain) Self.SetTree(null);
            self.Attach(Require.NotNull(agent, nameof(agent)));
            AgentRecord record = self.World.RecordOf(self);
            record.Waiting.RemoveAll(part => !part.IsBoard);
            Self = self;
            this.agent = agent;
            root = MakeRoot();
            record.Tree = this;
            self.SetTree(ForeignNode.TreeRoot);
        }

        /// <summary>Aborts what runs. It does nothing if the agent is gone or has another brain.</summary>
        public void Stop()
        {
            if (IsBrain) Self.StopBrain();
        }

        bool IsBrain =>
            Self.Exists && Self.World.FindRecord(Self)?.Tree == this && Self.Brain.Name == ForeignNode.TreeRoot;

        BehaviourNode<TAgent> MakeRoot() =>
            GetRootNode() ?? throw new InvalidOperationException($"{GetType().Name}.GetRootNode gave null.");

        void ITreeRoot.Begin(Runner runner)
        {
            // Nodes that were loaded as running have no runner if the core stopped the tree before they were made.
            if (root != null && root.IsRunning && root.BelongsTo(runner.Self)) ((IRootNode)root).Abandon();
            runner.Begin(root ?? (root = MakeRoot()), agent);
        }

        void ITreeRoot.DropRoot() => root = null;
    }
}
