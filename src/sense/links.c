/* A sensor's table of links: how they are made, rise, fall and end. */
#include "sense/sense_state.h"

static void call_link_handler(pk_world *world, const void *payload) {
    LinkNews call;
    memcpy(&call, payload, sizeof call);
    ((pk_link_handler_fn)call.handler->callbacks[0])(call.handler->user, world, &call.link);
}

static void emit_change(JobContext *job, const pk_link *told, Vec3 position) {
    pki_emit(job, &(pk_event){.kind = PK_EVENT_AWARENESS,
                              .detail = told->sense,
                              .agent = told->agent,
                              .target = told->target,
                              .target_user = told->target.bits ? told->target_user : told->signal_user,
                              .subject = told->signal.bits,
                              .value = told->sensed_at,
                              .position = position,
                              .from = (int32_t)told->previous,
                              .to = (int32_t)told->awareness,
                              .name = told->sensor,
                              .text = told->tag});
}

void pki_link_announce(JobContext *job, const LinkNews *news) {
    emit_change(job, &news->link, news->position);
    if (news->handler && news->handler->callbacks[0]) pki_defer(job, call_link_handler, news, sizeof *news);
}

LinkNews pki_link_news(const pk_world *world, uint32_t agent_index, const Sensor *sensor, const Link *link,
                       pk_awareness previous) {
    LinkNews news = {pki_sensor_def(world, sensor)->handler, pki_link_describe(world, agent_index, sensor, link),
                     link->position};
    news.link.previous = previous;
    return news;
}

