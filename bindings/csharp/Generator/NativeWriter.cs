using System.Collections.Generic;
using System.Linq;
using System.Text;

// Writes the internal layer: C's structs, callbacks and functions under their own names, and overloads of the functions
// that take strings, records and lists.
sealed class NativeWriter
{
    readonly Headers headers;
    readonly Naming naming;
    readonly StringBuilder code = new StringBuilder();

    public NativeWriter(Headers headers)
    {
        this.headers = headers;
        naming = new Naming(headers);
    }

    public string Write()
    {
        foreach (string name in headers.Opaque) Line($"internal struct {name} {{ }}");
        foreach (Declaration record in headers.Structs.Where(record => !Naming.Shared.Contains(record.Name)))
            Struct(record);
        foreach (Declaration callback in headers.Callbacks)
        {
            Line("[UnmanagedFunctionPointer(CallingConvention.Cdecl)]");
            string parameters = string.Join(", ", callback.Members.Select(Plain));
            Line($"internal unsafe delegate {naming.Native(callback.Result)} {callback.Name}({parameters});");
        }
        Line("internal static unsafe class Native\n{");
        Line("    const string Library = \"picket_native\";");
        foreach (var define in headers.Defines)
            Line($"    internal const {(define.Value[0] == '"' ? "string" : "int")} {define.Key} = {define.Value};");
        foreach (Declaration set in headers.Enums.Where(set => set.Name == "")) Constants(set);
        foreach (Declaration function in headers.Functions)
        {
            Import(function);
            Overload(function);
        }
        Line("}");
        return code.ToString();
    }

    void Line(string text) => code.Append(text).Append('\n');

    void Constants(Declaration set)
    {
        string next = "0";
        foreach (Member constant in set.Members)
        {
            Line($"    internal const uint {constant.Name} = {constant.Value ?? next};");
            next = constant.Name + " + 1";
        }
    }

    void Struct(Declaration record)
    {
        Line($"[StructLayout(LayoutKind.Sequential)]\ninternal unsafe struct {record.Name}\n{{");
        foreach (Member field in record.Members)
        {
            string type = naming.Native(field), name = Naming.Safe(field.Name);
            if (field.Length == null)
                Line($"    public {type} {name};");
            else if (char.IsLower(type[0]))
                Line($"    public fixed {type} {name}[{field.Length}];");
            else
                Line($"    public {type} " +
                    string.Join(", ", Enumerable.Range(0, int.Parse(field.Length)).Select(i => name + i)) + ";");
        }
        Line("}");
    }

    static bool IsBool(Member member) => member.Type == "bool" && member.Stars == 0;

    string Plain(Member member) =>
        $"{naming.Native(member)}{(member.Length == null ? "" : "*")} {Naming.Safe(member.Name)}";

    string ResultOf(Declaration function) => IsBool(function.Result) ? "bool" : naming.Native(function.Result);

    void Import(Declaration function)
    {
        Line("\n    [DllImport(Library, CallingConvention = CallingConvention.Cdecl, ExactSpelling = true)]");
        if (IsBool(function.Result)) Line("    [return: MarshalAs(UnmanagedType.I1)]");
        var parameters = function.Members.Select(p =>
            IsBool(p) ? $"[MarshalAs(UnmanagedType.I1)] bool {p.Name}" : Plain(p));
        Line($"    internal static extern {ResultOf(function)} {function.Name}({string.Join(", ", parameters)});");
    }

    // Its name has no "pk_", which keeps a null argument from being ambiguous.
    void Overload(Declaration function)
    {
        List<Member> all = function.Members;
        string tail = string.Join(" ", all.Select(member => member.Name));
        int taken = tail.EndsWith("out capacity stride count") ? 4 : tail.EndsWith("out size") ? 2 : 0;
        string record = taken == 0 ? null : all[all.Count - taken].Type;
        if (!Naming.Records.Contains(record) && !Naming.Defs.Contains(record) && !Naming.Shared.Contains(record))
            taken = 0;
        if (taken == 0 && !all.Any(member => member.IsText)) return;

        List<Member> given = all.Take(all.Count - taken).ToList();
        var parameters = given.Select(p =>
            p.IsText ? "string " + Naming.Safe(p.Name) : IsBool(p) ? "bool " + p.Name : Plain(p)).ToList();
        if (taken > 0)
            parameters.Add(string.Format(taken == 4 ? "List<{0}> into" : "out {0} result", Naming.Public(record)));
        string call = function.Name + "(" +
            string.Join(", ", given.Select(p => p.IsText ? p.Name + "_bytes" : Naming.Safe(p.Name)));

        Line($"\n    internal static {ResultOf(function)} {function.Name.Substring(3)}({string.Join(", ", parameters)})\n    {{");
        foreach (Member text in given.Where(p => p.IsText))
            Line($"        fixed (byte* {text.Name}_bytes = Utf8.Encode({Naming.Safe(text.Name)}))");
        Line("        {");
        string body = taken == 4 ? ListBody(call, record)
                    : taken == 2 ? RecordBody(call, record)
                    : (ResultOf(function) == "void" ? "" : "return ") + call + ");";
        foreach (string line in body.Split('\n')) Line("            " + line);
        Line("        }\n    }");
    }

    static string RecordBody(string call, string record) =>
        $"var raw = default({record});\n" +
        $"Status status = {call}, &raw, (uint)sizeof({record}));\n" +
        $"result = new {Naming.Public(record)}(&raw);\n" +
        "return status;";

    string ListBody(string call, string record)
    {
        string type = naming.Native(record);
        string item = Naming.Shared.Contains(record) ? "raw[i]" : $"new {Naming.Public(record)}(raw + i)";
        return "into.Clear();\n" +
               "for (uint count = 0; ;)\n{\n" +
               $"    ulong[] room = Scratch.Get(count, sizeof({type}));\n" +
               $"    uint capacity = (uint)(room.LongLength * sizeof(ulong) / sizeof({type}));\n" +
               "    fixed (ulong* words = room)\n    {\n" +
               $"        var raw = ({type}*)words;\n" +
               $"        Status status = {call}, raw, capacity, (uint)sizeof({type}), &count);\n" +
               "        if (status != Status.Ok) return status;\n" +
               "        if (count > capacity) continue;\n" +
               $"        for (uint i = 0; i < count; i++) into.Add({item});\n" +
               "        return status;\n    }\n}";
    }
}
