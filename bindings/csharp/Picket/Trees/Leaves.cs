using System;

namespace Picket
{
    /// <summary>
    /// Runs an action by its name in files, with its arguments in order: one of Picket's, such as "move_to" or
    /// "search", or one that the game registered. An argument that is left out or is Value.None takes its default.
    /// </summary>
    public class ActionNode<TAgent> : BehaviourNode<TAgent> where TAgent : class
    {
        const int MostArguments = 64;
        readonly string name;
        readonly Value[] arguments;
        int channel = -1;

        public ActionNode(string name, params Value[] arguments)
        {
            this.name = Require.NotNull(name, nameof(name));
            this.arguments = Require.NotNull(arguments, nameof(arguments));
            if (arguments.Length > MostArguments)
                throw new ArgumentException($"An action takes at most {MostArguments} arguments.");
        }

        public override unsafe Result Start()
        {
            pk_value* raw = stackalloc pk_value[arguments.Length + 1];
            for (int i = 0; i < arguments.Length; i++) raw[i] = arguments[i].ToNative(ctx.World);
            channel = ctx.Runner.TakeChannel();
            return Native.child_start(ctx.Current, (uint)channel, name, raw, (uint)arguments.Length);
        }

        public override unsafe Result Update() => Native.pk_child_tick(ctx.Current, (uint)channel);

        internal override void Release()
        {
            if (channel >= 0) ctx.Runner.FreeChannel(channel);
            Reset();
        }

        internal override void Reset() => channel = -1;
    }

    /// <summary>Walks to a position. It fails at the end of a partial path.</summary>
    public class MoveToNode<TAgent> : ActionNode<TAgent> where TAgent : class
    {
        public MoveToNode(Vec3 goal, float? within = null, float? speed = null, Vec3? lookAt = null)
            : base("move_to", goal, Optional(within), Optional(speed), lookAt.HasValue ? lookAt.Value : Value.None) { }

        static Value Optional(float? number) => number.HasValue ? number.Value : Value.None;
    }

    /// <summary>
    /// Succeeds once its time is up. It stands still while the brain is paused.
    /// </summary>
    public class WaitNode<TAgent> : ActionNode<TAgent> where TAgent : class
    {
        public WaitNode(double seconds) : base("wait", seconds) { }
    }

    /// <summary>Runs until it is aborted.</summary>
    public class WaitForeverNode<TAgent> : BehaviourNode<TAgent> where TAgent : class { }

    /// <summary>Succeeds once its predicate holds. It tests at once.</summary>
    public class WaitUntilNode<TAgent> : BehaviourNode<TAgent> where TAgent : class
    {
        readonly Func<Context<TAgent>, bool> predicate;

        public WaitUntilNode(Func<Context<TAgent>, bool> predicate)
        {
            this.predicate = Require.NotNull(predicate, nameof(predicate));
        }

        public override Result Update() => predicate(ctx) ? Result.Success : Result.Running;
    }

    /// <summary>Succeeds once its predicate no longer holds. It tests at once.</summary>
    public class WaitWhileNode<TAgent> : WaitUntilNode<TAgent> where TAgent : class
    {
        public WaitWhileNode(Func<Context<TAgent>, bool> predicate) : base(predicate) { }

        public override Result Update() => base.Update() == Result.Success ? Result.Running : Result.Success;
    }

    /// <summary>Succeeds or fails at once, as its predicate holds or not.</summary>
    public class CheckNode<TAgent> : WaitUntilNode<TAgent> where TAgent : class
    {
        public CheckNode(Func<Context<TAgent>, bool> predicate) : base(predicate) { }

        public override Result Update() => base.Update() == Result.Success ? Result.Success : Result.Failure;
    }
}
