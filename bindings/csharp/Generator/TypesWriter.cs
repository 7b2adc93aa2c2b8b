using System.Collections.Generic;
using System.Linq;
using System.Security;
using System.Text;
using System.Text.RegularExpressions;

// Writes the public enums, records and defs, with the headers' comments.
sealed class TypesWriter
{
    readonly Headers headers;
    readonly Naming naming;
    readonly StringBuilder code = new StringBuilder();

    public TypesWriter(Headers headers)
    {
        this.headers = headers;
        naming = new Naming(headers);
    }

    public string Write()
    {
        foreach (Declaration set in headers.Enums)
        {
            string owner = Match(Naming.Flags, set), untyped = Match(Naming.Untyped, set);
            if (set.Name != "")
                Enum(set, Naming.Public(set.Name), Naming.Public(headers.Aliases[set.Name]));
            else if (owner != null)
                Enum(set, Naming.Public(owner) + "Flags", "uint");
            else if (untyped != null)
                Enum(set, untyped, "int");
        }
        foreach (string id in Naming.Ids.OrderBy(id => id)) Id(Naming.Public(id), id.Split('_')[1]);
        foreach (Declaration record in headers.Structs)
            if (Naming.Records.Contains(record.Name) || Naming.Defs.Contains(record.Name))
                Record(record, Naming.Defs.Contains(record.Name));
        return code.ToString();
    }

    static string Match(Dictionary<string, string> prefixes, Declaration set) =>
        prefixes.FirstOrDefault(prefix => set.Members[0].Name.StartsWith(prefix.Value)).Key;

    void Id(string name, string noun)
    {
        Summary("", "It survives saving and loading, and a stale one is detected. The default is null.");
        Line($"[Serializable, StructLayout(LayoutKind.Sequential)]\npublic struct {name} : IEquatable<{name}>\n{{");
        Line($"    public ulong Bits;\n\n    public {name}(ulong bits) {{ Bits = bits; }}\n");
        Line("    public bool IsNull => Bits == 0;\n");
        Line($"    public static bool operator ==({name} a, {name} b) => a.Bits == b.Bits;");
        Line($"    public static bool operator !=({name} a, {name} b) => a.Bits != b.Bits;");
        Line($"    public bool Equals({name} other) => Bits == other.Bits;");
        Line($"    public override bool Equals(object other) => other is {name} && Equals(({name})other);");
        Line("    public override int GetHashCode() => Bits.GetHashCode();");
        Line($"    public override string ToString() => $\"{noun} {{Bits:x}}\";\n}}\n");
    }

    void Line(string text) => code.Append(text).Append('\n');

    void Summary(string indent, string comment)
    {
        if (comment != null)
            Line($"{indent}/// <summary>{SecurityElement.Escape(comment).Replace("&apos;", "'")}</summary>");
    }

    void Enum(Declaration set, string name, string storage)
    {
        string prefix = set.Members[0].Name;
        do prefix = prefix.Substring(0, prefix.LastIndexOf('_', prefix.Length - 2) + 1);
        while (!set.Members.All(member => member.Name.StartsWith(prefix)));

        Summary("", set.Comment);
        if (name.EndsWith("Flags") || set.Members[0].Value == "1 << 0") Line("[Flags]");
        Line($"{(Naming.InternalEnums.Contains(set.Name) ? "internal" : "public")} enum {name} : {storage}\n{{");
        foreach (Member member in set.Members)
        {
            Summary("    ", member.Comment);
            string text = member.Name + (member.Value == null ? "" : " = " + member.Value);
            Line($"    {Regex.Replace(text, prefix + @"(\w+)", word => Naming.Pascal(word.Groups[1].Value))},");
        }
        Line("}\n");
    }

    // An array of vectors becomes a run of fields, as in the native struct: points0, points1, points2.
    static IEnumerable<Member> Spread(Member field) => field.Type != "pk_vec3" || field.Length == null
        ? new[] { field }
        : Enumerable.Range(0, int.Parse(field.Length))
            .Select(i => new Member { Name = field.Name + i, Type = field.Type, Comment = field.Comment });

    // Arrays, callbacks and the counts that go with them are left to the hand-written part of the type.
    bool IsGenerated(Member field, bool isDef)
    {
        if (field.Name == "size" || field.Name.StartsWith("reserved") || field.Length != null) return false;
        if (field.Type == "pk_item" || field.Type == "pk_allocator" || naming.IsCallback(field.Type)) return false;
        if (isDef && field.Name != "worker_count" && Regex.IsMatch(field.Name, "_(count|stride)$")) return false;
        return field.Stars == 0 || field.IsText;
    }

    string TypeOf(Declaration record, Member field)
    {
        if (field.IsText) return "string";
        if (field.Name == "flags") return Naming.Public(record.Name) + "Flags";
        if (field.Type != "uint32_t") return naming.Native(field);
        return Naming.Booleans.Contains(field.Name) ? "bool" : field.Name == "color" ? "uint" : "int";
    }

    void Record(Declaration record, bool isDef)
    {
        string name = Naming.Public(record.Name), raw = record.Name;
        List<Member> fields = record.Members.SelectMany(Spread).Where(field => IsGenerated(field, isDef)).ToList();
        Summary("", record.Comment);
        Line(isDef ? $"[Serializable]\npublic sealed unsafe partial class {name}\n{{" : $"public unsafe partial struct {name}\n{{");
        foreach (Member field in fields)
        {
            Summary("    ", field.Comment);
            Line($"    public {TypeOf(record, field)} {FieldName(record, field)};");
        }
        if (isDef)
            Line($"\n    public {name}()\n    {{\n        {raw} raw;\n        Native.{raw}_init(&raw, (uint)sizeof({raw}));\n        Read(&raw);\n    }}");
        Line($"\n    internal {name}({raw}* raw){(isDef ? "" : " : this()")} {{ Read(raw); }}");

        Line($"\n    void Read({raw}* raw)\n    {{");
        foreach (Member field in fields)
        {
            string type = TypeOf(record, field), value = "raw->" + Naming.Safe(field.Name);
            value = field.IsText ? $"Utf8.Decode({value})" : type == "bool" ? value + " != 0" : $"({type}){value}";
            Line($"        {FieldName(record, field)} = {value};");
        }
        Line("        ReadRest(raw);\n    }");
        Line($"\n    partial void ReadRest({raw}* raw);");
        if (isDef || record.Name == "pk_pose" || record.Name == "pk_sensor_settings" || record.Name == "pk_event")
            ToNative(record, fields, isDef);
        Line("}\n");
    }

    static string FieldName(Declaration record, Member field) =>
        Naming.Pascal(field.Name) == Naming.Public(record.Name)
            ? "Value"
            : Regex.Replace(Naming.Pascal(field.Name), @"s(\d)$", "$1");

    void ToNative(Declaration record, List<Member> fields, bool isDef)
    {
        string raw = record.Name;
        Line($"\n    internal {raw} ToNative(Pins pins)\n    {{\n        var raw = default({raw});");
        if (isDef) Line($"        Native.{raw}_init(&raw, (uint)sizeof({raw}));");
        foreach (Member field in fields)
        {
            string value = FieldName(record, field);
            value = field.IsText ? $"pins.Text({value})"
                  : TypeOf(record, field) == "bool" ? value + " ? 1u : 0u" : $"({naming.Native(field)}){value}";
            Line($"        raw.{Naming.Safe(field.Name)} = {value};");
        }
        Line("        WriteRest(&raw, pins);\n        return raw;\n    }");
        Line($"\n    partial void WriteRest({raw}* raw, Pins pins);");
    }
}
