/* The sense of damage. An agent that is hit learns which way the blow came from, but not from how far. */
#include "query/sight.h"
#include "sense/sense_state.h"

/* The guess at the attacker's place keeps this many metres short of a wall. */
#define HIT_WALL_GAP 0.5f

typedef struct FeltHit {
    pk_agent_id agent, attacker;
    Vec3 direction;
    pk_name tag;
} FeltHit;

/* Where the victim takes the attacker to be: where it sees him, or else some way back along the blow. */
static Vec3 hit_origin(const pk_world *world, uint32_t agent_index, const Sensor *sensor, const FeltHit *hit,
                       uint32_t attacker) {
    if (attacker != PKI_NONE && pki_has_in_sight(world, agent_index, 0, attacker))
        return world->agents.at[attacker].position;
    const Vec3 feet = world->agents.at[agent_index].position, eye = pki_sensor_eye(world, agent_index, sensor);
    const float length = v3_length(hit->direction);
    if (!(length > 0)) return feet;
    const Vec3 back = {-hit->direction.x / length, -hit->direction.y / length, -hit->direction.z / length};
    float distance = pki_sensor_def(world, sensor)->hit_distance * sensor->range_scale;
    pk_ray_hit wall;
    if (pki_query_cast(world, eye, v3_clamp_to_bounds(v3_add(eye, v3_scale(back, distance))), &wall) && wall.blocked)
        distance = pki_max(distance * wall.fraction - HIT_WALL_GAP, distance * wall.fraction / 2);
    return v3_clamp_to_bounds(v3_add(feet, v3_scale(back, distance)));
}

static void feel_hit(pk_world *world, const void *payload) {
    const FeltHit *hit = payload;
    const uint32_t agent_index = pki_agent_slot(world, hit->agent), attacker = pki_agent_slot(world, hit->attacker);
    if (agent_index == PKI_NONE) return;
    Source source = attacker == PKI_NONE ? (Source){.agent = PKI_NONE} : pki_agent_source(world, attacker);
    /* No disguise survives a blow. */
    source.disguise = 0;
    Stimulus stimulus = {.signal = attacker == PKI_NONE ? 0 : pki_agent_signal(world, attacker, SIGNAL_HEARSAY),
                         .user = source.user,
                         .time = world->clock.now,
                         .tag = hit->tag,
                         .sense = PK_SENSE_DAMAGE,
                         .one_off = true,
                         .unmasks = true};
    EACH_SENSOR(world, agent_index, sensor) {
        const SensorDef *def = pki_sensor_def(world, sensor);
        if (def->sense != PK_SENSE_DAMAGE || !sensor->enabled || !pki_detects(world, agent_index, def, &source))
            continue;
        if (!stimulus.signal) stimulus.signal = pki_ownerless_signal(world);
        stimulus.position = stimulus.via = hit_origin(world, agent_index, sensor, hit, attacker);
        Link *link = pki_link_find(sensor, stimulus.signal);
        if (!link) link = pki_link_admit(pki_main_lane(world), agent_index, sensor, &stimulus, PK_AWARENESS_HIGH);
        if (link)
            pki_link_sense(pki_main_lane(world), agent_index, sensor, link, &stimulus, PK_AWARENESS_HIGH,
                           stimulus.time);
    }
    pki_perceiver_refresh(world, agent_index);
}

void pk_hit_def_init(pk_hit_def *def, uint32_t size) {
    pki_def_init(def, size, &(pk_hit_def){0}, sizeof *def);
}

pk_status pk_agent_report_hit(pk_world *world, pk_agent_id agent, const pk_hit_def *def) {
    uint32_t agent_index;
    PKI_TRY(pki_check_agent_to_change(world, agent, &agent_index));
    pk_hit_def ours = {0};
    PKI_TRY(pki_def_read(&ours, sizeof ours, def, "pk_hit_def", &world->error));
    FeltHit hit = {agent, ours.attacker};
    PKI_TRY(pki_check_vector(world, &ours.direction, "the hit's direction", &hit.direction));
    PKI_TRY(pki_intern(world, ours.tag, &hit.tag));
    return pki_defer(pki_main_lane(world), feel_hit, &hit, sizeof hit) ? PK_OK : pki_fail_memory(world);
}
