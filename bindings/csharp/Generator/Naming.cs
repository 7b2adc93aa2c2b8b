using System.Collections.Generic;
using System.Linq;

// What C's types are called in C#, and which of them are public.
sealed class Naming
{
    // Public structs round one number.
    public static readonly HashSet<string> Ids =
        Words("pk_agent_id pk_signal_id pk_squad_id pk_obstacle_id pk_area_id pk_spot_id");

    // Passed to C as they are. Those that are not ids are written by hand.
    public static readonly HashSet<string> Shared =
        new HashSet<string>(Words("pk_vec3 pk_axes pk_offset pk_ray").Concat(Ids));

    // Read-only results, which become structs that hold copies of their texts.
    public static readonly HashSet<string> Records = Words(
        "pk_stats pk_agent_info pk_pose pk_event pk_query pk_problem pk_link pk_sensor_settings pk_sensor_info " +
        "pk_signal_info pk_explanation pk_squad_info pk_member_info pk_duty_info pk_claim_info pk_movement pk_tree_info " +
        "pk_node_info pk_brain_info pk_node_state pk_score pk_consideration_info pk_level_info pk_ray_hit pk_path " +
        "pk_path_point pk_walk pk_recording_info pk_moment pk_recorded_agent pk_draw_item " +
        "pk_obstacle_info pk_area_info pk_token_info pk_spot_info pk_bark_info pk_place_info pk_place_point " +
        "pk_search_point pk_state_info pk_transition_info");

    // Settings, which become classes that start with C's defaults.
    public static readonly HashSet<string> Defs = Words(
        "pk_world_def pk_agent_type_def pk_agent_def pk_cone_def pk_sensor_def pk_signal_def pk_sound_def pk_report_def " +
        "pk_formation_def pk_squad_def pk_door_def pk_light_def pk_connection_def pk_level_def pk_recorder_def " +
        "pk_obstacle_def pk_area_def pk_spot_def");

    public static readonly HashSet<string> InternalEnums = Words(
        "pk_item_kind pk_key_kind pk_schema_part pk_node_kind pk_answerer pk_axes_preset pk_scope");

    // Fields that C stores as a uint32_t of 0 or 1.
    public static readonly HashSet<string> Booleans = Words(
        "host_moves crouched is_virtual draw in_sight hostile enabled attenuated one_off from_last_look " +
        "turn_with_leader moving firing following in_slot stuck serving low thread_safe runnable open on one_way " +
        "has_navmesh blocked unabridged complete handled fooled aborting held is_cover main_threat_only locked " +
        "without_sound");

    // Enums of bits that have no typedef, by the struct whose `flags` they are.
    public static readonly Dictionary<string, string> Flags = new Dictionary<string, string>
    {
        ["pk_movement"] = "PK_MOVEMENT_",
        ["pk_score"] = "PK_SCORE_",
    };

    // Other enums that have no typedef, by their names in C#.
    public static readonly Dictionary<string, string> Untyped = new Dictionary<string, string>
    {
        ["DrawIndex"] = "PK_DRAW_INDEX_",
    };

    // The plain names of the last six belong to System or UnityEngine.
    static readonly Dictionary<string, string> Fixed = new Dictionary<string, string>
    {
        ["void"] = "void",
        ["char"] = "byte",
        ["bool"] = "byte",
        ["float"] = "float",
        ["double"] = "double",
        ["uint8_t"] = "byte",
        ["int32_t"] = "int",
        ["uint32_t"] = "uint",
        ["int64_t"] = "long",
        ["uint64_t"] = "ulong",
        ["size_t"] = "UIntPtr",
        ["pk_name"] = "uint",
        ["pk_item"] = "uint",
        ["pk_type"] = "ValueKind",
        ["pk_path"] = "PathInfo",
        ["pk_event"] = "WorldEvent",
        ["pk_pose"] = "AgentPose",
        ["pk_ray"] = "RaySegment",
        ["pk_offset"] = "SlotOffset",
    };

    static readonly HashSet<string> Keywords = Words("out base event default params string object in ref lock fixed");

    readonly Headers headers;

    public Naming(Headers headers) { this.headers = headers; }

    static HashSet<string> Words(string text) => new HashSet<string>(text.Split(' '));

    // What the tables above name but the headers no longer have.
    public IEnumerable<string> Stale() =>
        Shared.Concat(Records).Concat(Defs).Concat(InternalEnums).Concat(Booleans)
            .Except(headers.Structs.Concat(headers.Enums).Select(type => type.Name))
            .Except(headers.Structs.SelectMany(record => record.Members).Select(field => field.Name));

    public static string Pascal(string name) => string.Concat(
        name.Split('_').Select(word => char.ToUpperInvariant(word[0]) + word.Substring(1).ToLowerInvariant()));

    public static string Public(string type) => Fixed.ContainsKey(type) ? Fixed[type] : Pascal(type.Substring(3));

    public static string Safe(string name) => Keywords.Contains(name) ? "@" + name : name;

    public bool IsCallback(string type) => headers.Callbacks.Any(callback => callback.Name == type);

    public string Native(string type)
    {
        if (IsCallback(type)) return "IntPtr";
        bool keepsName = headers.Opaque.Contains(type) || headers.Structs.Any(record => record.Name == type);
        return keepsName && !Shared.Contains(type) ? type : Public(type);
    }

    public string Native(Member member) => Native(member.Type) + new string('*', member.Stars);
}
