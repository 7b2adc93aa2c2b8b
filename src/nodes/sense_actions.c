/* The actions that make sounds, call for help, change beliefs and disguises, and turn or tune sensors. */
#include "nodes/nodes.h"

#include "query/torches.h"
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
    pki_make_sound(context->job, v3_in_bounds(at) ? PKI_NONE : context->index, &sound);
    return PK_SUCCESS;
}

typedef struct CallForHelpArgs {
    float range;
} CallForHelpArgs;

static const pk_field call_for_help_fields[] = {
    PK_FIELD_WITH(CallForHelpArgs, range, FLOAT, "10", 0, "How far away allies are told.")};
static const pk_table call_for_help_table = PK_TABLE(CallForHelpArgs, call_for_help_fields);

static pk_result call_for_help_update(pk_context *public) {
    const Context *context = pki_context(public);
    const CallForHelpArgs *args = public->args;
    pki_call_for_help(context->job, context->index, pki_clamp(args->range, 0, PK_MAX_COORDINATE));
    return PK_SUCCESS;
}

static const pk_field set_sensor_fields[] = {
    {"sensor", PK_TYPE_NAME, offsetof(SensorTuning, sensor), NULL,
     "One of the agent's sensors; all its eyes if left out.", "sensors", 1, PK_FIELD_OPTIONAL},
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
    return pki_sensor_tune(context->world, pki_context(context)->index, context->args) ? PK_SUCCESS : PK_FAILURE;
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
    return v3_in_bounds(target) && pki_eyes_look_at(context->world, pki_context(context)->index, args->sensor, &target,
                                                    pki_clamp(args->within, 0, 180))
               ? PK_RUNNING
               : PK_FAILURE;
}

static void look_at_stop(pk_context *context, pk_result reason) {
    (void)reason;
    const LookAtArgs *args = context->args;
    pki_eyes_look_at(context->world, pki_context(context)->index, args->sensor, NULL, 0);
}

typedef struct ReviseArgs {
    pk_signal_id link;
    bool handled;
} ReviseArgs;

static const pk_field forget_fields[] = {PK_FIELD_WITH(ReviseArgs, link, LINK, NULL, 0, "Such as `threat`.")};
static const pk_table forget_table = PK_TABLE(ReviseArgs, forget_fields);
static const pk_field mark_handled_fields[] = {
    PK_FIELD_WITH(ReviseArgs, link, LINK, NULL, 0, "Such as `unhandled`."),
    PK_FIELD_WITH(ReviseArgs, handled, BOOL, "true", 0, "False takes the mark off."),
};
static const pk_table mark_handled_table = PK_TABLE(ReviseArgs, mark_handled_fields);

static pk_result revise_link(pk_context *public, LinkChange change) {
    const Context *context = pki_context(public);
    const ReviseArgs *args = public->args;
    if (!args->link.bits) return PK_FAILURE;
    pki_revise_links(context->job, context->index, args->link.bits, change);
    return PK_SUCCESS;
}

static pk_result forget_update(pk_context *context) {
    return revise_link(context, LINK_FORGET);
}

static pk_result forget_all_update(pk_context *public) {
    const Context *context = pki_context(public);
    pki_revise_links(context->job, context->index, 0, LINK_FORGET);
    return PK_SUCCESS;
}

static pk_result mark_handled_update(pk_context *context) {
    const ReviseArgs *args = context->args;
    return revise_link(context, args->handled ? LINK_MARK_HANDLED : LINK_UNMARK);
}

typedef struct SetDisguiseArgs {
    pk_name team;
} SetDisguiseArgs;

static const pk_field set_disguise_fields[] = {
    PK_FIELD_WITH(SetDisguiseArgs, team, NAME, NULL, PK_FIELD_OPTIONAL, "Left out, the disguise comes off.")};
static const pk_table set_disguise_table = PK_TABLE(SetDisguiseArgs, set_disguise_fields);

static pk_result set_disguise_update(pk_context *public) {
    const Context *context = pki_context(public);
    const SetDisguiseArgs *args = public->args;
    pki_set_disguise(context->job, context->index, args->team);
    return PK_SUCCESS;
}

typedef struct SwitchLightArgs {
    bool on;
} SwitchLightArgs;

static const pk_field switch_light_fields[] = {
    PK_FIELD_WITH(SwitchLightArgs, on, BOOL, "true", 0, "False puts it out.")};
static const pk_table switch_light_table = PK_TABLE(SwitchLightArgs, switch_light_fields);

static pk_result switch_light_update(pk_context *context) {
    const SwitchLightArgs *args = context->args;
    return pki_torch_switch(context->world, pki_context(context)->index, args->on) ? PK_SUCCESS : PK_FAILURE;
}

static const pk_action_def sense_action_defs[] = {
    {.name = "switch_light",
     .description = "Switches the lamp that it carries, from the next step. It fails if its type has no `light`.",
     .flags = PK_THREAD_SAFE,
     .update = switch_light_update,
     .args = &switch_light_table},
    {.name = "forget",
     .description = "Ends a link, and its others to the same agent, after this tick. It fails if the link is absent.",
     .flags = PK_THREAD_SAFE,
     .update = forget_update,
     .args = &forget_table},
    {.name = "forget_all",
     .description = "Ends all its links, after this tick.",
     .flags = PK_THREAD_SAFE,
     .update = forget_all_update},
    {.name = "mark_handled",
     .description = "Marks a link, and its others to the same agent, as dealt with, after this tick.",
     .flags = PK_THREAD_SAFE,
     .update = mark_handled_update,
     .args = &mark_handled_table},
    {.name = "set_disguise",
     .description = "Makes others' sensors take it for a member of a team.",
     .flags = PK_THREAD_SAFE,
     .update = set_disguise_update,
     .args = &set_disguise_table},
    {.name = "make_sound",
     .description = "Makes a one-off sound.",
     .flags = PK_THREAD_SAFE,
     .update = make_sound_update,
     .args = &make_sound_table},
    {.name = "call_for_help",
     .description = "Tells the allies in range of its threat, or with none of itself, with the tag 'help'.",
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
