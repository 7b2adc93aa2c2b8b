using System;
using System.Collections;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace Picket
{
    // How to find an object again, in this world or another.
    internal struct Reference
    {
        public EntryKind Kind;
        public AgentId Agent;
        // A shared object's name, or a member's field. It is empty for an element.
        public string Name;
        public object Holder;
        public int Element;
    }

    internal sealed class SameObject : IEqualityComparer<object>
    {
        public static readonly SameObject Comparer = new SameObject();

        bool IEqualityComparer<object>.Equals(object a, object b) => a == b;
        int IEqualityComparer<object>.GetHashCode(object value) => RuntimeHelpers.GetHashCode(value);
    }

    // The objects that a save must refer to and not copy. A copy of `ctx.Agent.Weapon` would leave the iterator firing
    // a weapon that nobody holds, so what the game's objects hold counts as the game's too.
    internal sealed class References
    {
        const int MemberDepth = 3, MostElements = 256;

        readonly Dictionary<object, Reference> known = new Dictionary<object, Reference>(SameObject.Comparer);
        readonly List<object> holders = new List<object>();
        bool membersAreListed;

        public void Clear()
        {
            known.Clear();
            holders.Clear();
            membersAreListed = false;
        }

        public void Add(object value, Reference reference)
        {
            if (value is string || known.ContainsKey(value)) return;
            known.Add(value, reference);
            if (reference.Kind != EntryKind.Board && reference.Kind != EntryKind.Tree) holders.Add(value);
        }

        public bool TryFind(object value, TypePlan plan, out Reference reference)
        {
            if (!membersAreListed && MayBeMember(value, plan) && !known.ContainsKey(value)) ListMembers();
            return known.TryGetValue(value, out reference);
        }

        static bool MayBeMember(object value, TypePlan plan) =>
            !plan.IsTreePart && !plan.IsValue && plan.Form != Form.Text && plan.Form != Form.Delegate &&
            !(value is World) && !(value is Array array && array.Length == 0) &&
            !(plan.Form == Form.Fields && plan.Fields.Length == 0);

        void ListMembers()
        {
            membersAreListed = true;
            for (int depth = 0, at = 0; depth < MemberDepth; depth++)
                for (int end = holders.Count; at < end; at++)
                    ListMembersOf(holders[at]);
        }

        void ListMembersOf(object holder)
        {
            TypePlan plan = TypePlan.Of(holder.GetType());
            if (IsList(holder, plan))
            {
                var list = (IList)holder;
                if (plan.ItemPlans[0].IsValue || plan.ItemPlans[0].Form == Form.Text) return;
                for (int i = 0; i < Math.Min(list.Count, MostElements); i++) Offer(list[i], holder, "", i);
            }
            else if (plan.Form != Form.Collection)
                for (int i = 0; i < plan.Fields.Length; i++)
                    if (!plan.FieldPlans[i].IsValue && !plan.Fields[i].FieldType.IsPointer)
                        Offer(plan.Fields[i].GetValue(holder), holder, plan.Names[i], 0);
        }

        void Offer(object member, object holder, string field, int element)
        {
            if (member != null && MayBeMember(member, TypePlan.Of(member.GetType())))
                Add(member, new Reference
                {
                    Kind = EntryKind.Member,
                    Holder = holder,
                    Name = field,
                    Element = element
                });
        }

        static bool IsList(object holder, TypePlan plan) =>
            holder is Array array ? array.Rank == 1 : plan.Form == Form.Collection && holder is IList;

        // Null if the holder no longer has it.
        public static object GetMember(object holder, string field, int element)
        {
            TypePlan plan = TypePlan.Of(holder.GetType());
            if (IsList(holder, plan)) return element < ((IList)holder).Count ? ((IList)holder)[element] : null;
            int index = Array.IndexOf(plan.Names, field);
            return index < 0 ? null : plan.Fields[index].GetValue(holder);
        }
    }
}
