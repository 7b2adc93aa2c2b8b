using System;
using System.Collections.Generic;

namespace Picket
{
    /// <summary>
    /// A leader, and members in formation. It is only a reference: once the squad is gone, calls throw with
    /// Status.ErrorStaleId.
    /// </summary>
    public readonly unsafe struct Squad : IEquatable<Squad>
    {
        public readonly World World;
        public readonly SquadId Id;

        internal Squad(World world, SquadId id)
        {
            World = world;
            Id = id;
        }

        World Owner => World ?? throw new InvalidOperationException("This Squad was never created.");

        public bool Exists => World != null && !World.IsDisposed && Native.pk_squad_exists(World.Handle, Id);
        public SquadInfo Info => Owner.Check(Native.squad_get_info(World.Handle, Id, out SquadInfo info), info);
        public Agent Leader => Owner[Info.Leader];

        /// <summary>Everyone but the leader, in the order that they joined.</summary>
        public List<MemberInfo> GetMembers(List<MemberInfo> into = null) =>
            Owner.Check(Native.squad_get_members(World.Handle, Id, World.Or(ref into)), into);

        /// <summary>Who helps whom.</summary>
        public List<DutyInfo> GetDuties(List<DutyInfo> into = null) =>
            Owner.Check(Native.squad_get_duties(World.Handle, Id, World.Or(ref into)), into);

        /// <summary>Its members stay in the world; a virtual leader goes with it.</summary>
        public void Remove()
        {
            Owner.MayDepart(Leader);
            World.Check(Native.pk_squad_remove(World.Writable, Id));
        }

        /// <summary>The old leader becomes a member, or is removed if it is virtual.</summary>
        public void SetLeader(AgentId agent)
        {
            Owner.MayDepart(Leader);
            World.Check(Native.pk_squad_set_leader(World.Writable, Id, agent));
        }

        public void Join(AgentId agent) => Owner.Check(Native.pk_squad_join(World.Writable, Id, agent));
        public void Leave(AgentId agent) => Owner.Check(Native.pk_squad_leave(World.Writable, Id, agent));
        public void SetFormation(string formation) =>
            Owner.Check(Native.squad_set_formation(World.Writable, Id, formation));

        public void Hold() => Owner.Check(Native.pk_squad_hold(World.Writable, Id));
        public void MoveTo(Vec3 destination) => Owner.Check(Native.pk_squad_move_to(World.Writable, Id, &destination));

        /// <summary>Round and round the points, from the first.</summary>
        public void Patrol(params Vec3[] points)
        {
            fixed (Vec3* first = Require.NotNull(points, nameof(points)))
                Owner.Check(Native.pk_squad_patrol(World.Writable, Id, first, (uint)points.Length));
        }

        /// <summary>Follows the target, stopping `distance` metres short.</summary>
        public void Track(AgentId target, float distance) =>
            Owner.Check(Native.pk_squad_track(World.Writable, Id, target, distance));

        /// <summary>Makes a point the whole squad's `fire_at` input for that long.</summary>
        public void FireAt(Vec3 point, double seconds) =>
            Owner.Check(Native.pk_squad_fire_at(World.Writable, Id, &point, seconds));

        /// <summary>What a leader that the game drives means to do. It holds until the next call.</summary>
        public void SetIntent(Vec3? destination = null, Vec3? velocity = null, float? heading = null)
        {
            Vec3 goal = destination.GetValueOrDefault(), pace = velocity.GetValueOrDefault();
            float aim = heading.GetValueOrDefault();
            Owner.Check(Native.pk_squad_set_intent(World.Writable, Id, destination.HasValue ? &goal : null,
                                                   velocity.HasValue ? &pace : null, heading.HasValue ? &aim : null));
        }

        public static implicit operator SquadId(Squad squad) => squad.Id;
        public static bool operator ==(Squad a, Squad b) => a.Equals(b);
        public static bool operator !=(Squad a, Squad b) => !a.Equals(b);
        public bool Equals(Squad other) => World == other.World && Id == other.Id;
        public override bool Equals(object other) => other is Squad && Equals((Squad)other);
        public override int GetHashCode() => Id.GetHashCode();
        public override string ToString() => Id.ToString();
    }
}
