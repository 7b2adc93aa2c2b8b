/* Reading links: what an agent believes. */
#include "sense/sense_state.h"

uint32_t pki_agent_of_signal(const pk_world *world, uint64_t signal) {
    Source source;
    return pki_signal_resolve(world, signal, &source) ? source.agent : PKI_NONE;
}

uint32_t pki_link_agent(const pk_world *world, const Link *link) {
    uint32_t owner = pki_signal_owner(link->signal);
    if (owner < FIRST_MADE_OWNER) return pki_signal_is_orphan(world, link->signal) ? PKI_NONE : owner;
    if (owner == NO_OWNER) return PKI_NONE;
    return pki_agent_index(world, world->senses->made.at[owner - FIRST_MADE_OWNER].agent);
}

pk_name pki_disguise(const pk_world *world, uint32_t agent_index) {
    return world->senses->counts.tuned ? world->senses->perceivers.at[agent_index].disguise : 0;
}

bool pki_is_fooled(const pk_world *world, uint32_t agent_index, uint32_t other) {
    if (!pki_disguise(world, other) || pki_agent_relation(world, agent_index, other) == PK_RELATION_FRIENDLY)
        return false;
    EACH_SENSOR(world, agent_index, sensor) {
        for (const Link *link = pki_sensor_links(sensor); link < pki_sensor_links(sensor) + sensor->link_count; link++)
            if (link->unmasked && link->level && pki_link_agent(world, link) == other) return false;
    }
    return true;
}

bool pki_signal_hostile(const pk_world *world, uint32_t agent_index, uint64_t signal, pk_name team) {
    uint32_t agent = pki_signal_owner(signal);
    if (agent == NO_OWNER) return true;
    if (agent >= FIRST_MADE_OWNER) {
        const MadeSignal *made = &world->senses->made.at[agent - FIRST_MADE_OWNER];
        agent = pki_agent_index(world, made->agent);
        team = made->team;
    } else if (pki_signal_is_orphan(world, signal)) {
        agent = PKI_NONE;
    }
    if (agent != PKI_NONE) {
        const pk_name disguise = pki_disguise(world, agent);
        team = PKI_UNLIKELY(disguise) && pki_is_fooled(world, agent_index, agent) ? disguise
                                                                                  : world->agents.at[agent].team;
    }
    return agent != agent_index &&
           pki_team_relation(world, world->agents.at[agent_index].team, team) == PK_RELATION_HOSTILE;
}

bool pki_link_hostile(const pk_world *world, uint32_t agent_index, const Link *link) {
    bool is_orphan = pki_signal_is_orphan(world, link->signal);
    return pki_signal_hostile(world, agent_index, link->signal,
                              is_orphan ? pki_link_extra(pki_link_sensor(world, agent_index, link), link)->team : 0);
}

LinkWalk pki_links(const pk_world *world, uint32_t agent_index) {
    const Perceiver *perceiver = &world->senses->perceivers.at[agent_index];
    return (LinkWalk){.heap = &world->senses->heap, .next = perceiver->strongest ? perceiver->sensors : 0};
}

bool pki_links_next_sensor(LinkWalk *walk) {
    while (walk->next) {
        walk->sensor = pki_heap_at(walk->heap, walk->next);
        walk->next = walk->sensor->next;
        if (!walk->sensor->strongest) continue;
        walk->link = pki_sensor_links(walk->sensor);
        walk->end = walk->link + walk->sensor->link_count;
        return true;
    }
    return false;
}

static const Link *strongest_of_all(const pk_world *world, uint32_t agent_index) {
    HeapRef strongest = world->senses->perceivers.at[agent_index].strongest;
    return strongest ? pki_heap_at(&world->senses->heap, strongest) : NULL;
}

pk_awareness pki_awareness(const pk_world *world, uint32_t agent_index) {
    return world->senses->perceivers.at[agent_index].awareness;
}

const Link *pki_threat(const pk_world *world, uint32_t agent_index) {
    const Link *best = strongest_of_all(world, agent_index);
    if (!best || pki_link_hostile(world, agent_index, best)) return best;
    best = NULL;
    for (LinkWalk walk = pki_links(world, agent_index); pki_links_next(&walk);)
        if ((!best || pki_link_stronger(walk.link, best)) && pki_link_hostile(world, agent_index, walk.link))
            best = walk.link;
    return best;
}

uint64_t pki_threat_signal(const pk_world *world, uint32_t agent_index) {
    const Perceiver *perceiver = &world->senses->perceivers.at[agent_index];
    if (!perceiver->strongest_signal || perceiver->hostile_as_of == world->census.allegiances)
        return perceiver->strongest_signal;
    const Link *threat = pki_threat(world, agent_index);
    return threat ? threat->signal : 0;
}

