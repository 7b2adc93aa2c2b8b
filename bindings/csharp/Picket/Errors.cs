using System;
using System.Collections.Generic;
using System.Linq;

namespace Picket
{
    /// <summary>A call that Picket refused. The message names the thing and the cause.</summary>
    public class PicketException : Exception
    {
        public Status Status { get; }

        public PicketException(Status status, string message, Exception cause = null)
            : base(message, cause) { Status = status; }

        internal static unsafe void Check(Status status, pk_error* error = null)
        {
            if (status == Status.Ok) return;
            bool described = error != null && error->message[0] != 0;
            throw new PicketException(status, Utf8.Decode(described ? error->message : Native.pk_status_text(status)));
        }
    }

    /// <summary>Mistakes in assets. The message has a line for each, with its place.</summary>
    public sealed class AssetsException : PicketException
    {
        public IReadOnlyList<Problem> Problems { get; }

        internal AssetsException(List<Problem> problems)
            : base(Status.ErrorAssets, string.Join("\n", problems.Select(problem => problem.Text)))
        {
            Problems = problems;
        }
    }

    internal static class Require
    {
        public static T NotNull<T>(T value, string name) where T : class =>
            value ?? throw new ArgumentNullException(name);

        public static uint Count(int value, string name) =>
            value >= 0 ? (uint)value : throw new ArgumentOutOfRangeException(name, "It cannot be negative.");
    }
}
