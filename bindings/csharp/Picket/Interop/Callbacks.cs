using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.InteropServices;
using Picket.Aot;

namespace Picket
{
    // Something that C calls back. C holds a handle to it as the callback's `user`.
    internal sealed class Registration
    {
        public World World;
        public string Name;
        public bool IsInput;
        public Delegate Call, Update, Stop;
        public Parameter[] Parameters = Array.Empty<Parameter>();
    }

    // Every way from C into C#. Each is static, as IL2CPP demands, and lets no exception out.
    internal static unsafe class Callbacks
    {
        // A function pointer is good only while its delegate lives.
        static readonly List<Delegate> alive = new List<Delegate>();

        public static readonly IntPtr Input = Keep<pk_input_fn>(OnInput);
        public static readonly IntPtr Targets = Keep<pk_targets_fn>(OnTargets);
        public static readonly IntPtr ActionStart = Keep<pk_update_fn>(OnActionStart);
        public static readonly IntPtr ActionUpdate = Keep<pk_update_fn>(OnActionUpdate);
        public static readonly IntPtr ActionStop = Keep<pk_stop_fn>(OnActionStop);
        public static readonly IntPtr NodeStart = Keep<pk_update_fn>(OnNodeStart);
        public static readonly IntPtr NodeUpdate = Keep<pk_update_fn>(OnNodeUpdate);
        public static readonly IntPtr NodeStop = Keep<pk_stop_fn>(OnNodeStop);
        public static readonly IntPtr Handler = Keep<pk_link_handler_fn>(OnHandler);
        public static readonly IntPtr Formation = Keep<pk_formation_fn>(OnFormation);
        public static readonly IntPtr Queries = Keep<pk_answerer_fn>(OnQueries);
        public static readonly IntPtr RunJobs = Keep<pk_job_runner_fn>(OnRunJobs);
        public static readonly IntPtr Clock = Keep<pk_clock_fn>(OnClock);
        public static readonly IntPtr Sink = Keep<pk_sink_fn>(OnSink);
        public static readonly IntPtr SupplyFile = Keep<pk_file_fn>(OnSupplyFile);

        static IntPtr Keep<T>(T callback)
        {
            alive.Add((Delegate)(object)callback);
            return Marshal.GetFunctionPointerForDelegate(callback);
        }

        static T Target<T>(void* user) where T : class => (T)GCHandle.FromIntPtr((IntPtr)user).Target;

        // Makes a callback the world's present one, and gives way to the one around it afterwards.
        struct Visit : IDisposable
        {
            public readonly Registration Callee;
            public readonly World World;
            readonly Registration outerCallee;
            readonly pk_context* outerContext;

            public Visit(void* user, pk_context* context)
            {
                Callee = Target<Registration>(user);
                World = Callee.World;
                outerCallee = World.Callee;
                outerContext = World.Current;
                World.Callee = Callee;
                World.Current = context;
            }

            public void Dispose()
            {
                World.Callee = outerCallee;
                World.Current = outerContext;
            }
        }

        [MonoPInvokeCallback(typeof(pk_input_fn))]
        static void OnInput(pk_context* context, pk_value* arguments, pk_value* result)
        {
            ValueKind declared = result->type;
            result->type = ValueKind.None;
            using (var visit = new Visit(context->user, context))
                try
                {
                    visit.World.InputArguments = arguments;
                    Value value = ((Func<Context, Value>)visit.Callee.Call)(visit.World.Context);
                    if (value.Kind != declared && value.Kind != ValueKind.None)
                        throw new InvalidCastException(
                            $"The input '{visit.Callee.Name}' gave a {value.Kind}, not a {declared}.");
                    *result = value.ToNative(visit.World);
                }
                catch (Exception error) { visit.World.Defer(error); }
        }

        [MonoPInvokeCallback(typeof(pk_targets_fn))]
        static uint OnTargets(pk_context* context, AgentId* targets, uint capacity)
        {
            uint count = 0;
            using (var visit = new Visit(context->user, context))
                try
                {
                    List<AgentId> list = visit.World.TargetList;
                    list.Clear();
                    ((Action<Context, List<AgentId>>)visit.Callee.Call)(visit.World.Context, list);
                    if (list.Count > capacity)
                        throw new PicketException(Status.ErrorLimit,
                            $"'{visit.Callee.Name}' listed {list.Count} targets; the most is {capacity}");
                    foreach (AgentId target in list) targets[count++] = target;
                }
                catch (Exception error) { visit.World.Defer(error); }
            return count;
        }

