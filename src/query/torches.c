#include "query/torches.h"

#include "level/level_state.h"
#include "picket/senses.h"
#include "scene/grid.h"

/* Shadow rays end at least this many metres above the floor, so that the floor does not shade itself. */
#define TORCH_FLOOR_CLEARANCE 0.05f

typedef struct TorchDef {
    float radius, intensity, fov, height; /* the radius is zero for a type that carries none */
    uint32_t on;
} TorchDef;

typedef struct TorchDefs {
    TorchDef *by_type;
    float longest_radius;
} TorchDefs;

/* Saves hold these numbers. */
enum {
    TORCH_AS_DEFINED,
    TORCH_SWITCHED_OFF,
    TORCH_SWITCHED_ON
};

struct Torches {
    ARRAY(uint8_t) switches; /* state, by agent */

    /* Caches. */
    ARRAY(Torch) shining; /* as the step began */
    Grid grid;            /* of those */
};

static const pk_key torch_keys[] = {
    PK_KEY(TorchDef, radius, FLOAT, "6", "Where its light ends.", .max = PK_MAX_COORDINATE),
    PK_KEY(TorchDef, intensity, FLOAT, "1", "Its light at the carrier, which falls to 0 at the radius.",
           .max = PK_MAX_COORDINATE),
    PK_KEY(TorchDef, fov, FLOAT, "360", "The width of its beam in plan, in degrees.", .max = 360),
    PK_KEY(TorchDef, height, FLOAT, "1.2", "How high it is held, for shadows.", .max = PK_MAX_COORDINATE),
    PK_KEY(TorchDef, on, BOOL, "true", "Whether it is on at first."),
};
static const pk_schema torch_schema = PK_SCHEMA("carried light", torch_keys);
static const pk_key torch_type_keys[] = {
    {"light", PK_KEY_MAP, 0, NULL, "A lamp that it carries, pointing the way it faces.", .nested = &torch_schema}};
static const pk_schema torch_type_schema = PK_SCHEMA("type", torch_type_keys);

static void torches_compile(Compiler *compiler) {
    Definitions *all = compiler->defs;
    TorchDefs *defs = all->torches = ARENA_NEW(compiler->arena, TorchDefs, 1);
    if (defs) defs->by_type = ARENA_NEW(compiler->arena, TorchDef, all->type_count);
    for (uint32_t i = 0; defs && defs->by_type && i < all->type_count; i++) {
        pk_item light = 0;
        pki_item_read_part(compiler->assets, all->types[i].item, &torch_type_schema, &light);
        if (light) pk_item_read(compiler->assets, light, &torch_schema, &defs->by_type[i], NULL, 0);
        defs->longest_radius = pki_max(defs->longest_radius, defs->by_type[i].radius);
    }
}

static const TorchDef *torch_def(const pk_world *world, uint32_t agent) {
    return &world->defs->torches->by_type[world->agents.at[agent].type];
}

static bool torch_is_on(const pk_world *world, uint32_t agent) {
    const TorchDef *def = torch_def(world, agent);
    const uint8_t switched = world->torches->switches.at[agent];
    return def->radius > 0 && (switched == TORCH_AS_DEFINED ? def->on != 0 : switched == TORCH_SWITCHED_ON);
}

bool pki_torch_switch(const pk_world *world, uint32_t agent, bool on) {
    if (!(torch_def(world, agent)->radius > 0)) return false;
    world->torches->switches.at[agent] = on ? TORCH_SWITCHED_ON : TORCH_SWITCHED_OFF;
    return true;
}

bool pki_torch_of(const pk_world *world, uint32_t agent, Torch *out) {
    const Agent *carrier = &world->agents.at[agent];
    if (!pki_agent_alive(carrier) || !torch_is_on(world, agent)) return false;
    const TorchDef *def = torch_def(world, agent);
    *out = (Torch){.feet = carrier->position,
                   .height = carrier->crouched ? pki_min(def->height, world->defs->types[carrier->type].crouch_height)
                                               : def->height,
                   .radius = def->radius,
                   .intensity = def->intensity,
                   .facing = carrier->facing,
                   .fov = def->fov,
                   .forward = pki_direction(carrier->facing),
                   .cos_half_fov = def->fov >= 360 ? -2 : -pki_direction(def->fov / 2).z,
                   .body_radius = carrier->radius};
    return true;
}

void pki_torches_begin_step(pk_world *world) {
    struct Torches *torches = world->torches;
    const float longest = world->defs->torches->longest_radius;
    torches->shining.count = torches->grid.input.count = torches->grid.columns = 0;
    if (!(longest > 0)) return;
    bool has_memory = true;
    for (uint32_t agent = 0; has_memory && agent < world->agents.count; agent++) {
        Torch torch;
        if (!pki_torch_of(world, agent, &torch)) continue;
        has_memory = ARRAY_PUSH(&world->allocator, torches->grid.input,
                                (GridPoint){torch.feet.x, torch.feet.z, torches->shining.count}) &&
                     ARRAY_PUSH(&world->allocator, torches->shining, torch);
    }
    if (!has_memory || !pki_grid_build(&torches->grid, &world->allocator, longest)) world->lost_memory = true;
}

