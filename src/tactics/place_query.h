/* Place queries as the assets define them, under `places` and `cover`. */
#ifndef PKI_TACTICS_PLACE_QUERY_H
#define PKI_TACTICS_PLACE_QUERY_H

#include "data/curve.h"
#include "picket/places.h"

/* In the order of the key's words. */
typedef enum GeneratorShape {
    GENERATOR_GRID,
    GENERATOR_RING,
    GENERATOR_PATH,
    GENERATOR_COVER,
    GENERATOR_SPOTS
} GeneratorShape;

typedef struct Generator {
    GeneratorShape shape;
    const Expr *around, *start; /* null: the agent */
    float range, spacing;
    pk_name tag;
    uint32_t count; /* the points that it may give */
} Generator;

/* One of the conditions that `where` joins with `and`. They are kept apart to say which of them a point failed. */
typedef struct PlaceFilter {
    const Expr *test;
    const char *text; /* interned */
} PlaceFilter;

enum {
    MOST_PLACE_FILTERS = 32,
    MOST_PLACE_CONSIDERATIONS = 72 /* with the built-in ones */
};

typedef struct PlaceQuery {
    pk_name name;
    bool is_cover;
    bool asks_hidden, asks_can_fire; /* its own expressions name that fact */
    float review, threat_height, fire_height, step_out;
    float max_walk; /* zero: twice the distance to the farthest point that a generator could give */
    Generator generators[PK_MAX_PLACE_GENERATORS];
    const PlaceFilter *filters;
    const Consideration *considerations; /* its own, then the built-in ones */
    uint32_t generator_count, filter_count, consideration_count, own_consideration_count;
} PlaceQuery;

typedef struct PlaceDefs {
    const PlaceQuery *queries;
    uint32_t count;
} PlaceDefs;

extern const pk_schema pki_place_schema, pki_cover_schema;

void pki_place_queries_compile(Compiler *compiler);

/* The cover query with no name is the default one. Null if there is no such query. */
PKI_INLINE const PlaceQuery *pki_place_query_find(const Definitions *defs, pk_name name, bool is_cover) {
    for (const PlaceQuery *query = defs->places->queries; query < defs->places->queries + defs->places->count; query++)
        if (query->name == name && query->is_cover == is_cover) return query;
    return NULL;
}

#endif
