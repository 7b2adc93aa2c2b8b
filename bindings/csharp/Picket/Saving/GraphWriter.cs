using System;
using System.Collections;
using System.Collections.Generic;
using System.IO;
using System.Reflection;

namespace Picket
{
    // Writes objects and all that they lead to, by reflection: a table of types, then one entry for each object.
    // Nothing fails here. What cannot be saved is written as such, and GraphReader says so if a tree needs it.
    internal sealed class GraphWriter
    {
        public readonly References References = new References();
        readonly World world;
        readonly Dictionary<object, int> numbers = new Dictionary<object, int>(SameObject.Comparer);
        readonly Dictionary<string, int> textNumbers = new Dictionary<string, int>();
        readonly Dictionary<TypePlan, int> typeNumbers = new Dictionary<TypePlan, int>();
        readonly Dictionary<MethodInfo, int> methodNumbers = new Dictionary<MethodInfo, int>();
        readonly List<object> objects = new List<object>();
        readonly List<TypePlan> types = new List<TypePlan>();
        readonly List<int> sizes = new List<int>();
        readonly MemoryStream entries = new MemoryStream();
        readonly BinaryWriter output;

        public GraphWriter(World world)
        {
            this.world = world;
            output = new BinaryWriter(entries);
        }

        // The object's number, from 1; null is 0. Equal texts share one.
        public int Add(object value)
        {
            if (value == null) return 0;
            var text = value as string;
            if (text != null ? textNumbers.TryGetValue(text, out int number) : numbers.TryGetValue(value, out number))
                return number;
            objects.Add(value);
            return text != null ? textNumbers[text] = objects.Count : numbers[value] = objects.Count;
        }

        public void Write(BinaryWriter into)
        {
            for (int i = 0; i < objects.Count; i++)
            {
                long start = entries.Position;
                WriteEntry(objects[i]);
                sizes.Add((int)(entries.Position - start));
            }
            for (int i = 0; i < types.Count; i++) AddPartsOf(types[i]);
            into.WriteCount(types.Count);
            foreach (TypePlan type in types) WriteType(into, type);
            into.WriteCount(sizes.Count);
            foreach (int size in sizes) into.WriteCount(size);
            into.Write(entries.GetBuffer(), 0, (int)entries.Length);
        }

        // Lets go of the game's objects, and keeps the room for the next snapshot.
        public void Clear()
        {
            References.Clear();
            numbers.Clear();
            textNumbers.Clear();
            typeNumbers.Clear();
            methodNumbers.Clear();
            objects.Clear();
            types.Clear();
            sizes.Clear();
            entries.SetLength(0);
        }

        int NumberOf(TypePlan plan)
        {
            if (typeNumbers.TryGetValue(plan, out int number)) return number;
            types.Add(plan);
            return typeNumbers[plan] = types.Count - 1;
        }

        int NumberOf(Type type) => NumberOf(TypePlan.Of(type));

        // What its name is made of, and the types of its values that are written in line.
        void AddPartsOf(TypePlan plan)
        {
            foreach (Type part in PartsOf(plan.Type)) NumberOf(part);
            if (HasLayout(plan))
                foreach (TypePlan field in plan.FieldPlans)
                    if (field.IsValue) NumberOf(field);
        }

        static bool HasLayout(TypePlan plan) => plan.Form == Form.Fields && !plan.Type.ContainsGenericParameters;

        static List<Type> PartsOf(Type type)
        {
            var parts = new List<Type>();
            if (type.IsArray) parts.Add(type.GetElementType());
            if (!type.IsConstructedGenericType) return parts;
            parts.Add(type.GetGenericTypeDefinition());
            parts.AddRange(type.GetGenericArguments());
            return parts;
        }

        void WriteType(BinaryWriter into, TypePlan plan)
        {
            Type type = plan.Type;
            TypeKind kind =
                type.IsArray ? TypeKind.Array : type.IsConstructedGenericType ? TypeKind.Generic : TypeKind.Named;
            into.Write((byte)kind);
            into.Write((byte)plan.Form);
            into.Write(kind == TypeKind.Named ? type.Assembly.GetName().Name : "");
            into.Write(kind == TypeKind.Named ? type.FullName : "");
            into.WriteCount(type.IsArray ? type.GetArrayRank() : (int)plan.Code);
            List<Type> parts = PartsOf(type);
            into.WriteCount(parts.Count);
            foreach (Type part in parts) into.WriteCount(NumberOf(part));
            into.Write(HasLayout(plan) ? plan.Fingerprint : 0);
            into.WriteCount(HasLayout(plan) ? plan.Fields.Length : 0);
            for (int i = 0; HasLayout(plan) && i < plan.Fields.Length; i++)
            {
                into.Write(plan.Names[i]);
                into.WriteCount(plan.FieldPlans[i].IsValue ? NumberOf(plan.FieldPlans[i]) + 1 : 0);
            }
        }

        void WriteEntry(object value)
        {
            TypePlan plan = TypePlan.Of(value.GetType());
            if (value == world)
                output.Write((byte)EntryKind.World);
            else if (value == world.Context)
                output.Write((byte)EntryKind.WorldContext);
            else if (value is Callee callee)
                WriteMethod(callee.Method);
            else if (value is Runner runner && runner.Self.World == world)
            {
                output.Write((byte)EntryKind.Runner);
                output.Write(runner.Self.Id.Bits);
                output.WriteCount(runner.Index);
            }
            else if (References.TryFind(value, plan, out Reference reference))
                WriteReference(value, plan, reference);
            else
            {
                output.Write((byte)EntryKind.Copy);
                output.WriteCount(NumberOf(plan));
                WriteBody(plan, value);
            }
        }

