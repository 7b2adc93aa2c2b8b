/* Changing beliefs on purpose: forgetting, marking as dealt with, and putting on a disguise. Each change is deferred,
 * since other agents may be reading the links. */
#include "sense/sense_state.h"

typedef struct Revision {
    pk_agent_id agent;
    uint64_t signal; /* zero for every link */
    LinkChange change;
} Revision;

static void revise_links(pk_world *world, const void *payload) {
    const Revision *revision = payload;
    const uint32_t agent_index = pki_agent_index(world, revision->agent);
    if (agent_index == PKI_NONE) return;
    const uint32_t about = revision->signal ? pki_agent_of_signal(world, revision->signal) : PKI_NONE;
    EACH_SENSOR(world, agent_index, sensor) {
        for (uint32_t i = 0; i < sensor->link_count;) {
            Link *link = pki_sensor_links(sensor) + i;
            bool matches = !revision->signal || link->signal == revision->signal ||
                           (about != PKI_NONE && pki_link_agent(world, link) == about);
            if (matches && revision->change == LINK_FORGET) {
                pki_link_end(pki_main_job(world), agent_index, sensor, link);
                continue;
            }
            if (matches) link->handled = revision->change == LINK_MARK_HANDLED;
            i++;
        }
    }
    pki_perceiver_refresh(world, agent_index);
}

bool pki_revise_links(JobContext *job, uint32_t agent_index, uint64_t signal, LinkChange change) {
    const Revision revision = {pki_agent_id(job->world, agent_index), signal, change};
    return pki_defer(job, revise_links, &revision, sizeof revision);
}

static pk_status revise_for_host(pk_world *world, pk_agent_id agent, pk_signal_id signal, LinkChange change) {
    uint32_t agent_index;
    Source source;
    PKI_TRY(pki_check_agent_to_change(world, agent, &agent_index));
    if (signal.bits) PKI_TRY(pki_check_signal(world, signal, &source));
    return pki_revise_links(pki_main_job(world), agent_index, signal.bits, change) ? PK_OK : pki_fail_memory(world);
}

pk_status pk_agent_forget(pk_world *world, pk_agent_id agent, pk_signal_id signal) {
    return revise_for_host(world, agent, signal, LINK_FORGET);
}

pk_status pk_agent_mark_handled(pk_world *world, pk_agent_id agent, pk_signal_id signal, bool handled) {
    return revise_for_host(world, agent, signal, handled ? LINK_MARK_HANDLED : LINK_UNMARK);
}

typedef struct DisguiseChange {
    pk_agent_id agent;
    pk_name team;
} DisguiseChange;

/* Whoever sees the change is not fooled by it, and nor is anyone who is aware of the undisguised agent. */
static void change_disguise(pk_world *world, const void *payload) {
    const DisguiseChange *change = payload;
    const uint32_t wearer = pki_agent_index(world, change->agent);
    if (wearer == PKI_NONE) return;
    Perceiver *perceiver = &world->senses->perceivers.at[wearer];
    const pk_name before = perceiver->disguise;
    world->senses->counts.tuned = 1;
    perceiver->has_own_disguise = true;
    if (before == change->team) return;
    perceiver->disguise = change->team;
    world->census.allegiances++;
    for (uint32_t agent_index = 0; agent_index < world->agents.count; agent_index++) {
        EACH_SENSOR(world, agent_index, sensor) {
            for (Link *link = pki_sensor_links(sensor); link < pki_sensor_links(sensor) + sensor->link_count; link++)
                if (link->level && (!before || link->in_view) && pki_link_agent(world, link) == wearer)
                    link->unmasked = 1;
        }
    }
}

bool pki_set_disguise(JobContext *job, uint32_t agent_index, pk_name team) {
    const DisguiseChange change = {pki_agent_id(job->world, agent_index), team};
    return pki_defer(job, change_disguise, &change, sizeof change);
}

pk_status pk_agent_set_disguise(pk_world *world, pk_agent_id agent, const char *team) {
    uint32_t agent_index;
    pk_name name;
    PKI_TRY(pki_check_agent_to_change(world, agent, &agent_index));
    PKI_TRY(pki_intern(world, team, &name));
    return pki_set_disguise(pki_main_job(world), agent_index, name) ? PK_OK : pki_fail_memory(world);
}

const char *pk_agent_get_disguise(const pk_world *world, pk_agent_id agent) {
    uint32_t agent_index = world ? pki_agent_index(world, agent) : PKI_NONE;
    return agent_index == PKI_NONE ? "" : pki_text(world, pki_disguise(world, agent_index));
}
