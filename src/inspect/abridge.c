#include "inspect/abridge.h"

#include "base/hash.h"

enum {
    STREAK_KEPT = 2 /* steps at its start */
};

static bool is_long_streak(Abridger *abridger, const pk_event *event, uint64_t detail, uint64_t step) {
    uint64_t what = pki_mix(pki_hash_word(pki_hash_word(event->agent.bits, event->kind), detail));
    Streak *streak = &abridger->streaks[what % PK_COUNT(abridger->streaks)];
    uint32_t since = (uint32_t)step - streak->step;
    uint32_t length = streak->what == what && since <= 1 ? streak->length + since : 1;
    *streak = (Streak){what, (uint32_t)step, length > STREAK_KEPT ? STREAK_KEPT + 1 : length};
    return length > STREAK_KEPT;
}

Abridgement pki_abridge(Abridger *abridger, const pk_event *event, uint64_t step) {
    bool leaf = event->kind == PK_EVENT_ACTION;
    if (event->kind == PK_EVENT_NODE && event->to != PK_ABORT) return ABRIDGE_DROP;
    if (leaf && (!strcmp(event->name, "set") || !strcmp(event->name, "check"))) return ABRIDGE_DROP;
    if (event->kind == PK_EVENT_BOARD &&
        is_long_streak(abridger, event, pki_hash_word(pki_hash_text(event->name), pki_hash_text(event->text)), step))
        return ABRIDGE_DROP;

    bool instant = leaf && event->to != PK_RUNNING && abridger->starter.bits == event->agent.bits &&
                   abridger->started_node == event->detail && abridger->started_step == step;
    abridger->starter = leaf && event->to == PK_RUNNING ? event->agent : (pk_agent_id){0};
    abridger->started_node = event->detail;
    abridger->started_step = step;
    uint64_t outcome =
        pki_hash_word(instant ? pki_hash_text(event->name) : 0, (uint64_t)event->detail << 8 | (uint8_t)event->to);
    return instant && is_long_streak(abridger, event, outcome, step) ? ABRIDGE_DROP_WITH_LAST : ABRIDGE_KEEP;
}
