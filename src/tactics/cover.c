/* Cover queries as the assets define them. */
#include "tactics/cover.h"

typedef struct CoverSource {
    CoverQuery query;
    pk_item where, considerations;
} CoverSource;

#define COVER_LENGTH(member, default_text, ...)                                                                        \
    {                                                                                                                  \
        .name = #member, .kind = PK_KEY_FLOAT, .offset = offsetof(CoverSource, query.member),                          \
        .initial = (default_text), .max = 1000, .flags = PK_KEY_ABOVE_MIN, .description = __VA_ARGS__                  \
    }

static const pk_key cover_keys[] = {
    COVER_LENGTH(range, "8", "How far from the agent points are tried. The walk to one may be twice as long."),
    COVER_LENGTH(spacing, "1", "Metres between the points."),
    COVER_LENGTH(review, "2", "How far the threat must move before the agent looks again."),
    COVER_LENGTH(threat_height, "1.6", "The height from which the threat is taken to look."),
    COVER_LENGTH(fire_height, "1.2", "The height at which shots fly."),
    PK_KEY(CoverSource, where, EXPRESSION, NULL, "What must hold of a `point`. Absent: `hidden`."),
    PK_KEY(CoverSource, considerations, LIST, NULL,
           "What makes one point better than another. Absent: a line of fire, a short walk and room from mates.",
           .nested = &pki_consideration_schema),
};
const pk_schema pki_cover_schema = PK_SCHEMA("cover query", cover_keys);

static void compile_cover_query(Compiler *compiler, pk_item item, const Scope *scope, CoverQuery *query) {
    CoverSource source = {0};
    bool sound = pk_item_read(compiler->assets, item, &pki_cover_schema, &source, NULL, 0);
    *query = source.query;
    float across = sound ? floorf(2 * query->range / query->spacing) + 1 : 0;
    if (across * across > PK_MAX_COVER_POINTS)
        pk_assets_report(compiler->assets, item,
                         "this query would try over %d points: lower its 'range' or raise its 'spacing'",
                         PK_MAX_COVER_POINTS);
    query->where = source.where ? pki_expr_compile(compiler, source.where, PK_TYPE_BOOL, scope) : scope->bindings->expr;
    query->considerations =
        pki_considerations_compile(compiler, source.considerations, scope, &query->consideration_count);
}

void pki_cover_compile(Compiler *compiler) {
    pk_assets *assets = compiler->assets;
    pk_item section = pki_compile_section(compiler, "cover");
    uint32_t count = pk_item_count(assets, section);
    CoverQuery *queries = ARENA_NEW(compiler->arena, CoverQuery, count + 1);
    Binding facts[COVER_FACT_COUNT];
    if (!queries || !pki_cover_bind_facts(compiler->arena, facts)) return;
    Scope scope = {.bindings = facts, .binding_count = COVER_FACT_COUNT, .point = true};
    compile_cover_query(compiler, 0, &scope, &queries[count]);
    for (uint32_t i = 0; i < count; i++) {
        compile_cover_query(compiler, pk_item_at(assets, section, i), &scope, &queries[i]);
        queries[i].name = pki_compile_name(compiler, pk_item_get_text(assets, pk_item_key_at(assets, section, i)));
    }
    compiler->defs->squads->covers = queries;
    compiler->defs->squads->cover_count = count + 1;
}

const CoverQuery *pki_cover_find(const Definitions *defs, pk_name name) {
    for (uint32_t i = 0; i < defs->squads->cover_count; i++)
        if (defs->squads->covers[i].name == name) return &defs->squads->covers[i];
    return NULL;
}
