/* Compiling place queries. A cover query is a place query with other defaults. */
#include "picket/utility.h"
#include "tactics/place_facts.h"

#include <stdio.h>

typedef struct GeneratorSource {
    uint32_t shape;
    pk_item around, start;
    float range, spacing;
    const char *tag;
} GeneratorSource;

#define PLACE_LENGTH .max = 1000, .flags = PK_KEY_ABOVE_MIN

static const pk_key generator_keys[] = {
    PK_KEY(GeneratorSource, shape, WORD, NULL,
           "A `grid` within `range`; a `ring` at `range`; the last `range` metres of the `path` to `around`; `cover`, "
           "a grid whose points are fitted to the walls that hide them; or the free `spots` within `range`.",
           .words = "grid|ring|path|cover|spots", .flags = PK_KEY_REQUIRED),
    PK_KEY(GeneratorSource, around, EXPRESSION, NULL, "The position at its centre. Absent: the agent's."),
    PK_KEY(GeneratorSource, range, FLOAT, NULL, "Metres from there. Absent: the query's.", PLACE_LENGTH),
    PK_KEY(GeneratorSource, spacing, FLOAT, NULL, "Metres between its points. Absent: the query's.", PLACE_LENGTH),
    PK_KEY(GeneratorSource, start, EXPRESSION, NULL, "Where a `path` starts. Absent: at the agent."),
    PK_KEY(GeneratorSource, tag, TEXT, NULL, "The tag of the `spots`."),
};
static const pk_schema generator_schema = PK_SCHEMA("generator", generator_keys);

typedef struct PlaceSource {
    pk_item generators, where, considerations;
    float range, spacing, max_walk, review, threat_height, fire_height, step_out;
} PlaceSource;

/* clang-format off */
#define PLACE_KEYS(default_generator, default_filter, default_considerations, default_step_out) \
    PK_KEY(PlaceSource, generators, LIST, NULL, "What gives the points. Absent: " default_generator " around the agent.", \
           .nested = &generator_schema), \
    PK_KEY(PlaceSource, range, FLOAT, "8", "How far from their centre generators give points.", PLACE_LENGTH), \
    PK_KEY(PlaceSource, spacing, FLOAT, "1", "Metres between the points.", PLACE_LENGTH), \
    PK_KEY(PlaceSource, where, EXPRESSION, NULL, "What must hold of a `point`. Absent: " default_filter "."), \
    PK_KEY(PlaceSource, considerations, LIST, NULL, \
           "What makes one point better than another. Absent: " default_considerations ".", \
           .nested = &pki_consideration_schema), \
    PK_KEY(PlaceSource, max_walk, FLOAT, NULL, \
           "The longest walk to a point. Absent: twice the distance to the farthest that could be generated.", \
           .max = PK_MAX_COORDINATE, .flags = PK_KEY_ABOVE_MIN), \
    PK_KEY(PlaceSource, review, FLOAT, "0.5", "How far a threat must move before a claimed point is judged again.", \
           PLACE_LENGTH), \
    PK_KEY(PlaceSource, threat_height, FLOAT, "1.6", "The height from which threats are taken to look.", PLACE_LENGTH), \
    PK_KEY(PlaceSource, fire_height, FLOAT, "1.2", "The height at which shots fly.", PLACE_LENGTH), \
    PK_KEY(PlaceSource, step_out, FLOAT, default_step_out, \
           "How far to the side of a point the agent may step to fire, for `can_fire`.", .max = 10)
/* clang-format on */

static const pk_key place_keys[] = {PLACE_KEYS("a `grid`", "nothing", "a short walk", "0")};
static const pk_key cover_keys[] = {
    PLACE_KEYS("`cover`", "`hidden`", "a line of fire, a short walk and room from mates", "1.5")};
const pk_schema pki_place_schema = PK_SCHEMA("place query", place_keys);
const pk_schema pki_cover_schema = PK_SCHEMA("cover query", cover_keys);

/* What the parts of one query share while it is compiled. */
typedef struct PlaceCompiler {
    Compiler *compiler;
    Scope own, built_in; /* the first lacks the facts whose names the user has taken */
    pk_item item;
    PlaceSource source;
    PlaceQuery *query;
} PlaceCompiler;

/* As a float, since it may be far too many. */
static float generator_point_count(const Generator *generator) {
    float steps = generator->range / generator->spacing, across = floorf(2 * steps) + 1;
    switch (generator->shape) {
    case GENERATOR_RING: return ceilf(2 * (float)PKI_PI * steps);
    case GENERATOR_PATH: return floorf(steps) + 1;
    case GENERATOR_SPOTS: return MOST_GENERATED_SPOTS;
    default: return across * across;
    }
}

static void refuse_key_of_other_shape(pk_assets *assets, pk_item map, const char *key, const char *shape) {
    pk_item written = pki_item_keyword(assets, map, key);
    if (written) pk_assets_report(assets, written, "'%s' goes only with 'shape: %s'", key, shape);
}

