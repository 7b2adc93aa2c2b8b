using System;

namespace Picket
{
    /// <summary>A value of an expression, a board key, a property or an argument. The default is absent.</summary>
    public readonly unsafe struct Value
    {
        public readonly ValueKind Kind;
        readonly double number;
        readonly Vec3 position;
        readonly ulong id;
        readonly string text;

        Value(ValueKind kind, double number = 0, Vec3 position = default(Vec3), ulong id = 0, string text = null)
        {
            Kind = kind;
            this.number = number;
            this.position = position;
            this.id = id;
            this.text = text;
        }

        public static Value None => default(Value);
        public bool Exists => Kind != ValueKind.None;

        public bool Bool => Expect(ValueKind.Bool).number != 0;
        public double Number => Expect(ValueKind.Number).number;
        public Vec3 Position => Expect(ValueKind.Position).position;
        public AgentId Agent => new AgentId(Expect(ValueKind.Agent).id);
        public SignalId Link => new SignalId(Expect(ValueKind.Link).id);
        /// <summary>Of a name or a route.</summary>
        public string Name => Kind == ValueKind.Route ? text : Expect(ValueKind.Name).text;

        /// <summary>A list of positions, by its name in the assets' `routes`.</summary>
        public static Value Route(string name) => name == null ? None : new Value(ValueKind.Route, text: name);

        public static implicit operator Value(bool holds) => new Value(ValueKind.Bool, holds ? 1 : 0);
        public static implicit operator Value(double number) => new Value(ValueKind.Number, number);
        public static implicit operator Value(Vec3 position) => new Value(ValueKind.Position, position: position);
        public static implicit operator Value(AgentId agent) =>
            agent.IsNull ? None : new Value(ValueKind.Agent, id: agent.Bits);
        public static implicit operator Value(Agent agent) => agent.Id;
        public static implicit operator Value(SignalId link) =>
            link.IsNull ? None : new Value(ValueKind.Link, id: link.Bits);
        public static implicit operator Value(string name) =>
            name == null ? None : new Value(ValueKind.Name, text: name);
#if UNITY_5_3_OR_NEWER
        public static implicit operator Value(UnityEngine.Vector3 position) => (Vec3)position;
#endif

        public override string ToString()
        {
            switch (Kind)
            {
                case ValueKind.None: return "absent";
                case ValueKind.Bool: return Bool ? "true" : "false";
                case ValueKind.Number: return FormattableString.Invariant($"{number}");
                case ValueKind.Position: return position.ToString();
                case ValueKind.Agent: return Agent.ToString();
                case ValueKind.Link: return Link.ToString();
                default: return text;
            }
        }

        Value Expect(ValueKind kind) =>
            Kind == kind ? this : throw new InvalidCastException($"The value is {this}, which is no {kind}.");

        internal pk_value ToNative(World world) => new pk_value
        {
            type = Kind,
            number = number,
            position = position,
            id = text == null ? id : Native.name_intern(world.Handle, text),
        };

        internal static Value From(World world, pk_value* raw)
        {
            bool named = raw->type == ValueKind.Name || raw->type == ValueKind.Route;
            string text = named ? Utf8.Decode(Native.pk_name_get_text(world.Handle, (uint)raw->id)) : null;
            return new Value(raw->type, raw->number, raw->position, raw->id, text);
        }

        // From a member of a struct that a field table describes.
        internal static Value From(World world, ValueKind kind, void* member)
        {
            switch (kind)
            {
                case ValueKind.Bool: return *(byte*)member != 0;
                case ValueKind.Number: return double.IsNaN(*(double*)member) ? None : *(double*)member;
                case ValueKind.Position: return float.IsNaN(((Vec3*)member)->X) ? None : *(Vec3*)member;
                case ValueKind.Agent: return *(AgentId*)member;
                case ValueKind.Link: return *(SignalId*)member;
                default:
                    var raw = new pk_value { type = kind, id = *(uint*)member };
                    return kind == ValueKind.Route && raw.id == 0 ? None : From(world, &raw);
            }
        }
    }

    /// <summary>An argument that an action, a command or a node takes.</summary>
    public sealed class Parameter
    {
        const int Room = 16;

        public string Name { get; }
        public ValueKind Kind { get; }
        /// <summary>An expression for its default. With none it must be given, unless it is optional.</summary>
        public string Initial { get; set; }
        public string Description { get; set; }
        /// <summary>It is evaluated again before each update.</summary>
        public bool Live { get; set; }
        /// <summary>It may be left out, or be absent.</summary>
        public bool Optional { get; set; }

        public Parameter(string name, ValueKind kind = ValueKind.Number)
        {
            if (kind < ValueKind.Bool || kind > ValueKind.Route)
                throw new ArgumentOutOfRangeException(nameof(kind), "A parameter's kind is one of Bool to Route.");
            Name = Require.NotNull(name, nameof(name));
            Kind = kind;
        }

        internal unsafe Value Read(World world, void* arguments, int index) =>
            Value.From(world, Kind, (byte*)arguments + index * Room);

        internal static unsafe pk_table* Table(string name, Parameter[] parameters, Pins pins)
        {
            if (parameters.Length == 0) return null;
            var fields = (pk_field*)pins.Allocate(parameters.Length, sizeof(pk_field));
            for (int i = 0; i < parameters.Length; i++)
            {
                Parameter parameter = Require.NotNull(parameters[i], nameof(parameters));
                fields[i].name = pins.Text(parameter.Name);
                fields[i].type = parameter.Kind;
                fields[i].offset = (uint)(i * Room);
                fields[i].initial = pins.Text(parameter.Initial);
                fields[i].description = pins.Text(parameter.Description);
                fields[i].count = 1;
                fields[i].flags =
                    (parameter.Live ? Native.PK_FIELD_LIVE : 0) | (parameter.Optional ? Native.PK_FIELD_OPTIONAL : 0);
            }
            var table = (pk_table*)pins.Allocate(1, sizeof(pk_table));
            table->name = pins.Text(name);
            table->fields = fields;
            table->field_count = (uint)parameters.Length;
            table->field_stride = (uint)sizeof(pk_field);
            table->size = (uint)(parameters.Length * Room);
            return table;
        }
    }
}
