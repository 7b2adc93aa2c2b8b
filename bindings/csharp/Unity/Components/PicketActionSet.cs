using System;
using System.Linq;
using UnityEngine;

namespace Picket.Components
{
    /// <summary>Makes the inspector offer the game's attributed methods beside a text.</summary>
    public sealed class MethodNameAttribute : PropertyAttribute
    {
        /// <summary>PicketInputAttribute or PicketActionAttribute.</summary>
        public readonly Type Mark;

        public MethodNameAttribute(Type mark) { Mark = mark; }
    }

    /// <summary>A utility AI: each of its actions is scored all the time, and the best one runs.</summary>
    [CreateAssetMenu(menuName = "Picket/Action Set")]
    public sealed class PicketActionSet : ScriptableObject
    {
        /// <summary>One reason for or against an action: an input, put through a curve.</summary>
        [Serializable]
        public sealed class Factor
        {
            [Tooltip("A [PicketInput] method, or any expression, such as distance(self, threat).")]
            [MethodName(typeof(PicketInputAttribute))]
            public string input = "";
            [Tooltip("From the input to a score from 0 to 1. With no keys, the input is the score.")]
            public AnimationCurve curve = new AnimationCurve();
        }

        /// <summary>An action. Its score is its weight times all its considerations.</summary>
        [Serializable]
        public sealed class Entry
        {
            public string name = "";
            [Min(0)] public float weight = 1;
            [Tooltip("threats, allies or squad_mates: it is scored once for each, who is then 'target'.")]
            public string forEach = "";
            public Factor[] considerations = { };
            [Tooltip("They run together. Each is a [PicketAction] method or a node, such as move_to: threat.position.")]
            [MethodName(typeof(PicketActionAttribute))]
            public string[] methods = { };
        }

        public Entry[] actions = { new Entry() };
        [Tooltip("The lead in score that another action needs to take over."), Range(0, 1)]
        public float margin = 0.05f;
        [Tooltip("Seconds that a failed action waits before it is tried again."), Min(0)]
        public float backOff = 1;

        public UtilityDef ToDef() =>
            new UtilityDef(actions.Select(ToAction).ToArray()) { Margin = margin, BackOff = backOff };

        static UtilityAction ToAction(Entry entry, int index)
        {
            string[] methods = entry.methods.Select(PicketPart.OrNull).Where(method => method != null).ToArray();
            var action = new UtilityAction(PicketPart.OrNull(entry.name) ?? $"action {index + 1}",
                methods.Length > 0 ? methods : new[] { "wait_forever" });
            action.Weight = entry.weight;
            action.ForEach = PicketPart.OrNull(entry.forEach);
            foreach (Factor factor in entry.considerations)
                if (PicketPart.OrNull(factor.input) != null) action.Consider(factor.input, factor.curve);
            return action;
        }
    }
}
