using System;
using System.Collections.Generic;

namespace Picket
{
    // The parts of the defs that the headers cannot describe: arrays, and what is not plain data.

    public sealed unsafe partial class WorldDef
    {
        /// <summary>Null leaves it to the assets. The world keeps it alive, so either may be disposed first.</summary>
        [NonSerialized] public Level Level;
        /// <summary>Runs a step's jobs, on up to WorkerCount threads. Null runs them on the stepping thread.</summary>
        [NonSerialized] public Action<Jobs> JobRunner;
        /// <summary>Whether the world's statistics hold times.</summary>
        public bool Timed;

        partial void ReadRest(pk_world_def* raw) => Axes = Axes.Default;
    }

    public sealed unsafe partial class AgentTypeDef
    {
        /// <summary>Names of sensors.</summary>
        public List<string> Sensors = new List<string>();

        partial void WriteRest(pk_agent_type_def* raw, Pins pins)
        {
            raw->sensors = pins.Texts(Sensors, nameof(Sensors));
            raw->sensor_count = (uint)Sensors.Count;
        }
    }

    public sealed unsafe partial class ConeDef
    {
        internal static pk_cone_def* ToNative(IReadOnlyList<ConeDef> cones, Pins pins)
        {
            var raw = (pk_cone_def*)pins.Allocate(cones.Count, sizeof(pk_cone_def));
            for (int i = 0; i < cones.Count; i++) raw[i] = cones[i].ToNative(pins);
            return raw;
        }
    }

    public sealed unsafe partial class SensorDef
    {
        /// <summary>For vision.</summary>
        public List<ConeDef> Cones = new List<ConeDef>();

        partial void WriteRest(pk_sensor_def* raw, Pins pins)
        {
            raw->cones = ConeDef.ToNative(Cones, pins);
            raw->cone_count = (uint)Cones.Count;
        }
    }

    public sealed unsafe partial class SignalDef
    {
        /// <summary>Above its position, where rays aim; at most 8.</summary>
        public float[] Heights;

        partial void ReadRest(pk_signal_def* raw)
        {
            Heights = new float[raw->height_count];
            for (int i = 0; i < Heights.Length; i++) Heights[i] = raw->heights[i];
        }

        // With too many, the count alone goes through, for C to refuse.
        partial void WriteRest(pk_signal_def* raw, Pins pins)
        {
            raw->height_count = (uint)Heights.Length;
            for (int i = 0; i < Math.Min(Heights.Length, Native.PK_MAX_HEIGHTS); i++) raw->heights[i] = Heights[i];
        }
    }

    public sealed unsafe partial class FormationDef
    {
        /// <summary>For Shape.Slots; further members file behind them.</summary>
        public List<SlotOffset> Slots = new List<SlotOffset>();

        partial void WriteRest(pk_formation_def* raw, Pins pins)
        {
            raw->slots = (SlotOffset*)pins.Pin(Slots.ToArray());
            raw->slot_count = (uint)Slots.Count;
        }
    }

    /// <summary>How many members of a type a squad spawns. A null type is a plain body.</summary>
    [Serializable]
    public struct RosterEntry
    {
        public string Type;
        public int Count;

        public RosterEntry(string type, int count)
        {
            Type = type;
            Count = count;
        }
    }

    public sealed unsafe partial class SquadDef
    {
        public List<RosterEntry> Roster = new List<RosterEntry>();

        partial void WriteRest(pk_squad_def* raw, Pins pins)
        {
            raw->roster = (pk_roster_entry*)pins.Allocate(Roster.Count, sizeof(pk_roster_entry));
            foreach (RosterEntry entry in Roster)
                raw->roster[raw->roster_count++] =
                    new pk_roster_entry
                    {
                        type = pins.Text(entry.Type),
                        count = (UIntPtr)Require.Count(entry.Count, nameof(Roster))
                    };
        }
    }

    public sealed unsafe partial class DoorDef
    {
        /// <summary>The types that may open it while it is locked.</summary>
        public List<string> Keys = new List<string>();

        partial void ReadRest(pk_door_def* raw)
        {
            for (int i = 0; i < raw->key_count; i++) Keys.Add(Utf8.Decode(raw->keys[i]));
        }

        partial void WriteRest(pk_door_def* raw, Pins pins)
        {
            raw->keys = pins.Texts(Keys, nameof(Keys));
            raw->key_count = (uint)Keys.Count;
        }
    }

    public sealed unsafe partial class ConnectionDef
    {
        /// <summary>The types that may take it; with none, all may.</summary>
        public List<string> Types = new List<string>();

        partial void ReadRest(pk_connection_def* raw)
        {
            for (int i = 0; i < raw->type_count; i++) Types.Add(Utf8.Decode(raw->types[i]));
        }

