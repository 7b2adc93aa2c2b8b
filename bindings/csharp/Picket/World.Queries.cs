using System;
using System.Collections.Generic;

namespace Picket
{
    /// <summary>The host's answer to a query. The default says that it cannot tell, and changes nothing.</summary>
    public struct Answer
    {
        internal AnswerResult Result;
        internal float Value;
        internal Vec3 Point;
        internal Vec3[] Points;
        internal int[] Connections;
        internal int PointCount;

        public static Answer Unknown => default(Answer);
        /// <summary>There is no such point or path.</summary>
        public static Answer None => new Answer { Result = AnswerResult.None };

        public static Answer Ray(bool clear) =>
            new Answer { Result = clear ? AnswerResult.Clear : AnswerResult.Blocked };
        /// <summary>From 0 to 1.</summary>
        public static Answer Light(float light) => new Answer { Result = AnswerResult.Found, Value = light };
        public static Answer Nearest(Vec3 point) => new Answer { Result = AnswerResult.Found, Point = point };

        /// <summary>
        /// The first `count` points, both ends included. `connections` may give, for each point, the number of the
        /// off-mesh link that leads on from it, or -1. The arrays may be reused once the answer is given.
        /// </summary>
        public static Answer Path(Vec3[] points, int count, bool partial = false, int[] connections = null)
        {
            if ((uint)count > Math.Min(Require.NotNull(points, nameof(points)).Length, connections?.Length ?? count))
                throw new ArgumentOutOfRangeException(nameof(count));
            AnswerResult result = partial ? AnswerResult.Partial : AnswerResult.Found;
            return new Answer { Result = result, Points = points, PointCount = count, Connections = connections };
        }

        /// <summary>
        /// The first `count` points, two for each wall. Seen from above, the walkable side is on the right of the way
        /// from a wall's first point to its second.
        /// </summary>
        public static Answer Walls(Vec3[] points, int count) => Path(points, count);
    }

    // Who answers Picket's questions about the world. At first the level answers them all.
    public sealed unsafe partial class World
    {
        internal readonly List<Query> QueryList = new List<Query>();
        readonly Dictionary<uint, KeyValuePair<Registration, IntPtr>> answerers =
            new Dictionary<uint, KeyValuePair<Registration, IntPtr>>();

        /// <summary>Answers each query of a kind within the step.</summary>
        public void AnswerByCallback(QueryKind kind, Func<Query, Answer> answer)
        {
            Require.NotNull(answer, nameof(answer));
            AnswerByBatch(kind, batch =>
            {
                foreach (Query query in batch) Answer(query.Ticket, answer(query));
            });
        }

        /// <summary>
        /// The same for a batch at a time. `answer` calls Answer for each before it returns; the list is reused.
        /// </summary>
        public void AnswerByBatch(QueryKind kind, Action<List<Query>> answer)
        {
            Require.NotNull(answer, nameof(answer));
            if (!answerers.TryGetValue((uint)kind, out var answerer))
            {
                var callee = new Registration();
                answerers[(uint)kind] = answerer = new KeyValuePair<Registration, IntPtr>(callee, (IntPtr)Keep(callee));
            }
            Status status = Native.pk_world_set_answerer(Writable, kind, Answerer.Callback, Callbacks.Queries,
                (void*)answerer.Value);
            if (status == Status.Ok) answerer.Key.Call = answer;
            Check(status);
        }

        /// <summary>The queries of a kind come out of PollQueries, to be answered in a later step.</summary>
        public void AnswerByTicket(QueryKind kind) =>
            Check(Native.pk_world_set_answerer(Writable, kind, Answerer.Ticket, IntPtr.Zero, null));

        public void AnswerByLevel(QueryKind kind) =>
            Check(Native.pk_world_set_answerer(Writable, kind, Answerer.Level, IntPtr.Zero, null));

        /// <summary>
        /// Takes the ticket queries that have not been handed out. After a load, open ones come again.
        /// </summary>
        public List<Query> PollQueries(List<Query> into = null)
        {
            const int Batch = 32;
            Or(ref into).Clear();
            pk_query* raw = stackalloc pk_query[Batch];
            for (uint count; (count = Native.pk_world_poll_queries(Writable, raw, Batch, (uint)sizeof(pk_query))) > 0;)
                for (int i = 0; i < count; i++) into.Add(new Query(raw + i));
            return into;
        }

        /// <summary>An answer that is no longer wanted is ignored.</summary>
        public void Answer(ulong ticket, Answer answer)
        {
            fixed (Vec3* points = answer.Points)
            fixed (int* connections = answer.Connections)
            {
                var raw = new pk_answer
                {
                    ticket = ticket,
                    result = answer.Result,
                    value = answer.Value,
                    point = answer.Point,
                    points = points,
                    connections = connections,
                    point_count = (uint)answer.PointCount,
                };
                Check(Native.pk_world_answer(Writable, &raw, 1, (uint)sizeof(pk_answer)));
            }
        }
    }
}
