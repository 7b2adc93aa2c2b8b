using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;
using UnityEngine.Events;

namespace Picket.Components
{
    /// <summary>
    /// A group that moves in formation. Its members are the PicketAgents under its object, which marks where the squad
    /// starts, and stays there.
    /// </summary>
    [AddComponentMenu("Picket/Picket Squad")]
    public sealed class PicketSquad : PicketPart
    {
        [Tooltip("Such as the player's agent. Without one, the squad follows an unseen leader.")]
        public PicketAgent leader;
        [Tooltip("Without one, the members stand in rows of three.")]
        public PicketFormation formation;
        [Tooltip("A round for the squad to patrol.")]
        public PicketRoute route;
        [Tooltip("Spawned in formation at the start.")]
        public PicketAgent memberPrefab;
        [Min(0)] public int memberCount;
        public UnityEvent<PicketAgent> leaderChanged = new UnityEvent<PicketAgent>();

        [NonSerialized] string wantedFormation, appliedFormation;
        [NonSerialized] Vector3[] appliedRoute;
        [NonSerialized] ulong appliedLeader;

        /// <summary>Its squad, for orders. Use it from Start on.</summary>
        public Squad Squad => IsReady() ? Self : default(Squad);

        Squad Self => World[new SquadId(Id)];

        List<PicketAgent> Members => GetComponentsInChildren<PicketAgent>()
            .Where(agent => agent != leader && agent.GetComponentInParent<PicketSquad>() == this).ToList();

        public override string Problem =>
            memberCount > 0 && memberPrefab == null ? "Give it a member prefab to spawn, or set the count to 0."
            : memberCount == 0 && Members.Count == 0
                ? "It has no members. Put agents under it, or give it a prefab."
                : null;

        void Start()
        {
            if (memberPrefab == null) return;
            Vector3[] places = Places(memberCount);
            for (int i = 0; i < places.Length; i++)
                Instantiate(memberPrefab, places[i], transform.rotation, transform).name =
                    $"{memberPrefab.name} {i + 1}";
        }

        Vector3[] Places(int count)
        {
            float yaw = transform.eulerAngles.y;
            return Array.ConvertAll(PicketFormation.GetSlots(formation, count),
                slot => transform.position + Figures.Way(yaw + 90) * slot.Right + Figures.Way(yaw) * slot.Forward);
        }

        internal override void Define(SceneDefinitions definitions) => wantedFormation =
            definitions.Add("formations", "formation", (assets, name) =>
                assets.AddFormation(name, PicketFormation.ToDef(formation)));

        internal override void Apply()
        {
            List<PicketAgent> members = Members.FindAll(agent => agent.Id != 0);
            ulong leaderId = leader == null ? 0 : leader.Id;
            if (Id == 0 || !Self.Exists)
            {
                PicketAgent model = members.Count > 0 ? members[0] : memberPrefab;
                Id = World.CreateSquad(new SquadDef
                {
                    Name = name,
                    Leader = new AgentId(appliedLeader = leaderId),
                    Team = leaderId != 0 ? null : model != null ? model.Team : "npc",
                    Formation = appliedFormation = wantedFormation,
                    Position = transform.position,
                    Facing = Facing,
                }).Id.Bits;
                appliedRoute = Array.Empty<Vector3>();
            }
            if (wantedFormation != appliedFormation) Self.SetFormation(appliedFormation = wantedFormation);
            if (leaderId != appliedLeader && leaderId != 0) Self.SetLeader(new AgentId(leaderId));
            appliedLeader = leaderId;
            foreach (MemberInfo member in Self.GetMembers())
                if (World[member.Agent].Get<PicketAgent>() is PicketAgent agent && !members.Contains(agent))
                    Self.Leave(member.Agent);
            foreach (PicketAgent agent in members)
                if (agent.Self.Info.Squad != Self.Id) Self.Join(agent.Self);
            ApplyRoute(route == null ? Array.Empty<Vector3>() : route.Points);
        }

        void ApplyRoute(Vector3[] points)
        {
            if (points.SequenceEqual(appliedRoute)) return;
            appliedRoute = points;
            if (points.Length == 0)
                Self.Hold();
            else
                Self.Patrol(Array.ConvertAll(points, point => (Vec3)point));
        }

        internal override void Restore() => appliedLeader = leader == null ? 0 : leader.Id;

        internal override void Leave()
        {
            if (Self.Exists) Self.Remove();
        }

        internal override void Handle(WorldEvent happened)
        {
            if (happened.Kind == EventKind.Leader && happened.Subject == Id)
                leaderChanged.Invoke(World[happened.Agent].Get<PicketAgent>());
        }

        void OnDrawGizmosSelected()
        {
            Gizmos.color = Color.cyan;
            foreach (Vector3 place in Places(Math.Max(memberCount, Members.Count)))
                Figures.Sector(place + Figures.Lift, transform.eulerAngles.y, 360, 0.4f);
        }
    }
}
