using System;
using System.Collections;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.Serialization;

namespace Picket
{
    // Makes the objects of a saved graph as they are asked for, each once, so that shared ones stay shared. No
    // constructor of the game's runs. What cannot be made throws LoadFault.
    internal sealed class GraphReader
    {
        const int Deepest = 500;
        const BindingFlags AnyMethod = BindingFlags.Instance | BindingFlags.Static | BindingFlags.Public |
                                       BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

        public readonly byte[] Bytes;
        readonly World world;
        readonly MemoryStream stream;
        readonly BinaryReader input;
        readonly SavedType[] types;
        readonly long[] starts;
        readonly object[] made;
        readonly List<int> madeInOrder = new List<int>();
        int depth;

        public GraphReader(World world, byte[] bytes)
        {
            this.world = world;
            Bytes = bytes;
            input = new BinaryReader(stream = new MemoryStream(bytes, false));
            types = new SavedType[input.ReadLength()];
            for (int i = 0; i < types.Length; i++) types[i] = new SavedType(input, types);
            starts = new long[input.ReadLength() + 1];
            for (int i = 1; i < starts.Length; i++) starts[i] = starts[i - 1] + input.ReadCount();
            for (int i = 0; i < starts.Length; i++) starts[i] += stream.Position;
            made = new object[starts.Length];
        }

        // What is made after a mark can be forgotten again, so that nothing half made is used later.
        public int Mark => madeInOrder.Count;

        public void ForgetSince(int mark)
        {
            for (int i = mark; i < madeInOrder.Count; i++) made[madeInOrder[i]] = null;
            madeInOrder.RemoveRange(mark, madeInOrder.Count - mark);
        }

        // Makes every later request for the object fail.
        public void Refuse(int number, LoadFault fault)
        {
            if (number != 0) made[number] = fault;
        }

        public object Get(int number)
        {
            int mark = Mark;
            depth = 0;
            try { return Read(number); }
            catch (Exception error)
            {
                ForgetSince(mark);
                throw AsFault(error);
            }
        }

        static LoadFault AsFault(Exception error) =>
            error as LoadFault ?? new LoadFault("it could not be loaded: " + (error.InnerException ?? error).Message);

        // The type of a board or a tree, and the number of each of its saved fields' values.
        public SavedType GetRoot(int number, out int[] values)
        {
            try
            {
                stream.Position = starts[number - 1] + 1;
                SavedType type = ReadType();
                input.ReadUInt64();
                values = new int[type.Names.Length];
                for (int i = 0; i < values.Length; i++) values[i] = input.ReadCount();
                type.Locate();
                return type;
            }
            catch (Exception error) { throw AsFault(error); }
        }

        SavedType ReadType() => types[input.ReadCount()];

        object Read(int number)
        {
            if (number == 0) return null;
            if (made[number] != null) return made[number] is LoadFault fault ? throw fault : made[number];
            if (++depth > Deepest) throw new LoadFault($"it is nested more than {Deepest} objects deep");
            long back = stream.Position;
            stream.Position = starts[number - 1];
            var kind = (EntryKind)input.ReadByte();
            object value = kind == EntryKind.Copy ? ReadBody(ReadType(), number) : ReadReference(kind);
            if ((kind == EntryKind.Copy || kind == EntryKind.Method) && made[number] == null) Keep(number, value);
            stream.Position = back;
            depth--;
            return value;
        }

        // An object is kept before its fields are read, since they may lead back to it.
        T Keep<T>(int number, T value)
        {
            if (number == 0) return value;
            made[number] = value;
            madeInOrder.Add(number);
            return value;
        }

