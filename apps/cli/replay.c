#include "replay.h"

#include "common/buffer.h"
#include "common/terminal.h"

#include <stdlib.h>

static pk_agent_id find_agent(void *user, const char *name) {
    const Replay *replay = user;
    return pk_recording_find_agent(replay->recording, name, replay->moment.time);
}

static const char *name_of(const Replay *replay, pk_agent_id agent, double time) {
    pk_recorded_agent found;
    bool known = agent.bits && pk_recording_get_agent(replay->recording, agent, time, &found, sizeof found) == PK_OK;
    return known && *found.name ? found.name : agent.bits ? "an agent with no name" : NULL;
}

static uint32_t fetch_events(const Replay *replay, double from, double to) {
    uint32_t count = 0;
    pk_recording_get_events(replay->recording, from, to, UINT64_MAX, (pk_agent_id){0}, replay->events, replay->capacity,
                            sizeof *replay->events, &count);
    return count;
}

/* Those of the step that starts at the present moment. */
static void feed_events(Replay *replay) {
    double from = replay->moment.time, next = replay->moment.next;
    uint32_t count = fetch_events(replay, from, next);
    if (count > replay->capacity) {
        replay->capacity = 2 * count;
        replay->events = resize_or_exit(replay->events, replay->capacity, sizeof *replay->events);
        fetch_events(replay, from, next);
    }
    for (uint32_t i = 0; i < count; i++) {
        const pk_event *event = &replay->events[i];
        if (event->time < next || next == from)
            pk_checker_feed(replay->checker, event, name_of(replay, event->agent, from),
                            name_of(replay, event->target, from));
    }
}

/* A seek to another revision of the assets destroys the world that the expressions were compiled for. */
static pk_status seek(Replay *replay, pk_error *error) {
    bool moves = replay->moment.revision != replay->revision;
    if (moves) pk_checker_set_world(replay->checker, NULL);
    pk_world *world;
    pk_status status = pk_recording_seek(replay->recording, replay->moment.time, &world, error);
    replay->revision = replay->moment.revision;
    if (status != PK_OK || !moves || pk_checker_set_world(replay->checker, world) == PK_OK) return status;
    return pk_error_set(error, PK_ERROR_MEMORY, "out of memory");
}

static pk_status go_through(Replay *replay, const pk_recording_info *info, pk_error *error) {
    pk_recording_get_moment(replay->recording, info->start, &replay->moment, sizeof replay->moment);
    for (;;) {
        double time = replay->moment.time;
        bool last = replay->moment.next <= time;
        pk_status status = last || pk_checker_is_due(replay->checker, time) ? seek(replay, error) : PK_OK;
        if (status != PK_OK) return status;
        pk_checker_observe(replay->checker, time);
        feed_events(replay);
        if (last) return PK_OK;
        progress_show("checking", (time - info->start) / (info->end - info->start));
        pk_recording_get_moment(replay->recording, replay->moment.next, &replay->moment, sizeof replay->moment);
    }
}

pk_status replay_check(Replay *replay, pk_assets *assets, pk_error *error) {
    pk_recording_info info;
    pk_world *world;
    pk_recording_get_info(replay->recording, &info, sizeof info);
    /* Expressions are checked against the latest assets. */
    pk_recording_get_moment(replay->recording, info.end, &replay->moment, sizeof replay->moment);
    replay->revision = replay->moment.revision;
    pk_status status = pk_recording_seek(replay->recording, info.end, &world, error);
    if (status != PK_OK) return status;
    status = pk_checker_create(world, assets, find_agent, replay, &replay->checker);
    if (status != PK_OK) return pk_error_set(error, status, "%s", pk_status_text(status));
    status = go_through(replay, &info, error);
    progress_end();
    return status;
}

void replay_free(Replay *replay) {
    pk_checker_destroy(replay->checker);
    free(replay->events);
}
