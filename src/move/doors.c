/* Doors that agents open. An agent stops at a closed door on its path, and opens it in the door's `open_time`. If the
 * game has registered a command called `open_door`, that is sent instead, and the door opens when it succeeds. One
 * agent opens a door at a time, and the others queue. */
#include "decide/decide.h"
#include "move/steering.h"
#include "query/ground_changes.h"
#include "query/ground_steps.h"

/* In metres: how far short of a door an agent stops, and from how far it can open one. */
#define DOOR_GAP 0.01f
#define DOOR_REACH 0.1f

/* The closed door that the next `range` metres of the path run into, or PKI_NONE. */
static uint32_t door_ahead(const MoverRef *ref, float range, float *distance) {
    const PathFollower *follow = &ref->mover->follow;
    NavPoint from = ref->mover->motion.nav;
    *distance = 0;
    for (uint32_t i = follow->next; i < follow->count && i != follow->connection_corner + 1u && *distance < range;
         i++) {
        Vec3 corner = ref->route->corners[i];
        float leg = v3_plan_distance(from.at, corner), left = range - *distance;
        NavHit hit;
        bool clear = pki_ground_walk_ray(&ref->ground, from,
                                         v3_plan(leg > left ? v3_lerp(from.at, corner, left / leg) : corner), &hit);
        *distance += v3_plan_distance(from.at, hit.end.at);
        if (!clear && (hit.door != PKI_NONE || v3_plan_distance(hit.end.at, corner) > DOOR_GAP)) return hit.door;
        if (leg > left) break;
        from = hit.end;
    }
    return PKI_NONE;
}

static float door_notice(const MoveStep *step) {
    return DOOR_REACH + pki_follow_stopping_distance(step, pki_follow_braking(step->limits));
}

bool pki_door_may_be_near(const MoveStep *step) {
    const Ground *ground = &step->ref.ground;
    return pki_ground_opens_doors(ground) &&
           pki_ground_has_closed_door_near(ground, step->ref.mover->motion.nav.at, door_notice(step));
}

void pki_door_approach(MoveStep *step) {
    const MoverRef *ref = &step->ref;
    Mover *mover = ref->mover;
    DoorUse *use = &pki_mover_errands(ref)->door;
    /* The game may swing the door early in its animation, which must still play to its end. */
    if (mover->at_door && use->ticket) {
        step->halt_in = 0;
        return;
    }
    float distance;
    uint32_t door = door_ahead(ref, door_notice(step), &distance);
    mover->at_door = false;
    if (door == PKI_NONE || !pki_ground_may_open(&ref->ground, door)) return;
    mover->at_door = distance <= DOOR_REACH;
    step->halt_in = pki_min(step->halt_in, distance - DOOR_GAP);
    if (mover->at_door) use->wanted = door;
}

/* The game's command, or null. */
static const Declaration *door_command(const pk_world *world) {
    const Declaration *action = pki_declaration_find(world, DECLARATION_NODE, "open_door");
    return action && !action->variant && !action->action.start && !action->action.update ? action : NULL;
}

static void door_set_argument(const pk_table *table, void *args, const char *name, pk_value value) {
    const pk_field *field = pki_table_find(table, name);
    if (field && pki_value_type(field->type) == value.type) pki_field_set(field, args, &value);
}

static void door_send_command(const MoverRef *ref, pk_command_kind kind, bool reissued) {
    pk_world *world = ref->job->world;
    const DoorUse *use = &pki_mover_errands(ref)->door;
    const Declaration *action = door_command(world);
    const pk_door_def *door = pki_ground_door(&ref->ground, use->opening);
    if (!action) return;
    uint64_t args[PK_MAX_RECORD_SIZE / 8] = {0};
    if (kind == PK_COMMAND_START && door) {
        pk_name name = 0;
        world->lost_memory |= pki_intern(world, pki_ground_door_name(&ref->ground, use->opening), &name) != PK_OK;
        door_set_argument(&action->args, args, "door", (pk_value){PK_TYPE_NAME, .id = name});
        door_set_argument(&action->args, args, "index", (pk_value){PK_TYPE_NUMBER, .number = use->opening});
        door_set_argument(&action->args, args, "seconds", (pk_value){PK_TYPE_NUMBER, .number = door->open_time});
        door_set_argument(&action->args, args, "at",
                          (pk_value){PK_TYPE_POSITION, pki_to_host(world, v3_lerp(door->from, door->to, 0.5f))});
    }
    pki_command_send(world,
                     &(pk_command){kind, reissued, use->ticket, pki_agent_id(world, ref->index), ref->agent->user,
                                   action->name, args},
                     kind == PK_COMMAND_START ? action->args.size : 0);
}