        partial void WriteRest(pk_connection_def* raw, Pins pins)
        {
            raw->types = pins.Texts(Types, nameof(Types));
            raw->type_count = (uint)Types.Count;
        }
    }

    public sealed unsafe partial class ObstacleDef
    {
        /// <summary>The corners of a prism's base, in order. Null for a box or a cylinder.</summary>
        public Vec3[] Outline;

        partial void WriteRest(pk_obstacle_def* raw, Pins pins)
        {
            raw->outline = (Vec3*)pins.Pin(Outline);
            raw->outline_count = (uint)(Outline?.Length ?? 0);
        }
    }

    public sealed unsafe partial class AreaDef
    {
        /// <summary>The corners of a prism's base, in order. Null for a box or a cylinder.</summary>
        public Vec3[] Outline;

        partial void WriteRest(pk_area_def* raw, Pins pins)
        {
            raw->outline = (Vec3*)pins.Pin(Outline);
            raw->outline_count = (uint)(Outline?.Length ?? 0);
        }
    }

    public sealed unsafe partial class LevelDef
    {
        /// <summary>What blocks sight.</summary>
        public Vec3[] Vertices;
        /// <summary>Three indices a triangle, wound either way. Null takes the vertices in order.</summary>
        public int[] Triangles;
        /// <summary>A ready navmesh, used as it is. Without a grid or triangles, its borders are walls.</summary>
        public Vec3[] NavmeshVertices;
        /// <summary>The indices of each convex polygon of the navmesh in turn, wound either way.</summary>
        public int[] Polygons;
        /// <summary>Null: all the polygons are triangles.</summary>
        public int[] PolygonSizes;
        public List<DoorDef> Doors = new List<DoorDef>();
        public List<LightDef> Lights = new List<LightDef>();
        public List<ConnectionDef> Connections = new List<ConnectionDef>();
        /// <summary>Each world starts with these, and the areas.</summary>
        public List<ObstacleDef> Obstacles = new List<ObstacleDef>();
        public List<AreaDef> Areas = new List<AreaDef>();

        partial void ReadRest(pk_level_def* raw) => Axes = Axes.Default;

        partial void WriteRest(pk_level_def* raw, Pins pins)
        {
            raw->vertices = (Vec3*)pins.Pin(Vertices);
            raw->vertex_count = (uint)(Vertices?.Length ?? 0);
            raw->triangles = (uint*)pins.Pin(Triangles);
            raw->triangle_count = Triangles == null
                ? Thirds(Vertices, nameof(Vertices)) : Thirds(Triangles, nameof(Triangles));
            raw->navmesh_vertices = (Vec3*)pins.Pin(NavmeshVertices);
            raw->navmesh_vertex_count = (uint)(NavmeshVertices?.Length ?? 0);
            raw->polygons = (uint*)pins.Pin(Polygons);
            raw->polygon_sizes = (uint*)pins.Pin(PolygonSizes);
            raw->polygon_count = PolygonSizes == null ? Thirds(Polygons, nameof(Polygons)) : CountPolygons();

            raw->doors = (pk_door_def*)pins.Allocate(Doors.Count, sizeof(pk_door_def));
            foreach (DoorDef door in Doors) raw->doors[raw->door_count++] = door.ToNative(pins);
            raw->lights = (pk_light_def*)pins.Allocate(Lights.Count, sizeof(pk_light_def));
            foreach (LightDef light in Lights) raw->lights[raw->light_count++] = light.ToNative(pins);
            raw->connections = (pk_connection_def*)pins.Allocate(Connections.Count, sizeof(pk_connection_def));
            foreach (ConnectionDef connection in Connections)
                raw->connections[raw->connection_count++] = connection.ToNative(pins);
            raw->obstacles = (pk_obstacle_def*)pins.Allocate(Obstacles.Count, sizeof(pk_obstacle_def));
            foreach (ObstacleDef obstacle in Obstacles) raw->obstacles[raw->obstacle_count++] = obstacle.ToNative(pins);
            raw->areas = (pk_area_def*)pins.Allocate(Areas.Count, sizeof(pk_area_def));
            foreach (AreaDef area in Areas) raw->areas[raw->area_count++] = area.ToNative(pins);
        }

        static uint Thirds(Array array, string name)
        {
            int length = array?.Length ?? 0;
            if (length % 3 == 0) return (uint)length / 3;
            throw new ArgumentException($"{name} holds {length}, not three for each triangle.");
        }

        // C cannot know the length of Polygons, and would read past it.
        uint CountPolygons()
        {
            long corners = 0, given = Polygons?.Length ?? 0;
            foreach (int size in PolygonSizes) corners += Require.Count(size, nameof(PolygonSizes));
            if (corners != given)
                throw new ArgumentException($"PolygonSizes add up to {corners}, but Polygons holds {given}.");
            return (uint)PolygonSizes.Length;
        }
    }
}
