#include "decide/targets.h"

#define ALLY_CELL_SIZE 16.0f

static void list_allies(Context *context, float range, TargetScan *scan) {
    const pk_world *world = context->public.world;
    const Grid *grid = &world->decide->allies;
    const Agent *self = &world->agents.at[context->slot];
    if (!self->team) return;
    Vec2 centre = v3_plan(self->position), reach = {range, range};
    GridWindow window = pki_grid_window(grid, v2_sub(centre, reach), v2_add(centre, reach));
    for (uint32_t row = window.first_row; row < window.end_row; row++) {
        uint32_t begin, end;
        pki_grid_row(grid, window, row, &begin, &end);
        for (uint32_t i = begin; i < end; i++) {
            const Agent *other = &world->agents.at[grid->item.at[i]];
            if (other == self || pki_team_relation(world, self->team, other->team) != PK_RELATION_FRIENDLY ||
                !pki_agent_alive(other) || v3_distance(other->position, self->position) > range)
                continue;
            pk_agent_id id = pki_agent_id(world, grid->item.at[i]);
            pki_target_offer(scan, id.bits, id);
        }
    }
}

void pki_targets_prepare(pk_world *world) {
    Grid *grid = &world->decide->allies;
    grid->input.count = 0;
    bool room = ARRAY_RESERVE(&world->allocator, grid->input, world->agents.count);
    for (uint32_t slot = 0; room && slot < world->agents.count; slot++) {
        const Agent *agent = &world->agents.at[slot];
        if ((agent->flags & (AGENT_ALIVE | AGENT_VIRTUAL | AGENT_LEAVING)) == AGENT_ALIVE)
            grid->input.at[grid->input.count++] = (GridPoint){agent->position.x, agent->position.z, slot};
    }
    if (!pki_grid_build(grid, &world->allocator, ALLY_CELL_SIZE) || !room) world->lost_memory = true;
}

bool pki_declare_targets(pk_world *world, const BuiltInTargets *targets, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        Declaration declaration = {.kind = DECLARATION_TARGETS,
                                   .flags = DECLARED_BUILT_IN | PK_THREAD_SAFE | targets[i].flags,
                                   .name = targets[i].name,
                                   .description = targets[i].description,
                                   .variant = targets[i].type,
                                   .callbacks = {(void (*)(void))targets[i].list}};
        if (pki_declare(world, &declaration, NULL, NULL) != PK_OK) return false;
    }
    return true;
}

bool pki_targets_create(pk_world *world) {
    static const BuiltInTargets allies = {"allies", PK_TYPE_AGENT, list_allies,
                                          "The others of its team, and of friendly ones, within `range`.",
                                          DECLARED_SCANS_ALLIES};
    return pki_declare_targets(world, &allies, 1);
}

void pk_targets_def_init(pk_targets_def *def, uint32_t size) {
    pki_def_init(def, size, &(pk_targets_def){0}, sizeof *def);
}

pk_status pk_world_register_targets(pk_world *world, const pk_targets_def *def) {
    PKI_TRY(pki_check_idle(world, __func__));
    pk_targets_def ours = {0};
    PKI_TRY(pki_def_read(&ours, sizeof ours, def, "pk_targets_def", &world->error));
    Declaration declaration = {.kind = DECLARATION_TARGETS,
                               .flags = ours.list ? ours.flags & PK_THREAD_SAFE : PK_THREAD_SAFE,
                               .name = ours.name,
                               .description = ours.description,
                               .user = ours.user,
                               .variant = PK_TYPE_AGENT,
                               .callbacks = {(void (*)(void))ours.list}};
    return pki_declare(world, &declaration, NULL, NULL);
}
