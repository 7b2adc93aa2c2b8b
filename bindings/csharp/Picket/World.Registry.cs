using System;
using System.Collections.Generic;

namespace Picket
{
    // What assets can use by name. Register it before SetAssets. Callbacks run on the stepping thread, in id order.
    public sealed unsafe partial class World
    {
        internal readonly List<AgentId> TargetList = new List<AgentId>();

        /// <summary>
        /// A value that the game keeps up to date for each agent. It is saved, and read as `self.NAME`.
        /// </summary>
        public void RegisterProperty(string name, ValueKind kind = ValueKind.Number, string initial = null)
        {
            using (var pins = Pins.Open())
            {
                pk_property_def def;
                Native.pk_property_def_init(&def, (uint)sizeof(pk_property_def));
                def.name = pins.Text(name);
                def.type = kind;
                def.initial = pins.Text(initial);
                Check(Native.pk_world_register_property(Writable, &def));
            }
        }

        /// <summary>A number that is computed when an expression or a consideration asks for it.</summary>
        public void RegisterInput(string name, Func<Context, double> read)
        {
            Require.NotNull(read, nameof(read));
            RegisterInput(name, ValueKind.Number, context => read(context));
        }

        public void RegisterInput(string name, Func<Context, bool> read)
        {
            Require.NotNull(read, nameof(read));
            RegisterInput(name, ValueKind.Bool, context => read(context));
        }

        /// <summary>
        /// An input of any kind, which may give Value.None. With parameters it is written `NAME(a, b)`.
        /// </summary>
        public void RegisterInput(string name, ValueKind kind, Func<Context, Value> read, params ValueKind[] parameters)
        {
            var callee = new Registration
            {
                Name = name,
                Call = Require.NotNull(read, nameof(read)),
                Parameters = Array.ConvertAll(parameters, parameter => new Parameter("", parameter)),
                IsInput = true,
            };
            fixed (byte* text = Utf8.Encode(name))
            fixed (ValueKind* kinds = parameters)
            {
                pk_input_def def;
                Native.pk_input_def_init(&def, (uint)sizeof(pk_input_def));
                def.name = text;
                def.type = kind;
                def.read = Callbacks.Input;
                def.parameters = kinds;
                def.parameter_count = (uint)parameters.Length;
                def.user = Keep(callee);
                Check(Native.pk_world_register_input(Writable, &def));
            }
        }

        /// <summary>An action that takes no time, and succeeds.</summary>
        public void RegisterAction(string name, Action<Context> perform, params Parameter[] parameters)
        {
            Require.NotNull(perform, nameof(perform));
            RegisterAction(name, context =>
            {
                perform(context);
                return Result.Success;
            }, parameters);
        }

        /// <summary>
        /// An action that is called on each tick until it succeeds or fails. A save keeps it running.
        /// </summary>
        public void RegisterAction(string name, Func<Context, Result> update, params Parameter[] parameters) =>
            RegisterAction(name, null, Require.NotNull(update, nameof(update)), null, parameters);

        /// <summary>
        /// With no `start`, `update` is called in its place; with no `update` it runs until it is aborted. `stop`,
        /// which may be null too, is called once for each start, with the reason.
        /// </summary>
        public void RegisterAction(string name, Func<Context, Result> start, Func<Context, Result> update,
            Action<Context, Result> stop,
                                   params Parameter[] parameters)
        {
            if (start == null && update == null)
                throw new ArgumentException("An action needs a start or an update; see RegisterCommand.");
            RegisterLeaf(new Registration { Name = name, Call = start, Update = update, Stop = stop }, parameters);
        }

        /// <summary>An action that the game performs in its own time: see CommandIssued and FinishCommand.</summary>
        public void RegisterCommand(string name, params Parameter[] parameters) =>
            RegisterCommand(name, false, parameters);

        /// <summary>
        /// With `windsDown`, the tree waits for FinishCommand after a cancel too, as for a blend-out.
        /// </summary>
        public void RegisterCommand(string name, bool windsDown, params Parameter[] parameters)
        {
            RegisterLeaf(new Registration { Name = name }, parameters, windsDown ? Native.PK_WINDS_DOWN : 0);
            commandParameters[name] = (Parameter[])parameters.Clone();
        }

