using System.Collections.Generic;
using UnityEngine;

namespace Picket.Components
{
    /// <summary>
    /// The base of Picket's components. While one is enabled it has a counterpart in the PicketManager's world, which
    /// is made when a script first asks for it, or else before the next step.
    /// </summary>
    public abstract class PicketPart : MonoBehaviour
    {
        // Parts are applied in this order, so that each finds those that it needs.
        internal enum Stage { Level, Agent, OnAgent }

        internal static readonly List<PicketPart> Enabled = new List<PicketPart>();
        internal static bool AnyChanged;

        [System.NonSerialized] internal bool IsChanged;
        // The bits of its counterpart's id; zero while it has none.
        [System.NonSerialized] internal ulong Id;
        [System.NonSerialized] internal PicketManager Manager;

        internal virtual Stage Order => Stage.OnAgent;
        internal World World => Manager.OpenWorld;

        // A scene that is still loading cannot list its objects, which Key needs.
        internal bool IsInLoadedScene => gameObject.scene.isLoaded;

        /// <summary>What is wrong with how it is set up, or null. The inspector shows it.</summary>
        public virtual string Problem => null;

        /// <summary>Whether a field matters, given the others. The inspector hides the rest.</summary>
        public virtual bool Uses(string field) => true;

        /// <summary>Call it after a script has changed the fields. The inspector does so itself.</summary>
        public void MarkChanged() => AnyChanged = IsChanged = true;

        // Unity may call this from another thread, so it only takes a note.
        protected void OnValidate() => MarkChanged();

        protected virtual void OnEnable()
        {
            Enabled.Add(this);
            MarkChanged();
        }

        protected virtual void OnDisable()
        {
            Enabled.Remove(this);
            if (Manager != null) Manager.Dismiss(this);
        }

        // Brings the world up to date, and says whether this has a counterpart in it.
        internal bool IsReady()
        {
            if (PicketManager.Current != null) PicketManager.Current.Flush();
            return Id != 0;
        }

        // Adds what it needs to the assets.
        internal virtual void Define(SceneDefinitions definitions) { }

        // Makes its counterpart, or brings it up to date.
        internal abstract void Apply();

        internal virtual void Leave() { }
        internal virtual void BeforeStep(float dt) { }
        internal virtual void AfterStep(float dt) { }
        internal virtual void Handle(WorldEvent happened) { }

        // After a load, with the saved Id: makes the scene agree with the world.
        internal virtual void Restore() { }

        // What a save knows it by: its path, with a number wherever a name or a class is repeated.
        internal string Key
        {
            get
            {
                int twin = System.Array.IndexOf(GetComponents(GetType()), this);
                string key = ":" + GetType().Name + (twin > 0 ? twin.ToString() : "");
                for (Transform at = transform; at != null; at = at.parent)
                {
                    int namesakes = CountElderNamesakes(at);
                    key = "/" + at.name + (namesakes > 0 ? "#" + namesakes : "") + key;
                }
                return gameObject.scene.name + key;
            }
        }

        static int CountElderNamesakes(Transform of)
        {
            int count = 0;
            string name = of.name;
            GameObject[] roots = of.parent == null ? of.gameObject.scene.GetRootGameObjects() : null;
            for (int i = 0; i < (roots?.Length ?? of.parent.childCount); i++)
            {
                Transform sibling = roots == null ? of.parent.GetChild(i) : roots[i].transform;
                if (sibling == of) break;
                if (sibling.name == name) count++;
            }
            return count;
        }

        internal float Facing => World.Axes.FacingOf(transform.eulerAngles.y);

        internal static string OrNull(string text) => string.IsNullOrWhiteSpace(text) ? null : text.Trim();
    }
}
