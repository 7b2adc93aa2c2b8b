using System;
using System.Collections.Generic;

namespace Picket
{
    /// <summary>A link rose or fell by one or more levels.</summary>
    public struct AwarenessChange
    {
        /// <summary>Who senses.</summary>
        public Agent Agent;
        /// <summary>The signal's agent; its id is null if there is none.</summary>
        public Agent Target;
        public SignalId Signal;
        public Sense Sense;
        public Awareness From, To;
        /// <summary>Where it is believed to be.</summary>
        public Vec3 Position;
        public double Time, SensedAt;
        public string Sensor, Tag;
    }

    /// <summary>The start, the cancelling or the update of an action that the host performs.</summary>
    public struct Command
    {
        public CommandKind Kind;
        /// <summary>A start that was under way when the state was saved.</summary>
        public bool Reissued;
        /// <summary>For World.FinishCommand.</summary>
        public ulong Ticket;
        public Agent Agent;
        public string Action;
        /// <summary>
        /// In the order of its parameters, and none for a cancel. The list is reused after the event.
        /// </summary>
        public IReadOnlyList<Value> Arguments;
    }

    // Events are raised when a step, a load or a reload is over, so a listener may call anything.
    public sealed unsafe partial class World
    {
        readonly Queue<WorldEvent> ownEvents = new Queue<WorldEvent>();
        readonly Dictionary<string, Parameter[]> commandParameters = new Dictionary<string, Parameter[]>();
        readonly List<Value> commandArguments = new List<Value>();
        bool raising;

        /// <summary>Every event of an enabled kind, in order.</summary>
        public event Action<WorldEvent> EventRaised;
        public event Action<AwarenessChange> AwarenessChanged;
        /// <summary>A `log` node ran: Text.</summary>
        public event Action<WorldEvent> Logged;
        /// <summary>Something that a designer should fix: Name (where) and Text.</summary>
        public event Action<WorldEvent> Warned;
        /// <summary>
        /// A load or a reload could not keep some state, such as an iterator: Name (what) and Text (why).
        /// </summary>
        public event Action<WorldEvent> StateReset;
        /// <summary>Commands wait until this has a listener.</summary>
        public event Action<Command> CommandIssued;

        /// <summary>The kinds from EventKind.Action on are off at first.</summary>
        public void EnableEvent(EventKind kind, bool enabled = true) =>
            Check(Native.pk_world_enable_event(Writable, kind, enabled));

        /// <summary>Queues an event of the game's own, which recordings keep too.</summary>
        public void PostEvent(WorldEvent gameEvent)
        {
            using (var pins = Pins.Open())
            {
                pk_event raw = gameEvent.ToNative(pins);
                Check(Native.pk_world_post_event(Writable, &raw, (uint)sizeof(pk_event)));
            }
        }

        /// <summary>With Success or Failure. A ticket that is no longer open is ignored.</summary>
        public void FinishCommand(ulong ticket, Result result) =>
            Check(Native.pk_world_finish_command(Writable, ticket, result));

        internal void Report(EventKind kind, AgentId agent, string name, string text)
        {
            Native.agent_get_info(Handle, agent, out AgentInfo info);
            ownEvents.Enqueue(new WorldEvent
            {
                Kind = kind,
                Time = Time,
                Agent = agent,
                AgentUser = info.User,
                Name = name,
                Text = text
            });
        }

        // Ends a call that may have run nodes.
        void Settle(Status status)
        {
            if (status != Status.Ok) Check(status);
            bool outermost = !raising;
            raising = true;
            var raw = default(pk_event);
            while (handle != null && Native.pk_world_poll_events(handle, &raw, 1, (uint)sizeof(pk_event)) == 1)
                Raise(new WorldEvent(&raw));
            while (handle != null && ownEvents.Count > 0) Raise(ownEvents.Dequeue());
            var command = default(pk_command);
            while (handle != null && CommandIssued != null &&
                Native.pk_world_poll_commands(handle, &command, 1, (uint)sizeof(pk_command)) == 1)
                Raise(&command);
            if (handle != null) ForgetDeparted();
            raising = !outermost;
            ThrowDeferred();
        }

        void Raise<T>(Action<T> listeners, T argument)
        {
            try { listeners?.Invoke(argument); }
            catch (Exception error) { Defer(error); }
        }

        void Raise(WorldEvent happened)
        {
            Raise(EventRaised, happened);
            if (happened.Kind == EventKind.Log) Raise(Logged, happened);
            if (happened.Kind == EventKind.Warning) Raise(Warned, happened);
            if (happened.Kind == EventKind.Reset) Raise(StateReset, happened);
            if (happened.Kind != EventKind.Awareness) return;
            var change = new AwarenessChange
            {
                Agent = this[happened.Agent],
                Target = this[happened.Target],
                Signal = new SignalId(happened.Subject),
                Sense = (Sense)happened.Detail,
                From = (Awareness)happened.From,
                To = (Awareness)happened.To,
                Position = happened.Position,
                Time = happened.Time,
                SensedAt = happened.Value,
                Sensor = happened.Name,
                Tag = happened.Text,
            };
            Raise(AwarenessChanged, change);
            Raise(FindRecord(happened.Agent)?.AwarenessChanged, change);
        }

        void Raise(pk_command* raw)
        {
            string action = Utf8.Decode(raw->action);
            commandArguments.Clear();
            if (raw->args != null && commandParameters.TryGetValue(action, out Parameter[] parameters))
                for (int i = 0; i < parameters.Length; i++)
                    commandArguments.Add(parameters[i].Read(this, raw->args, i));
            Raise(CommandIssued, new Command
            {
                Kind = raw->kind,
                Reissued = raw->reissued != 0,
                Ticket = raw->ticket,
                Agent = this[raw->agent],
                Action = action,
                Arguments = commandArguments,
            });
        }
    }
}