bool pki_threat_position(const pk_world *world, uint32_t agent_index, Vec3 *out) {
    const Perceiver *perceiver = &world->senses->perceivers.at[agent_index];
    if (!perceiver->strongest_signal) return false;
    if (PKI_UNLIKELY(perceiver->hostile_as_of != world->census.allegiances))
        return pki_signal_believed_position(world, agent_index, pki_threat_signal(world, agent_index), out);
    *out = perceiver->strongest_position;
    return true;
}

/* The strongest hostile link of one sensor, if it is stronger than `best`; else `best`. That may be null. */
PKI_INLINE const Link *stronger_threat(const pk_world *world, uint32_t agent_index, const Sensor *sensor,
                                       bool unhandled, const Link *best) {
    const Link *strongest = pki_sensor_strongest(sensor), *links = pki_sensor_links(sensor);
    if (!strongest || (best && !pki_link_stronger(strongest, best))) return best;
    if (!(unhandled && strongest->handled) && pki_link_hostile(world, agent_index, strongest)) return strongest;
    for (const Link *link = links; link < links + sensor->link_count; link++)
        if (link->level && !(unhandled && link->handled) && link != strongest &&
            (!best || pki_link_stronger(link, best)) && pki_link_hostile(world, agent_index, link))
            best = link;
    return best;
}

const Link *pki_threat_by_sense(const pk_world *world, uint32_t agent_index, pk_sense sense) {
    const Link *best = NULL;
    if (!(world->senses->perceivers.at[agent_index].aware_senses >> sense & 1)) return NULL;
    EACH_SENSOR(world, agent_index, sensor) {
        if (pki_sensor_sense(world, sensor) == sense) best = stronger_threat(world, agent_index, sensor, false, best);
    }
    return best;
}

const Link *pki_latest_threat(const pk_world *world, uint32_t agent_index, double least_level) {
    const Link *best = NULL;
    if (pki_awareness(world, agent_index) < least_level) return NULL;
    for (LinkWalk walk = pki_links(world, agent_index); pki_links_next(&walk);) {
        const Link *link = walk.link;
        bool later = !best || link->sensed_at > best->sensed_at ||
                     (link->sensed_at == best->sensed_at && pki_link_stronger(link, best));
        if (link->level >= least_level && later && pki_link_hostile(world, agent_index, link)) best = link;
    }
    return best;
}

const Link *pki_unhandled_threat(const pk_world *world, uint32_t agent_index) {
    const Link *best = NULL;
    if (!pki_awareness(world, agent_index)) return NULL;
    EACH_SENSOR(world, agent_index, sensor) best = stronger_threat(world, agent_index, sensor, true, best);
    return best;
}

const Link *pki_link_with_tag(const pk_world *world, uint32_t agent_index, pk_name tag) {
    const Link *best = NULL;
    for (LinkWalk walk = pki_links(world, agent_index); pki_links_next(&walk);) {
        const Link *link = walk.link;
        bool better = !best || (link->handled == best->handled ? pki_link_stronger(link, best) : best->handled);
        if (better && pki_sensor_link_tag(world, walk.sensor, link) == tag) best = link;
    }
    return best;
}

const Link *pki_link_to_signal(const pk_world *world, uint32_t agent_index, uint64_t signal) {
    const Link *best = strongest_of_all(world, agent_index);
    if (!best || best->signal == signal) return best;
    best = NULL;
    EACH_SENSOR(world, agent_index, sensor) {
        const Link *link = pki_link_find(sensor, signal);
        if (link && link->level && (!best || pki_link_stronger(link, best))) best = link;
    }
    return best;
}

const Link *pki_link_to_agent(const pk_world *world, uint32_t agent_index, uint32_t other) {
    const Link *best = NULL;
    for (LinkWalk walk = pki_links(world, agent_index); pki_links_next(&walk);)
        if (pki_link_agent(world, walk.link) == other && (!best || pki_link_stronger(walk.link, best)))
            best = walk.link;
    return best;
}

const Link *pki_nearest_threat_in_sight(const pk_world *world, uint32_t agent_index) {
    const Link *best = NULL;
    float least = INFINITY;
    for (LinkWalk walk = pki_links(world, agent_index); pki_links_next(&walk);) {
        if (!walk.link->in_view) continue;
        Vec3 way = v3_sub(walk.link->position, world->agents.at[agent_index].position);
        float squared = v3_dot(way, way);
        bool nearer = squared < least || (best && squared == least && walk.link->signal < best->signal);
        if (!nearer || !pki_link_hostile(world, agent_index, walk.link)) continue;
        least = squared;
        best = walk.link;
    }
    return best;
}

/* A quick test that no other link is to the same thing, which is the usual case. The links to one owner's signals are
 * neighbours in their sensor. `only_linked` is null unless just one of the agent's sensors has links. */
