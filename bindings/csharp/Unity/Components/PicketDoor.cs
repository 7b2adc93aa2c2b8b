using System;
using System.Linq;
using UnityEngine;
using UnityEngine.Events;

namespace Picket.Components
{
    /// <summary>
    /// A doorway, along its object's x axis and up from it. Closed, it stops paths and light, and muffles sound. Bake
    /// the NavMesh with the doorway empty. Keep this object still, and move only the leaf.
    /// </summary>
    [AddComponentMenu("Picket/Picket Door")]
    public sealed class PicketDoor : PicketFixture
    {
        [Tooltip("Scripts may set it at any time, and agents do.")]
        public bool open;
        [Tooltip("A lock stops agents, but not 'open'.")]
        public bool locked;
        [Tooltip("The types of agent that open it even while it is locked.")]
        public string[] keys = { };
        [Tooltip("Another object, whose collider blocks sight. It is inactive while the door is open.")]
        public GameObject leaf;
        [Min(0)] public float width = 2;
        [Min(0)] public float height = 2.5f;
        [Tooltip("Seconds that an agent takes to open it."), Min(0)]
        public float openTime = 0.5f;
        [Tooltip("Seconds after which it closes, once nobody is in it. With 0 it stays open."), Min(0)]
        public float closesAfter;
        [Tooltip("With the agent that did it, or null.")]
        public UnityEvent<PicketAgent> opened = new UnityEvent<PicketAgent>(), closed = new UnityEvent<PicketAgent>();

        [NonSerialized] bool wasOpen, wasLocked;

        Vector3 Half => Figures.Way(transform.eulerAngles.y + 90) * (width / 2);
        bool HasLeaf => leaf != null && !transform.IsChildOf(leaf.transform);

        public override string Problem =>
            leaf != null && !HasLeaf
                ? "Hiding this leaf would hide the door too. Make the leaf a child of the door."
                : null;

        internal override string AddTo(LevelDef level)
        {
            var def = new DoorDef
            {
                Name = NameInLevel,
                From = transform.position - Half,
                To = transform.position + Half,
                Height = height,
                Open = open,
                Locked = locked,
                Keys = keys.Select(OrNull).Where(type => type != null).ToList(),
                OpenTime = openTime,
                ClosesAfter = closesAfter,
            };
            level.Doors.Add(def);
            return $"{def.Name} {def.From} {def.To} {height} {openTime} {closesAfter} {string.Join(",", def.Keys)}";
        }

        internal override void Apply()
        {
            bool isNew = Id == 0;
            Id = 0;
            Id = (ulong)World.FindDoor(NameInLevel) + 1;
            if (!isNew) return;
            World.SetDoorOpen(Index, open);
            World.SetDoorLocked(Index, locked);
            Restore();
        }

        internal override void Restore()
        {
            wasOpen = open = World.IsDoorOpen(Index);
            wasLocked = locked = World.IsDoorLocked(Index);
            if (HasLeaf) leaf.SetActive(!open);
        }

        internal override void BeforeStep(float dt)
        {
            if (open == wasOpen && locked == wasLocked) return;
            if (open != wasOpen) World.SetDoorOpen(Index, open);
            if (locked != wasLocked) World.SetDoorLocked(Index, locked);
            Restore();
        }

        internal override void Handle(WorldEvent happened)
        {
            if (happened.Kind != EventKind.Door && happened.Kind != EventKind.Lock || happened.Detail != Index) return;
            Restore();
            if (happened.Kind == EventKind.Door)
                (happened.To == 1 ? opened : closed).Invoke(World[happened.Agent].Get<PicketAgent>());
        }

        void OnDrawGizmos()
        {
            Vector3 at = transform.position, up = Vector3.up * height;
            Gizmos.color = open ? Color.green : locked ? Color.red : Color.yellow;
            Figures.Loop(at - Half, at + Half, at + Half + up, at - Half + up);
        }
    }
}
