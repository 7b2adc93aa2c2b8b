using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;
using Picket;
using static Check;

static class InteropTests
{
    const BindingFlags Any = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static;
    static readonly Assembly Binding = typeof(World).Assembly;

    static Type Named(string name) => Binding.GetType("Picket." + name, true);

    static string Bare(string name) => name.Replace("_", "").ToLowerInvariant();

    static int SizeOf(Type type) =>
        type.IsPointer ? IntPtr.Size : Marshal.SizeOf(type.IsEnum ? Enum.GetUnderlyingType(type) : type);

    public static void EveryStructAndConstantIsAsTheCCompilerHasIt()
    {
        string[][] lines = OutputOf("csharp_layout").Select(line => line.Split(' ')).ToArray();
        foreach (string[] line in lines)
        {
            Type type = Named(line[1]);
            string what = string.Join(" ", line);
            if (line[0] == "struct")
                Equal(int.Parse(line[2]), Marshal.SizeOf(type), what);
            else if (line[0] == "field")
            {
                // An array of structs is a run of fields: points0, points1, points2.
                FieldInfo[] fields = type.GetFields().Where(field => Bare(field.Name) == Bare(line[2])).ToArray();
                if (fields.Length == 0)
                    fields = type.GetFields().Where(field => Regex.IsMatch(field.Name, $@"^{line[2]}\d$")).ToArray();
                Equal(int.Parse(line[3]), (int)Marshal.OffsetOf(type, fields[0].Name), what);
                Equal(int.Parse(line[4]), fields.Sum(field => SizeOf(field.FieldType)), what);
            }
            else
                That(Bare(line[2]).EndsWith(Bare(Enum.GetName(type, Enum.ToObject(type, int.Parse(line[3]))))), what);
        }

        // Counted apart from the generator, so that a struct or a field that it passed over shows.
        MatchCollection structs = Regex.Matches(HeaderText(), @"typedef struct \w+ \{([^}]*)\}");
        Equal(structs.Count, lines.Count(line => line[0] == "struct"));
        int declared = structs.Cast<Match>()
            .Sum(match => Regex.Replace(match.Groups[1].Value, @"\(.*\)", "").Count(",;".Contains));
        Equal(declared, lines.Count(line => line[0] == "field"));
    }

    static string HeaderText() => Regex.Replace(
        string.Concat(new[] { "include", "text/include" }
            .SelectMany(folder => Directory.GetFiles(Path.Combine(Sources, "../..", folder, "picket")))
                .Select(File.ReadAllText)),
        @"/\*[\s\S]*?\*/", "");

    public static void EveryFunctionIsImportedAndFound()
    {
        MethodInfo[] imports = Named("Native").GetMethods(Any)
            .Where(method => method.Attributes.HasFlag(MethodAttributes.PinvokeImpl)).ToArray();
        var declared = Regex.Matches(HeaderText(), @"\nPK_API [^(]*\b(pk_\w+)\([^.)]*\)").Cast<Match>()
            .Select(match => match.Groups[1].Value);
        Story(string.Join(", ", declared.OrderBy(name => name)),
            imports.Select(method => method.Name).OrderBy(name => name));
        IntPtr library = dlopen(Path.Combine(Built, "libpicket_native.so"), 1);
        foreach (MethodInfo import in imports)
            That(dlsym(library, import.Name) != IntPtr.Zero, import.Name + " is exported");
    }

    [DllImport("libdl.so.2")] static extern IntPtr dlopen(string path, int flags);
    [DllImport("libdl.so.2")] static extern IntPtr dlsym(IntPtr library, string name);

    public static void CallbacksAreStaticAndMarkedForAheadOfTimeCompilers()
    {
        var alive = (List<Delegate>)Named("Callbacks").GetField("alive", Any).GetValue(null);
        That(alive.Count > 10, "the callbacks were found");
        foreach (Delegate callback in alive)
        {
            That(callback.Method.IsStatic, callback.Method.Name + " is static");
            CustomAttributeData mark = callback.Method.CustomAttributes.Single(data =>
                data.AttributeType.Name == "MonoPInvokeCallbackAttribute");
            Equal(callback.GetType(), (Type)mark.ConstructorArguments[0].Value);
        }
    }

    public static void OnlyTypesOfNetStandardAreUsed()
    {
        Assembly standard =
            Assembly.Load("netstandard, Version=2.0.0.0, Culture=neutral, PublicKeyToken=cc7b13ffcd2ddd51");
        Equal(new Version(2, 1, 0, 0), standard.GetName().Version);
        That(standard.GetType("System.Web.UI.Page") == null &&
            standard.GetType("System.Reflection.Emit.ModuleBuilder") != null, "it is 2.1");
        const int TypeReferences = 0x01000000;
        for (int row = 1; ; row++)
        {
            Type used;
            try { used = Binding.ManifestModule.ResolveType(TypeReferences + row); }
            catch (ArgumentException) when (row > 50) { return; }
            That(standard.GetType(used.FullName) != null, used.FullName + " is in .NET Standard 2.1");
            That(used.Namespace != "System.Reflection.Emit", "no code is made at run time");
        }
    }

    public static void NoPublicNameClashesWithCommonNamespaces()
    {
        string[] taken =
            ("Action Type Path File Stream Task Random Object Ray Pose Event Light Tree Space Color Time Input Physics " +
                          "Transform Component Vector3 Collider Behaviour Resources Range Index").Split(' ');
        Story("", Binding.GetExportedTypes().Select(type => type.Name).Intersect(taken));
    }
}