/* As the argument of `use` is compiled, so a tag that `spots` does not list is refused. */
static pk_name compile_spot_tag(Compiler *compiler, pk_item item) {
    static const pk_field field = {.name = "tag", .type = PK_TYPE_NAME, .section = "spots", .count = 1};
    const Expr *tag = pki_expr_compile_argument(compiler, item, item, &field, NULL);
    if (tag && !tag->constant) pk_assets_report(compiler->assets, item, "a generator's 'tag' must be a plain name");
    return tag ? (pk_name)tag->value.id : 0;
}

static void compile_generator(const PlaceCompiler *place, pk_item item, Generator *generator) {
    Compiler *compiler = place->compiler;
    GeneratorSource source = {.range = place->source.range, .spacing = place->source.spacing};
    bool sound = pk_item_read(compiler->assets, item, &generator_schema, &source, NULL, 0);
    *generator = (Generator){(GeneratorShape)source.shape, .range = source.range, .spacing = source.spacing};
    if (source.around) generator->around = pki_expr_compile(compiler, source.around, PK_TYPE_POSITION, NULL);
    if (source.start) generator->start = pki_expr_compile(compiler, source.start, PK_TYPE_POSITION, NULL);
    if (!sound) return;
    if (source.shape != GENERATOR_PATH) refuse_key_of_other_shape(compiler->assets, item, "start", "path");
    if (source.shape != GENERATOR_SPOTS)
        refuse_key_of_other_shape(compiler->assets, item, "tag", "spots");
    else if (!source.tag)
        pk_assets_report(compiler->assets, item, "'shape: spots' needs a 'tag'");
    else
        generator->tag = compile_spot_tag(compiler, pk_item_get(compiler->assets, item, "tag"));
}

static void compile_generators(const PlaceCompiler *place) {
    pk_assets *assets = place->compiler->assets;
    PlaceQuery *query = place->query;
    pk_item list = place->source.generators;
    uint32_t count = pk_item_count(assets, list);
    if (list && (!count || count > PK_MAX_PLACE_GENERATORS)) {
        pk_assets_report(assets, list, "a query has from 1 to %d generators", PK_MAX_PLACE_GENERATORS);
        return;
    }
    query->generators[0] = (Generator){query->is_cover ? GENERATOR_COVER : GENERATOR_GRID, .range = place->source.range,
                                       .spacing = place->source.spacing};
    query->generator_count = pki_max_u32(count, 1);
    float total = 0;
    for (uint32_t i = 0; i < query->generator_count; i++) {
        if (count) compile_generator(place, pk_item_at(assets, list, i), &query->generators[i]);
        float points = generator_point_count(&query->generators[i]);
        query->generators[i].count = (uint32_t)pki_clamp(points, 0, PK_MAX_PLACE_POINTS);
        total += points;
    }
    if (total > PK_MAX_PLACE_POINTS)
        pk_assets_report(assets, place->item,
                         "this query would try over %d points: lower its 'range' or raise its 'spacing'",
                         PK_MAX_PLACE_POINTS);
}

/* The first use of an operator, by its word or its symbol, outside brackets and quotes. Null if there is none. */
static const char *find_outer_operator(const char *text, const char *word, const char *symbol, size_t *length) {
    int depth = 0;
    for (const char *at = text; *at; at += *length) {
        char token[8];
        const char *closing = *at == '\'' || *at == '"' ? strchr(at + 1, *at) : NULL;
        for (*length = 0; pki_is_name_char(at[*length]);) ++*length;
        snprintf(token, sizeof token, "%.*s", (int)*length, at);
        if (!*length) *length = closing ? (size_t)(closing - at) + 1 : strncmp(at, symbol, 2) ? 1 : 2;
        if (!depth && (pki_same_keyword(token, word) || !strncmp(at, symbol, 2)) && (at == text || at[-1] != '.'))
            return at;
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    }
    return NULL;
}

static PlaceFilter compile_filter(const PlaceCompiler *place, const char *begin, const char *end) {
    char text[PK_MAX_EXPRESSION_SIZE + 1];
    begin = pki_skip_space(begin);
    while (end > begin && pki_skip_space(end - 1) >= end) end--;
    snprintf(text, sizeof text, "%.*s", (int)(end - begin), begin);
    Compiler *compiler = place->compiler;
    const Expr *test = pki_expr_compile_text(compiler, text, place->source.where, PK_TYPE_BOOL, &place->own);
    return (PlaceFilter){test, pki_text(compiler->world, pki_compile_name(compiler, text))};
}

