/* The actions that make sounds, call for help, and turn or tune an agent's sensors. */
#include "nodes/nodes.h"

#include "sense/senses.h"

typedef struct MakeSoundArgs {
    float range;
    pk_name tag;
    bool attenuated;
    pk_vec3 at;
} MakeSoundArgs;

static const pk_field make_sound_fields[] = {
    PK_FIELD_WITH(MakeSoundArgs, range, FLOAT, "10", 0, "How far it carries."),
    PK_FIELD_WITH(MakeSoundArgs, tag, NAME, NULL, PK_FIELD_OPTIONAL, "A word that links to it carry."),
    PK_FIELD_WITH(MakeSoundArgs, attenuated, BOOL, "true", 0, "Whether it goes round walls, not through them."),
    PK_FIELD_WITH(MakeSoundArgs, at, POSITION, NULL, PK_FIELD_OPTIONAL, "Makes it a sound with no source, there."),
};
static const pk_table make_sound_table = PK_TABLE(MakeSoundArgs, make_sound_fields);

static pk_result make_sound_update(pk_context *public) {
    const Context *context = pki_context(public);
    const MakeSoundArgs *args = public->args;
    Vec3 at = pki_from_host(public->world, args->at);
    const SoundRequest sound = {at, pki_clamp(args->range, 0, PK_MAX_COORDINATE), args->tag, args->attenuated};
    pki_make_sound(context->lane, v3_in_bounds(at) ? PKI_NONE : context->slot, &sound);
    return PK_SUCCESS;
}

typedef struct CallForHelpArgs {
    float range;
} CallForHelpArgs;

static const pk_field call_for_help_fields[] = {
    PK_FIELD_WITH(CallForHelpArgs, range, FLOAT, "10", 0, "How far away team mates are told.")};
static const pk_table call_for_help_table = PK_TABLE(CallForHelpArgs, call_for_help_fields);

static pk_result call_for_help_update(pk_context *public) {
    const Context *context = pki_context(public);
    const CallForHelpArgs *args = public->args;
    pki_call_for_help(context->lane, context->slot, pki_clamp(args->range, 0, PK_MAX_COORDINATE));
    return PK_SUCCESS;
}

static const pk_field set_sensor_fields[] = {
    {"sensor", PK_TYPE_NAME, offsetof(SensorTuning, sensor), NULL, "One of the agent's sensors.", "sensors", 1},
    {"cones", PK_TYPE_NAME, offsetof(SensorTuning, cones), NULL,
     "A vision sensor whose cones it takes; its own name gives its own back.", "sensors", 1, PK_FIELD_OPTIONAL},
    PK_FIELD_WITH(SensorTuning, yaw, FLOAT, NULL, PK_FIELD_OPTIONAL, "Degrees clockwise from the body's facing."),
    PK_FIELD_WITH(SensorTuning, pitch, FLOAT, NULL, PK_FIELD_OPTIONAL, "Degrees upwards, -90 to 90."),
    PK_FIELD_WITH(SensorTuning, range_scale, FLOAT, NULL, PK_FIELD_OPTIONAL, "Multiplies its ranges, or its acuity."),
    PK_FIELD_WITH(SensorTuning, delay_scale, FLOAT, NULL, PK_FIELD_OPTIONAL, "Multiplies its cones' delays."),
    PK_FIELD_WITH(SensorTuning, enabled, FLOAT, NULL, PK_FIELD_OPTIONAL, "False turns it off, and true on."),
};
static const pk_table set_sensor_table = PK_TABLE(SensorTuning, set_sensor_fields);

static pk_result set_sensor_update(pk_context *context) {
    return pki_sensor_tune(context->world, pki_context(context)->slot, context->args) ? PK_SUCCESS : PK_FAILURE;
}

typedef struct LookAtArgs {
    pk_vec3 position;
    pk_name sensor;
    float within;
} LookAtArgs;

static const pk_field look_at_fields[] = {
    PK_FIELD_WITH(LookAtArgs, position, POSITION, NULL, PK_FIELD_LIVE, "It is followed as it changes."),
    {"sensor", PK_TYPE_NAME, offsetof(LookAtArgs, sensor), NULL, "The one that turns; all of them if left out.",
     "sensors", 1, PK_FIELD_OPTIONAL},
    PK_FIELD_WITH(LookAtArgs, within, FLOAT, "180", 0, "The most degrees that it turns from the body's facing."),
};
static const pk_table look_at_table = PK_TABLE(LookAtArgs, look_at_fields);

static pk_result look_at_update(pk_context *context) {
    const LookAtArgs *args = context->args;
    const Vec3 target = pki_from_host(context->world, args->position);
    return v3_in_bounds(target) && pki_eyes_look_at(context->world, pki_context(context)->slot, args->sensor, &target,
                                                    pki_clamp(args->within, 0, 180))
               ? PK_RUNNING
               : PK_FAILURE;
}

static void look_at_stop(pk_context *context, pk_result reason) {
    (void)reason;
    const LookAtArgs *args = context->args;
    pki_eyes_look_at(context->world, pki_context(context)->slot, args->sensor, NULL, 0);
}

static const pk_action_def sense_action_defs[] = {
    {.name = "make_sound",
     .description = "Makes a one-off sound.",
     .flags = PK_THREAD_SAFE,
     .update = make_sound_update,
     .args = &make_sound_table},
    {.name = "call_for_help",
     .description = "Tells the team mates in range of its threat, or with none of itself, with the tag 'help'.",
     .flags = PK_THREAD_SAFE,
     .update = call_for_help_update,
     .args = &call_for_help_table},
    {.name = "set_sensor",
     .description = "Changes a sensor until it is changed again. It fails if the agent has no such sensor.",
     .flags = PK_THREAD_SAFE,
     .update = set_sensor_update,
     .args = &set_sensor_table},
    {.name = "look_at",
     .description = "Keeps its eyes on a position, apart from its body, until it is aborted.",
     .flags = PK_THREAD_SAFE,
     .update = look_at_update,
     .stop = look_at_stop,
     .args = &look_at_table},
};

const NodeSet pki_sense_action_nodes = {NODE_ACTIONS(sense_action_defs)};
