using System;
using System.Collections.Generic;

namespace Picket
{
    /// <summary>
    /// A sequence whose children come from an iterator, which runs freely between them. It fails when a child fails,
    /// and succeeds when the iterator ends. Yield null to go on at the next tick. The iterator is disposed however the
    /// node ends, so its `finally` blocks are the place for clean-up.
    /// </summary>
    public abstract class DynamicSequenceNode<TAgent> : BehaviourNode<TAgent> where TAgent : class
    {
        IEnumerator<BehaviourNode<TAgent>> children;
        BehaviourNode<TAgent> child;

        public abstract IEnumerable<BehaviourNode<TAgent>> GetChildren();

        public sealed override Result Start()
        {
            children = GetChildren().GetEnumerator();
            return Update();
        }

        public sealed override Result Update()
        {
            for (; ; child = null)
            {
                if (child == null)
                {
                    if (!children.MoveNext()) return Result.Success;
                    child = children.Current;
                    if (child == null || !ctx.Runner.Spend(this)) return Result.Running;
                }
                Result result = TickChild(child);
                if (result != Result.Success) return result;
            }
        }

        internal override void Release()
        {
            IDisposable finished = children;
            Reset();
            finished?.Dispose();
        }

        internal override void Reset()
        {
            children = null;
            child = null;
        }
    }

    /// <summary>A dynamic sequence over an iterator method, with no class of its own.</summary>
    public sealed class IteratorNode<TAgent> : DynamicSequenceNode<TAgent> where TAgent : class
    {
        readonly Func<Context<TAgent>, IEnumerable<BehaviourNode<TAgent>>> iterate;

        public IteratorNode(Func<Context<TAgent>, IEnumerable<BehaviourNode<TAgent>>> iterate)
        {
            this.iterate = Require.NotNull(iterate, nameof(iterate));
        }

        public override IEnumerable<BehaviourNode<TAgent>> GetChildren() => iterate(ctx);
    }
}
