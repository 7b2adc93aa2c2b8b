/* A sensor's table of links: how they are made, rise, fall and end. */
#include "sense/sense_state.h"

typedef struct HandlerCall {
    const Declaration *handler;
    pk_link link;
} HandlerCall;

static void call_link_handler(pk_world *world, const void *payload) {
    HandlerCall call;
    memcpy(&call, payload, sizeof call);
    ((pk_link_handler_fn)call.handler->callbacks[0])(call.handler->user, world, &call.link);
}

static void change_awareness(Lane *lane, uint32_t slot, const Sensor *sensor, Link *link, pk_awareness level) {
    const pk_world *world = lane->world;
    const Declaration *handler = pki_sensor_def(world, sensor)->handler;
    pk_awareness previous = link->level;
    link->level = (uint8_t)level;
    if (sensor->has_extras && level < pki_sense_type(world, slot)->reports.at_least)
        pki_link_extra(sensor, link)->report_after = 0;
    HandlerCall call = {handler, pki_link_describe(world, slot, sensor, link)};
    const pk_link *told = &call.link;
    pki_emit(lane, &(pk_event){.kind = PK_EVENT_AWARENESS,
                               .detail = link->sense,
                               .agent = told->agent,
                               .target = told->target,
                               .target_user = told->target.bits ? told->target_user : told->signal_user,
                               .subject = link->signal,
                               .value = told->sensed_at,
                               .position = link->position,
                               .from = (int32_t)previous,
                               .to = (int32_t)level,
                               .name = told->sensor,
                               .text = told->tag});
    call.link.previous = previous;
    if (handler && handler->callbacks[0]) pki_defer(lane, call_link_handler, &call, sizeof call);
}

static void shift_links(Sensor *sensor, uint32_t to, uint32_t from) {
    Link *links = pki_sensor_links(sensor);
    LinkExtra *extras = pki_link_extra(sensor, links);
    size_t count = sensor->link_count - from;
    memmove(links + to, links + from, count * sizeof *links);
    if (extras) memmove(extras + to, extras + from, count * sizeof *extras);
    sensor->link_count = (uint16_t)(to + count);
}

void pki_link_free(Sensor *sensor, Link *link) {
    uint32_t place = (uint32_t)(link - pki_sensor_links(sensor));
    shift_links(sensor, place, place + 1);
}

void pki_link_end(Lane *lane, uint32_t slot, Sensor *sensor, Link *link) {
    link->in_view = link->sensed = 0;
    link->progress = 0;
    if (link->level) change_awareness(lane, slot, sensor, link, PK_AWARENESS_NONE);
    pki_link_free(sensor, link);
}

/* Twice the level that the link has or is being recognised for, plus one while its signal is present. Counting the
 * promise lets a newcomer sit out its delay in a full table. */
static uint32_t link_rank(const Link *link) {
    return 2 * pki_max_u32(link->level, link->in_view) + (link->in_view || link->sensed);
}

static Link *weakest_link(const Sensor *sensor) {
    Link *links = pki_sensor_links(sensor), *weakest = links;
    for (Link *link = links + 1; link < links + sensor->link_count; link++) {
        uint32_t rank = link_rank(link), least = link_rank(weakest);
        if (rank < least || (rank == least && pki_link_stronger(weakest, link))) weakest = link;
    }
    return weakest;
}

pk_awareness pki_link_bar(const Sensor *sensor) {
    return sensor->link_count < sensor->capacity ? PK_AWARENESS_NONE : (link_rank(weakest_link(sensor)) + 1) / 2;
}

static bool displaces(const Link *weakest, pk_awareness level, bool at_once, Time time) {
    uint32_t rank = link_rank(weakest);
    return 2 * level > rank || (2 * level == rank && at_once && time > weakest->sensed_at);
}

