using System.Linq;
using UnityEngine;

namespace Picket.Components
{
    /// <summary>A patrol route. Its points are its object's children, in order, walked round and round.</summary>
    [AddComponentMenu("Picket/Picket Route")]
    public sealed class PicketRoute : PicketPart
    {
        [Tooltip("What brain files call it. Agents and squads that refer to it need no name.")]
        public string routeName = "";

        public Vector3[] Points =>
            Enumerable.Range(0, transform.childCount).Select(i => transform.GetChild(i).position).ToArray();

        internal override Stage Order => Stage.Level;

        public override string Problem => transform.childCount == 0 ? "Give it a child object for each point." : null;

        string ToYaml(SceneDefinitions definitions) => SceneDefinitions.List(Points.Select(definitions.Position));

        // Gives its name in the assets, or null if it has no points.
        internal string Add(SceneDefinitions definitions) =>
            Problem != null ? null : definitions.Add("routes", "route", ToYaml(definitions));

        internal override void Define(SceneDefinitions definitions)
        {
            if (Problem == null && OrNull(routeName) != null)
                definitions.Put("routes", OrNull(routeName), ToYaml(definitions));
        }

        internal override void Apply()
        {
            foreach (PicketPart part in Enabled)
                if (part is PicketAgent agent && agent.route == this ||
                    part is PicketSquad squad && squad.route == this)
                    part.MarkChanged();
        }

        void OnDrawGizmos()
        {
            Gizmos.color = Color.cyan;
            Figures.Loop(Points);
            foreach (Vector3 point in Points) Gizmos.DrawWireSphere(point, 0.15f);
        }
    }
}
