/* What a squad is told to do. Each order is checked at once and lands at a safe point. */
#include "squad/squads.h"

const char *pk_squad_order_text(pk_squad_order order) {
    static const char *const texts[] = {"hold", "move", "patrol", "track"};
    return order < PK_COUNT(texts) ? texts[order] : "unknown";
}

/* A patrol's points follow it. */
typedef struct OrderRequest {
    pk_squad_id squad;
    SquadOrder order;
    uint32_t point_count;
} OrderRequest;

static bool apply_order(pk_world *world, const OrderRequest *request) {
    Squad *squad = pki_squad_find(world, request->squad);
    if (!squad) return true;
    if (!pki_squad_set_patrol(world, squad, (const Vec3 *)(request + 1), request->point_count)) return false;
    squad->order = request->order;
    return true;
}

static void land_order(pk_world *world, const void *payload) {
    if (!apply_order(world, payload)) world->lost_memory = true;
}

bool pki_squad_give_order(JobContext *job, pk_squad_id squad, const SquadOrder *order) {
    return pki_defer(job, land_order, &(OrderRequest){squad, *order, 0}, sizeof(OrderRequest));
}

typedef struct FireRequest {
    pk_squad_id squad;
    Time until;
    Vec3 point;
} FireRequest;

static void land_fire_order(pk_world *world, const void *payload) {
    const FireRequest *request = payload;
    Squad *squad = pki_squad_find(world, request->squad);
    if (!squad) return;
    squad->fire_at = request->point;
    squad->fire_until = request->until;
}

bool pki_squad_order_fire(JobContext *job, pk_squad_id squad, Vec3 point, double seconds) {
    FireRequest request = {squad, job->world->clock.now + pki_time(seconds), point};
    return pki_defer(job, land_fire_order, &request, sizeof request);
}

const Vec3 *pki_squad_fire_point(const pk_world *world, uint32_t agent) {
    const Squad *squad = pki_squad_of(world, agent);
    return squad && squad->fire_until > world->clock.now ? &squad->fire_at : NULL;
}

typedef struct FormationRequest {
    pk_squad_id squad;
    pk_name formation;
} FormationRequest;

static void land_formation(pk_world *world, const void *payload) {
    const FormationRequest *request = payload;
    Squad *squad = pki_squad_find(world, request->squad);
    if (!squad || squad->formation == request->formation || !pki_formation_find(world->defs, request->formation))
        return;
    squad->formation = request->formation;
    pki_squad_outdate_layout(squad, STALE_SHAPE);
}

bool pki_squad_order_formation(JobContext *job, pk_squad_id squad, pk_name formation) {
    return pki_defer(job, land_formation, &(FormationRequest){squad, formation}, sizeof(FormationRequest));
}

static pk_status check_order(const pk_world *world, pk_squad_id id) {
    Squad *squad;
    PKI_TRY(pki_check_serial(world));
    return pki_check_squad(world, id, &squad);
}

static pk_status order_status(const pk_world *world, bool queued) {
    return queued ? PK_OK : pki_fail_memory(world);
}

pk_status pk_squad_set_formation(pk_world *world, pk_squad_id squad, const char *formation) {
    const Formation *found;
    PKI_TRY(check_order(world, squad));
    PKI_TRY(pki_check_formation(world, formation, &found));
    return order_status(world, pki_squad_order_formation(pki_main_job(world), squad, found->name));
}

pk_status pk_squad_hold(pk_world *world, pk_squad_id squad) {
    PKI_TRY(check_order(world, squad));
    return order_status(world, pki_squad_give_order(pki_main_job(world), squad, &(SquadOrder){.kind = PK_SQUAD_HOLD}));
}