        object ReadReference(EntryKind kind)
        {
            switch (kind)
            {
                case EntryKind.World: return world;
                case EntryKind.WorldContext: return world.Context;
                case EntryKind.Method: return ReadMethod();
                case EntryKind.Runner:
                    Agent runs = world[new AgentId(input.ReadUInt64())];
                    return runs.Exists ? world.RecordOf(runs).RunnerAt(runs, input.ReadCount()) : null;
                case EntryKind.Shared:
                    string name = input.ReadString();
                    return world.FindShared(name) ?? throw new LoadFault($"nothing is shared as '{name}'", null, true);
                case EntryKind.Member:
                    string field = input.ReadString();
                    int element = input.ReadCount();
                    object holder = Read(input.ReadCount());
                    return References.GetMember(holder, field, element) ?? throw new LoadFault("it was the game's " +
                        (field == "" ? $"element {element} of a list" : TypePlan.Of(holder.GetType()).Describe(field)) +
                        ", which is now empty");
                default: return ReadAgentsObject(kind, ReadType().Plan.Type, world[new AgentId(input.ReadUInt64())]);
            }
        }

        object ReadAgentsObject(EntryKind kind, Type type, Agent agent)
        {
            if (!agent.Exists) throw new LoadFault($"{agent}, which had the {TypePlan.Spoken(type)}, is gone");
            AgentRecord record = world.RecordOf(agent);
            if (kind == EntryKind.Board) return record.BoardOf(type);
            if (kind == EntryKind.Tree)
                return record.Tree ?? throw new LoadFault($"the {TypePlan.Spoken(type)} could not be loaded");
            return record.Attached.Find(each => each.GetType() == type) ??
                record.Attached.Find(type.IsInstanceOfType) ??
                throw new LoadFault($"no {TypePlan.Spoken(type)} is attached to {agent}", null, true);
        }

        // `inline` is null for a reference.
        object ReadValue(SavedType inline, Type declared)
        {
            if (inline != null) return ReadBody(inline, 0);
            object value = Read(input.ReadCount());
            return value == null || declared.IsInstanceOfType(value)
                ? value
                : throw new LoadFault("its type has changed since the save");
        }

        object ReadItem(SavedType container, int part)
        {
            TypePlan declared = container.Plan.ItemPlans[part];
            return ReadValue(declared.IsValue ? container.Part(part) : null, declared.Type);
        }

        object ReadBody(SavedType saved, int number)
        {
            int[] order = saved.Match();
            TypePlan plan = saved.Plan;
            switch (plan.Form)
            {
                case Form.Primitive:
                    object primitive = input.ReadPrimitive(plan.Code);
                    return plan.Type.IsEnum ? Enum.ToObject(plan.Type, primitive) : primitive;
                case Form.Text: return input.ReadString();
                case Form.Nullable: return input.ReadBoolean() ? ReadItem(saved, 0) : null;
                case Form.Array: return ReadArray(saved, number);
                case Form.Collection: return ReadCollection(saved, number);
                case Form.Cursor: return ReadCursor(plan);
                case Form.Delegate: return ReadDelegate(plan.Type, number);
                default:
                    object blank = Keep(number, FormatterServices.GetUninitializedObject(plan.Type));
                    return ReadFields(saved, order, blank);
            }
        }

        object ReadFields(SavedType saved, int[] order, object value)
        {
            TypePlan plan = saved.Plan;
            int i = 0;
            try
            {
                for (; i < order.Length; i++)
                {
                    FieldInfo field = plan.Fields[order[i]];
                    field.SetValue(value, ReadValue(saved.InlineType(i), field.FieldType));
                }
            }
            catch (LoadFault fault) when (fault.Field == null && !TypePlan.IsForeign(plan.Type))
            {
                fault.Field = plan.Describe(saved.Names[i]);
                throw;
            }
            return value;
        }