        void WriteReference(object value, TypePlan plan, Reference reference)
        {
            output.Write((byte)reference.Kind);
            if (reference.Kind == EntryKind.Shared)
                output.Write(reference.Name);
            else if (reference.Kind == EntryKind.Member)
            {
                output.Write(reference.Name);
                output.WriteCount(reference.Element);
                output.WriteCount(Add(reference.Holder));
            }
            else
            {
                output.WriteCount(NumberOf(plan));
                output.Write(reference.Agent.Bits);
                if (reference.Kind == EntryKind.Attached) return;
                foreach (FieldInfo field in plan.Fields) output.WriteCount(Add(field.GetValue(value)));
            }
        }

        // A value in a field or an element that is declared as `declared`.
        void WriteValue(TypePlan declared, object value)
        {
            if (declared.IsValue)
                WriteBody(declared, value);
            else
                output.WriteCount(Add(value));
        }

        void WriteBody(TypePlan plan, object value)
        {
            switch (plan.Form)
            {
                case Form.Primitive: output.WritePrimitive(plan.Code, value); break;
                case Form.Text: output.Write((string)value); break;
                case Form.Nullable:
                    output.Write(value != null);
                    if (value != null) WriteBody(plan.ItemPlans[0], value);
                    break;
                case Form.Fields:
                    TypePlan[] declared = plan.FieldPlans;
                    for (int i = 0; i < declared.Length; i++) WriteValue(declared[i], plan.Fields[i].GetValue(value));
                    break;
                case Form.Array: WriteArray(plan, (Array)value); break;
                case Form.Collection: WriteCollection(plan, (IEnumerable)value); break;
                case Form.Cursor: WriteCursor(plan, value); break;
                case Form.Delegate: WriteDelegate((Delegate)value); break;
            }
        }

        void WriteArray(TypePlan plan, Array array)
        {
            for (int axis = 0; axis < array.Rank; axis++) output.WriteCount(array.GetLength(axis));
            if (plan.ItemPlans[0].Type.IsPointer) return;
            foreach (object item in array) WriteValue(plan.ItemPlans[0], item);
        }

        void WriteCollection(TypePlan plan, IEnumerable collection)
        {
            PropertyInfo property = plan.Type.GetProperty("Comparer");
            object comparer = property?.GetValue(collection);
            bool isDefault = comparer == null ||
                comparer.Equals(property.GetValue(Activator.CreateInstance(plan.Type)));
            output.WriteCount(isDefault ? 0 : Add(comparer));
            var items = new List<object>();
            if (collection is IDictionary dictionary)
                foreach (DictionaryEntry entry in dictionary) items.AddRange(new[] { entry.Key, entry.Value });
            else
                foreach (object item in collection) items.Add(item);
            if (plan.Type.GetGenericTypeDefinition() == typeof(Stack<>)) items.Reverse();
            output.WriteCount(items.Count / plan.ItemPlans.Length);
            for (int i = 0; i < items.Count; i++) WriteValue(plan.ItemPlans[i % plan.ItemPlans.Length], items[i]);
        }

        // A loop that is over may leave its cursor behind, on a collection that has changed since. That is saved empty.
        void WriteCursor(TypePlan plan, object cursor)
        {
            var source = (IEnumerable)plan.Source.GetValue(cursor);
            int passed = 0;
            if (source != null)
                try
                {
                    foreach (object item in source) passed++;
                    var copy = (IEnumerator)System.Runtime.CompilerServices.RuntimeHelpers.GetObjectValue(cursor);
                    while (copy.MoveNext()) passed--;
                }
                catch (InvalidOperationException) { source = null; }
            output.WriteCount(Add(source));
            output.WriteCount(source == null ? 0 : passed);
        }

        void WriteDelegate(Delegate value)
        {
            Delegate[] calls = value.GetInvocationList();
            output.WriteCount(calls.Length);
            foreach (Delegate call in calls)
            {
                output.WriteCount(NumberOfMethod(call.Method));
                output.WriteCount(Add(call.Target));
            }
        }

        // A MethodInfo that a field holds is not saveable, so a delegate's is wrapped.
        sealed class Callee
        {
            public MethodInfo Method;
        }

        int NumberOfMethod(MethodInfo method) => methodNumbers.TryGetValue(method, out int number)
            ? number
            : methodNumbers[method] = Add(new Callee { Method = method });

        void WriteMethod(MethodInfo method)
        {
            output.Write((byte)EntryKind.Method);
            output.WriteCount(NumberOf(method.DeclaringType ?? typeof(object)));
            output.Write(method.Name);
            output.Write(method.Name[0] == '<' ? CodeFingerprint.Of(method) : 0);
            WriteTypes(method.GetGenericArguments());
            WriteTypes(Array.ConvertAll(method.GetParameters(), parameter => parameter.ParameterType));
        }

        void WriteTypes(Type[] list)
        {
            output.WriteCount(list.Length);
            foreach (Type type in list) output.WriteCount(NumberOf(type.IsByRef ? type.GetElementType() : type));
        }
    }
}
