using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Threading;

namespace Picket
{
    /// <summary>
    /// One batch of a step's work, for a WorldDef.JobRunner. The order and the threads change no result.
    /// </summary>
    public sealed unsafe class Jobs
    {
        readonly int[] busyWorkers;
        int[] taken = Array.Empty<int>();
        pk_job_fn run;
        void* data;
        readonly Dictionary<long, pk_job_fn> known = new Dictionary<long, pk_job_fn>();

        internal Jobs(int workerCount) { busyWorkers = new int[workerCount]; }

        public int Count { get; private set; }

        /// <summary>Call it once for each job below Count. No two threads may use one worker at once.</summary>
        public void Run(int job, int worker)
        {
            if ((uint)job >= Count) throw new ArgumentOutOfRangeException(nameof(job));
            if ((uint)worker >= busyWorkers.Length) throw new ArgumentOutOfRangeException(nameof(worker));
            if (Interlocked.Exchange(ref busyWorkers[worker], 1) != 0)
                throw new InvalidOperationException($"Worker {worker} is in use.");
            if (Interlocked.Exchange(ref taken[job], 1) == 0) run(data, (uint)job, (uint)worker);
            Volatile.Write(ref busyWorkers[worker], 0);
        }

        internal void Begin(IntPtr function, void* batch, int count)
        {
            if (!known.TryGetValue((long)function, out run))
                known[(long)function] = run = Marshal.GetDelegateForFunctionPointer<pk_job_fn>(function);
            if (taken.Length < count) taken = new int[count * 2];
            Array.Clear(taken, 0, count);
            data = batch;
            Count = count;
        }

        // Waits for jobs that are under way, and runs those that were never taken.
        internal void Finish()
        {
            for (int worker = 0; worker < busyWorkers.Length; worker++)
                while (Interlocked.Exchange(ref busyWorkers[worker], 1) != 0) Thread.Yield();
            for (int job = 0; job < Count; job++)
                if (Interlocked.Exchange(ref taken[job], 1) == 0) run(data, (uint)job, 0);
            Count = 0;
            Array.Clear(busyWorkers, 0, busyWorkers.Length);
        }
    }
}