static void change_awareness(JobContext *job, uint32_t agent_index, const Sensor *sensor, Link *link,
                             pk_awareness level) {
    const pk_world *world = job->world;
    pk_awareness previous = link->level;
    link->level = level;
    if (sensor->has_extras && level < pki_sense_type(world, agent_index)->reports.at_least)
        pki_link_extra(sensor, link)->report_after = 0;
    if (pki_sensor_def(world, sensor)->handler) {
        const LinkNews news = pki_link_news(world, agent_index, sensor, link, previous);
        pki_link_announce(job, &news);
    } else if (pki_wants(world, PK_EVENT_AWARENESS)) {
        pk_link told;
        pki_link_identify(world, agent_index, sensor, link, &told);
        told.previous = previous;
        emit_change(job, &told, link->position);
    }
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

void pki_link_end(JobContext *job, uint32_t agent_index, Sensor *sensor, Link *link) {
    link->in_view = link->sensed = 0;
    link->progress = 0;
    if (link->level) change_awareness(job, agent_index, sensor, link, PK_AWARENESS_NONE);
    pki_link_free(sensor, link);
}

/* The order of pki_link_stronger as one number, but for ties. Times are below 2^61. */
PKI_INLINE uint64_t link_strength(const Link *link) {
    return (uint64_t)link->level << 62 | (uint64_t)link->sensed_at;
}

PKI_INLINE float distance_squared_from(const pk_world *world, uint32_t agent_index, Vec3 position) {
    Vec3 way = v3_sub(position, world->agents.at[agent_index].position);
    return v3_dot(way, way);
}

PKI_INLINE bool link_is_hostile(const pk_world *world, uint32_t agent_index, const Sensor *sensor, const Link *link,
                                TeamMemo *memo) {
    const uint32_t owner = pki_signal_owner(link->signal);
    const bool is_of_body = owner < FIRST_MADE_OWNER && pki_signal_index(link->signal) != SIGNAL_VOICE;
    if (is_of_body && !world->senses->counts.tuned)
        return owner != agent_index && pki_team_hostile(world, memo, world->agents.at[owner].team);
    return pki_signal_hostile(world, agent_index, link->signal,
                              sensor->has_extras ? pki_link_extra(sensor, link)->team : 0);
}

/* A link counts for the level that it is being recognised for, so that it keeps its place through the delay. */
PKI_INLINE SensePriority link_priority(const pk_world *world, uint32_t agent_index, const Sensor *sensor,
                                       const Link *link, TeamMemo *memo) {
    return pki_priority(link_is_hostile(world, agent_index, sensor, link, memo),
                        pki_max_u32(link->level, link->in_view), link->in_view | link->sensed,
                        distance_squared_from(world, agent_index, link->position));
}

Link *pki_link_least(const pk_world *world, uint32_t agent_index, const Sensor *sensor, SensePriority *priority) {
    Link *links = pki_sensor_links(sensor), *least = links;
    TeamMemo memo = {world->agents.at[agent_index].team, PKI_NONE};
    *priority = PRIORITY_COUNT;
    for (Link *link = links; link < links + sensor->link_count; link++) {
        const SensePriority own = link_priority(world, agent_index, sensor, link, &memo);
        if (own > *priority || (own == *priority && pki_link_stronger(link, least))) continue;
        least = link;
        *priority = own;
    }
    return least;
}

SensePriority pki_link_bar(const pk_world *world, uint32_t agent_index, const Sensor *sensor) {
    if (sensor->link_count < sensor->capacity) return 0;
    TeamMemo memo = {world->agents.at[agent_index].team, PKI_NONE};
    uint32_t bar = PRIORITY_COUNT;
    for (const Link *link = pki_sensor_links(sensor), *end = link + sensor->link_count; link < end; link++)
        bar = pki_min_u32(bar, link_priority(world, agent_index, sensor, link, &memo));
    return (SensePriority)bar;
}

/* Whether a stimulus shows its sensor the true team of an agent in disguise. */
PKI_INLINE bool stimulus_unmasks(const pk_world *world, uint32_t agent_index, const Sensor *sensor,
                                 const Stimulus *stimulus) {
    if (!PKI_UNLIKELY(world->senses->counts.tuned)) return false;
    const uint32_t other = pki_agent_of_signal(world, stimulus->signal);
    return other != PKI_NONE && pki_disguise(world, other) &&
           (stimulus->unmasks ||
            pki_sees_through(world, agent_index, pki_sensor_def(world, sensor), stimulus->position) ||
            !pki_is_fooled(world, agent_index, other));
}

SensePriority pki_stimulus_priority(const pk_world *world, uint32_t agent_index, const Sensor *sensor,
                                    const Stimulus *stimulus, pk_awareness level) {
    const bool is_hostile =
        stimulus_unmasks(world, agent_index, sensor, stimulus)
            ? pki_agent_relation(world, agent_index, pki_agent_of_signal(world, stimulus->signal)) ==
                  PK_RELATION_HOSTILE
            : pki_signal_hostile(world, agent_index, stimulus->signal, stimulus->team);
    return pki_priority(is_hostile, level, !stimulus->one_off,
                        distance_squared_from(world, agent_index, stimulus->position));
}

Link *pki_link_admit(JobContext *job, uint32_t agent_index, Sensor *sensor, const Stimulus *stimulus,
                     pk_awareness level) {
    if (sensor->link_count == sensor->capacity) {
        SensePriority bar;
        Link *least = pki_link_least(job->world, agent_index, sensor, &bar);
        if (!pki_priority_displaces(pki_stimulus_priority(job->world, agent_index, sensor, stimulus, level), bar,
                                    stimulus->time > least->sensed_at))
            return NULL;
        pki_link_end(job, agent_index, sensor, least);
    }
    uint32_t place = pki_link_place(sensor, stimulus->signal);
    shift_links(sensor, place + 1, place);
    Link *link = pki_sensor_links(sensor) + place;
    *link = (Link){.signal = stimulus->signal, .position = stimulus->position};
    LinkExtra *extra = pki_link_extra(sensor, link);
    if (extra) *extra = (LinkExtra){.tag = stimulus->tag, .team = stimulus->team};
    pki_watchers_add(job, agent_index, link->signal);
    return link;
}

void pki_link_sense(JobContext *job, uint32_t agent_index, Sensor *sensor, Link *link, const Stimulus *stimulus,
                    pk_awareness level, Time held_at) {
    LinkExtra *extra = pki_link_extra(sensor, link);
    if (stimulus_unmasks(job->world, agent_index, sensor, stimulus)) link->unmasked = 1;
    if (stimulus->time >= link->sensed_at) {
        if (stimulus->one_off && stimulus->time > link->sensed_at) link->handled = 0;
        link->sensed_at = stimulus->time;
        link->position = stimulus->position;
        if (extra) {
            extra->tag = stimulus->tag;
            extra->arrived_from = stimulus->via;
            extra->user = stimulus->user;
        }
    }
    if (level > link->level || (level == link->level && held_at > pki_link_held_at(link, job->world->clock.now)))
        pki_link_hold(link, held_at);
    if (level > link->level) change_awareness(job, agent_index, sensor, link, level);
    if (extra && sensor->def != TOLD_SENSOR) pki_report_sensing(job, agent_index, sensor, link, level);
}

/* A handled link to a lasting signal is kept with no awareness, so that the signal is not news when it is sensed again.
 */
PKI_INLINE bool link_is_spent(const Link *link) {
    if (link->level || link->in_view || link->progress > 0) return false;
    return !link->handled || pki_signal_index(link->signal) >= SIGNAL_HEARSAY ||
           pki_signal_owner(link->signal) == NO_OWNER;
}

void pki_link_miss(Sensor *sensor, Link *link, float elapsed) {
    link->in_view = link->sensed = 0;
    link->progress = pki_max(link->progress - elapsed, 0);
    if (link_is_spent(link)) pki_link_free(sensor, link);
}

static Time next_fall(const SensorDef *def, const Sensor *sensor, const Link *link, Time now) {
    if (link->level <= link->sensed) return TIME_NEVER;
    return pki_link_held_at(link, now) +
           (sensor->def == TOLD_SENSOR ? pki_link_extra(sensor, link)->fall_time : def->fall_time);
}

void pki_links_cool(JobContext *job, uint32_t agent_index) {
    const pk_world *world = job->world;
    EACH_SENSOR(world, agent_index, sensor) {
        if (sensor->next_fall > world->clock.now) continue;
        const SensorDef *def = pki_sensor_def(world, sensor);
        for (uint32_t i = 0; i < sensor->link_count;) {
            Link *link = pki_sensor_links(sensor) + i;
            for (Time fall; (fall = next_fall(def, sensor, link, world->clock.now)) <= world->clock.now;) {
                pki_link_hold(link, fall);
                change_awareness(job, agent_index, sensor, link, link->level - 1u);
            }
            if (link_is_spent(link))
                pki_link_free(sensor, link);
            else
                i++;
        }
        pki_sensor_survey(world, sensor);
    }
}

/* No branch depends on a link. */
void pki_sensor_survey(const pk_world *world, Sensor *sensor) {
    const Link *links = pki_sensor_links(sensor);
    const uint32_t count = sensor->link_count;
    const Time now = world->clock.now;
    uint64_t greatest = (UINT64_C(1) << 62) - 1; /* above any link that has no awareness */
    uint32_t strongest = 0;
    Time longest_held = -1;
    for (uint32_t i = 0; i < count; i++) {
        const Link *link = &links[i];
        const uint64_t strength = link_strength(link);
        strongest = strength > greatest ? i + 1 : strongest;
        greatest = strength > greatest ? strength : greatest;
        const Time held = (now - pki_link_held_at(link, now)) | -(Time)(link->level <= link->sensed);
        longest_held = held > longest_held ? held : longest_held;
    }
    const SensorDef *def = pki_sensor_def(world, sensor);
    sensor->strongest = (uint16_t)strongest;
    sensor->next_fall =
        longest_held < 0 || sensor->def == TOLD_SENSOR ? TIME_NEVER : now - longest_held + def->fall_time;
    /* What was told falls at each link's own rate. */
    for (uint32_t i = 0; sensor->def == TOLD_SENSOR && i < count; i++) {
        const Time fall = next_fall(def, sensor, &links[i], now);
        sensor->next_fall = fall < sensor->next_fall ? fall : sensor->next_fall;
    }
}

void pki_perceiver_sum_up(pk_world *world, uint32_t agent_index) {
    Senses *senses = world->senses;
    const Link *strongest = NULL;
    Time wake = TIME_NEVER;
    uint32_t aware_senses = 0;
    EACH_SENSOR(world, agent_index, sensor) {
        wake = sensor->next_look < wake ? sensor->next_look : wake;
        wake = sensor->next_fall < wake ? sensor->next_fall : wake;
        const Link *own = pki_sensor_strongest(sensor);
        if (!own) continue;
        aware_senses |= 1u << pki_sensor_sense(world, sensor);
        if (!strongest || pki_link_stronger(own, strongest)) strongest = own;
    }
    senses->wake.at[agent_index] = wake < TIME_NEVER ? wake + 1 : 0;
    Perceiver *perceiver = &senses->perceivers.at[agent_index];
    /* Only a disguise, or the removal of a sound's maker, changes who is hostile without a rise in `allegiances`. */
    const bool is_known_hostile = strongest && strongest->signal == perceiver->strongest_signal &&
                                  perceiver->hostile_as_of == world->census.allegiances && !senses->counts.tuned &&
                                  pki_signal_index(strongest->signal) != SIGNAL_VOICE;
    perceiver->strongest = strongest ? (HeapRef)((const uint64_t *)strongest - senses->heap.words.at) : 0;
    perceiver->strongest_signal = strongest ? strongest->signal : 0;
    perceiver->strongest_position = strongest ? strongest->position : (Vec3){0};
    const bool is_hostile = is_known_hostile || (strongest && pki_link_hostile(world, agent_index, strongest));
    perceiver->hostile_as_of = is_hostile ? world->census.allegiances : NOT_HOSTILE;
    perceiver->awareness = strongest ? strongest->level : 0;
    perceiver->aware_senses = aware_senses;
}

void pki_perceiver_refresh(pk_world *world, uint32_t agent_index) {
    EACH_SENSOR(world, agent_index, sensor) pki_sensor_survey(world, sensor);
    pki_perceiver_sum_up(world, agent_index);
}
