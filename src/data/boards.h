/* Boards and properties: typed records of an agent, a squad or the world. */
#ifndef PKI_DATA_BOARDS_H
#define PKI_DATA_BOARDS_H

#include "data/expression.h"

typedef struct Board {
    const char *name; /* interned; empty for the board that holds the properties */
    pk_scope scope;
    uint32_t offset; /* among the boards of its scope */
    pk_table table;
} Board;

/* In the order of pk_type from PK_TYPE_BOOL, and of pk_scope. */
#define VALUE_TYPE_WORDS "bool|number|position|agent|link|name|route"
#define BOARD_SCOPE_WORDS "agent|squad|world"

/* The long way to declare a board's key or a tree's parameter. */
typedef struct VariableKeys {
    uint32_t type; /* from PK_TYPE_BOOL */
    pk_item initial;
    const char *description;
} VariableKeys;

#define VARIABLE_KEYS(about_initial)                                                                                   \
    PK_KEY(VariableKeys, type, WORD, NULL, "What it holds.", .words = VALUE_TYPE_WORDS, .flags = PK_KEY_REQUIRED),     \
        PK_KEY(VariableKeys, initial, EXPRESSION, NULL, about_initial),                                                \
        PK_KEY(VariableKeys, description, TEXT, NULL, "For the studio.")

/* Reports a problem and returns false if the name at `key` is `taken`, or cannot stand in an expression. */
bool pki_check_variable_name(pk_assets *assets, pk_item key, bool taken);

/* Resolves the scalar "board.key" or a property's name as something to write. For "x.property", where x is an agent,
 * `owner` is set to x; otherwise it is set to null. False after reporting a problem. */
bool pki_place_compile(Compiler *compiler, pk_item item, const Scope *scope, Place *place, const Expr **owner);
/* True if other agents can read it, so that a tree that writes it must run serially. */
bool pki_place_is_shared(Place place);
/* Whether it can hold "no value". Bools and integers cannot, nor a number of the host's without PK_FIELD_OPTIONAL. */
bool pki_place_may_be_absent(Place place);
/* Writes a value in internal space for the agent in `index`, and emits PK_EVENT_BOARD. False if the board is a squad's
 * and the agent has none. */
bool pki_place_write(JobContext *job, uint32_t index, Place place, const pk_value *value);
bool pki_place_read(const pk_world *world, uint32_t index, Place place, pk_value *out);

/* Where the values of all boards and properties lie, as 64-bit words. Valid until an agent spawns. */
typedef struct BoardWords {
    const uint64_t *world, *agents;
    uint32_t stride; /* words for each agent */
} BoardWords;

BoardWords pki_board_words(const pk_world *world);

enum {
    MOST_WATCHED_WORDS = 8
};

/* The words that some expressions read. While those keep their values, so do the expressions. */
typedef struct WatchedWords {
    uint16_t agent[MOST_WATCHED_WORDS], world[MOST_WATCHED_WORDS];
    uint8_t agent_count, world_count; /* MOST_WATCHED_WORDS together at most */
} WatchedWords;

/* Adds the words that `expr` reads. False if it depends on anything else, or there are too many; `watched` may then
 * have gained some of them. */
bool pki_watch_words(WatchedWords *watched, const Expr *expr);

/* Gives the squad in this index fresh boards; call it when a squad is created. False if out of memory. The boards
 * module saves them, and finds an agent's by the index of Agent.squad. */
bool pki_boards_reset_squad(pk_world *world, uint32_t squad_index);
/* How many squad indices have boards. */
uint32_t pki_boards_squad_count(const pk_world *world);

extern const Module pki_data_module;

#endif
