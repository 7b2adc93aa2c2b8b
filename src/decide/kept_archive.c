/* What outlasts a run of a node, in saves: cooldowns, back-offs and the last scores. */
#include "decide/brain_archive.h"

#include "decide/set_inputs.h"

typedef struct SavedKept {
    Time time; /* a cooldown's end, or one more than when a set was last scored */
    uint16_t node;
} SavedKept;

static const pk_field saved_kept_fields[] = {PK_FIELD(SavedKept, time, INT64), PK_FIELD(SavedKept, node, UINT16)};
static const pk_table saved_kept_table = PK_TABLE(SavedKept, saved_kept_fields);

typedef struct SavedAction {
    Time backed_off_until;
    uint16_t node, row_count;
    bool warned;
} SavedAction;

static const pk_field saved_action_fields[] = {
    PK_FIELD(SavedAction, backed_off_until, INT64), PK_FIELD(SavedAction, node, UINT16),
    PK_FIELD(SavedAction, row_count, UINT16), PK_FIELD(SavedAction, warned, BOOL)};
static const pk_table saved_action_table = PK_TABLE(SavedAction, saved_action_fields);

static const pk_field walk_fields[] = {PK_FIELD(ActionMemory, walked, UINT32)};
static const pk_table walk_table = PK_TABLE(ActionMemory, walk_fields);

static const pk_field back_off_fields[] = {PK_FIELD(BackOff, target, AGENT), PK_FIELD(BackOff, until, INT64)};
static const pk_table back_off_table = PK_TABLE(BackOff, back_off_fields);

static const pk_field scored_target_fields[] = {PK_FIELD(ScoredTarget, id, AGENT),
                                                PK_FIELD(ScoredTarget, agent, AGENT)};
static const pk_table scored_target_table = PK_TABLE(ScoredTarget, scored_target_fields);

static const pk_field score_row_fields[] = {PK_FIELD(ScoreRow, score, FLOAT), PK_FIELD(ScoreRow, flags, UINT32)};
static const pk_table score_row_table = PK_TABLE(ScoreRow, score_row_fields);

static const pk_field reading_fields[] = {PK_FIELD(Reading, value, FLOAT),
                                          PK_FIELD_WITH(Reading, input, FLOAT, NULL, FIELD_UNCHECKED, NULL)};
static const pk_table reading_table = PK_TABLE(Reading, reading_fields);

/* Rows that were scored with another number of considerations are dropped. */
static void archive_action_lists(Run *run, Archive *archive, ActionMemory *memory, const UtilityAction *action) {
    bool loading = pki_archive_loading(archive), whole = true;
    uint32_t count = memory->back_off_count;
    if (action->targets && (loading || count))
        pki_archive_list(archive, "back_offs", &back_off_table, pki_action_back_offs(memory), &count, PK_MAX_BACK_OFFS);
    memory->back_off_count = (uint8_t)count;
    for (uint32_t i = 0; i < memory->row_count; i++) {
        PlainRow plain;
        ScoreRow *row = pki_score_row(run, action, i, &plain);
        count = action->consideration_count;
        whole &= pki_archive_record(archive, "score", &score_row_table, row);
        if (action->targets) pki_archive_record(archive, "target", &scored_target_table, pki_row_target(row, action));
        if (count) pki_archive_list(archive, "readings", &reading_table, pki_row_readings(row), &count, count);
        whole &= count == action->consideration_count;
        if (loading && whole && !action->targets) pki_plain_row_restore(run, action, &plain);
    }
    if (loading && !whole) memory->row_count = 0;
}

static void save_action_memory(Run *run, Archive *archive, const UtilityAction *action) {
    ActionMemory *memory = pki_action_memory(run, action);
    SavedAction saved = {memory->backed_off_until, (uint16_t)action->node, memory->row_count, memory->warned};
    if (!pki_archive_enter(archive, "action")) return;
    pki_archive_record(archive, "action", &saved_action_table, &saved);
    if (memory->walked) pki_archive_record(archive, "walk", &walk_table, memory);
    archive_action_lists(run, archive, memory, action);
    pki_archive_leave(archive);
}

void pki_kept_save(Run *run, Archive *archive) {
    const Tree *tree = pki_brain_tree(pki_run_world(run), run->context.index);
    for (uint32_t i = 0; i < tree->persistent_count; i++) {
        const Node *node = &run->nodes[tree->persistent[i]];
        SavedKept saved = {*pki_node_kept(run, node), tree->persistent[i]};
        if (!saved.time) continue;
        pki_archive_record(archive, "kept", &saved_kept_table, &saved);
        for (uint32_t a = 0; node->kind == NODE_UTILITY && a < node->child_count; a++)
            save_action_memory(run, archive, &node->set->actions[a]);
    }
}

static void load_action_memory(Run *run, Archive *archive, const TreeMatch *match) {
    SavedAction saved = {.node = NO_NODE};
    pki_archive_record(archive, "action", &saved_action_table, &saved);
    uint32_t node = pki_tree_match(match, saved.node);
    const UtilityAction *action = node == NO_NODE ? NULL : run->nodes[node].action;
    if (!action) return;
    ActionMemory *memory = pki_action_memory(run, action);
    *memory = (ActionMemory){.backed_off_until = saved.backed_off_until,
                             .row_count = (uint8_t)pki_min_u32(saved.row_count, pki_action_row_limit(action)),
                             .warned = saved.warned};
    pki_archive_record(archive, "walk", &walk_table, memory);
    archive_action_lists(run, archive, memory, action);
}

void pki_kept_load(Run *run, Archive *archive, const TreeMatch *match) {
    for (SavedKept saved = {0}; pki_archive_record(archive, "kept", &saved_kept_table, &saved);) {
        uint32_t found = pki_tree_match(match, saved.node);
        const Node *node = found == NO_NODE ? NULL : &run->nodes[found];
        if (node && (node->kind == NODE_COOLDOWN || node->kind == NODE_UTILITY)) *pki_node_kept(run, node) = saved.time;
    }
    while (pki_archive_enter(archive, "action")) {
        load_action_memory(run, archive, match);
        pki_archive_leave(archive);
    }
}
