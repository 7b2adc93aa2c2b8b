#include "decide/targets.h"

#include "decide/decide.h"

#define ALLY_CELL_SIZE 16.0f

static bool has_body(const Agent *agent) {
    return (agent->flags & (AGENT_ALIVE | AGENT_VIRTUAL | AGENT_LEAVING)) == AGENT_ALIVE;
}

static void offer_if_ally(const Context *context, float range, TargetScan *scan, uint32_t index) {
    const pk_world *world = context->public.world;
    const Agent *self = &world->agents.at[context->index], *other = &world->agents.at[index];
    if (other == self || !has_body(other) || v3_distance(other->position, self->position) > range ||
        pki_team_relation(world, self->team, other->team) != PK_RELATION_FRIENDLY)
        return;
    pk_agent_id id = pki_agent_id(world, index);
    pki_target_offer(scan, id.bits, id);
}

/* The candidates are the agents in the cells that the range touches, row after row. */
static void list_allies(Context *context, float range, TargetScan *scan) {
    const Grid *grid = &context->public.world->decide->allies;
    const Agent *self = &context->public.world->agents.at[context->index];
    if (!self->team) return;
    Vec2 centre = v3_plan(self->position), reach = {range, range};
    GridWindow window = pki_grid_window(grid, v2_sub(centre, reach), v2_add(centre, reach));
    GridWindow own_cell = pki_grid_window(grid, centre, centre);
    uint32_t count = 0, own_place = 0, begin = 0, end = 0;
    for (uint32_t row = window.first_row; row < window.end_row; row++) {
        pki_grid_row(grid, window, row, &begin, &end);
        if (row == own_cell.first_row) {
            uint32_t first, last;
            pki_grid_row(grid, own_cell, row, &first, &last);
            own_place = count + (first + last) / 2 - begin;
        }
        count += end - begin;
    }
    /* `begin` runs ahead of `end` by the candidates that are still to be skipped. */
    uint32_t skip = pki_target_walk_begin(scan, count, own_place), row = window.end_row;
    for (begin = end + skip; pki_target_walk_continues(scan); begin++) {
        while (begin >= end) {
            skip = begin - end;
            row = row + 1 < window.end_row ? row + 1 : window.first_row;
            pki_grid_row(grid, window, row, &begin, &end);
            begin += skip;
        }
        offer_if_ally(context, range, scan, grid->item.at[begin]);
    }
    for (uint32_t kept; (kept = pki_target_walk_next_kept(scan)) != PKI_NONE;)
        offer_if_ally(context, range, scan, kept);
}

void pki_targets_prepare(pk_world *world) {
    Grid *grid = &world->decide->allies;
    grid->input.count = 0;
    bool room = ARRAY_RESERVE(&world->allocator, grid->input, world->agents.count);
    for (uint32_t index = 0; room && index < world->agents.count; index++) {
        const Agent *agent = &world->agents.at[index];
        if (has_body(agent))
            grid->input.at[grid->input.count++] = (GridPoint){agent->position.x, agent->position.z, index};
    }
    world->decide->allies_are_fresh = pki_grid_build(grid, &world->allocator, ALLY_CELL_SIZE) && room;
    world->lost_memory |= !world->decide->allies_are_fresh;
}

static bool is_other_friend(const pk_world *world, uint32_t agent, uint32_t other) {
    return other != agent && has_body(&world->agents.at[other]) &&
           pki_agent_relation(world, agent, other) == PK_RELATION_FRIENDLY;
}

uint32_t pki_count_friends(const pk_world *world, uint32_t agent, const FriendFilter *filter) {
    const Grid *grid = &world->decide->allies;
    bool uses_grid = world->decide->allies_are_fresh;
    GridWindow window = uses_grid ? pki_grid_window(grid, filter->low, filter->high) : (GridWindow){.end_row = 1};
    uint32_t count = 0;
    for (uint32_t row = window.first_row; row < window.end_row; row++) {
        uint32_t begin = 0, end = world->agents.count;
        if (uses_grid) pki_grid_row(grid, window, row, &begin, &end);
        for (; begin < end && count < filter->most; begin++) {
            uint32_t other = uses_grid ? grid->item.at[begin] : begin;
            Vec3 at = world->agents.at[other].position;
            count += at.x >= filter->low.x && at.x <= filter->high.x && at.z >= filter->low.z &&
                     at.z <= filter->high.z && is_other_friend(world, agent, other) &&
                     filter->test(filter->data, other);
        }
    }
    return count;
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
                                          DECLARED_SCANS_ALLIES | DECLARED_LONG_LIST};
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