static bool link_is_alone(const pk_world *world, const Sensor *only_linked, const Link *link) {
    if (!only_linked || world->senses->made.count) return false;
    const Link *links = pki_sensor_links(only_linked);
    uint32_t owner = pki_signal_owner(link->signal);
    return (link == links || pki_signal_owner(link[-1].signal) != owner) &&
           (link + 1 == links + only_linked->link_count || pki_signal_owner(link[1].signal) != owner);
}

uint32_t pki_each_threat(const pk_world *world, uint32_t agent_index, LinkVisitor visit, void *user) {
    const Sensor *only_linked = NULL;
    uint32_t linked = 0, count = 0;
    EACH_SENSOR(world, agent_index, sensor) {
        if (sensor->link_count) only_linked = linked++ ? NULL : sensor;
    }
    for (LinkWalk walk = pki_links(world, agent_index); pki_links_next(&walk);) {
        const Link *link = walk.link;
        uint32_t agent = pki_link_agent(world, link);
        if (!pki_link_hostile(world, agent_index, link)) continue;
        if (!link_is_alone(world, only_linked, link) &&
            link != (agent == PKI_NONE ? pki_link_to_signal(world, agent_index, link->signal)
                                       : pki_link_to_agent(world, agent_index, agent)))
            continue;
        if (visit) visit(user, link->signal, pki_agent_id(world, agent));
        count++;
    }
    return count;
}

/* Whether a sensor before the walk's has offered the same signal already. */
static bool link_was_offered(const pk_world *world, uint32_t agent_index, const LinkWalk *walk, pk_name tag) {
    for (const Sensor *sensor = pki_first_sensor(world, agent_index); sensor != walk->sensor;
         sensor = pki_sensor_at(world, sensor->next)) {
        const Link *link = pki_link_find(sensor, walk->link->signal);
        if (link && link->level && (!tag || pki_sensor_link_tag(world, sensor, link) == tag)) return true;
    }
    return false;
}

void pki_each_link(const pk_world *world, uint32_t agent_index, pk_name tag, LinkVisitor visit, void *user) {
    for (LinkWalk walk = pki_links(world, agent_index); pki_links_next(&walk);)
        if ((!tag || pki_sensor_link_tag(world, walk.sensor, walk.link) == tag) &&
            !link_was_offered(world, agent_index, &walk, tag))
            visit(user, walk.link->signal, pki_agent_id(world, pki_link_agent(world, walk.link)));
}

bool pki_has_in_sight(const pk_world *world, uint32_t agent_index, uint64_t signal, uint32_t other) {
    for (LinkWalk walk = pki_links(world, agent_index); pki_links_next(&walk);)
        if (walk.link->in_view &&
            (walk.link->signal == signal || (other != PKI_NONE && pki_link_agent(world, walk.link) == other)))
            return true;
    return false;
}

bool pki_signal_believed_position(const pk_world *world, uint32_t agent_index, uint64_t signal, Vec3 *out) {
    const Perceiver *perceiver = &world->senses->perceivers.at[agent_index];
    if (signal && signal == perceiver->strongest_signal) {
        *out = perceiver->strongest_position;
        return true;
    }
    const Link *link = pki_link_to_signal(world, agent_index, signal);
    if (link) *out = link->position;
    return link != NULL;
}

bool pki_believed_position(const pk_world *world, uint32_t agent_index, uint32_t other, Vec3 *out) {
    uint64_t squad = world->agents.at[other].squad.bits;
    if (agent_index == PKI_NONE || (squad && squad == world->agents.at[agent_index].squad.bits) ||
        pki_agent_relation(world, agent_index, other) == PK_RELATION_FRIENDLY) {
        *out = world->agents.at[other].position;
        return true;
    }
    const Link *link = pki_link_to_agent(world, agent_index, other);
    if (link) *out = link->position;
    return link != NULL;
}

const Sensor *pki_link_sensor(const pk_world *world, uint32_t agent_index, const Link *link) {
    EACH_SENSOR(world, agent_index, sensor) {
        const Link *links = pki_sensor_links(sensor);
        if (link >= links && link < links + sensor->link_count) return sensor;
    }
    return NULL;
}

float pki_sensor_link_progress(const pk_world *world, const Sensor *sensor, const Link *link) {
    if (pki_sensor_sense(world, sensor) != PK_SENSE_VISION) return link->level ? 1.0f : 0.0f;
    float longest = pki_sensor_cones(world, sensor).delay * sensor->delay_scale;
    if (longest > 0) return pki_min(link->progress / longest, 1);
    return link->in_view ? 1.0f : 0.0f;
}

