/* The senses by themselves: no level, no trees and no movement. The game moves the bodies and casts the rays. */
#include "picket/picket.h"

#include <stdio.h>
#include <stdlib.h>

/* The game's own world: one round pillar, between the sentry and the intruder's path. */
static const float pillar_x = 0, pillar_z = -4, pillar_radius = 1;

static bool pillar_blocks(pk_vec3 from, pk_vec3 to) {
    float x = to.x - from.x, z = to.z - from.z, length_squared = x * x + z * z;
    float t = length_squared > 0 ? ((pillar_x - from.x) * x + (pillar_z - from.z) * z) / length_squared : 0;
    t = t < 0 ? 0 : t > 1 ? 1 : t;
    x = from.x + t * x - pillar_x;
    z = from.z + t * z - pillar_z;
    return x * x + z * z < pillar_radius * pillar_radius;
}

static void check(const pk_world *world, pk_status status) {
    if (status == PK_OK) return;
    fprintf(stderr, "%s\n", world ? pk_world_get_error(world) : pk_status_text(status));
    exit(1);
}

static void cast_rays(void *user, pk_world *world, const pk_query *queries, uint32_t count, uint32_t stride) {
    (void)user;
    for (uint32_t i = 0; i < count; i++) {
        const pk_query *ray = (const pk_query *)((const char *)queries + (size_t)i * stride);
        bool blocked = pillar_blocks(ray->from, ray->to);
        pk_answer answer = {.ticket = ray->ticket, .result = blocked ? PK_ANSWER_BLOCKED : PK_ANSWER_CLEAR};
        check(world, pk_world_answer(world, &answer, 1, sizeof answer));
    }
}

static void define_sentry(pk_world *world) {
    pk_cone_def cone;
    pk_cone_def_init(&cone, sizeof cone);
    cone.range = 12;
    cone.delay = 0.5f;
    pk_sensor_def eyes, ears;
    pk_sensor_def_init(&eyes, sizeof eyes);
    eyes.cones = &cone;
    eyes.cone_count = 1;
    pk_sensor_def_init(&ears, sizeof ears);
    ears.sense = PK_SENSE_HEARING;

    const char *const sensors[] = {"eyes", "ears"};
    pk_agent_type_def sentry;
    pk_agent_type_def_init(&sentry, sizeof sentry);
    sentry.sensors = sensors;
    sentry.sensor_count = PK_COUNT(sensors);

    pk_assets *assets = pk_assets_create(NULL);
    pk_assets_add_sensor(assets, "eyes", &eyes);
    pk_assets_add_sensor(assets, "ears", &ears);
    pk_assets_add_type(assets, "sentry", &sentry);
    check(world, pk_world_set_assets(world, assets));
    pk_assets_destroy(assets);
}

static pk_agent_id spawn(pk_world *world, const char *type) {
    pk_agent_def def;
    pk_agent_def_init(&def, sizeof def);
    def.type = type;
    def.host_moves = 1;
    pk_agent_id agent;
    check(world, pk_agent_create(world, &def, &agent));
    return agent;
}

static void sneeze(pk_world *world, pk_agent_id intruder) {
    pk_sound_def sound;
    pk_sound_def_init(&sound, sizeof sound);
    sound.agent = intruder;
    sound.range = 20;
    sound.tag = "sneeze";
    check(world, pk_world_make_sound(world, &sound, NULL));
}

static pk_reason ask_why_not(pk_world *world, pk_agent_id sentry, pk_agent_id intruder) {
    pk_signal_info body;
    pk_explanation why;
    check(world, pk_agent_get_signals(world, intruder, &body, 1, sizeof body, NULL));
    check(world, pk_sensor_explain(world, sentry, "eyes", body.id, &why, sizeof why));
    printf("%5.2f s  why is he not seen? %s\n", pk_world_get_time(world), pk_reason_text(why.reason));
    return why.reason;
}

int main(void) {
    pk_world *world;
    check(NULL, pk_world_create(NULL, &world, NULL));
    check(world, pk_world_set_answerer(world, PK_QUERY_RAY, PK_ANSWERER_CALLBACK, cast_rays, NULL));
    define_sentry(world);
    pk_agent_id sentry = spawn(world, "sentry"), intruder = spawn(world, NULL);

    bool seen = false, heard = false, hidden = false;
    for (int step = 0; step < 600; step++) {
        pk_pose pose = {.position = {(float)(step - 300) / 50, 0, -8}, .velocity = {1.2f, 0, 0}, .facing = 90};
        check(world, pk_agent_set_pose(world, intruder, &pose, sizeof pose));
        if (step == 300) {
            hidden = ask_why_not(world, sentry, intruder) == PK_REASON_BLOCKED;
            sneeze(world, intruder);
        }
        check(world, pk_world_step(world, 1.0 / 60));

        for (pk_event event; pk_world_poll_events(world, &event, 1, sizeof event);) {
            if (event.kind != PK_EVENT_AWARENESS) continue;
            printf("%5.2f s  %-7s %s -> %s, believed at x = %.1f\n", event.time, pk_sense_text(event.detail),
                   pk_awareness_text((pk_awareness)event.from), pk_awareness_text((pk_awareness)event.to),
                   (double)event.position.x);
            seen |= event.detail == PK_SENSE_VISION;
            heard |= event.detail == PK_SENSE_HEARING;
        }
    }
    pk_world_destroy(world);
    return seen && heard && hidden ? 0 : 1;
}
