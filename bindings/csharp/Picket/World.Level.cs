using System;
using System.Collections.Generic;

namespace Picket
{
    // The built-in level, with its doors and lights as they are now. These calls use it whoever answers the queries.
    public sealed unsafe partial class World
    {
        /// <summary>Whether nothing lies between two points.</summary>
        public bool TestRay(Vec3 from, Vec3 to)
        {
            byte clear;
            Check(Native.pk_world_test_ray(Handle, &from, &to, &clear));
            return clear != 0;
        }

        /// <summary>The same for the first `count` rays, and faster a ray.</summary>
        public void TestRays(RaySegment[] rays, int count, bool[] clear)
        {
            if ((uint)count > Math.Min(Require.NotNull(rays, nameof(rays)).Length,
                Require.NotNull(clear, nameof(clear)).Length))
                throw new ArgumentOutOfRangeException(nameof(count));
            fixed (RaySegment* first = rays)
            fixed (bool* results = clear)
                Check(Native.pk_world_test_rays(Handle, first, (uint)count, (byte*)results));
        }

        /// <summary>The first thing on the way.</summary>
        public RayHit CastRay(Vec3 from, Vec3 to) =>
            Check(Native.world_cast_ray(Handle, &from, &to, out RayHit hit), hit);

        /// <summary>
        /// How lit something is that stands there, from 0 to 1. Shadows are tested `height` metres above it.
        /// </summary>
        public float GetLight(Vec3 position, float height = 1.2f)
        {
            float light;
            Check(Native.pk_world_get_light(Handle, &position, height, &light));
            return light;
        }

        /// <summary>From 0 to 1.</summary>
        public float AmbientLight
        {
            get => Native.pk_world_get_ambient_light(Handle);
            set => Check(Native.pk_world_set_ambient_light(Writable, value));
        }

        public int FindDoor(string name)
        {
            uint index;
            Check(Native.door_find(Handle, name, &index));
            return (int)index;
        }

        public bool IsDoorOpen(int door) => Native.pk_door_is_open(Handle, (uint)door);
        public void SetDoorOpen(int door, bool open) => Check(Native.pk_door_set_open(Writable, (uint)door, open));

        public bool IsDoorLocked(int door) => Native.pk_door_is_locked(Handle, (uint)door);
        /// <summary>A lock stops agents, but not SetDoorOpen.</summary>
        public void SetDoorLocked(int door, bool locked) =>
            Check(Native.pk_door_set_locked(Writable, (uint)door, locked));

        public int FindConnection(string name)
        {
            uint index;
            Check(Native.connection_find(Handle, name, &index));
            return (int)index;
        }

        public bool IsConnectionOn(int connection) => Native.pk_connection_is_on(Handle, (uint)connection);
        public void SetConnectionOn(int connection, bool on) =>
            Check(Native.pk_connection_set_on(Writable, (uint)connection, on));

        /// <summary>The triangles that the level was given to block sight, three corners each.</summary>
        public List<Vec3> GetLevelCorners(List<Vec3> into = null) =>
            Check(Native.world_get_level_corners(Handle, Or(ref into)), into);

        public int FindLight(string name)
        {
            uint index;
            Check(Native.light_find(Handle, name, &index));
            return (int)index;
        }

        public bool IsLightOn(int light) => Native.pk_light_is_on(Handle, (uint)light);
        public void SetLightOn(int light, bool on) => Check(Native.pk_light_set_on(Writable, (uint)light, on));

        /// <summary>The shortest path, or a partial one if the goal cannot be reached. `points` may be null.</summary>
        public PathInfo FindPath(Vec3 from, Vec3 to, List<PathPoint> points = null) =>
            FindPathFor(null, from, to, points);

        /// <summary>The same for an agent of a type, with its radius, keys, connections and area costs.</summary>
        public PathInfo FindPathFor(string type, Vec3 from, Vec3 to, List<PathPoint> points = null)
        {
            points?.Clear();
            for (var path = default(pk_path); ;)
            {
                ulong[] room = Scratch.Get(path.point_count, sizeof(pk_path_point));
                uint capacity = (uint)(room.LongLength * sizeof(ulong) / sizeof(pk_path_point));
                fixed (ulong* words = room)
                {
                    var raw = (pk_path_point*)words;
                    uint size = (uint)sizeof(pk_path), stride = (uint)sizeof(pk_path_point);
                    Check(type == null
                        ? Native.pk_path_find(Handle, &from, &to, &path, size, raw, capacity, stride)
                        : Native.path_find_for(Handle, type, &from, &to, &path, size, raw, capacity, stride));
                    if (points != null && path.point_count > capacity) continue;
                    for (int i = 0; points != null && i < path.point_count; i++) points.Add(new PathPoint(raw + i));
                    return new PathInfo(&path);
                }
            }
        }

        /// <summary>The nearest walkable point; with `from`, the nearest that is a short walk from there.</summary>
        public Vec3 FindNearest(Vec3 point, Vec3? from = null)
        {
            Vec3 start = from.GetValueOrDefault(), nearest;
            Check(Native.pk_navmesh_nearest(Handle, &point, from.HasValue ? &start : null, &nearest));
            return nearest;
        }

        /// <summary>Walks along the navmesh in a straight line, as far as it can.</summary>
        public Walk WalkRay(Vec3 from, Vec3 to) =>
            Check(Native.navmesh_walk_ray(Handle, &from, &to, out Walk walk), walk);

        /// <summary>
        /// A walkable point, uniform by area; with `from`, one that a path reaches. It advances `seed`.
        /// </summary>
        public Vec3 GetRandomPoint(ref ulong seed, Vec3? from = null)
        {
            Vec3 start = from.GetValueOrDefault(), point;
            fixed (ulong* stream = &seed)
                Check(Native.pk_navmesh_random_point(Handle, from.HasValue ? &start : null, stream, &point));
            return point;
        }
    }
}