        Array ReadArray(SavedType saved, int number)
        {
            var lengths = new int[saved.Plan.Type.GetArrayRank()];
            long count = 1;
            for (int axis = 0; axis < lengths.Length; axis++)
                if ((count *= lengths[axis] = input.ReadCount()) > stream.Length)
                    throw new InvalidDataException("an array is longer than the data");
            Array array = Keep(number, Array.CreateInstance(saved.Plan.ItemPlans[0].Type, lengths));
            for (var at = new int[lengths.Length]; count > 0; count--)
            {
                array.SetValue(ReadItem(saved, 0), at);
                for (int axis = at.Length - 1; axis >= 0 && ++at[axis] == lengths[axis]; axis--) at[axis] = 0;
            }
            return array;
        }

        object ReadCollection(SavedType saved, int number)
        {
            TypePlan plan = saved.Plan;
            object comparer = Read(input.ReadCount());
            object collection = Keep(number,
                comparer == null ? Activator.CreateInstance(plan.Type) : Activator.CreateInstance(plan.Type, comparer));
            var item = new object[plan.ItemPlans.Length];
            MethodInfo add = collection is IList || collection is IDictionary ? null : plan.Adder;
            for (int count = input.ReadLength(); count > 0; count--)
            {
                for (int part = 0; part < item.Length; part++) item[part] = ReadItem(saved, part);
                if (collection is IList list)
                    list.Add(item[0]);
                else if (collection is IDictionary dictionary)
                    dictionary.Add(item[0], item[1]);
                else
                    add.Invoke(collection, item);
            }
            return collection;
        }

        object ReadCursor(TypePlan plan)
        {
            object source = Read(input.ReadCount());
            int passed = input.ReadCount();
            if (source == null) return Activator.CreateInstance(plan.Type);
            if (source is IDictionary dictionary && plan.Type.DeclaringType.IsNested)
                source = plan.Type.DeclaringType.Name == "KeyCollection" ? dictionary.Keys : dictionary.Values;
            var cursor = (IEnumerator)source.GetType().GetMethod("GetEnumerator").Invoke(source, null);
            for (; passed > 0; passed--)
                if (!cursor.MoveNext()) throw new LoadFault("the collection that it loops over is now shorter");
            return cursor;
        }

        object ReadDelegate(Type type, int number)
        {
            Delegate all = null;
            for (int count = input.ReadLength(); count > 0; count--)
            {
                var method = (MethodInfo)Read(input.ReadCount());
                object target = Read(input.ReadCount());
                all = Delegate.Combine(all, target == null
                    ? method.CreateDelegate(type)
                    : method.CreateDelegate(type, target));
            }
            // Its target may hold it, and has then made it already.
            return made[number] ?? all;
        }

        // The runtime's own methods are refused, so that a save cannot name one that touches files or processes.
        MethodInfo ReadMethod()
        {
            Type owner = ReadType().Plan.Type;
            string name = input.ReadString();
            ulong fingerprint = input.ReadUInt64();
            Type[] arguments = ReadTypes(), parameters = ReadTypes();
            if (TypePlan.IsForeign(owner) && owner.Namespace != "System.Linq")
                throw new LoadFault(
                    $"a delegate to {TypePlan.Spoken(owner)}.{name} cannot be saved; call it from a lambda");
            foreach (MethodInfo candidate in owner.GetMember(name, MemberTypes.Method, AnyMethod).Cast<MethodInfo>())
            {
                if (candidate.GetGenericArguments().Length != arguments.Length) continue;
                MethodInfo method = arguments.Length == 0 ? candidate : candidate.MakeGenericMethod(arguments);
                if (!method.GetParameters().Select(each => each.ParameterType)
                    .Select(each => each.IsByRef ? each.GetElementType() : each).SequenceEqual(parameters)) continue;
                if (fingerprint == 0 || !CodeFingerprint.Differ(fingerprint, CodeFingerprint.Of(method))) return method;
            }
            throw new LoadFault($"the code of {TypePlan.Of(owner).Describe(name)} has changed since the save");
        }

        Type[] ReadTypes()
        {
            var list = new Type[input.ReadLength()];
            for (int i = 0; i < list.Length; i++) list[i] = ReadType().Plan.Type;
            return list;
        }
    }
}
