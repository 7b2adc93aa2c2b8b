/* What the sandbox lets assets name. Every callback here is thread-safe. */
#include "state.h"

#define AGGRESSOR_SECONDS 3.0
/* An enemy within AIM_KEPT_WITHIN metres of the last aim counts as AIM_KEPT_SHARE as far away, so that the aim does not
 * swing between two who are about as near. */
#define AIM_KEPT_WITHIN 1.5f
#define AIM_KEPT_SHARE 0.7f
#define MAX_AMOUNT 1e12

/* Number properties, described as keys so that the values that types give them can be checked. */
static const pk_key properties[] = {
    {"health", PK_KEY_DOUBLE, 0, "100", "It dies at zero.", .max = MAX_AMOUNT, .flags = PK_KEY_ABOVE_MIN},
    {"max_health", PK_KEY_DOUBLE, 0, "0", "What healing restores; at least its first health.", .max = MAX_AMOUNT},
    {"shot_interval", PK_KEY_DOUBLE, 0, "0.5", "Seconds between its shots.", .max = PK_MAX_SECONDS},
    {"bullet_damage", PK_KEY_DOUBLE, 0, "10", "What one of its bullets does.", .max = MAX_AMOUNT},
    {"shot_spread", PK_KEY_DOUBLE, 0, "0", "Each shot strays by up to this many degrees either way.", .max = 180},
    {"shot_noise", PK_KEY_DOUBLE, 0, "0", "The range of the sound of its shots; 0 is silent.",
     .max = PK_MAX_COORDINATE},
    {"shield", PK_KEY_DOUBLE, 0, "0", "The share of a bullet's damage from the front that it stops.", .max = 1},
    {"heal_rate", PK_KEY_DOUBLE, 0, "10", "The health that it restores in a second.", .max = MAX_AMOUNT},
    {"heal_range", PK_KEY_DOUBLE, 0, "2", "How near it must be to heal.", .max = PK_MAX_COORDINATE},
};

static const Hit *latest_hit(const pk_context *context, pk_agent_id agent) {
    const Body *body = pks_body(context->user, agent);
    for (int i = 0; body && i < 2; i++) {
        const Hit *hit = i ? &body->mates : &body->own;
        if (context->time < hit->time + AGGRESSOR_SECONDS - TIME_SLACK &&
            pk_agent_exists(context->world, (pk_agent_id){hit->by}))
            return hit;
    }
    return NULL;
}

static void read_aggressor(pk_context *context, const pk_value *args, pk_value *result) {
    const Hit *hit = latest_hit(context, (pk_agent_id){args[0].id});
    if (hit)
        result->position = hit->from;
    else
        result->type = PK_TYPE_NONE;
}

static void read_since_hit(pk_context *context, const pk_value *args, pk_value *result) {
    const Body *body = pks_body(context->user, (pk_agent_id){args[0].id});
    if (body && body->hit_at != LONG_AGO)
        result->number = context->time - body->hit_at;
    else
        result->type = PK_TYPE_NONE;
}

static bool nearest_in_sight(const pk_link *links, uint32_t count, const Body *body, pk_vec3 from, pk_vec3 *out) {
    float nearest = INFINITY;
    for (const pk_link *link = links; link < links + count; link++) {
        if (link->sense != PK_SENSE_VISION || !link->in_sight || !link->hostile || !link->awareness) continue;
        float distance = vec_distance(link->position, from);
        if (body && body->ready_at > 0 && vec_distance(link->position, body->aim) < AIM_KEPT_WITHIN)
            distance *= AIM_KEPT_SHARE;
        if (distance >= nearest) continue;
        nearest = distance;
        *out = link->position;
    }
    return nearest < INFINITY;
}

static bool find_enemy(const pk_context *context, pk_vec3 from, pk_vec3 *out) {
    const Body *body = pks_body(context->user, context->agent);
    pk_link few[64];
    uint32_t count = 0;
    pk_agent_get_links(context->world, context->agent, few, PK_COUNT(few), sizeof *few, &count);
    if (count <= PK_COUNT(few)) return nearest_in_sight(few, count, body, from, out);
    Memory memory = {((const pk_sandbox *)context->user)->memory.allocator};
    pk_link *many = pks_allocate(&memory, count, sizeof *many);
    if (!many) return nearest_in_sight(few, PK_COUNT(few), body, from, out);
    pk_agent_get_links(context->world, context->agent, many, count, sizeof *many, &count);
    bool found = nearest_in_sight(many, count, body, from, out);
    pks_free(&memory, many);
    return found;
}

