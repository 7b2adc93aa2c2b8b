/* The timeline's verbs for state machines and spots: `event`, `add_spot` and `remove_spot`. */
#include "timeline_brains.h"

/* `remove_spot` takes a spot that is at most this many metres from its `at`. */
#define SPOT_MATCH_DISTANCE 0.5f

static const pk_key timeline_spot_keys[] = {
    PK_KEY(TimelineSpot, tag, TEXT, NULL, "What `use` asks for.", .flags = PK_KEY_REQUIRED),
    PK_KEY(TimelineSpot, at, POSITION, NULL, "Where it is.", .flags = PK_KEY_REQUIRED),
    PK_KEY(TimelineSpot, facing, FLOAT, NULL, "The way that its user faces, in degrees.", .min = -1e6, .max = 1e6),
};
const pk_schema pks_timeline_spot_schema = PK_SCHEMA("timeline spot", timeline_spot_keys);

TimelineSpot pks_spot_read(const Script *script, pk_item item) {
    TimelineSpot spot = {.facing = NAN};
    if (!item || !pk_item_read(script->assets, item, &pks_timeline_spot_schema, &spot, NULL, 0)) return spot;
    spot.at = pks_on_floor(script, spot.at);
    pk_item listed = pk_item_get(script->assets, pk_assets_root(script->assets), "spots");
    for (uint32_t i = 0; spot.tag && i < pk_item_count(script->assets, listed); i++) {
        const char *tag =
            pk_item_get_text(script->assets, pk_item_get(script->assets, pk_item_at(script->assets, listed, i), "tag"));
        if (tag && !strcmp(tag, spot.tag)) return spot;
    }
    pk_assets_report(script->assets, item, "unknown spot '%.100s'; list its tag under 'spots'",
                     spot.tag ? spot.tag : "");
    return spot;
}

pk_status pks_spot_add(pk_sandbox *sandbox, const TimelineSpot *spot) {
    pk_spot_def def;
    pk_spot_def_init(&def, sizeof def);
    def.tag = spot->tag;
    def.position = spot->at;
    def.facing = spot->facing;
    return pk_spot_create(sandbox->world, &def, NULL);
}

pk_status pks_spot_remove(pk_sandbox *sandbox, const TimelineSpot *spot) {
    uint32_t count = 0;
    pk_world_get_spots(sandbox->world, NULL, 0, sizeof(pk_spot_info), &count);
    pk_spot_info *all = pks_allocate(&sandbox->memory, count, sizeof *all);
    if (!all) return PK_ERROR_MEMORY;
    pk_world_get_spots(sandbox->world, all, count, sizeof *all, &count);
    pk_spot_id nearest = {0};
    float least = SPOT_MATCH_DISTANCE * SPOT_MATCH_DISTANCE;
    for (uint32_t i = 0; i < count; i++) {
        float x = all[i].position.x - spot->at.x, y = all[i].position.y - spot->at.y,
              z = all[i].position.z - spot->at.z;
        if (strcmp(all[i].tag, spot->tag) != 0 || x * x + y * y + z * z >= least) continue;
        least = x * x + y * y + z * z;
        nearest = all[i].id;
    }
    pks_free(&sandbox->memory, all);
    return pk_spot_remove(sandbox->world, nearest);
}

void pks_events_list(const Script *script, EventNames *out) {
    uint32_t trees = 0;
    pk_world_get_trees(script->world, NULL, 0, sizeof(pk_tree_info), &trees);
    for (uint32_t tree = 0; tree < trees; tree++) {
        uint32_t count = 0;
        pk_tree_get_transitions(script->world, tree, NULL, 0, sizeof(pk_transition_info), &count);
        pk_transition_info *all = count ? pks_allocate(script->memory, count, sizeof *all) : NULL;
        if (!all) continue;
        pk_tree_get_transitions(script->world, tree, all, count, sizeof *all, &count);
        for (uint32_t i = 0; i < count; i++)
            if (*all[i].event && RESERVE(script->memory, *out, out->count + 1)) out->at[out->count++] = all[i].event;
        pks_free(script->memory, all);
    }
}

void pks_event_check(const Script *script, const EventNames *known, pk_item item) {
    const char *event = pk_item_get_text(script->assets, item);
    for (uint32_t i = 0; event && i < known->count; i++)
        if (!strcmp(known->at[i], event)) return;
    if (event) pk_assets_report_unknown(script->assets, item, "event", event, known->at, known->count);
}

pk_status pks_event_send_to_all(pk_sandbox *sandbox, const char *event) {
    for (uint32_t i = 0; i < sandbox->body_count; i++) {
        pk_agent_id agent = body_agent(&sandbox->bodies[i]);
        if (pk_agent_exists(sandbox->world, agent)) TRY(pk_agent_send_event(sandbox->world, agent, event));
    }
    return PK_OK;
}