pk_name pki_sensor_link_tag(const pk_world *world, const Sensor *sensor, const Link *link) {
    uint32_t owner = pki_signal_owner(link->signal);
    if (pki_sensor_sense(world, sensor) != PK_SENSE_VISION) return pki_link_extra(sensor, link)->tag;
    if (owner >= FIRST_MADE_OWNER) return world->senses->made.at[owner - FIRST_MADE_OWNER].def.tag;
    return pki_sense_type(world, owner)->signals[pki_signal_index(link->signal)].tag;
}

static Vec3 sensor_link_arrived_from(const pk_world *world, const Sensor *sensor, const Link *link) {
    return pki_sensor_sense(world, sensor) == PK_SENSE_VISION ? link->position
                                                              : pki_link_extra(sensor, link)->arrived_from;
}

pk_name pki_link_sense_name(const pk_world *world, uint32_t agent_index, const Link *link) {
    return world->defs->senses->sense_names[pki_sensor_sense(world, pki_link_sensor(world, agent_index, link))];
}

pk_name pki_link_tag(const pk_world *world, uint32_t agent_index, const Link *link) {
    return pki_sensor_link_tag(world, pki_link_sensor(world, agent_index, link), link);
}

float pki_link_progress(const pk_world *world, uint32_t agent_index, const Link *link) {
    return pki_sensor_link_progress(world, pki_link_sensor(world, agent_index, link), link);
}

Vec3 pki_link_arrived_from(const pk_world *world, uint32_t agent_index, const Link *link) {
    return sensor_link_arrived_from(world, pki_link_sensor(world, agent_index, link), link);
}

void pki_link_identify(const pk_world *world, uint32_t agent_index, const Sensor *sensor, const Link *link,
                       pk_link *out) {
    const uint32_t target = pki_link_agent(world, link), owner = pki_signal_owner(link->signal);
    out->agent = pki_agent_id(world, agent_index);
    out->target = pki_agent_id(world, target);
    out->signal.bits = link->signal;
    out->target_user = target == PKI_NONE ? 0 : world->agents.at[target].user;
    out->sensed_at = pki_seconds(link->sensed_at);
    out->sense = pki_sensor_sense(world, sensor);
    out->awareness = out->previous = link->level;
    out->sensor = pki_text(world, sensor->name);
    out->tag = pki_text(world, pki_sensor_link_tag(world, sensor, link));
    if (out->sense != PK_SENSE_VISION)
        out->signal_user = pki_link_extra(sensor, link)->user;
    else
        out->signal_user =
            owner < FIRST_MADE_OWNER ? out->target_user : world->senses->made.at[owner - FIRST_MADE_OWNER].user;
}

pk_link pki_link_describe(const pk_world *world, uint32_t agent_index, const Sensor *sensor, const Link *link) {
    const uint32_t target = pki_link_agent(world, link);
    pk_link out = {.agent_user = world->agents.at[agent_index].user,
                   .position = pki_to_host(world, link->position),
                   .arrived_from = pki_to_host(world, sensor_link_arrived_from(world, sensor, link)),
                   .progress = pki_sensor_link_progress(world, sensor, link),
                   .in_sight = link->in_view != 0,
                   .hostile = pki_link_hostile(world, agent_index, link),
                   .handled = link->handled,
                   .fooled = target != PKI_NONE && pki_is_fooled(world, agent_index, target)};
    pki_link_identify(world, agent_index, sensor, link, &out);
    return out;
}

pk_status pk_agent_get_links(const pk_world *world, pk_agent_id agent, pk_link *out, uint32_t capacity, uint32_t stride,
                             uint32_t *count) {
    uint32_t agent_index;
    PKI_TRY(pki_check_agent(world, agent, &agent_index));
    Listing listing = {out, capacity, stride};
    EACH_SENSOR(world, agent_index, sensor) {
        for (uint32_t i = 0; i < sensor->link_count; i++) {
            pk_link link = pki_link_describe(world, agent_index, sensor, pki_sensor_links(sensor) + i);
            pki_listing_add(&listing, &link, sizeof link);
        }
    }
    return pki_listing_end(&listing, count);
}

pk_status pk_agent_get_threat(const pk_world *world, pk_agent_id agent, pk_link *out, uint32_t size) {
    uint32_t agent_index;
    PKI_TRY(pki_check_agent(world, agent, &agent_index));
    PKI_TRY(pki_check_pointer(world, out, "the link"));
    const Link *threat = pki_threat(world, agent_index);
    pk_link link = {.agent = agent, .agent_user = world->agents.at[agent_index].user, .sensor = "", .tag = ""};
    if (threat) link = pki_link_describe(world, agent_index, pki_link_sensor(world, agent_index, threat), threat);
    pki_record_out(out, size, 0, &link, sizeof link);
    return PK_OK;
}