void pki_door_let_go(const MoverRef *ref) {
    DoorUse *use = &pki_mover_errands(ref)->door;
    if (use->ticket && use->answer == PK_RUNNING) door_send_command(ref, PK_COMMAND_CANCEL, false);
    *use = (DoorUse){.wanted = use->wanted};
    ref->mover->opens_door = false;
}

static bool door_is_being_opened(const Movers *movers, uint32_t door) {
    for (const uint32_t *index = movers->door_users.at; index < movers->door_users.at + movers->door_users.count;
         index++)
        if (movers->all.at[*index].opens_door && pki_agent_errands(movers, *index)->door.opening == door) return true;
    return false;
}

static void door_start(const MoverRef *ref) {
    pk_world *world = ref->job->world;
    DoorUse *use = &pki_mover_errands(ref)->door;
    const pk_door_def *door = pki_ground_door(&ref->ground, use->wanted);
    if (!door || door_is_being_opened(world->movers, use->wanted)) return;
    ref->mover->opens_door = true;
    *use = (DoorUse){.wanted = use->wanted, .opening = use->wanted, .seconds_left = door->open_time};
    if (!door_command(world)) return;
    use->ticket = pki_command_new_ticket(world, ref->index);
    door_send_command(ref, PK_COMMAND_START, false);
}

static void door_go_on(const MoverRef *ref, float dt) {
    Mover *mover = ref->mover;
    DoorUse *use = &pki_mover_errands(ref)->door;
    /* A save may come from a game that had the command, or from a level that had the door. */
    bool lost = !pki_ground_door(&ref->ground, use->opening) || (use->ticket && !door_command(ref->job->world));
    if (lost || !mover->at_door || use->wanted != use->opening) {
        pki_door_let_go(ref);
        return;
    }
    use->seconds_left = pki_max(use->seconds_left - dt, 0);
    if (use->ticket ? use->answer == PK_RUNNING : use->seconds_left > dt / 2) return;
    if (use->answer == PK_FAILURE) {
        mover->follow.partial = true;
        pki_route_finish(ref);
    } else if (pki_ground_may_open(&ref->ground, use->opening)) {
        pki_ground_open_door(&ref->ground, use->opening);
    }
    mover->at_door = false;
    pki_door_let_go(ref);
}

void pki_doors_operate(pk_world *world, float dt) {
    const Movers *movers = world->movers;
    MoverRef ref = pki_mover_ref(pki_main_job(world), PKI_NONE);
    for (uint32_t i = 0; i < movers->door_users.count; i++) {
        pki_mover_bind(&ref, movers->door_users.at[i]);
        if (!ref.mover->opens_door) door_start(&ref);
    }
    for (uint32_t i = 0; i < movers->door_users.count; i++) {
        pki_mover_bind(&ref, movers->door_users.at[i]);
        if (ref.mover->opens_door) door_go_on(&ref, dt);
    }
    /* The doors open now, so that nobody starts on one again in this step. */
    pki_commit(world);
}

static void door_take_answer(pk_world *world, uint32_t index, uint64_t ticket, pk_result result) {
    if (!world->movers->all.at[index].opens_door) return;
    DoorUse *use = &pki_agent_errands(world->movers, index)->door;
    if (use->ticket == ticket && use->answer == PK_RUNNING) use->answer = (uint8_t)result;
}

static void door_reissue_commands(pk_world *world) {
    for (uint32_t index = 0; index < world->agents.count; index++) {
        if (!world->movers->all.at[index].opens_door) continue;
        MoverRef ref = pki_mover_ref(pki_main_job(world), index);
        const DoorUse *use = &pki_mover_errands(&ref)->door;
        if (use->ticket && use->answer == PK_RUNNING) door_send_command(&ref, PK_COMMAND_START, true);
    }
}

void pki_doors_join_commands(pk_world *world) {
    static const CommandSender sender = {door_take_answer, door_reissue_commands};
    pki_commands_set_sender(world, &sender);
}