static float torch_light_at(const pk_world *world, const Torch *torch, Vec3 position, float height) {
    const Vec3 way = v3_sub(position, torch->feet);
    const float distance = v3_length(way), plan = v2_length(v3_plan(way));
    if (distance >= torch->radius) return 0;
    if (plan > torch->body_radius && v2_dot(v3_plan(way), torch->forward) < torch->cos_half_fov * plan) return 0;
    const Vec3 from = v3_raise(torch->feet, pki_max(torch->height, TORCH_FLOOR_CLEARANCE));
    const Vec3 to = v3_raise(position, pki_max(height, TORCH_FLOOR_CLEARANCE));
    return pki_ray_clear(world, from, to) ? torch->intensity * (1 - distance / torch->radius) : 0;
}

float pki_light_with_torches(const pk_world *world, Vec3 position, float height) {
    float light = pki_light_at(world, position, height);
    const float longest = world->defs->torches->longest_radius;
    if (light >= 1 || !(longest > 0)) return light;
    const struct Torches *torches = world->torches;
    if (world->moment == MOMENT_IDLE) {
        /* Between steps the host may have moved anyone, or loaded a save. */
        Torch torch;
        for (uint32_t agent = 0; agent < world->agents.count && light < 1; agent++)
            if (pki_torch_of(world, agent, &torch)) light += torch_light_at(world, &torch, position, height);
        return pki_min(light, 1);
    }
    const Vec2 reach = {longest, longest};
    const GridWindow window =
        pki_grid_window(&torches->grid, v2_sub(v3_plan(position), reach), v2_add(v3_plan(position), reach));
    for (uint32_t row = window.first_row, begin, end; row < window.end_row; row++) {
        pki_grid_row(&torches->grid, window, row, &begin, &end);
        for (uint32_t i = begin; i < end && light < 1; i++)
            light += torch_light_at(world, &torches->shining.at[torches->grid.item.at[i]], position, height);
    }
    return pki_min(light, 1);
}

static bool torches_create(pk_world *world) {
    world->torches = pki_alloc(&world->allocator, 1, sizeof *world->torches);
    return world->torches && STATE_COLUMN(world, world->torches->switches);
}

static void torches_destroy(pk_world *world) {
    if (!world->torches) return;
    ARRAY_FREE(&world->allocator, world->torches->shining);
    pki_grid_free(&world->torches->grid, &world->allocator);
    pki_free(&world->allocator, world->torches);
}

static void torches_archive_agent(pk_world *world, Archive *archive, uint32_t agent) {
    static const pk_field fields[] = {{.name = "switched", .type = PK_TYPE_UINT8, .count = 1}};
    static const pk_table table = PK_TABLE(uint8_t, fields);
    uint8_t *switched = &world->torches->switches.at[agent];
    if (*switched || pki_archive_loading(archive)) pki_archive_record(archive, "light", &table, switched);
    pki_archive_check(archive, *switched <= TORCH_SWITCHED_ON, "a carried light");
}

static void torches_archive(pk_world *world, Archive *archive) {
    if (world->defs->torches->longest_radius > 0) pki_archive_agents(archive, torches_archive_agent);
}

const Module pki_torches_module = {.name = "torches",
                                   .type_keys = &torch_type_schema,
                                   .create = torches_create,
                                   .destroy = torches_destroy,
                                   .compile = torches_compile,
                                   .archive = torches_archive,
                                   .restored = pki_torches_begin_step};

pk_status pk_world_get_light(const pk_world *world, const pk_vec3 *position, float height, float *out) {
    Vec3 at;
    PKI_TRY(pki_check_vector(world, position, "the position", &at));
    PKI_TRY(pki_check_number(world, height, 0, PK_MAX_COORDINATE, "the height"));
    PKI_TRY(pki_check_pointer(world, out, "the place for the light"));
    *out = pki_light_with_torches(world, at, height);
    return PK_OK;
}

pk_status pk_agent_switch_light(pk_world *world, pk_agent_id agent, bool on) {
    uint32_t index;
    PKI_TRY(pki_check_agent_to_change(world, agent, &index));
    return pki_torch_switch(world, index, on) ? PK_OK
                                              : pki_fail(world, PK_ERROR_ARGUMENT, "the agent's type has no 'light'");
}

bool pk_agent_light_is_on(const pk_world *world, pk_agent_id agent) {
    uint32_t index = world ? pki_agent_index(world, agent) : PKI_NONE;
    return index != PKI_NONE && torch_is_on(world, index);
}
