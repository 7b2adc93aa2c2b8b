using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Text.RegularExpressions;

namespace Picket
{
    // It does not derive from PreserveAttribute, since Unity's stripper removes the uses of those that do.
    /// <summary>
    /// Marks a method for World.RegisterMethods. If Unity strips the game's code, mark it [Preserve] too.
    /// </summary>
    [AttributeUsage(AttributeTargets.Method)]
    public abstract class PicketMethodAttribute : Attribute
    {
        internal PicketMethodAttribute(string name) { Name = name; }

        /// <summary>
        /// What assets call it. Null is the method's name in snake case: ShootAtTarget is shoot_at_target.
        /// </summary>
        public string Name { get; }

        /// <summary>What assets call the method that this marks.</summary>
        public string NameOf(MethodInfo method) => Name ?? Regex.Replace(method.Name,
            @"(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})", "_").ToLowerInvariant();
    }

    /// <summary>
    /// An input. It takes nothing or a Context, and returns a bool, an int, a float, a double or a Vec3.
    /// </summary>
#if UNITY_5_3_OR_NEWER
    [UnityEngine.Scripting.RequireAttributeUsages]
#endif
    public sealed class PicketInputAttribute : PicketMethodAttribute
    {
        public PicketInputAttribute(string name = null) : base(name) { }
    }

    /// <summary>
    /// An action. It takes nothing or a Context. It returns void to succeed at once, a Result to be called on each tick
    /// until it ends, or an IEnumerable of BehaviourNode to be a dynamic sequence.
    /// </summary>
#if UNITY_5_3_OR_NEWER
    [UnityEngine.Scripting.RequireAttributeUsages]
#endif
    public sealed class PicketActionAttribute : PicketMethodAttribute
    {
        public PicketActionAttribute(string name = null) : base(name) { }
    }

    /// <summary>A sensor's handler. It takes a Link, and returns void.</summary>
#if UNITY_5_3_OR_NEWER
    [UnityEngine.Scripting.RequireAttributeUsages]
#endif
    public sealed class PicketHandlerAttribute : PicketMethodAttribute
    {
        public PicketHandlerAttribute(string name = null) : base(name) { }
    }

    // Binds attributed methods to delegates once, so that calling them needs neither reflection nor generated code.
    internal static class Methods<T> where T : class
    {
        const BindingFlags Declared =
            BindingFlags.Instance | BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

        public static void Register(World world)
        {
            var seen = new HashSet<MethodInfo>();
            RegisterUnseen(world, seen);
            if (seen.Count == 0)
                throw new ArgumentException(
                    $"{typeof(T).Name} has no [PicketInput], [PicketAction] or [PicketHandler] method.");
        }

        // Unity's components call this by reflection, for each class of script that they meet.
        [Aot.Preserve]
        public static void RegisterUnseen(World world, HashSet<MethodInfo> seen)
        {
            for (Type type = typeof(T); type != null; type = type.BaseType)
                foreach (MethodInfo method in type.GetMethods(Declared)
                    .OrderBy(method => method.Name, StringComparer.Ordinal))
                {
                    var marks = method.GetCustomAttributes<PicketMethodAttribute>(false).ToList();
                    if (marks.Count == 0 || !seen.Add(method.GetBaseDefinition())) continue;
                    foreach (PicketMethodAttribute mark in marks)
                        if (method.IsStatic || method.ContainsGenericParameters || !TryRegister(world, method, mark))
                            throw new ArgumentException(
                                $"{type.Name}.{method.Name} is not an instance method of a form that {mark.GetType().Name} allows.");
                }
        }

        static bool TryRegister(World world, MethodInfo method, PicketMethodAttribute mark)
        {
            string name = mark.NameOf(method);
            if (mark is PicketHandlerAttribute)
            {
                if (method.ReturnType != typeof(void) || !Takes(method, typeof(Link))) return false;
                var handle = Open<Action<T, Link>>(method);
                world.RegisterHandler(name, link => handle(world[link.Agent].GetAttached<T>(), link));
                return true;
            }
            if (!Takes(method) && !Takes(method, typeof(Context))) return false;
            return mark is PicketInputAttribute ? TryInput(world, name, method) : TryAction(world, name, method);
        }

        static bool TryInput(World world, string name, MethodInfo method) =>
            TryInput<bool>(world, name, method, ValueKind.Bool, holds => holds) ||
            TryInput<int>(world, name, method, ValueKind.Number, number => number) ||
            TryInput<float>(world, name, method, ValueKind.Number, number => number) ||
            TryInput<double>(world, name, method, ValueKind.Number, number => number) ||
            TryInput<Vec3>(world, name, method, ValueKind.Position, position => position);

        static bool TryInput<TResult>(World world, string name, MethodInfo method, ValueKind kind,
                                      Func<TResult, Value> convert)
        {
            if (method.ReturnType != typeof(TResult)) return false;
            Func<Context, TResult> read = Bind<TResult>(method);
            world.RegisterInput(name, kind, context => convert(read(context)));
            return true;
        }

        static bool TryAction(World world, string name, MethodInfo method)
        {
            if (method.ReturnType == typeof(Result))
                world.RegisterAction(name, Bind<Result>(method));
            else if (method.ReturnType == typeof(IEnumerable<BehaviourNode<T>>))
                RegisterIterator(world, name, method);
            else if (method.ReturnType == typeof(IEnumerable<>)
                .MakeGenericType(typeof(BehaviourNode<>).MakeGenericType(method.DeclaringType)))
                typeof(Methods<>).MakeGenericType(method.DeclaringType).GetMethod(nameof(RegisterIterator))
                    .Invoke(null, new object[] { world, name, method });
            else if (method.ReturnType != typeof(void))
                return false;
            else if (Takes(method))
            {
                var perform = Open<Action<T>>(method);
                world.RegisterAction(name, context => perform(context.Self.GetAttached<T>()));
            }
            else
            {
                var perform = Open<Action<T, Context>>(method);
                world.RegisterAction(name, context => perform(context.Self.GetAttached<T>(), context));
            }
            return true;
        }

        // An inherited iterator yields the nodes of its own class, so it comes here by reflection. IL2CPP shares one
        // body among all reference types, so the code exists.
        [Aot.Preserve]
        public static void RegisterIterator(World world, string name, MethodInfo method)
        {
            Func<Context<T>, IEnumerable<BehaviourNode<T>>> children = Bind<IEnumerable<BehaviourNode<T>>>(method);
            world.RegisterNode(name, () => new IteratorNode<T>(children));
        }

        static Func<Context, TResult> Bind<TResult>(MethodInfo method)
        {
            if (Takes(method))
            {
                var plain = Open<Func<T, TResult>>(method);
                return context => plain(context.Self.GetAttached<T>());
            }
            var call = Open<Func<T, Context, TResult>>(method);
            return context => call(context.Self.GetAttached<T>(), context);
        }

        static bool Takes(MethodInfo method, params Type[] types) =>
            method.GetParameters().Select(parameter => parameter.ParameterType).SequenceEqual(types);

        static TDelegate Open<TDelegate>(MethodInfo method) =>
            (TDelegate)(object)method.CreateDelegate(typeof(TDelegate));
    }
}