static void read_aim(pk_context *context, const pk_value *args, pk_value *result) {
    (void)args;
    pk_agent_info self;
    pk_squad_info squad = {0};
    if (pk_agent_get_info(context->world, context->agent, &self, sizeof self) != PK_OK) {
        result->type = PK_TYPE_NONE;
        return;
    }
    if (self.squad.bits) pk_squad_get_info(context->world, self.squad, &squad, sizeof squad);
    if (squad.firing)
        result->position = squad.fire_at;
    else if (!find_enemy(context, self.position, &result->position))
        read_aggressor(context, &(pk_value){.id = self.id.bits}, result);
}

typedef struct ShootArgs {
    pk_vec3 at;
} ShootArgs;

static pk_result update_shoot(pk_context *context) {
    Body *body = pks_body(context->user, context->agent);
    if (!body) return PK_FAILURE;
    body->aim = ((const ShootArgs *)context->args)->at;
    body->aiming = body->trigger = true;
    return PK_RUNNING;
}

static void stop_shoot(pk_context *context, pk_result reason) {
    (void)reason;
    Body *body = pks_body(context->user, context->agent);
    if (body) body->aiming = body->trigger = false;
}

typedef struct HealArgs {
    pk_agent_id patient;
} HealArgs;

static pk_result update_heal(pk_context *context) {
    pk_agent_id patient = ((const HealArgs *)context->args)->patient;
    Body *body = pks_body(context->user, context->agent);
    if (!body || !pk_agent_exists(context->world, patient)) return PK_FAILURE;
    if (pks_property(context->world, patient, "health") >= pks_property(context->world, patient, "max_health"))
        return PK_SUCCESS;
    body->patient = patient.bits;
    body->heal_seconds = context->dt;
    return PK_RUNNING;
}

typedef struct PerformArgs {
    double seconds;
    pk_name name, result;
} PerformArgs;

typedef struct PerformState {
    double elapsed;
} PerformState;

static pk_result start_perform(pk_context *context) {
    const PerformArgs *args = context->args;
    if (((const PerformState *)context->state)->elapsed < args->seconds - TIME_SLACK) return PK_RUNNING;
    return pks_same_word(pk_name_get_text(context->world, args->result), "failure") ? PK_FAILURE : PK_SUCCESS;
}

static pk_result update_perform(pk_context *context) {
    ((PerformState *)context->state)->elapsed += context->dt;
    return start_perform(context);
}

static const pk_field shoot_fields[] = {
    PK_FIELD_WITH(ShootArgs, at, POSITION, "aim", PK_FIELD_LIVE, "Where the target stands.")};
static const pk_field heal_fields[] = {PK_FIELD_WITH(HealArgs, patient, AGENT, NULL, PK_FIELD_LIVE, "Whom to heal.")};
static const pk_field perform_fields[] = {
    PK_FIELD_WITH(PerformArgs, name, NAME, NULL, 0, "What events call it."),
    PK_FIELD_WITH(PerformArgs, seconds, NUMBER, "0", 0, "How long it takes."),
    PK_FIELD_WITH(PerformArgs, result, NAME, "success", 0, "How it ends: success or failure.")};
static const pk_field perform_state_fields[] = {PK_FIELD(PerformState, elapsed, NUMBER)};
static const pk_table shoot_args = PK_TABLE(ShootArgs, shoot_fields), heal_args = PK_TABLE(HealArgs, heal_fields);
static const pk_table perform_args = PK_TABLE(PerformArgs, perform_fields);
static const pk_table perform_state = PK_TABLE(PerformState, perform_state_fields);

static const pk_action_def actions[] = {
    {.name = "shoot",
     .description = "Faces a position and fires at it every `shot_interval`, for as long as there is one.",
     .update = update_shoot,
     .stop = stop_shoot,
     .args = &shoot_args},
    {.name = "heal",
     .description = "Heals an agent while within `heal_range` of it, and succeeds when it is whole.",
     .update = update_heal,
     .args = &heal_args},
    {.name = "perform",
     .description = "Stands in for an action of a game's own.",
     .flags = PK_NAMED_BY_ARGUMENT,
     .start = start_perform,
     .update = update_perform,
     .args = &perform_args,
     .state = &perform_state},
};