static void compile_filters(const PlaceCompiler *place) {
    Compiler *compiler = place->compiler;
    pk_item where = place->source.where;
    /* Compiled whole first, so that a mistake is reported in the text as it was written. */
    const Expr *whole = where ? pki_expr_compile(compiler, where, PK_TYPE_BOOL, &place->own) : NULL;
    const char *rest = whole ? whole->text : !where && place->query->is_cover ? "hidden" : NULL;
    PlaceFilter filters[MOST_PLACE_FILTERS];
    uint32_t count = 0;
    size_t length = 0;
    bool splits = rest && !find_outer_operator(rest, "or", "||", &length);
    while (rest) {
        const char *end =
            splits && count + 1 < MOST_PLACE_FILTERS ? find_outer_operator(rest, "and", "&&", &length) : NULL;
        place->query->asks_hidden |= strstr(rest, "hidden") != NULL;
        place->query->asks_can_fire |= strstr(rest, "can_fire") != NULL;
        filters[count] = compile_filter(place, rest, end ? end : rest + strlen(rest));
        /* One who wants no line of fire does not step out for one. */
        if (!strcmp(filters[count++].text, "not can_fire")) place->query->step_out = 0;
        rest = end ? end + length : NULL;
    }
    place->query->filters = pki_arena_copy(compiler->arena, filters, count, sizeof *filters);
    place->query->filter_count = count;
}

typedef struct BuiltInConsideration {
    const char *name, *input;
    bool cover_only;
    bool always; /* also when the query has considerations of its own */
} BuiltInConsideration;

static const BuiltInConsideration built_in_considerations[] = {
    {"beside its wall", "0.1 + 0.9 * beside_wall", true, true},
    {"hidden from every threat", "1 / (1 + seen_by)", true, true},
    {"a line of fire", "0.4 + 0.6 * can_fire", true, false},
    {"room from mates", "0.6 + 0.2 * mate_distance", true, false},
    {"a short walk", "1 - 0.8 * walk / max_walk", false, false},
};

static void compile_considerations(const PlaceCompiler *place) {
    Compiler *compiler = place->compiler;
    PlaceQuery *query = place->query;
    uint32_t count;
    const Consideration *own = pki_considerations_compile(compiler, place->source.considerations, &place->own, &count);
    if (count > PK_MAX_CONSIDERATIONS) {
        pk_assets_report(compiler->assets, place->source.considerations, "a query has at most %d considerations",
                         PK_MAX_CONSIDERATIONS);
        return;
    }
    Consideration *all = ARENA_NEW(compiler->arena, Consideration, count + PK_COUNT(built_in_considerations));
    if (!all) return;
    for (uint32_t i = 0; i < count; i++) {
        all[i] = own[i];
        query->asks_can_fire |= strstr(own[i].input->text, "can_fire") != NULL;
    }
    query->own_consideration_count = count;
    for (uint32_t i = 0; i < PK_COUNT(built_in_considerations); i++) {
        const BuiltInConsideration *ours = &built_in_considerations[i];
        if ((ours->cover_only && !query->is_cover) || (query->own_consideration_count && !ours->always)) continue;
        const Expr *input = pki_expr_compile_text(compiler, ours->input, place->item, PK_TYPE_NUMBER, &place->built_in);
        all[count++] = (Consideration){.input = input, .name = ours->name};
    }
    query->considerations = all;
    query->consideration_count = count;
}

static void compile_place_query(PlaceCompiler *place, pk_item name, pk_item item, bool is_cover, PlaceQuery *query) {
    Compiler *compiler = place->compiler;
    PlaceSource *source = &place->source;
    *source = (PlaceSource){0};
    pk_item_read(compiler->assets, item, is_cover ? &pki_cover_schema : &pki_place_schema, source, NULL, 0);
    *query = (PlaceQuery){.name = name ? pki_compile_name(compiler, pk_item_get_text(compiler->assets, name)) : 0,
                          .is_cover = is_cover,
                          .review = source->review,
                          .threat_height = source->threat_height,
                          .fire_height = source->fire_height,
                          .step_out = source->step_out,
                          .max_walk = source->max_walk};
    place->item = item;
    place->query = query;
    compile_generators(place);
    compile_filters(place);
    compile_considerations(place);
}

void pki_place_queries_compile(Compiler *compiler) {
    pk_assets *assets = compiler->assets;
    const pk_item sections[] = {pki_compile_section(compiler, "places"), pki_compile_section(compiler, "cover")};
    PlaceDefs *defs = compiler->defs->places = ARENA_NEW(compiler->arena, PlaceDefs, 1);
    PlaceQuery *queries = ARENA_NEW(compiler->arena, PlaceQuery,
                                    1 + pk_item_count(assets, sections[0]) + pk_item_count(assets, sections[1]));
    PlaceCompiler place = {compiler};
    if (!defs || !queries || !pki_place_fact_scopes(compiler, &place.own, &place.built_in)) return;
    defs->queries = queries;
    compile_place_query(&place, 0, 0, true, &queries[defs->count++]);
    for (uint32_t section = 0; section < PK_COUNT(sections); section++)
        for (uint32_t i = 0; i < pk_item_count(assets, sections[section]); i++)
            compile_place_query(&place, pk_item_key_at(assets, sections[section], i),
                                pk_item_at(assets, sections[section], i), section == 1, &queries[defs->count++]);
}
