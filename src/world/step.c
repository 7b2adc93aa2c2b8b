/* One step: answers, sense, duties and slots, decide, move. */
#include "world/world_private.h"

#include "decide/decide.h"
#include "level/level_state.h"
#include "move/move.h"
#include "query/torches.h"
#include "sense/senses.h"
#include "squad/squad_step.h"
#include "tactics/barks.h"
#include "tactics/spots.h"
#include "tactics/tactics.h"
#include "tactics/tokens.h"

static double host_clock(const pk_world *world) {
    return world->def.clock ? world->def.clock(world->def.clock_user) : 0;
}

/* A phase's queries are answered, and its deferred effects applied, before the next phase starts. `lap` is the time
 * at which the last one ended. */
static void run_phase(pk_world *world, void (*phase)(pk_world *), double *seconds, double *lap) {
    phase(world);
    pki_queries_flush(world);
    double start = *lap;
    *lap = host_clock(world);
    *seconds += *lap - start;
}

static void tick_brains(pk_world *world) {
    if (pki_decide_scans_allies(world)) pki_move_freeze_goals(world);
    pki_decide_step(world);
    pki_move_thaw_goals(world);
}

/* Trees only ask for what agents share, since they run in parallel. The answers are given here. */
static void answer_requests(pk_world *world) {
    pki_tokens_grant(world);
    pki_spots_assign(world);
    pki_barks_speak(world);
}

pk_status pk_world_step(pk_world *world, double dt) {
    PKI_TRY(pki_check_idle(world, __func__));
    PKI_TRY(pki_check_number(world, dt, 0, PK_MAX_DT, "dt"));
    if (world->clock.now > TIME_NEVER / 2) return pki_fail(world, PK_ERROR_LIMIT, "the world is over fifty years old");
    PKI_TRY(pki_refresh_definitions(world));
    double start = host_clock(world);
    if (world->observer) world->observer->before_step(world->observer);
    pk_stats *stats = &world->stats;
    pki_main_job(world)->work = *stats = (pk_stats){0};
    world->dt = pki_time(dt);

    Moment before = pki_serial_begin(world);
    pki_events_begin_step(world);
    pki_level_step(world);
    pki_torches_begin_step(world);
    pki_queries_begin_step(world);
    double lap = host_clock(world);
    run_phase(world, pki_senses_step, &stats->sense_seconds, &lap);
    run_phase(world, pki_squads_plan, &stats->squad_seconds, &lap);
    run_phase(world, tick_brains, &stats->decide_seconds, &lap);
    run_phase(world, answer_requests, &stats->decide_seconds, &lap);
    run_phase(world, pki_tactics_step, &stats->squad_seconds, &lap);
    run_phase(world, pki_squads_move, &stats->squad_seconds, &lap);
    run_phase(world, pki_move_plan, &stats->path_seconds, &lap);
    run_phase(world, pki_move_step, &stats->move_seconds, &lap);
    pki_serial_end(world, before);

    world->clock.now += world->dt;
    world->clock.step++;
    if (world->observer) world->observer->after_step(world->observer);
    stats->step_seconds = host_clock(world) - start;
    if (!world->lost_memory) return PK_OK;
    world->lost_memory = false;
    return pki_fail(world, PK_ERROR_MEMORY, "out of memory: the step was taken, but some of its work was dropped");
}

double pk_world_get_time(const pk_world *world) {
    return world ? pki_seconds(world->clock.now) : 0;
}

uint64_t pk_world_get_step_count(const pk_world *world) {
    return world ? world->clock.step : 0;
}

pk_status pk_world_get_stats(const pk_world *world, pk_stats *out, uint32_t size) {
    PKI_TRY(pki_check_pointer(world, out, "out"));
    pk_stats stats = world->stats;
    stats.agents = world->census.alive;
    stats.state_bytes = pki_state_copy_size(world);
    pki_record_out(out, size, 0, &stats, sizeof stats);
    return PK_OK;
}
