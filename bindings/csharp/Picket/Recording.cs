using System;
using System.Collections.Generic;
using System.IO;
using System.Runtime.InteropServices;

namespace Picket
{
    /// <summary>
    /// The flight recorder. While it lives, each step of its world is recorded, and no result changes.
    /// </summary>
    public sealed unsafe class Recorder : IDisposable
    {
        readonly World world;
        readonly StreamSink sink;
        pk_recorder* handle;

        /// <summary>Records to a stream, which it does not close, or with none to a ring in memory, for Dump.</summary>
        public Recorder(World world, Stream stream = null, RecorderDef def = null)
        {
            this.world = Require.NotNull(world, nameof(world));
            pk_world* recorded = world.Writable;
            pk_recorder_def raw = (def ?? new RecorderDef()).ToNative(default(Pins));
            if (stream != null)
            {
                sink = new StreamSink(stream);
                raw.sink = Callbacks.Sink;
                raw.user = sink.User;
            }
            var error = default(pk_error);
            pk_recorder* recorder;
            Status status = Native.pk_recorder_create(recorded, &raw, &recorder, &error);
            if (status != Status.Ok) sink?.Dispose();
            Check(status, &error, sink);
            handle = recorder;
            world.Recorder = this;
        }

        pk_recorder* Handle => handle != null ? handle : throw new ObjectDisposedException(nameof(Recorder));

        /// <summary>
        /// Writes all that is held back. A stream that failed stops the recorder, not the step: this then throws.
        /// </summary>
        public void Flush()
        {
            var error = default(pk_error);
            Check(Native.pk_recorder_flush(Handle, &error), &error, sink);
        }

        /// <summary>Flushes, marks the recording as complete, and records no more.</summary>
        public void Finish()
        {
            var error = default(pk_error);
            Check(Native.pk_recorder_finish(Handle, &error), &error, sink);
        }

        /// <summary>Writes what the ring holds as a complete recording. The recorder goes on.</summary>
        public void Dump(Stream stream)
        {
            var error = default(pk_error);
            using (var target = new StreamSink(Require.NotNull(stream, nameof(stream))))
                Check(Native.pk_recorder_dump(Handle, Callbacks.Sink, target.User, &error), &error, target);
        }

        /// <summary>Finishes first, but does not report a failure. Disposing the world does this too.</summary>
        public void Dispose()
        {
            if (handle == null) return;
            world.RefuseInCallback();
            Native.pk_recorder_destroy(handle);
            handle = null;
            sink?.Dispose();
            if (world.Recorder == this) world.Recorder = null;
        }

        static void Check(Status status, pk_error* error, StreamSink sink)
        {
            if (status != Status.Ok && sink?.Failure != null)
                throw new PicketException(status, "the recording could not be written: " + sink.Failure.Message,
                    sink.Failure);
            PicketException.Check(status, error);
        }
    }

    internal sealed unsafe class StreamSink : IDisposable
    {
        readonly Stream stream;
        readonly byte[] buffer = new byte[16384];
        GCHandle self;

        public StreamSink(Stream stream)
        {
            this.stream = stream;
            self = GCHandle.Alloc(this);
        }

        public void* User => (void*)GCHandle.ToIntPtr(self);
        public Exception Failure { get; private set; }

        public bool TryWrite(byte* bytes, long size)
        {
            try
            {
                for (long at = 0; at < size; at += buffer.Length)
                {
                    int count = (int)Math.Min(buffer.Length, size - at);
                    Marshal.Copy((IntPtr)(bytes + at), buffer, 0, count);
                    stream.Write(buffer, 0, count);
                }
                stream.Flush();
            }
            catch (Exception error) { Failure = error; }
            return Failure == null;
        }

        public void Dispose() => self.Free();
    }

    /// <summary>
    /// Reads what a recorder wrote, with neither the game nor its files. Vectors are in the game's axes.
    /// </summary>
    public sealed unsafe class Recording : IDisposable
    {
        pk_recording* handle;
        World view;

        /// <summary>An empty one, to append to.</summary>
        public Recording()
        {
            var error = default(pk_error);
            pk_recording* recording;
            PicketException.Check(Native.pk_recording_create(null, &recording, &error), &error);
            handle = recording;
        }

        public Recording(byte[] bytes) : this()
        {
            try { Append(bytes, 0, Require.NotNull(bytes, nameof(bytes)).Length); }
            catch
            {
                Dispose();
                throw;
            }
        }

        pk_recording* Handle => handle != null ? handle : throw new ObjectDisposedException(nameof(Recording));

        public RecordingInfo Info
        {
            get
            {
                PicketException.Check(Native.recording_get_info(Handle, out RecordingInfo info));
                return info;
            }
        }

        /// <summary>The next bytes, cut anywhere. After a failure, what came before can still be read.</summary>
        public void Append(byte[] bytes, int offset, int count)
        {
            if (offset < 0 || count < 0 || count > Require.NotNull(bytes, nameof(bytes)).Length - offset)
                throw new ArgumentOutOfRangeException(nameof(count));
            var error = default(pk_error);
            fixed (byte* first = bytes)
                PicketException.Check(Native.pk_recording_append(Handle, first + offset, (UIntPtr)count, &error),
                    &error);
        }

        /// <summary>The latest moment at or before `time`, or the first.</summary>
        public Moment GetMoment(double time)
        {
            PicketException.Check(Native.recording_get_moment(Handle, time, out Moment moment));
            return moment;
        }

        /// <summary>
        /// The world at that time, to look at. The recording owns it, and the next seek changes or ends it.
        /// </summary>
        public World Seek(double time)
        {
            var error = default(pk_error);
            pk_world* world = null;
            Status status = Native.pk_recording_seek(Handle, time, &world, &error);
            if (view != null && (status != Status.Ok || view.Handle != world)) EndView();
            PicketException.Check(status, &error);
            return view ?? (view = new World(world));
        }

        /// <summary>From `from` up to and including `to`; of one agent and one kind, or by default of all.</summary>
        public List<WorldEvent> GetEvents(double from, double to, AgentId agent = default(AgentId),
            EventKind? kind = null)
        {
            var events = new List<WorldEvent>();
            ulong kinds = kind == null ? ulong.MaxValue : 1ul << (int)kind;
            PicketException.Check(Native.recording_get_events(Handle, from, to, kinds, agent, events));
            return events;
        }

        /// <summary>Everyone who is ever in it, in order of appearance.</summary>
        public List<RecordedAgent> GetAgents()
        {
            var agents = new List<RecordedAgent>();
            PicketException.Check(Native.recording_get_agents(Handle, agents));
            return agents;
        }

        /// <summary>
        /// One of that name that is there at `time`, else the nearest in time; a null id if there is none.
        /// </summary>
        public AgentId FindAgent(string name, double time = 0) => Native.recording_find_agent(Handle, name, time);

        public void Dispose()
        {
            EndView();
            Native.pk_recording_destroy(handle);
            handle = null;
        }

        void EndView()
        {
            view?.ForgetRecorded();
            view = null;
        }
    }
}
