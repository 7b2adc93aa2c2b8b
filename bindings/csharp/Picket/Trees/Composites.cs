using System;
using System.Collections.Generic;

namespace Picket
{
    /// <summary>The base of nodes with a list of children, which they run with TickChild and AbortChild.</summary>
    public abstract class CompositeNode<TAgent> : BehaviourNode<TAgent> where TAgent : class
    {
        protected CompositeNode(params BehaviourNode<TAgent>[] children)
        {
            Children = Array.ConvertAll(children, child => Require.NotNull(child, nameof(children)));
        }

        protected IReadOnlyList<BehaviourNode<TAgent>> Children { get; }

        // Moves on through the children for as long as they give `onward`.
        internal Result TickInTurn(ref int at, Result onward)
        {
            Result result = onward;
            while (at < Children.Count && (result = TickChild(Children[at])) == onward) at++;
            return result;
        }
    }

    /// <summary>Runs its children in order, until one fails.</summary>
    public class SequenceNode<TAgent> : CompositeNode<TAgent> where TAgent : class
    {
        int at;

        public SequenceNode(params BehaviourNode<TAgent>[] children) : base(children) { }

        public override Result Update() => TickInTurn(ref at, Result.Success);

        internal override void Reset() => at = 0;
    }

    /// <summary>Runs its children in order, until one succeeds.</summary>
    public class FallbackNode<TAgent> : CompositeNode<TAgent> where TAgent : class
    {
        int at;

        public FallbackNode(params BehaviourNode<TAgent>[] children) : base(children) { }

        public override Result Update() => TickInTurn(ref at, Result.Failure);

        internal override void Reset() => at = 0;
    }

    public enum Until
    {
        /// <summary>All succeed, or one fails.</summary>
        All,
        /// <summary>The first one ends.</summary>
        Any,
    }

    /// <summary>Runs its children at once.</summary>
    public class ParallelNode<TAgent> : CompositeNode<TAgent> where TAgent : class
    {
        readonly Until until;

        public ParallelNode(params BehaviourNode<TAgent>[] children) : this(Until.All, children) { }

        public ParallelNode(Until until, params BehaviourNode<TAgent>[] children)
            : base(children) { this.until = until; }

        public override Result Start() => TickAll(true);

        public override Result Update() => TickAll(false);

        Result TickAll(bool starting)
        {
            Result overall = Result.Success;
            for (int i = 0; i < Children.Count; i++)
            {
                if (!starting && !Children[i].IsRunning) continue;
                Result result = TickChild(Children[i]);
                if (result == Result.Running)
                    overall = result;
                else if (result == Result.Failure || until == Until.Any)
                    return result;
            }
            return overall;
        }
    }

    /// <summary>A branch of a selector.</summary>
    public sealed class Selection<TAgent> : ITreePart where TAgent : class
    {
        internal readonly Func<Context<TAgent>, bool> When;
        internal readonly BehaviourNode<TAgent> Node;

        /// <summary>One that always holds.</summary>
        public Selection(BehaviourNode<TAgent> node) : this(context => true, node) { }

        public Selection(Func<Context<TAgent>, bool> when, BehaviourNode<TAgent> node)
        {
            When = Require.NotNull(when, nameof(when));
            Node = Require.NotNull(node, nameof(node));
        }
    }

    /// <summary>
    /// On every tick, runs the first branch whose predicate holds, and gives its result. To change branch, it aborts
    /// the running one first. It fails if none holds.
    /// </summary>
    public class SelectorNode<TAgent> : BehaviourNode<TAgent> where TAgent : class
    {
        readonly Selection<TAgent>[] branches;
        Selection<TAgent> running;

        public SelectorNode(params Selection<TAgent>[] branches)
        {
            this.branches = Array.ConvertAll(branches, branch => Require.NotNull(branch, nameof(branches)));
        }

        public override Result Update()
        {
            foreach (Selection<TAgent> branch in branches)
            {
                if (!branch.When(ctx)) continue;
                if (branch != running) AbortChild(running?.Node);
                running = branch;
                return TickChild(branch.Node);
            }
            return Result.Failure;
        }
    }
}
