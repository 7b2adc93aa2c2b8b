#include "tasks/threats.h"

#include "sense/senses.h"

/* Threats that are closer together than this count as one. */
#define SAME_THREAT_DISTANCE 0.25f

typedef struct KnownEnemy {
    const Link *link;
    uint32_t agent;
    float distance;
} KnownEnemy;

/* The strongest link to each of the nearest enemies. Returns how many. */
static uint32_t nearest_enemies(const pk_world *world, uint32_t agent, KnownEnemy enemies[PK_MAX_PLACE_THREATS - 1]) {
    uint32_t count = 0;
    for (LinkWalk walk = pki_links(world, agent); pki_links_next(&walk);) {
        KnownEnemy enemy = {walk.link, pki_link_agent(world, walk.link),
                            v3_distance(walk.link->position, world->agents.at[agent].position)};
        if (enemy.agent == PKI_NONE || !pki_link_hostile(world, agent, walk.link)) continue;
        uint32_t same = 0, farthest = 0;
        for (; same < count && enemies[same].agent != enemy.agent; same++)
            if (enemies[same].distance > enemies[farthest].distance) farthest = same;
        if (same < count) {
            if (pki_link_stronger(enemy.link, enemies[same].link)) enemies[same] = enemy;
        } else if (count < PK_MAX_PLACE_THREATS - 1) {
            enemies[count++] = enemy;
        } else if (enemy.distance < enemies[farthest].distance) {
            enemies[farthest] = enemy;
        }
    }
    return count;
}

static bool has_threat_near(const Threats *threats, Vec3 position, float distance) {
    for (uint32_t i = 0; i < threats->count; i++)
        if (v3_distance(threats->at[i], position) <= distance) return true;
    return false;
}

Threats pki_threats_known(const pk_world *world, uint32_t agent, const Vec3 *given) {
    const Link *strongest = given ? NULL : pki_threat(world, agent);
    if (!given && !strongest) return (Threats){0};
    Threats threats = {{given ? *given : strongest->position}, 1};
    KnownEnemy enemies[PK_MAX_PLACE_THREATS - 1];
    uint32_t count = nearest_enemies(world, agent, enemies);
    for (uint32_t i = 0; i < count; i++)
        if (!has_threat_near(&threats, enemies[i].link->position, SAME_THREAT_DISTANCE))
            threats.at[threats.count++] = enemies[i].link->position;
    return threats;
}

bool pki_threats_changed(const Threats *before, const Threats *now, float tolerance) {
    if (!now->count) return false;
    if (!before->count || v3_distance(before->at[0], now->at[0]) > tolerance) return true;
    for (uint32_t i = 1; i < now->count; i++)
        if (!has_threat_near(before, now->at[i], tolerance)) return true;
    return false;
}
