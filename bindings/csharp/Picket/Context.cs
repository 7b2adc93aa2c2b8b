using System;

namespace Picket
{
    /// <summary>
    /// What a callback is given. It describes the callback that is running, so there is no use in keeping it.
    /// </summary>
    public unsafe class Context : ITreePart
    {
        internal Context(World world) { World = world; }

        public World World { get; }
        /// <summary>The agent that is thinking.</summary>
        public virtual Agent Self => World[Current->agent];
        /// <summary>The agent that a utility action or a duty is about; its id is null if there is none.</summary>
        public virtual Agent Target => World[Native.pk_context_get_target(Current)];
        public double Time => World.Time;
        /// <summary>Seconds since this agent last thought.</summary>
        public double Dt => World.Current == null ? 0 : Current->dt;

        internal pk_context* Current =>
            World.Current != null
                ? World.Current
                : throw new InvalidOperationException("This needs a node or an input that is being ticked.");

        /// <summary>From 0 up to 1, from the agent's own stream, which is saved.</summary>
        public double Random() => Native.pk_context_random(Current);

        /// <summary>The agent's board of that class, made on first use and shared by all its nodes.</summary>
        public T GetBoard<T>() where T : class, new() => Self.GetBoard<T>();

        /// <summary>An argument of the registered input, action or node, in the order of its parameters.</summary>
        public Value GetArgument(int index)
        {
            void* arguments = Current->args;
            Registration callee = World.Callee;
            if ((uint)index >= callee.Parameters.Length)
                throw new ArgumentOutOfRangeException(nameof(index),
                    $"'{callee.Name}' has {callee.Parameters.Length} parameters.");
            return callee.IsInput
                ? Value.From(World, World.InputArguments + index)
                : callee.Parameters[index].Read(World, arguments, index);
        }
    }

    /// <summary>What a node is given.</summary>
    public sealed class Context<TAgent> : Context where TAgent : class
    {
        internal readonly Runner Runner;

        internal Context(Runner runner) : base(runner.Self.World) { Runner = runner; }

        /// <summary>The game's object that the tree controls.</summary>
        public TAgent Agent { get; internal set; }
        public override Agent Self => Runner.Self;
        // The game may ask between ticks.
        public override unsafe Agent Target => World.Current == null ? FirstTarget : base.Target;

        internal Agent FirstTarget;
    }
}
