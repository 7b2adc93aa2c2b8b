using System;
using System.Collections;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;

namespace Picket
{
    // How a value is written. The numbers are in saves.
    internal enum Form : byte
    {
        Unsaveable,
        Primitive,
        Text,
        Nullable,
        Fields,
        Array,
        // By its items, since hash codes and private fields differ between runs and runtimes.
        Collection,
        // A collection's enumerator, as the collection and a count of the items that it has passed.
        Cursor,
        Delegate,
    }

    // Marks Picket's classes that belong to a running tree, and so are copied even if the game holds them too.
    internal interface ITreePart { }

    // What reflection says about one type, worked out once.
    internal sealed class TypePlan
    {
        const BindingFlags Declared =
            BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

        static readonly ConcurrentDictionary<Type, TypePlan> plans = new ConcurrentDictionary<Type, TypePlan>();
        static readonly Dictionary<Type, string> adders = new Dictionary<Type, string>
        {
            [typeof(List<>)] = "Add",
            [typeof(Dictionary<,>)] = "Add",
            [typeof(HashSet<>)] = "Add",
            [typeof(Queue<>)] = "Enqueue",
            [typeof(Stack<>)] = "Push",
        };

        public readonly Type Type;
        public readonly Form Form;
        public readonly bool IsValue, IsTreePart;
        // Of a primitive, or of an enum's storage.
        public readonly TypeCode Code;
        // Base classes' come first. Those that a class has from the runtime or the engine are left out.
        public readonly FieldInfo[] Fields;
        public readonly string[] Names;
        TypePlan[] fieldPlans, itemPlans;
        ulong? fingerprint;

        public static TypePlan Of(Type type) => plans.GetOrAdd(type, key => new TypePlan(key));

        TypePlan(Type type)
        {
            Type = type;
            IsValue = type.IsValueType;
            Code = Type.GetTypeCode(type);
            Type item = type.IsArray ? type.GetElementType() : type;
            IsTreePart = typeof(ITreePart).IsAssignableFrom(item) || item == typeof(Value);
            var fields = new List<FieldInfo>();
            for (Type owner = type; owner != null; owner = owner.BaseType)
                if (!IsForeign(owner) || IsPlainData(owner))
                    fields.InsertRange(0, owner.GetFields(Declared).Where(field => !field.IsNotSerialized)
                        .OrderBy(field => field.Name, StringComparer.Ordinal));
            Fields = fields.ToArray();
            Names = new string[Fields.Length];
            for (int i = 0; i < Names.Length; i++)
                Names[i] = Names.Contains(Fields[i].Name)
                    ? Fields[i].DeclaringType.Name + "." + Fields[i].Name
                    : Fields[i].Name;
            Form = Classify();
        }

        public TypePlan[] FieldPlans =>
            fieldPlans ?? (fieldPlans = Array.ConvertAll(Fields, field => Of(field.FieldType)));

        // Of an array, a nullable or a collection. A dictionary has two: its keys' and its values'.
        public TypePlan[] ItemPlans => itemPlans ?? (itemPlans =
            Array.ConvertAll(Type.IsArray ? new[] { Type.GetElementType() } : Type.GetGenericArguments(), Of));

        // Of the code that gives its fields their meaning: an iterator's body, or a tree's GetRootNode. Else zero.
        public ulong Fingerprint => fingerprint ?? (fingerprint = CodeFingerprint.Of(
            typeof(ITreeRoot).IsAssignableFrom(Type) ? Method("GetRootNode")
            : IsGenerated(Type) && !IsForeign(Type) ? Method("MoveNext") : null)).Value;

        MethodInfo Method(string name) =>
            Type.GetMethod(name, Declared & ~BindingFlags.DeclaredOnly, null, Type.EmptyTypes, null);

        public MethodInfo Adder => Type.GetMethod(adders[Type.GetGenericTypeDefinition()]);

        // The field of a cursor that holds its collection.
        public FieldInfo Source => Fields.First(field => IsCollection(field.FieldType));

        Form Classify()
        {
            if (Type.IsPointer || Type == typeof(World) || Type == typeof(IntPtr) || Type == typeof(UIntPtr))
                return Form.Unsaveable;
            if (Type.IsPrimitive || Type.IsEnum || Type == typeof(decimal)) return Form.Primitive;
            if (Type == typeof(string)) return Form.Text;
            if (Type.IsArray) return Form.Array;
            if (Nullable.GetUnderlyingType(Type) != null) return Form.Nullable;
            if (typeof(Delegate).IsAssignableFrom(Type)) return Form.Delegate;
            if (IsCollection(Type)) return Form.Collection;
            if (IsValue && IsForeign(Type) && Type.IsNested && typeof(IEnumerator).IsAssignableFrom(Type) &&
                Fields.Any(field => IsCollection(field.FieldType))) return Form.Cursor;
            for (Type owner = Type; owner != null; owner = owner.BaseType)
                if (IsForeign(owner) && (!IsPlainData(owner) || IsCollection(owner))) return Form.Unsaveable;
            return Fields.Any(field => field.FieldType.IsPointer || field.IsDefined(typeof(FixedBufferAttribute)))
                ? Form.Unsaveable
                : Form.Fields;
        }

        static bool IsCollection(Type type) =>
            type.IsGenericType && adders.ContainsKey(type.GetGenericTypeDefinition());

        // Whether it is the runtime's or the engine's.
        public static bool IsForeign(Type type) =>
            Regex.IsMatch(type.Namespace ?? "", @"^(System|Microsoft|Mono|Unity|UnityEngine|UnityEditor)(\.|$)");

        // The foreign types whose fields are all that there is to them.
        static bool IsPlainData(Type type) =>
            type.IsValueType || type == typeof(object) || type == typeof(ValueType) ||
            type.Namespace == "System.Linq" || type.Namespace == "System.Collections.Generic" ||
            type.Namespace == "System" &&
                (typeof(IEnumerator).IsAssignableFrom(type) || type.Name.StartsWith("Tuple`") ||
                 type.Name.Contains("ArrayEnumerator")) ||
            (type.DeclaringType ?? type) == typeof(Random) || typeof(StringComparer).IsAssignableFrom(type);

        static bool IsGenerated(Type type) => type.Name.StartsWith("<", StringComparison.Ordinal);

        // The name in the source: a compiler turns the local `shots` into something like `<shots>5__1`.
        public static string Spoken(string name)
        {
            Match inner = Regex.Match(name, @"<(\w+)>");
            return inner.Success ? inner.Groups[1].Value : name.Split('`')[0];
        }

        public static string Spoken(Type type) =>
            !IsGenerated(type) || !type.IsNested ? Spoken(type.Name)
            : type.Name[1] == '>' ? Spoken(type.DeclaringType)
            : Spoken(type.DeclaringType) + "." + Spoken(type.Name);

        public string Describe(string field) => Spoken(Type) + "." + Spoken(field);
    }
}
