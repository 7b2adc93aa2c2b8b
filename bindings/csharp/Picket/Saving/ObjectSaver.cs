using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;

namespace Picket
{
    // The numbers are in saves.
    internal enum PartKind : byte
    {
        Board,
        // A board that is a collection, and so is replaced and not filled in.
        WholeBoard,
        Tree,
        Runner,
    }

    // One thing of an agent's that is loaded as a whole: a board, its BehaviourTree, or a running tree of nodes.
    internal sealed class SavedPart
    {
        public AgentId Agent;
        public PartKind Kind;
        // The object's number in the graph, and a runner's index.
        public int Number, Runner;
        public GraphReader Graph;
        // A tree that the load made, which has no values of its own to fall back on.
        public bool IsNew;

        public bool IsBoard => Kind <= PartKind.WholeBoard;
    }

    // Turns a world's C# trees and boards into bytes: a version, then graphs, each with its parts. The first graph is
    // of the live objects. Any others are from a load that still waits for the game's objects, and are kept as they
    // are.
    internal sealed class ObjectSaver
    {
        const byte Version = 1;

        readonly World world;
        readonly GraphWriter graph;
        readonly MemoryStream stream = new MemoryStream();
        readonly BinaryWriter output;
        readonly List<SavedPart> parts = new List<SavedPart>();

        public ObjectSaver(World world)
        {
            this.world = world;
            graph = new GraphWriter(world);
            output = new BinaryWriter(stream);
        }

        // Empty if there is nothing to save. It is valid until the next call.
        public ArraySegment<byte> Write(List<AgentRecord> records, Dictionary<string, object> shared)
        {
            stream.SetLength(0);
            try
            {
                foreach (AgentRecord record in records) AddParts(record);
                var waiting = records.SelectMany(record => record.Waiting).GroupBy(part => part.Graph).ToList();
                if (parts.Count > 0 || waiting.Count > 0)
                {
                    AddGameObjects(records, shared);
                    output.Write(Version);
                    output.WriteCount(1 + waiting.Count);
                    WriteLiveGraph();
                    foreach (var group in waiting)
                    {
                        output.Write(group.Key.Bytes.Length);
                        output.Write(group.Key.Bytes);
                        WriteParts(group.ToList());
                    }
                }
            }
            finally
            {
                graph.Clear();
                parts.Clear();
            }
            return new ArraySegment<byte>(stream.GetBuffer(), 0, (int)stream.Length);
        }

        void AddParts(AgentRecord record)
        {
            foreach (object board in record.Boards.Values)
            {
                bool byFields = TypePlan.Of(board.GetType()).Form == Form.Fields;
                if (byFields) graph.References.Add(board, new Reference { Kind = EntryKind.Board, Agent = record.Id });
                Add(record, byFields ? PartKind.Board : PartKind.WholeBoard, board);
            }
            if (record.Tree != null)
            {
                graph.References.Add(record.Tree, new Reference { Kind = EntryKind.Tree, Agent = record.Id });
                if (!record.Waiting.Exists(part => part.Kind == PartKind.Tree)) Add(record, PartKind.Tree, record.Tree);
            }
            foreach (Runner runner in record.Runners)
                if (runner.Mode == RunnerMode.Running || runner.Mode == RunnerMode.Lost)
                    Add(record, PartKind.Runner, runner.Save(), runner.Index);
        }

        void Add(AgentRecord record, PartKind kind, object value, int runner = 0) =>
            parts.Add(new SavedPart { Agent = record.Id, Kind = kind, Number = graph.Add(value), Runner = runner });

        void AddGameObjects(List<AgentRecord> records, Dictionary<string, object> shared)
        {
            foreach (KeyValuePair<string, object> each in shared)
                graph.References.Add(each.Value, new Reference { Kind = EntryKind.Shared, Name = each.Key });
            foreach (AgentRecord record in records)
                foreach (object attached in record.Attached)
                    graph.References.Add(attached, new Reference { Kind = EntryKind.Attached, Agent = record.Id });
        }

        void WriteLiveGraph()
        {
            long start = stream.Position;
            output.Write(0);
            graph.Write(output);
            long end = stream.Position;
            stream.Position = start;
            output.Write((int)(end - start - sizeof(int)));
            stream.Position = end;
            WriteParts(parts);
        }

        void WriteParts(List<SavedPart> list)
        {
            output.WriteCount(list.Count);
            foreach (SavedPart part in list)
            {
                output.Write(part.Agent.Bits);
                output.Write((byte)part.Kind);
                output.WriteCount(part.Number);
                output.WriteCount(part.Runner);
            }
        }

        public List<SavedPart> Read(byte[] bytes)
        {
            var read = new List<SavedPart>();
            if (bytes.Length == 0) return read;
            var input = new BinaryReader(new MemoryStream(bytes, false));
            if (input.ReadByte() != Version) throw new InvalidDataException("they are from a later release");
            for (int graphs = input.ReadLength(); graphs > 0; graphs--)
            {
                int size = input.ReadInt32();
                if ((uint)size > bytes.Length) throw new InvalidDataException("a graph is longer than the data");
                var reader = new GraphReader(world, input.ReadBytes(size));
                for (int count = input.ReadLength(); count > 0; count--)
                    read.Add(new SavedPart
                    {
                        Agent = new AgentId(input.ReadUInt64()),
                        Kind = (PartKind)input.ReadByte(),
                        Number = input.ReadCount(),
                        Runner = input.ReadCount(),
                        Graph = reader,
                    });
            }
            return read;
        }
    }
}
