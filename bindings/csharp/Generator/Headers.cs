using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.RegularExpressions;

// A field, a parameter or a constant.
sealed class Member
{
    public string Name, Type, Comment, Value;
    public int Stars;
    public string Length; // of an array, else null

    public bool IsText => Type == "char" && Stars == 1 && Length == null && IsConst;
    public bool IsConst;
}

// A struct, an enum, a function or a type of callback.
sealed class Declaration
{
    public string Name, Comment;
    public Member Result;
    public List<Member> Members = new List<Member>();
}

// Reads Picket's public headers. It knows only the C that they are written in, and refuses anything else, so that no
// declaration is passed over in silence.
sealed class Headers
{
    public readonly List<Declaration> Structs = new List<Declaration>(), Enums = new List<Declaration>();
    public readonly List<Declaration> Functions = new List<Declaration>(), Callbacks = new List<Declaration>();
    public readonly Dictionary<string, string> Aliases = new Dictionary<string, string>();
    public readonly Dictionary<string, string> Defines = new Dictionary<string, string>();
    public readonly SortedSet<string> Opaque = new SortedSet<string>();

    const string CommentPattern = @"/\*(?:(?!\*/)[\s\S])*\*/";
    string text, file;
    int at;

    public void Read(string path)
    {
        file = path;
        text = File.ReadAllText(path).Replace("\r", "");
        foreach (Match define in Regex.Matches(text, @"^#define (PK_\w+) (\d+\b|""[^""]*"")", RegexOptions.Multiline))
            Defines[define.Groups[1].Value] = define.Groups[2].Value;
        text = Regex.Replace(text, @"#ifdef __cplusplus\n.*\n#endif", "");
        text = Regex.Replace(text, @"^#(.*\\\n)*.*\n", "\n", RegexOptions.Multiline);
        text = Regex.Replace(text, @"^static inline [\s\S]*?^}", "", RegexOptions.Multiline);
        string comment = null;
        for (at = 0; Take(@"\s*") != null && at < text.Length;)
        {
            Match match = Take("(" + CommentPattern + @")(\n\n)?");
            if (match == null) ReadDeclaration(comment);
            comment = match == null || match.Groups[2].Success ? null : Plain(match.Groups[1].Value);
        }
    }

    void ReadDeclaration(string comment)
    {
        Match match;
        if ((match = Take(@"typedef struct (\w+) \w+;")) != null)
            Opaque.Add(match.Groups[1].Value);
        else if ((match = Take(@"typedef struct (\w+) \{([\s\S]*?)\n\} \w+;")) != null)
            Structs.Add(Block(match.Groups[1].Value, comment, match.Groups[2].Value, ';', Fields));
        else if ((match = Take(@"(?:typedef (\w+) (\w+);\n)?enum \{([\s\S]*?)\n\};")) != null)
        {
            if (match.Groups[2].Success) Aliases[match.Groups[2].Value] = match.Groups[1].Value;
            Enums.Add(Block(match.Groups[2].Value, comment, match.Groups[3].Value, ',', Constant));
        }
        else if ((match = Take(@"typedef (\w+) (\w+);")) != null)
            Aliases[match.Groups[2].Value] = match.Groups[1].Value;
        else if ((match = Take(@"typedef ([\w *]+)\(\*(\w+)\)\(([^)]*)\);")) != null)
            Callbacks.Add(Signature(match.Groups[1].Value + match.Groups[2].Value, match.Groups[3].Value));
        else if ((match = Take(@"PK_API ([^(]+)\(([^)]*)\)[^;]*;")) == null)
            throw new InvalidDataException($"{file}: cannot read: {text.Substring(at).Split('\n')[0]}");
        else if (!match.Groups[2].Value.Contains("..."))
            Functions.Add(Signature(match.Groups[1].Value, match.Groups[2].Value));
    }

    Match Take(string pattern)
    {
        Match match = new Regex(@"\G" + pattern).Match(text, at);
        at += match.Length;
        return match.Success ? match : null;
    }

    static string Plain(string comment) => Regex.Replace(comment, @"^/\*|\*/$|\s*\n\s*(\*(?!/)\s*)?", " ").Trim();

    // A member's comment stands after it on its line, or else just above it.
    static Declaration Block(string name, string comment, string body, char end, Func<string, IEnumerable<Member>> read)
    {
        var block = new Declaration { Name = name, Comment = comment };
        string above = null;
        string part = $@"(?<above>{CommentPattern})(?<gap>\n\n)?|(?<code>(?:\(.*\)|[^{end}/\s]|[ \t])+){end}?[ \t]*" +
                      $"(?<after>{CommentPattern})?";
        foreach (Match match in Regex.Matches(body, $@"\s*(?:{part})"))
        {
            string own = match.Groups["after"].Success ? Plain(match.Groups["after"].Value) : above;
            above = match.Groups["above"].Success && !match.Groups["gap"].Success
                ? Plain(match.Groups["above"].Value)
                : null;
            if (!match.Groups["code"].Success) continue;
            foreach (Member member in read(match.Groups["code"].Value.Trim()))
            {
                member.Comment = own;
                block.Members.Add(member);
            }
        }
        return block;
    }

    static IEnumerable<Member> Constant(string code)
    {
        string[] sides = code.Split('=');
        yield return new Member { Name = sides[0].Trim(), Value = sides.Length > 1 ? sides[1].Trim() : null };
    }

    IEnumerable<Member> Fields(string code)
    {
        Match callback = Regex.Match(code, @"\(\*(\w+)\)");
        if (callback.Success) return new[] { Variable("void *" + callback.Groups[1].Value) };
        string[] parts = code.Split(',');
        Member first = Variable(parts[0]);
        string type = (first.IsConst ? "const " : "") + first.Type + " ";
        return new[] { first }.Concat(parts.Skip(1).Select(part => Variable(type + part)));
    }

    Declaration Signature(string head, string parameters)
    {
        Member result = Variable(head);
        var members = parameters == "void" ? new List<Member>() : parameters.Split(',').Select(Variable).ToList();
        return new Declaration { Name = result.Name, Result = result, Members = members };
    }

    Member Variable(string code)
    {
        Match match =
            Regex.Match(Regex.Replace(code, @"\b(const|struct)\b", ""), @"^\s*(\w+)([\s*]+)(\w+)(?:\[(\w+)\])?\s*$");
        if (!match.Success) throw new InvalidDataException($"{file}: cannot read: {code}");
        string length = match.Groups[4].Success ? match.Groups[4].Value : null;
        return new Member
        {
            Type = match.Groups[1].Value,
            Stars = match.Groups[2].Value.Count(c => c == '*'),
            Name = match.Groups[3].Value,
            Length = length != null && Defines.ContainsKey(length) ? Defines[length] : length,
            IsConst = code.Contains("const "),
        };
    }
}