        [MonoPInvokeCallback(typeof(pk_update_fn))]
        static Result OnActionStart(pk_context* context) => Perform(context, true);

        [MonoPInvokeCallback(typeof(pk_update_fn))]
        static Result OnActionUpdate(pk_context* context) => Perform(context, false);

        static Result Perform(pk_context* context, bool starting)
        {
            using (var visit = new Visit(context->user, context))
                try
                {
                    var perform = (Func<Context, Result>)(starting ? visit.Callee.Call : visit.Callee.Update);
                    return perform(visit.World.Context);
                }
                catch (Exception error) { visit.World.Defer(error); }
            return Result.Failure;
        }

        [MonoPInvokeCallback(typeof(pk_stop_fn))]
        static void OnActionStop(pk_context* context, Result reason)
        {
            using (var visit = new Visit(context->user, context))
                try { ((Action<Context, Result>)visit.Callee.Stop)(visit.World.Context, reason); }
                catch (Exception error) { visit.World.Defer(error); }
        }

        [MonoPInvokeCallback(typeof(pk_update_fn))]
        static Result OnNodeStart(pk_context* context) => TickNode(context, true);

        [MonoPInvokeCallback(typeof(pk_update_fn))]
        static Result OnNodeUpdate(pk_context* context) => TickNode(context, false);

        static Result TickNode(pk_context* context, bool starting)
        {
            using (var visit = new Visit(context->user, context))
                try { return ForeignNode.Tick(visit.Callee, context, starting); }
                catch (Exception error) { visit.World.Defer(error); }
            return Result.Failure;
        }

        [MonoPInvokeCallback(typeof(pk_stop_fn))]
        static void OnNodeStop(pk_context* context, Result reason)
        {
            using (var visit = new Visit(context->user, context))
                try { ForeignNode.Stop(visit.World, context); }
                catch (Exception error) { visit.World.Defer(error); }
        }

        [MonoPInvokeCallback(typeof(pk_link_handler_fn))]
        static void OnHandler(void* user, pk_world* world, pk_link* link)
        {
            using (var visit = new Visit(user, null))
                try { ((Action<Link>)visit.Callee.Call)(new Link(link)); }
                catch (Exception error) { visit.World.Defer(error); }
        }

        [MonoPInvokeCallback(typeof(pk_formation_fn))]
        static void OnFormation(void* user, SlotOffset* slots, uint count)
        {
            for (int i = 0; i < count; i++) slots[i] = default(SlotOffset);
            using (var visit = new Visit(user, null))
                try
                {
                    for (int i = 0; i < count; i++)
                        slots[i] = ((Func<int, int, SlotOffset>)visit.Callee.Call)(i, (int)count);
                }
                catch (Exception error) { visit.World.Defer(error); }
        }

        [MonoPInvokeCallback(typeof(pk_answerer_fn))]
        static void OnQueries(void* user, pk_world* world, pk_query* queries, uint count, uint stride)
        {
            using (var visit = new Visit(user, null))
                try
                {
                    List<Query> batch = visit.World.QueryList;
                    batch.Clear();
                    for (long i = 0; i < count; i++) batch.Add(new Query((pk_query*)((byte*)queries + i * stride)));
                    ((Action<List<Query>>)visit.Callee.Call)(batch);
                }
                catch (Exception error) { visit.World.Defer(error); }
        }

        // The step cannot go on without its jobs, so those that a runner leaves out are run here.
        [MonoPInvokeCallback(typeof(pk_job_runner_fn))]
        static void OnRunJobs(void* user, IntPtr run, void* data, uint count)
        {
            using (var visit = new Visit(user, null))
            {
                Jobs jobs = visit.World.Jobs;
                try
                {
                    jobs.Begin(run, data, (int)count);
                    ((Action<Jobs>)visit.Callee.Call)(jobs);
                }
                catch (Exception error) { visit.World.Defer(error); }
                jobs.Finish();
            }
        }

        [MonoPInvokeCallback(typeof(pk_clock_fn))]
        static double OnClock(void* user) => (double)Stopwatch.GetTimestamp() / Stopwatch.Frequency;

        [MonoPInvokeCallback(typeof(pk_sink_fn))]
        static byte OnSink(void* user, void* bytes, UIntPtr size) =>
            Target<StreamSink>(user).TryWrite((byte*)bytes, (long)size) ? (byte)1 : (byte)0;

        [MonoPInvokeCallback(typeof(pk_file_fn))]
        static byte OnSupplyFile(void* user, byte* path, void** data, UIntPtr* size) =>
            Target<FileSupply>(user).TrySupply(path, data, size) ? (byte)1 : (byte)0;
    }
}
