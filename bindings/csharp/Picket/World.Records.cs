using System;
using System.Collections.Generic;

namespace Picket
{
    // What C# keeps for one agent.
    internal sealed class AgentRecord
    {
        const int MostRunners = Native.PK_MAX_TREE_NODES;

        public readonly AgentId Id;
        public readonly List<object> Attached = new List<object>();
        public readonly List<Runner> Runners = new List<Runner>();
        public Dictionary<Type, object> Boards = new Dictionary<Type, object>();
        public Action<AwarenessChange> AwarenessChanged;
        public ITreeRoot Tree;

        // Of the last load: the parts that it has yet to take up, why, and the resets that have been reported.
        public readonly List<SavedPart> Waiting = new List<SavedPart>();
        public string WaitsFor;
        public readonly List<string> Reported = new List<string>();
        public bool Warned;

        public AgentRecord(AgentId id) { Id = id; }

        public Runner RunnerAt(Agent self, int index)
        {
            if (index >= MostRunners) throw new LoadFault("the save is corrupted");
            while (Runners.Count <= index) Runners.Add(new Runner(self, Runners.Count));
            return Runners[index];
        }

        // For a load, which knows the board's type only at run time.
        public object BoardOf(Type type)
        {
            if (Boards.TryGetValue(type, out object board)) return board;
            if (TypePlan.Of(type).Form != Form.Fields || type.IsAbstract ||
                type.GetConstructor(Type.EmptyTypes) == null)
                throw new LoadFault($"the type {TypePlan.Spoken(type)} can no longer be a board");
            return Boards[type] = Activator.CreateInstance(type);
        }

        // Lets go of what runs, for a load. None of the game's code is called.
        public void Abandon()
        {
            foreach (Runner runner in Runners) runner.Abandon();
            if (Waiting.Exists(part => part.IsNew)) Tree = null;
            Waiting.Clear();
            Reported.Clear();
            Warned = false;
        }
    }

    public sealed unsafe partial class World
    {
        readonly Dictionary<ulong, AgentRecord> records = new Dictionary<ulong, AgentRecord>();
        readonly List<AgentId> departing = new List<AgentId>();

        internal AgentRecord FindRecord(AgentId agent) =>
            records.TryGetValue(agent.Bits, out AgentRecord record) ? record : null;

        internal AgentRecord RecordOf(AgentId agent)
        {
            AgentRecord record = FindRecord(agent);
            if (record != null) return record;
            Check(Native.agent_get_pose(Handle, agent, out AgentPose pose));
            return records[pose.Agent.Bits] = new AgentRecord(pose.Agent);
        }

        // Its record lasts until the events about its removal have been raised.
        internal void MayDepart(AgentId agent) => departing.Add(agent);

        void ForgetDeparted()
        {
            foreach (AgentId agent in departing)
                if (!Native.pk_agent_exists(handle, agent)) records.Remove(agent.Bits);
            departing.Clear();
        }
    }
}
