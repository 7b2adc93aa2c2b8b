namespace Picket
{
    /// <summary>The base of nodes with one child, which they run with TickChild and AbortChild.</summary>
    public abstract class DecoratorNode<TAgent> : BehaviourNode<TAgent> where TAgent : class
    {
        protected DecoratorNode(BehaviourNode<TAgent> child) { Child = Require.NotNull(child, nameof(child)); }

        protected BehaviourNode<TAgent> Child { get; }
    }

    /// <summary>Swaps its child's success and failure.</summary>
    public class InvertNode<TAgent> : DecoratorNode<TAgent> where TAgent : class
    {
        public InvertNode(BehaviourNode<TAgent> child) : base(child) { }

        public override Result Update()
        {
            Result result = TickChild(Child);
            return result == Result.Running ? result : result == Result.Success ? Result.Failure : Result.Success;
        }
    }

    /// <summary>Succeeds however its child ends. Yield one to go on after a failure.</summary>
    public class SucceedNode<TAgent> : DecoratorNode<TAgent> where TAgent : class
    {
        public SucceedNode(BehaviourNode<TAgent> child) : base(child) { }

        /// <summary>What the child last gave.</summary>
        public Result ChildResult { get; private set; }

        public override Result Update() =>
            (ChildResult = TickChild(Child)) == Result.Running ? Result.Running : Result.Success;
    }

    /// <summary>Fails however its child ends.</summary>
    public class FailNode<TAgent> : DecoratorNode<TAgent> where TAgent : class
    {
        public FailNode(BehaviourNode<TAgent> child) : base(child) { }

        public override Result Update() => TickChild(Child) == Result.Running ? Result.Running : Result.Failure;
    }

    /// <summary>Aborts its child and fails after a time, which is tested before the child.</summary>
    public class TimeoutNode<TAgent> : DecoratorNode<TAgent> where TAgent : class
    {
        readonly WaitNode<TAgent> timer;

        public TimeoutNode(double seconds, BehaviourNode<TAgent> child)
            : base(child) { timer = new WaitNode<TAgent>(seconds); }

        public override Result Update() => TickChild(timer) == Result.Running ? TickChild(Child) : Result.Failure;
    }
}
