using System;
using System.Collections.Generic;

namespace Picket
{
    // What C# keeps for one agent. None of it is saved.
    internal sealed class AgentRecord
    {
        public readonly List<object> Attached = new List<object>();
        public readonly Dictionary<Type, object> Boards = new Dictionary<Type, object>();
        public readonly List<Runner> Runners = new List<Runner>();
        public Action<AwarenessChange> AwarenessChanged;
        public ITreeRoot Tree;
        public bool WarnedOfNoTree;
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
            return records[pose.Agent.Bits] = new AgentRecord();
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