static const pk_type one_agent[] = {PK_TYPE_AGENT};
static const pk_input_def inputs[] = {
    {.name = "aim",
     .description = "The squad's fire-at point, else the nearest enemy in sight, else the aggressor.",
     .read = read_aim,
     .type = PK_TYPE_POSITION},
    {.name = "aggressor",
     .description = "Where an enemy stood who, in the past 3 s, hit the agent or a mate up to 10 m away.",
     .read = read_aggressor,
     .parameters = one_agent,
     .parameter_count = 1,
     .type = PK_TYPE_POSITION},
    {.name = "since_hit",
     .description = "Seconds since the agent was hit; absent if it never was.",
     .read = read_since_hit,
     .parameters = one_agent,
     .parameter_count = 1,
     .type = PK_TYPE_NUMBER},
};

/* A name that the host or a game's manifest has taken is theirs, so only lack of memory is a failure. */
pk_status pks_declare(pk_sandbox *sandbox) {
    bool enough_memory = true;
    for (const pk_key *key = properties; key < properties + PK_COUNT(properties); key++) {
        pk_property_def def = {sizeof def, PK_TYPE_NUMBER, key->name, key->description, key->initial};
        enough_memory &= pk_world_register_property(sandbox->world, &def) != PK_ERROR_MEMORY;
    }
    for (uint32_t i = 0; i < PK_COUNT(inputs); i++) {
        pk_input_def def = inputs[i];
        def.size = sizeof def;
        def.flags = PK_THREAD_SAFE;
        def.user = sandbox;
        enough_memory &= pk_world_register_input(sandbox->world, &def) != PK_ERROR_MEMORY;
    }
    for (uint32_t i = 0; i < PK_COUNT(actions); i++) {
        pk_action_def def = actions[i];
        def.size = sizeof def;
        def.flags |= PK_THREAD_SAFE;
        def.user = sandbox;
        enough_memory &= pk_world_register_action(sandbox->world, &def) != PK_ERROR_MEMORY;
    }
    return enough_memory ? PK_OK : PK_ERROR_MEMORY;
}

/* Only a plain number is checked: anything else is an expression, and the core's. */
static void check_number(pk_assets *assets, pk_item map, const pk_key *key) {
    pk_item value = pk_item_get(assets, map, key->name);
    double number;
    if (pk_number_parse(pk_item_get_text(assets, value), &number)) pk_item_read_key(assets, value, key, &number);
}

static void check_perform(pk_assets *assets, pk_item node) {
    static const pk_key seconds = {.name = "seconds", .kind = PK_KEY_DOUBLE, .max = PK_MAX_SECONDS};
    static const pk_key result = {.name = "result", .kind = PK_KEY_WORD, .words = "success|failure"};
    check_number(assets, node, &seconds);
    pk_item value = pk_item_get(assets, node, result.name);
    const char *text = pk_item_get_text(assets, value);
    uint32_t failure;
    /* A board's key may give it. A word is rewritten, so that its letter case does not reach the hash. */
    if (text && !strchr(text, '.') && pk_item_read_key(assets, value, &result, &failure))
        pk_item_set_text(assets, value, failure ? "failure" : "success");
}

/* Items may be shared, so the walk is bounded by a count of visits as well as by depth. */
static void check_nodes(pk_assets *assets, pk_item item, uint32_t depth, uint32_t *visits) {
    if (depth > PK_MAX_ITEM_DEPTH) return;
    if (depth && pk_item_get_text(assets, pk_item_get(assets, item, "perform"))) check_perform(assets, item);
    for (uint32_t i = 0; i < pk_item_count(assets, item) && ++*visits < PK_MAX_ITEMS; i++)
        check_nodes(assets, pk_item_at(assets, item, i), depth + 1, visits);
}

void pks_check_vocabulary(pk_assets *assets) {
    static const char *const sections[] = {"trees", "utility", "types"};
    pk_item root = pk_assets_root(assets), types = pk_item_get(assets, root, "types");
    uint32_t visits = 0;
    for (uint32_t i = 0; i < PK_COUNT(sections); i++)
        check_nodes(assets, pk_item_get(assets, root, sections[i]), 0, &visits);
    /* With a manifest, these names may be another game's. */
    if (pk_item_get(assets, root, "manifest")) return;
    for (uint32_t i = 0; i < pk_item_count(assets, types); i++)
        for (uint32_t k = 0; k < PK_COUNT(properties); k++)
            check_number(assets, pk_item_at(assets, types, i), &properties[k]);
}