Link *pki_link_admit(Lane *lane, uint32_t slot, Sensor *sensor, const Stimulus *stimulus, pk_awareness level,
                     bool at_once) {
    if (sensor->link_count == sensor->capacity) {
        Link *weakest = weakest_link(sensor);
        if (!displaces(weakest, level, at_once, stimulus->time)) return NULL;
        pki_link_end(lane, slot, sensor, weakest);
    }
    uint32_t place = pki_link_place(sensor, stimulus->signal);
    shift_links(sensor, place + 1, place);
    Link *link = pki_sensor_links(sensor) + place;
    *link = (Link){.signal = stimulus->signal, .tag = stimulus->tag, .sense = stimulus->sense};
    LinkExtra *extra = pki_link_extra(sensor, link);
    if (extra) *extra = (LinkExtra){0};
    pki_watchers_add(lane, slot, link->signal);
    return link;
}

void pki_link_sense(Lane *lane, uint32_t slot, Sensor *sensor, Link *link, const Stimulus *stimulus, pk_awareness level,
                    Time held_at) {
    LinkExtra *extra = pki_link_extra(sensor, link);
    if (stimulus->time >= link->sensed_at) {
        link->sensed_at = stimulus->time;
        link->position = stimulus->position;
        link->tag = stimulus->tag;
        if (extra) {
            extra->arrived_from = stimulus->via;
            extra->user = stimulus->user;
        }
    }
    if (level > link->level || (level == link->level && held_at > link->held_at)) link->held_at = held_at;
    if (level > link->level) change_awareness(lane, slot, sensor, link, level);
    if (extra && link->sense != PK_SENSE_REPORT) pki_report_sensing(lane, slot, sensor, link, level);
}

static bool link_is_spent(const Link *link) {
    return !link->level && !link->in_view && link->progress <= 0;
}

void pki_link_miss(Sensor *sensor, Link *link, float elapsed) {
    link->in_view = link->sensed = 0;
    link->progress = pki_max(link->progress - elapsed, 0);
    if (link_is_spent(link)) pki_link_free(sensor, link);
}

static Time next_fall(const SensorDef *def, const Sensor *sensor, const Link *link) {
    if (link->level <= link->sensed) return TIME_NEVER;
    return link->held_at + (sensor->def == TOLD_SENSOR ? pki_link_extra(sensor, link)->fall_time : def->fall_time);
}

void pki_links_cool(Lane *lane, uint32_t slot) {
    const pk_world *world = lane->world;
    EACH_SENSOR(world, slot, sensor) {
        const SensorDef *def = pki_sensor_def(world, sensor);
        for (uint32_t i = 0; i < sensor->link_count;) {
            Link *link = pki_sensor_links(sensor) + i;
            for (Time fall; (fall = next_fall(def, sensor, link)) <= world->clock.now;) {
                link->held_at = fall;
                change_awareness(lane, slot, sensor, link, link->level - 1u);
            }
            if (link_is_spent(link))
                pki_link_free(sensor, link);
            else
                i++;
        }
    }
}

void pki_perceiver_refresh(pk_world *world, uint32_t slot) {
    Senses *senses = world->senses;
    const Link *strongest = NULL;
    Time wake = TIME_NEVER;
    EACH_SENSOR(world, slot, sensor) {
        const SensorDef *def = pki_sensor_def(world, sensor);
        const Link *links = pki_sensor_links(sensor);
        if (sensor->next_look < wake) wake = sensor->next_look;
        for (const Link *link = links; link < links + sensor->link_count; link++) {
            if (!link->level) continue;
            Time fall = next_fall(def, sensor, link);
            if (fall < wake) wake = fall;
            if (!strongest || pki_link_stronger(link, strongest)) strongest = link;
        }
    }
    senses->wake.at[slot] = wake < TIME_NEVER ? wake + 1 : 0;
    Perceiver *perceiver = &senses->perceivers.at[slot];
    perceiver->strongest = strongest ? (HeapRef)((const uint64_t *)strongest - senses->heap.words.at) : 0;
    perceiver->strongest_signal = strongest ? strongest->signal : 0;
    perceiver->strongest_position = strongest ? strongest->position : (Vec3){0};
    perceiver->awareness = strongest ? strongest->level : 0;
}