        void RegisterLeaf(Registration callee, Parameter[] parameters, uint flags = 0)
        {
            callee.Parameters = (Parameter[])parameters.Clone();
            using (var pins = Pins.Open())
            {
                pk_action_def def;
                Native.pk_action_def_init(&def, (uint)sizeof(pk_action_def));
                def.flags = flags;
                def.name = pins.Text(callee.Name);
                def.args = Parameter.Table(callee.Name, parameters, pins);
                if (callee.Call != null) def.start = Callbacks.ActionStart;
                if (callee.Update != null) def.update = Callbacks.ActionUpdate;
                if (callee.Stop != null) def.stop = Callbacks.ActionStop;
                def.user = Keep(callee);
                Check(Native.pk_world_register_action(Writable, &def));
            }
        }

        /// <summary>
        /// Lets files and utility sets use a C# node as a leaf. `create` is called each time that it starts, and its
        /// agent is the TAgent that is attached to the agent.
        /// </summary>
        public void RegisterNode<TAgent>(string name, Func<BehaviourNode<TAgent>> create,
            params Parameter[] parameters) where TAgent : class
        {
            Require.NotNull(create, nameof(create));
            RegisterForeign(name, (runner, self) => runner.Begin(create(), self.GetAttached<TAgent>()), parameters);
            // What `create` captured is the game's, so the nodes that it makes must not be saved with copies of it.
            if (create.Target != null && TypePlan.Of(create.Target.GetType()).Fields.Length > 0)
                Share("node " + name, create.Target);
        }

        internal void RegisterForeign(string name, Action<Runner, Agent> begin, Parameter[] parameters)
        {
            using (var pins = Pins.Open())
            {
                pk_node_def def = ForeignNode.Describe(pins);
                def.name = pins.Text(name);
                def.args = Parameter.Table(name, parameters, pins);
                def.user = Keep(
                    new Registration { Name = name, Call = begin, Parameters = (Parameter[])parameters.Clone() });
                Check(Native.pk_world_register_node(Writable, &def));
            }
        }

        /// <summary>
        /// A list for `for_each: NAME`. `list` adds up to 1,024 agents to the empty list that it is given.
        /// </summary>
        public void RegisterTargets(string name, Action<Context, List<AgentId>> list)
        {
            fixed (byte* text = Utf8.Encode(name))
            {
                pk_targets_def def;
                Native.pk_targets_def_init(&def, (uint)sizeof(pk_targets_def));
                def.name = text;
                def.list = Callbacks.Targets;
                def.user = Keep(name, Require.NotNull(list, nameof(list)));
                Check(Native.pk_world_register_targets(Writable, &def));
            }
        }

        /// <summary>
        /// Called within the step, at each rise and fall of a link whose sensor names it as `handler`.
        /// </summary>
        public void RegisterHandler(string name, Action<Link> handler) =>
            Check(Native.world_register_handler(Writable, name, Callbacks.Handler,
                Keep(name, Require.NotNull(handler, nameof(handler)))));

        /// <summary>
        /// For `{shape: rule, rule: NAME}`. `rule` gives a slot's offset from its index and the count alone.
        /// </summary>
        public void RegisterFormation(string name, Func<int, int, SlotOffset> rule) =>
            Check(Native.world_register_formation(Writable, name, Callbacks.Formation,
                Keep(name, Require.NotNull(rule, nameof(rule)))));

        /// <summary>
        /// Registers the methods of T that are marked [PicketInput], [PicketAction] or [PicketHandler]. Each is called
        /// on the T that is attached to the agent.
        /// </summary>
        public void RegisterMethods<T>() where T : class => Methods<T>.Register(this);

        /// <summary>
        /// What is registered, as a file with which the `picket` command can check and run the game's assets.
        /// </summary>
        public string ExportManifest()
        {
            using (var manifest = new AssetSet())
            {
                Check(Native.pk_world_export_manifest(Handle, manifest.Handle, false));
                return manifest.ToYaml();
            }
        }

        void* Keep(string name, Delegate call) => Keep(new Registration { Name = name, Call = call });
    }
}