pk_status pk_squad_move_to(pk_world *world, pk_squad_id squad, const pk_vec3 *destination) {
    SquadOrder order = {.kind = PK_SQUAD_MOVE};
    PKI_TRY(check_order(world, squad));
    PKI_TRY(pki_check_vector(world, destination, "the squad's destination", &order.goal));
    return order_status(world, pki_squad_give_order(pki_main_job(world), squad, &order));
}

pk_status pk_squad_patrol(pk_world *world, pk_squad_id squad, const pk_vec3 *points, uint32_t count) {
    PKI_TRY(check_order(world, squad));
    PKI_TRY(pki_check_pointer(world, points, "points"));
    if (!count || count > PK_MAX_PATROL_POINTS)
        return pki_fail(world, count ? PK_ERROR_LIMIT : PK_ERROR_ARGUMENT, "a patrol has from 1 to %d points",
                        PK_MAX_PATROL_POINTS);
    size_t size = sizeof(OrderRequest) + count * sizeof(Vec3);
    OrderRequest *request = pki_alloc(&world->allocator, 1, size);
    if (!request) return pki_fail_memory(world);
    *request = (OrderRequest){squad, {.kind = PK_SQUAD_PATROL}, count};
    pk_status status = PK_OK;
    for (uint32_t i = 0; i < count && status == PK_OK; i++)
        status = pki_check_vector(world, &points[i], "a point of the patrol", (Vec3 *)(request + 1) + i);
    if (status == PK_OK)
        status = order_status(world, world->moment == MOMENT_IDLE
                                         ? apply_order(world, request)
                                         : pki_defer(pki_main_job(world), land_order, request, size));
    pki_free(&world->allocator, request);
    return status;
}

pk_status pk_squad_track(pk_world *world, pk_squad_id squad, pk_agent_id target, float distance) {
    uint32_t index;
    PKI_TRY(check_order(world, squad));
    PKI_TRY(pki_check_agent(world, target, &index));
    PKI_TRY(pki_check_number(world, distance, 0, PK_MAX_COORDINATE, "the distance"));
    SquadOrder order = {.kind = PK_SQUAD_TRACK, .target = target, .distance = distance};
    return order_status(world, pki_squad_give_order(pki_main_job(world), squad, &order));
}

pk_status pk_squad_fire_at(pk_world *world, pk_squad_id squad, const pk_vec3 *point, double seconds) {
    Vec3 ours;
    PKI_TRY(check_order(world, squad));
    PKI_TRY(pki_check_vector(world, point, "the point to fire at", &ours));
    PKI_TRY(pki_check_number(world, seconds, 0, PK_MAX_SECONDS, "seconds"));
    return order_status(world, pki_squad_order_fire(pki_main_job(world), squad, ours, seconds));
}

typedef struct IntentRequest {
    pk_squad_id squad;
    Intent intent;
} IntentRequest;

static void land_intent(pk_world *world, const void *payload) {
    const IntentRequest *request = payload;
    Squad *squad = pki_squad_find(world, request->squad);
    if (squad) squad->intent = request->intent;
}

pk_status pk_squad_set_intent(pk_world *world, pk_squad_id squad, const pk_vec3 *destination, const pk_vec3 *velocity,
                              const float *heading) {
    IntentRequest request = {.squad = squad};
    Intent *intent = &request.intent;
    PKI_TRY(check_order(world, squad));
    if (destination) PKI_TRY(pki_check_vector(world, destination, "the leader's destination", &intent->destination));
    if (velocity) PKI_TRY(pki_check_vector(world, velocity, "the leader's velocity", &intent->velocity));
    if (heading) PKI_TRY(pki_check_number(world, *heading, -1e9, 1e9, "the squad's heading"));
    if (heading) intent->heading = pki_wrap_angle(*heading);
    intent->given =
        (destination ? INTENT_DESTINATION : 0u) | (velocity ? INTENT_VELOCITY : 0u) | (heading ? INTENT_HEADING : 0u);
    return order_status(world, pki_defer(pki_main_job(world), land_intent, &request, sizeof request));
}
