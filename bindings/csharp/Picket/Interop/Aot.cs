using System;

namespace Picket.Aot
{
    // Unity's code stripper keeps what has an attribute of this name, in any namespace.
    [AttributeUsage(AttributeTargets.All)]
    internal sealed class PreserveAttribute : Attribute { }

    // IL2CPP makes a native entry point for each static method that has an attribute of this name.
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) { }
    }
}
