/* The top-level keys of a scenario. */
#include "script.h"

static const pk_key scenario_keys[] = {
    PK_KEY(Settings, seed, DOUBLE, "1", "A whole number that seeds every random stream.", .max = 9007199254740991.0),
    PK_KEY(Settings, step_rate, DOUBLE, "60", "Steps a second.", .min = 0.01, .max = 10000),
    PK_KEY(Settings, duration, DOUBLE, "10", "Seconds to run for.", .max = PK_MAX_SECONDS),
    PK_KEY(Settings, leave_bodies, BOOL, "false", "Whether a death leaves a signal of vision with the tag `body`."),
    PK_KEY(Settings, agents, LIST, NULL, "Who is there at the start.", .nested = &pks_agent_schema),
    PK_KEY(Settings, squads, LIST, NULL, "Squads, which spawn their members in formation.",
           .nested = &pks_squad_schema),
    PK_KEY(Settings, timeline, LIST, NULL, "What is made to happen, and when.", .nested = &pks_timeline_schema),
    PK_KEY(Settings, expect, LIST, NULL, "What `picket test` checks.", .nested = &pks_expectation_schema),
    PK_KEY(Settings, stand_ins, NAMED, NULL, "How the actions of a game's manifest behave here.",
           .nested = &pks_stand_in_schema),
};
const pk_schema pks_scenario_schema = PK_SCHEMA("scenario", scenario_keys);

const pk_schema *pk_sandbox_get_schema(void) {
    return &pks_scenario_schema;
}

/* Read one key at a time, because the core checks the other top-level keys. */
void pks_settings_read(Script *script) {
    pk_item root = pk_assets_root(script->assets);
    pk_schema_init(&pks_scenario_schema, &script->settings);
    for (const pk_key *key = scenario_keys; key < scenario_keys + PK_COUNT(scenario_keys); key++) {
        pk_item value = pk_item_get(script->assets, root, key->name);
        if (value) pk_item_read_key(script->assets, value, key, (char *)&script->settings + key->offset);
    }
    if (script->settings.seed != floor(script->settings.seed))
        pk_assets_report(script->assets, pk_item_get(script->assets, root, "seed"), "'seed' must be a whole number");
}
