/* Who is hostile to whom. */
#include "scene/scene_private.h"

enum {
    MOST_RELATED_PAIRS = 4096
};

/* The last one given holds. */
static TeamRelation *find_relation(TeamRelation *relations, uint32_t count, pk_name team, pk_name other) {
    while (count--) {
        TeamRelation *pair = &relations[count];
        if ((pair->team == team && pair->other == other) || (pair->team == other && pair->other == team)) return pair;
    }
    return NULL;
}

pk_relation pki_team_relation(const pk_world *world, pk_name team, pk_name other) {
    if (team == other) return team ? PK_RELATION_FRIENDLY : PK_RELATION_HOSTILE;
    const TeamRelation *pair = find_relation(world->relations.at, world->relations.count, team, other);
    if (!pair) pair = find_relation(world->defs->relations, world->defs->relation_count, team, other);
    return pair ? pair->relation : PK_RELATION_HOSTILE;
}

pk_status pk_team_set_relation(pk_world *world, const char *team, const char *other, pk_relation relation) {
    TeamRelation pair = {.relation = relation};
    PKI_TRY(pki_check_number(world, relation, 0, PK_RELATION_FRIENDLY, "the relation"));
    PKI_TRY(pki_intern(world, team, &pair.team));
    PKI_TRY(pki_intern(world, other, &pair.other));
    if (!pair.team || !pair.other || pair.team == pair.other)
        return pki_fail(world, PK_ERROR_ARGUMENT, "a relation is between two different, named teams");
    TeamRelation *known = find_relation(world->relations.at, world->relations.count, pair.team, pair.other);
    world->census.allegiances++;
    if (known) known->relation = relation;
    return known || ARRAY_PUSH(&world->allocator, world->relations, pair) ? PK_OK : pki_fail_memory(world);
}

pk_status pk_agent_get_relation(const pk_world *world, pk_agent_id agent, pk_agent_id other, pk_relation *out) {
    uint32_t index, other_index;
    PKI_TRY(pki_check_agent(world, agent, &index));
    PKI_TRY(pki_check_agent(world, other, &other_index));
    PKI_TRY(pki_check_pointer(world, out, "out"));
    *out = pki_agent_relation(world, index, other_index);
    return PK_OK;
}

void pki_teams_archive(pk_world *world, Archive *archive) {
    static const pk_field fields[] = {PK_FIELD(TeamRelation, team, NAME), PK_FIELD(TeamRelation, other, NAME),
                                      PK_FIELD(TeamRelation, relation, UINT32)};
    static const pk_table table = PK_TABLE(TeamRelation, fields);
    pki_archive_array(archive, "relations", &table, &world->relations.raw);
    for (uint32_t i = 0; i < world->relations.count; i++)
        pki_archive_check(archive, world->relations.at[i].relation <= PK_RELATION_FRIENDLY, "a team relation");
}

typedef struct RelationKeys {
    pk_item teams;
    pk_relation relation;
} RelationKeys;

static const pk_key relation_keys[] = {
    PK_KEY(RelationKeys, teams, LIST, NULL, "Two or more teams.", .flags = PK_KEY_REQUIRED),
    PK_KEY(RelationKeys, relation, WORD, NULL, "How each stands to the others. Only hostile links are threats.",
           .words = "hostile|neutral|friendly", .flags = PK_KEY_REQUIRED),
};
const pk_schema pki_relation_schema = PK_SCHEMA("relation", relation_keys);

static void compile_relation(Compiler *compiler, pk_item item) {
    pk_assets *assets = compiler->assets;
    Definitions *defs = compiler->defs;
    RelationKeys keys = {0};
    if (!pk_item_read(assets, item, &pki_relation_schema, &keys, NULL, 0)) return;
    uint32_t count = pk_item_count(assets, keys.teams);
    if (count < 2) pk_assets_report(assets, keys.teams, "a relation needs two or more teams");
    for (uint32_t i = 0; i < count; i++) {
        const char *team;
        if (!pk_item_read_key(assets, pk_item_at(assets, keys.teams, i), &(pk_key){"teams", PK_KEY_TEXT}, &team))
            return;
        for (uint32_t j = 0; j < i; j++) {
            if (defs->relation_count == MOST_RELATED_PAIRS) {
                pk_assets_report(assets, item, "more than %d pairs of teams are related", MOST_RELATED_PAIRS);
                return;
            }
            const char *other = pk_item_get_text(assets, pk_item_at(assets, keys.teams, j));
            TeamRelation *pair = &defs->relations[defs->relation_count++];
            pair->team = pki_compile_name(compiler, team);
            pair->other = pki_compile_name(compiler, other);
            pair->relation = keys.relation;
        }
    }
}

void pki_relations_compile(Compiler *compiler) {
    pk_assets *assets = compiler->assets;
    pk_item list = pk_item_get(assets, pk_assets_root(assets), "relations");
    if (pk_item_get_kind(assets, list) != PK_ITEM_LIST) return;
    compiler->defs->relations = ARENA_NEW(compiler->arena, TeamRelation, MOST_RELATED_PAIRS);
    for (uint32_t i = 0; compiler->defs->relations && i < pk_item_count(assets, list); i++)
        compile_relation(compiler, pk_item_at(assets, list, i));
}
