using System;
using System.Collections.Generic;

namespace Picket
{
    /// <summary>
    /// A solid shape that blocks walking, sight and light. It is only a reference: once it is gone, calls throw with
    /// Status.ErrorStaleId.
    /// </summary>
    public readonly unsafe struct Obstacle : IEquatable<Obstacle>
    {
        public readonly World World;
        public readonly ObstacleId Id;

        internal Obstacle(World world, ObstacleId id)
        {
            World = world;
            Id = id;
        }

        World Owner => World ?? throw new InvalidOperationException("This Obstacle was never created.");

        public bool Exists =>
            World != null && !World.IsDisposed && Native.obstacle_get_info(World.Handle, Id, out _) == Status.Ok;
        public ObstacleInfo Info =>
            Owner.Check(Native.obstacle_get_info(World.Handle, Id, out ObstacleInfo info), info);

        public void Remove() => Owner.Check(Native.pk_obstacle_remove(World.Writable, Id));
        /// <summary>Moves the middle of its base. It may be called on every step.</summary>
        public void Place(Vec3 at, float facing = 0) =>
            Owner.Check(Native.pk_obstacle_place(World.Writable, Id, &at, facing));
        public void SetOn(bool on) => Owner.Check(Native.pk_obstacle_set_on(World.Writable, Id, on));

        public static implicit operator ObstacleId(Obstacle obstacle) => obstacle.Id;
        public static bool operator ==(Obstacle a, Obstacle b) => a.Equals(b);
        public static bool operator !=(Obstacle a, Obstacle b) => !a.Equals(b);
        public bool Equals(Obstacle other) => World == other.World && Id == other.Id;
        public override bool Equals(object other) => other is Obstacle && Equals((Obstacle)other);
        public override int GetHashCode() => Id.GetHashCode();
        public override string ToString() => Id.ToString();
    }

    /// <summary>
    /// Ground that is dear or slow to cross, or smoke. It is only a reference: once it is gone, calls throw with
    /// Status.ErrorStaleId.
    /// </summary>
    public readonly unsafe struct Area : IEquatable<Area>
    {
        public readonly World World;
        public readonly AreaId Id;

        internal Area(World world, AreaId id)
        {
            World = world;
            Id = id;
        }

        World Owner => World ?? throw new InvalidOperationException("This Area was never created.");

        public bool Exists =>
            World != null && !World.IsDisposed && Native.area_get_info(World.Handle, Id, out _) == Status.Ok;
        public AreaInfo Info => Owner.Check(Native.area_get_info(World.Handle, Id, out AreaInfo info), info);

        public void Remove() => Owner.Check(Native.pk_area_remove(World.Writable, Id));
        /// <summary>Moves the middle of its base. It may be called on every step.</summary>
        public void Place(Vec3 at, float facing = 0) =>
            Owner.Check(Native.pk_area_place(World.Writable, Id, &at, facing));
        public void SetOn(bool on) => Owner.Check(Native.pk_area_set_on(World.Writable, Id, on));
        /// <summary>For smoke that thins, or mud that dries.</summary>
        public void SetEffects(float cost, float speed, float opacity) =>
            Owner.Check(Native.pk_area_set_effects(World.Writable, Id, cost, speed, opacity));

        public static implicit operator AreaId(Area area) => area.Id;
        public static bool operator ==(Area a, Area b) => a.Equals(b);
        public static bool operator !=(Area a, Area b) => !a.Equals(b);
        public bool Equals(Area other) => World == other.World && Id == other.Id;
        public override bool Equals(object other) => other is Area && Equals((Area)other);
        public override int GetHashCode() => Id.GetHashCode();
        public override string ToString() => Id.ToString();
    }

    public sealed unsafe partial class World
    {
        public Obstacle this[ObstacleId id] => new Obstacle(this, id);

        public Obstacle CreateObstacle(ObstacleDef def)
        {
            using (var pins = Pins.Open())
            {
                pk_obstacle_def raw = Require.NotNull(def, nameof(def)).ToNative(pins);
                ObstacleId id;
                Check(Native.pk_obstacle_create(Writable, &raw, &id));
                return this[id];
            }
        }

        public Obstacle FindObstacle(string name)
        {
            ObstacleId id;
            Check(Native.obstacle_find(Handle, name, &id));
            return this[id];
        }

        public List<ObstacleInfo> GetObstacles(List<ObstacleInfo> into = null) =>
            Check(Native.world_get_obstacles(Handle, Or(ref into)), into);

        public Area this[AreaId id] => new Area(this, id);

        public Area CreateArea(AreaDef def)
        {
            using (var pins = Pins.Open())
            {
                pk_area_def raw = Require.NotNull(def, nameof(def)).ToNative(pins);
                AreaId id;
                Check(Native.pk_area_create(Writable, &raw, &id));
                return this[id];
            }
        }

        public Area FindArea(string name)
        {
            AreaId id;
            Check(Native.area_find(Handle, name, &id));
            return this[id];
        }

        public List<AreaInfo> GetAreas(List<AreaInfo> into = null) =>
            Check(Native.world_get_areas(Handle, Or(ref into)), into);
    }
}
