using System;
using System.Collections.Concurrent;
using System.Reflection;

namespace Picket
{
    // A hash of a method's code. An iterator saves only the number of its `yield`, and a lambda is known only by its
    // number, so both would resume in the wrong place after an edit that went unnoticed.
    internal static class CodeFingerprint
    {
        const int Switch = 0x45, LoadString = 0x72, IndirectCall = 0x29, TwoBytes = 0xfe;
        const ulong Prime = 1099511628211;

        static readonly ConcurrentDictionary<MethodInfo, ulong> known = new ConcurrentDictionary<MethodInfo, ulong>();

        // Zero where the runtime has no code to show, as under IL2CPP.
        public static ulong Of(MethodInfo method) => method == null ? 0 : known.GetOrAdd(method, key => Compute(key));

        public static bool Differ(ulong saved, ulong present) => saved != 0 && present != 0 && saved != present;

        static ulong Compute(MethodInfo method)
        {
            byte[] code;
            try { code = method.GetMethodBody()?.GetILAsByteArray(); }
            catch (NotSupportedException) { return 0; }
            if (code == null) return 0;
            ulong hash = 14695981039346656037;
            for (int at = 0; at < code.Length;)
            {
                int opcode = code[at++];
                if (opcode == TwoBytes) opcode = TwoBytes << 8 | code[at++];
                hash = Mix(hash, opcode);
                if (TakesToken(opcode))
                {
                    // Tokens are renumbered by any edit to the assembly, so what they name is hashed instead.
                    foreach (char letter in NameOf(method, opcode, BitConverter.ToInt32(code, at)))
                        hash = Mix(hash, letter);
                    at += 4;
                    continue;
                }
                int size = opcode == Switch ? 4 + 4 * BitConverter.ToInt32(code, at) : OperandSize(opcode);
                for (; size > 0; size--) hash = Mix(hash, code[at++]);
            }
            return hash | 1;
        }

        static ulong Mix(ulong hash, int value) => unchecked((hash ^ (uint)value) * Prime);

        static string NameOf(MethodInfo method, int opcode, int token)
        {
            if (opcode == IndirectCall) return "";
            if (opcode == LoadString) return method.Module.ResolveString(token);
            System.Reflection.MemberInfo member = method.Module.ResolveMember(token,
                method.DeclaringType.GetGenericArguments(), method.GetGenericArguments());
            return TypePlan.Spoken(member is ConstructorInfo ? member.DeclaringType.Name : member.Name);
        }

        // These two follow the table of opcodes in ECMA-335, partition III.
        static bool TakesToken(int op) =>
            op >= 0x27 && op <= 0x29 || op >= 0x6f && op <= 0x75 || op == 0x79 || op >= 0x7b && op <= 0x81 ||
            op == 0x8c || op == 0x8d || op == 0x8f || op >= 0xa3 && op <= 0xa5 || op == 0xc2 || op == 0xc6 ||
            op == 0xd0 || op == 0xfe06 || op == 0xfe07 || op == 0xfe15 || op == 0xfe16 || op == 0xfe1c;

        static int OperandSize(int op)
        {
            if (op >= 0x0e && op <= 0x13 || op == 0x1f || op >= 0x2b && op <= 0x37 || op == 0xde) return 1;
            if (op == 0xfe12 || op == 0xfe19) return 1;
            if (op >= 0xfe09 && op <= 0xfe0e) return 2;
            if (op == 0x20 || op == 0x22 || op >= 0x38 && op <= 0x44 || op == 0xdd) return 4;
            return op == 0x21 || op == 0x23 ? 8 : 0;
        }
    }
}
