/* The compiled boards, points and routes, shared by this folder's files. */
#ifndef PKI_DATA_DATA_PRIVATE_H
#define PKI_DATA_DATA_PRIVATE_H

#include "data/boards.h"

enum {
    SCOPE_COUNT = PK_SCOPE_WORLD + 1
};

/* Set on the keys of boards in files: NaN means "absent". Unlike PK_FIELD_OPTIONAL, the key does not start absent. */
#define FIELD_MAY_BE_ABSENT 0x800u

/* Whether NaN in this field means "absent". In other fields it stays a number, so that it can be reported as a fault.
 */
PKI_INLINE bool pki_field_nan_is_absent(const pk_field *field) {
    return field->flags & (PK_FIELD_OPTIONAL | FIELD_MAY_BE_ABSENT);
}

/* A route; or a named point, which is a list of one. */
typedef struct PointList {
    pk_name name;
    uint32_t count;
    const Vec3 *points;
} PointList;

/* A hash table by name. Routes written inline are added while the other modules compile. */
typedef struct PointTable {
    PointList *buckets;
    uint32_t count, capacity;
} PointTable;

typedef struct DataDefs {
    Board *boards; /* the first holds the properties */
    uint32_t board_count;
    uint32_t words[SCOPE_COUNT]; /* of all the boards of a scope */
    uint64_t *defaults[SCOPE_COUNT];
    const uint64_t **type_defaults; /* an agent's boards, as its type sets them */
    PointTable points, routes;
} DataDefs;

struct Boards {
    struct SquadBoards {
        uint32_t count; /* of squad indices that have been used */
    } squads;
    ARRAY(uint64_t) values[SCOPE_COUNT]; /* by index */
};

PKI_INLINE const uint64_t *pki_world_board_words(const pk_world *world) {
    return world->boards->values[PK_SCOPE_WORLD].at;
}

PKI_INLINE const uint64_t *pki_agent_board_words(const pk_world *world, uint32_t agent) {
    return world->boards->values[PK_SCOPE_AGENT].at + (size_t)agent * world->defs->data->words[PK_SCOPE_AGENT];
}

PKI_INLINE const char *pki_own_key(const pk_world *world, const Expr *key, uint32_t agent) {
    return (const char *)world->boards->values[PK_SCOPE_AGENT].at + (size_t)agent * key->key_stride + key->key_offset;
}

bool pki_registry_create(pk_world *world);
void pki_registry_destroy(pk_world *world);
/* The functions, and the members of agents and positions, that need no other module. */
bool pki_declare_basic_inputs(pk_world *world);
/* The input that fits best: the right number of parameters, then the first one's type, then the host's. */
const Declaration *pki_input_find(const pk_world *world, const char *name, uint32_t count, pk_type first);

extern const pk_schema pki_board_schema, pki_data_type_keys;
void pki_boards_compile(Compiler *compiler);
pk_status pki_boards_spawn(pk_world *world, uint32_t index);
void pki_boards_archive(pk_world *world, Archive *archive);
/* In any letter case. */
const Board *pki_board_find(const DataDefs *data, const char *name);
/* Null if the agent, or its squad, has no such board. */
PKI_INLINE void *pki_board_record(const pk_world *world, uint32_t index, const Board *board) {
    if (board->scope == PK_SCOPE_WORLD)
        index = 0;
    else if (board->scope == PK_SCOPE_SQUAD && index != PKI_NONE)
        index = pki_id_index(world->agents.at[index].squad.bits);
    uint64_t first = (uint64_t)index * world->defs->data->words[board->scope];
    if (first >= world->boards->values[board->scope].count) return NULL;
    return (char *)(world->boards->values[board->scope].at + first) + board->offset;
}

void pki_points_compile(Compiler *compiler);
const PointList *pki_point_list_find(const PointTable *table, pk_name name);
/* Compiles a list of positions and returns its name: `name`, or one made from the positions. Zero on failure. */
pk_name pki_route_compile(Compiler *compiler, pk_item list, const char *name);
/* True for a list that holds positions, and not the coordinates of one. */
bool pki_item_is_route(const Compiler *compiler, pk_item item);

/* A value that a definition fixes, for `field`; absent after reporting a problem. An inline route is given
 * `route_name`, which outlasts an edit of its positions. */
pk_value pki_constant_compile(Compiler *compiler, pk_item item, const pk_field *field, const char *route_name);

#endif
