using System;
using System.Collections.Concurrent;
using System.IO;
using System.Linq;

namespace Picket
{
    // Why a saved object cannot be had. It never leaves the binding.
    internal sealed class LoadFault : Exception
    {
        // The innermost field that leads to the object.
        public string Field;
        // The game may still attach or share it.
        public readonly bool IsTemporary;

        public LoadFault(string why, string field = null, bool isTemporary = false) : base(why)
        {
            Field = field;
            IsTemporary = isTemporary;
        }
    }

    // A type as a save describes it, matched to the running program when it is first needed.
    internal sealed class SavedType
    {
        const int DeepestName = 32;
        static readonly ConcurrentDictionary<string, Type> found = new ConcurrentDictionary<string, Type>();

        public readonly ulong Fingerprint;
        public readonly string[] Names;
        readonly SavedType[] table;
        readonly TypeKind kind;
        readonly Form form;
        readonly string assembly, name;
        readonly int rankOrCode;
        readonly int[] parts, inlineTypes;
        TypePlan plan;
        int[] order;

        public SavedType(BinaryReader input, SavedType[] table)
        {
            this.table = table;
            kind = (TypeKind)input.ReadByte();
            form = (Form)input.ReadByte();
            assembly = input.ReadString();
            name = input.ReadString();
            rankOrCode = input.ReadCount();
            parts = new int[input.ReadLength()];
            for (int i = 0; i < parts.Length; i++) parts[i] = input.ReadCount();
            Fingerprint = input.ReadUInt64();
            Names = new string[input.ReadLength()];
            inlineTypes = new int[Names.Length];
            for (int i = 0; i < Names.Length; i++)
            {
                Names[i] = input.ReadString();
                inlineTypes[i] = input.ReadCount();
            }
        }

        public TypePlan Plan => plan ?? Locate();

        // It throws if the program no longer has the type.
        public TypePlan Locate() => plan = plan ?? TypePlan.Of(Resolve(0));

        public SavedType Part(int index) => table[parts[kind == TypeKind.Generic ? index + 1 : index]];

        // Null for a field that holds a reference.
        public SavedType InlineType(int field) => inlineTypes[field] == 0 ? null : table[inlineTypes[field] - 1];

        Type Resolve(int depth)
        {
            if (depth > DeepestName) throw new InvalidDataException("a type's name is nested too deeply");
            if (kind == TypeKind.Named) return Find();
            Type[] types = Array.ConvertAll(parts, part => table[part].Resolve(depth + 1));
            if (kind == TypeKind.Generic) return types[0].MakeGenericType(types.Skip(1).ToArray());
            return rankOrCode == 1 ? types[0].MakeArrayType() : types[0].MakeArrayType(rankOrCode);
        }

        // It loads no assembly. A type that has moved to another one is still found.
        Type Find()
        {
            string key = assembly + ":" + name;
            if (found.TryGetValue(key, out Type type)) return type;
            if (name.IndexOf('[') < 0)
                type = AppDomain.CurrentDomain.GetAssemblies().OrderBy(each => each.GetName().Name != assembly)
                    .Select(each => each.GetType(name)).FirstOrDefault(each => each != null);
            return found[key] = type ?? throw new LoadFault($"the program no longer has the type {name}");
        }

        // For each saved field, its index in the plan. It throws unless a copy can be made as it was saved.
        public int[] Match()
        {
            if (order != null) return order;
            string spoken = TypePlan.Spoken(Plan.Type);
            if (form == Form.Unsaveable)
                throw new LoadFault($"a {spoken} cannot be saved unless it is attached or shared");
            if (form != Plan.Form || form == Form.Primitive && rankOrCode != (int)Plan.Code)
                throw new LoadFault($"the type {spoken} has changed since the save");
            if (form != Form.Fields) return order = Array.Empty<int>();
            int[] matched = Array.ConvertAll(Names, field => Array.IndexOf(Plan.Names, field));
            for (int i = 0; i < matched.Length; i++)
            {
                if (matched[i] < 0) throw new LoadFault("the program no longer has it", Plan.Describe(Names[i]));
                TypePlan now = Plan.FieldPlans[matched[i]];
                if (InlineType(i)?.Plan != (now.IsValue ? now : null))
                    throw new LoadFault("its type has changed since the save", Plan.Describe(Names[i]));
            }
            string added = Plan.Names.Except(Names).FirstOrDefault();
            if (added != null) throw new LoadFault("it is not in the save", Plan.Describe(added));
            if (CodeFingerprint.Differ(Fingerprint, Plan.Fingerprint))
                throw new LoadFault("its code has changed since the save", spoken);
            return order = matched;
        }
    }
}
