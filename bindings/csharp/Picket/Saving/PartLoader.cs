using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.Serialization;

namespace Picket
{
    // How much of what an agent waits for is taken up.
    internal enum LoadScope
    {
        Boards,
        // The trees too, but only to report those that cannot be loaded. The game may yet attach other objects.
        TryTrees,
        All,
    }

    // Gives an agent the parts of a save, and reports what it cannot.
    internal static class PartLoader
    {
        // Makes the agent wait for the part. Its board or tree exists from now on, for other parts to refer to.
        public static void Expect(World world, SavedPart part, Dictionary<Type, object> oldBoards)
        {
            AgentRecord record = world.RecordOf(part.Agent);
            try
            {
                if (part.Kind == PartKind.Runner)
                    record.RunnerAt(world[part.Agent], part.Runner).Mode = RunnerMode.Waiting;
                else if (part.Kind != PartKind.WholeBoard)
                    Prepare(record, part, part.Graph.GetRoot(part.Number, out _).Plan.Type, oldBoards);
                record.Waiting.Add(part);
            }
            catch (LoadFault fault) { Report(world, record, fault, part.IsBoard ? "a board" : ForeignNode.TreeRoot); }
        }

        static void Prepare(AgentRecord record, SavedPart part, Type type, Dictionary<Type, object> oldBoards)
        {
            if (part.Kind == PartKind.Board)
            {
                if (oldBoards != null && oldBoards.TryGetValue(type, out object board)) record.Boards[type] = board;
                record.BoardOf(type);
            }
            else if (record.Tree?.GetType() != type)
            {
                if (type.IsAbstract || !typeof(ITreeRoot).IsAssignableFrom(type))
                    throw new LoadFault($"the type {TypePlan.Spoken(type)} has changed since the save");
                record.Tree = (ITreeRoot)FormatterServices.GetUninitializedObject(type);
                part.IsNew = true;
            }
        }

        // What needs an object that the game has not yet attached goes on waiting, with the trees after it.
        public static void Load(World world, AgentRecord record, LoadScope scope)
        {
            bool blocked = false;
            for (int i = 0; i < record.Waiting.Count; i++)
            {
                SavedPart part = record.Waiting[i];
                if (!part.IsBoard && (blocked || scope == LoadScope.Boards)) continue;
                bool keep = part.IsBoard || scope == LoadScope.All;
                int mark = part.Graph.Mark;
                try
                {
                    if (LoadPart(world, record, part, keep))
                    {
                        record.Waiting.RemoveAt(i--);
                        continue;
                    }
                }
                catch (LoadFault fault) when (fault.IsTemporary)
                {
                    record.WaitsFor = fault.Message;
                    blocked = true;
                }
                part.Graph.ForgetSince(mark);
            }
        }

        // Whether the part is done with. Without `keep`, only one that has a fault is.
        static bool LoadPart(World world, AgentRecord record, SavedPart part, bool keep)
        {
            if (part.Kind == PartKind.Board || part.Kind == PartKind.Tree) return LoadFields(world, record, part, keep);
            object value = null;
            try { value = part.Graph.Get(part.Number); }
            catch (LoadFault fault) when (!fault.IsTemporary)
            {
                Report(world, record, fault, part.IsBoard ? "a board" : "a C# node");
            }
            if (value != null && !keep) return false;
            if (part.Kind == PartKind.Runner)
                record.Runners[part.Runner].Resume(value as SavedRunner);
            else if (value != null)
                record.Boards[value.GetType()] = value;
            return true;
        }

        // A field that cannot be loaded keeps the value that it has.
        static bool LoadFields(World world, AgentRecord record, SavedPart part, bool keep)
        {
            SavedType saved = part.Graph.GetRoot(part.Number, out int[] numbers);
            TypePlan plan = saved.Plan;
            var values = new List<KeyValuePair<FieldInfo, object>>();
            var faults = new List<LoadFault>();
            int root = part.IsBoard ? -1 : Array.IndexOf(saved.Names, "root");
            if (root >= 0 && CodeFingerprint.Differ(saved.Fingerprint, plan.Fingerprint))
                part.Graph.Refuse(numbers[root],
                    new LoadFault("its code has changed since the save", plan.Describe("GetRootNode")));
            bool isWhole = true;
            for (int i = 0; i < numbers.Length; i++)
                try { values.Add(ReadField(part.Graph, plan, saved.Names[i], numbers[i])); }
                catch (LoadFault fault) when (!fault.IsTemporary)
                {
                    fault.Field = fault.Field ?? plan.Describe(saved.Names[i]);
                    faults.Add(fault);
                    isWhole &= i == root || Array.IndexOf(plan.Names, saved.Names[i]) < 0;
                }
            foreach (string added in plan.Names)
            {
                if (Array.IndexOf(saved.Names, added) >= 0) continue;
                faults.Add(new LoadFault("it is not in the save", plan.Describe(added)));
                isWhole = false;
            }
            foreach (LoadFault fault in faults) Report(world, record, fault, null);
            if (!keep) return false;

            object target = part.IsBoard ? record.BoardOf(plan.Type) : record.Tree;
            if (!part.IsBoard) record.Tree.DropRoot();
            foreach (KeyValuePair<FieldInfo, object> value in values) value.Key.SetValue(target, value.Value);
            if (part.IsNew && !isWhole) record.Tree = null;
            return true;
        }

        static KeyValuePair<FieldInfo, object> ReadField(GraphReader graph, TypePlan plan, string name, int number)
        {
            int index = Array.IndexOf(plan.Names, name);
            if (index < 0) throw new LoadFault("the program no longer has it");
            FieldInfo field = plan.Fields[index];
            object value = graph.Get(number);
            TypePlan declared = plan.FieldPlans[index];
            bool fits = value == null
                ? !declared.IsValue || declared.Form == Form.Nullable
                : (Nullable.GetUnderlyingType(field.FieldType) ?? field.FieldType).IsInstanceOfType(value);
            return fits
                ? new KeyValuePair<FieldInfo, object>(field, value)
                : throw new LoadFault("its type has changed since the save");
        }

        // A tree and its runner share their nodes, and so their faults: each is reported once.
        static void Report(World world, AgentRecord record, LoadFault fault, string otherwise)
        {
            string name = fault.Field ?? otherwise, line = name + fault.Message;
            if (record.Reported.Contains(line)) return;
            record.Reported.Add(line);
            world.Report(EventKind.Reset, record.Id, name, fault.Message);
        }
    }
}
