#include "query/sound.h"

#include "level/level_state.h"
#include "path/sound_ways.h"
#include "query/query_state.h"

SoundModel pki_query_sound_model(const pk_world *world) {
    if (world->level && world->level->navmesh) return SOUND_SPREADS;
    return pki_level_answers(world, PK_QUERY_PATH) ? SOUND_IS_HALVED : SOUND_FOLLOWS_PATH;
}

bool pki_query_sound_spread(Lane *lane, Vec3 source, float range) {
    Nav nav = pki_level_nav(lane);
    pki_sound_spread(&nav, pki_nav_nearest(&nav, source), range);
    return !pki_nav_scratch_failed(nav.scratch);
}

bool pki_query_sound_way(const Lane *lane, Vec3 listener, HeardWay *out) {
    Nav nav = pki_level_nav(lane);
    SoundWay way;
    if (!pki_sound_way(&nav, pki_nav_nearest(&nav, listener), &way)) return false;
    *out = (HeardWay){way.length, way.muffle, way.arrived_from, PKI_NONE};
    if (!way.door_count) return true;
    const pk_door_def *door = &lane->world->level->doors[way.last_door];
    out->door = way.last_door;
    out->door_middle = v3_lerp(door->from, door->to, 0.5f);
    return true;
}
