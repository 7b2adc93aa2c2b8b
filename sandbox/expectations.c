/* Reading the entries of `expect`. */
#include "checker.h"

typedef struct Written {
    const char *label, *event, *never, *winner;
    pk_item holds, always, between;
    double t, after, before;
    int32_t count, at_least, at_most;
    pk_item filters[FILTER_COUNT];
    uint32_t words[FILTER_COUNT];
} Written;

#define FILTER(index, key, description)                                                                                \
    { key, PK_KEY_ANY, offsetof(Written, filters[index]), NULL, description }
#define WORD_FILTER(index, key, choices, description)                                                                  \
    { key, PK_KEY_WORD, offsetof(Written, words[index]), NULL, description, .words = (choices) }

/* The filters come first, in their own order. */
static const pk_key keys[] = {
    FILTER(FILTER_AGENT, "agent", "Whose event it is; or `self` in the expression."),
    FILTER(FILTER_TARGET, "target", "Of `awareness` and `choice`, null for nobody; or `target` in the expression."),
    FILTER(FILTER_BY, "by", "Of `hit` and `death`: who did it, or null."),
    FILTER(FILTER_WARD, "ward", "Of `duty`; null is a release."),
    WORD_FILTER(FILTER_SENSE, "sense", "vision|hearing|report|touch|damage", "Of `awareness`."),
    WORD_FILTER(FILTER_FROM, "from", "none|low|medium|high", "Of `awareness`: the level before."),
    WORD_FILTER(FILTER_TO, "to", "none|low|medium|high", "Of `awareness`: the level after."),
    FILTER(FILTER_TEXT, "text", "Of `log`: the whole text. Of `awareness` and `sound`: the tag."),
    FILTER(FILTER_ACTION, "action", "Of `action` and `choice`."),
    WORD_FILTER(FILTER_PHASE, "phase", "start|success|failure|abort", "Of `action`."),
    FILTER(FILTER_DUTY, "duty", "Of `duty`."),
    FILTER(FILTER_NAME, "name",
           "Of `game`, a game's own event; and of doors, connections, obstacles and areas. Of `transition`, `token` "
           "and `spot`: the "
           "state, token or tag."),
    FILTER(FILTER_TAG, "tag", "Of `log`: the bark."),
    PK_KEY(Written, label, TEXT, NULL, "What reports call this expectation."),
    PK_KEY(Written, event, TEXT, NULL, "A kind of event that must happen: at least once, unless a count is given."),
    PK_KEY(Written, never, TEXT, NULL, "A kind of event that must not happen."),
    PK_KEY(Written, holds, EXPRESSION, NULL, "A condition that must hold at the end, or at `t`."),
    PK_KEY(Written, always, EXPRESSION, NULL, "A condition that must hold after every step of the window."),
    PK_KEY(Written, winner, TEXT, NULL, "The team that must have killed all its enemies by the end."),
    PK_KEY(Written, t, DOUBLE, NULL, "When `holds` is tested.", .max = PK_MAX_SECONDS),
    PK_KEY(Written, between, LIST, NULL, "The window: [from, until], both included."),
    PK_KEY(Written, after, DOUBLE, NULL, "The start of the window.", .max = PK_MAX_SECONDS),
    PK_KEY(Written, before, DOUBLE, NULL, "The end of the window.", .max = PK_MAX_SECONDS),
    PK_KEY(Written, count, INT, NULL, "Exactly how many events.", .max = INT32_MAX),
    PK_KEY(Written, at_least, INT, NULL, "The fewest events.", .max = INT32_MAX),
    PK_KEY(Written, at_most, INT, NULL, "The most events.", .max = INT32_MAX),
};
const pk_schema pks_expectation_schema = PK_SCHEMA("expectation", keys);

/* What each key goes with: kinds of event, or the keys that make a claim. One that could never match would let a
 * `never` pass whatever happened. */
static const struct {
    const char *key, *with;
} uses[] = {
    {"agent", "event never holds always"},
    {"target", "awareness choice game holds always"},
    {"by", "hit death"},
    {"ward", "duty"},
    {"sense", "awareness"},
    {"from", "awareness"},
    {"to", "awareness"},
    {"text", "log awareness sound warning game"},
    {"action", "action choice node"},
    {"phase", "action node"},
    {"duty", "duty"},
    {"name", "game door lock connection connection_switch obstacle area transition token spot"},
    {"tag", "log"},
    {"t", "holds"},
    {"between", "event never always"},
    {"after", "event never always"},
    {"before", "event never always"},
    {"count", "event"},
    {"at_least", "event"},
    {"at_most", "event"},
};

typedef struct Reader {
    pk_checker *checker;
    pk_assets *assets;
    const CheckerSetup *setup;
    Expectation *out;
    Written written;
} Reader;

static pk_item given(const Reader *reader, const char *key) {
    return pk_item_get(reader->assets, reader->out->item, key);
}

/* A copy that lasts as long as the checker. */
static const char *keep(const Reader *reader, const char *text, size_t size) {
    char *copy = text ? pks_allocate(&reader->checker->memory, size + 1, 1) : NULL;
    if (!copy) return NULL;
    memcpy(copy, text, size);
    pk_assets *texts = reader->checker->assets;
    const char *kept = pk_item_get_text(texts, pk_item_text(texts, copy));
    pks_free(&reader->checker->memory, copy);
    reader->checker->memory.failed |= !kept;
    return kept;
}

static const char *keep_whole(const Reader *reader, const char *text) {
    return text ? keep(reader, text, strlen(text)) : NULL;
}

static bool has_word(const char *words, const char *word) {
    size_t size = word ? strlen(word) : 0;
    for (const char *at = words; size && (at = strstr(at, word)) != NULL; at += size)
        if ((at == words || at[-1] == ' ') && (at[size] == ' ' || !at[size])) return true;
    return false;
}

/* The one key that says what is claimed; null after a report. */
static const char *read_claim_key(const Reader *reader, bool keys_valid) {
    static const char *const claims[] = {"event", "never", "holds", "always", "winner"};
    const char *found = NULL;
    for (uint32_t i = 0; i < PK_COUNT(claims); i++) {
        if (!given(reader, claims[i])) continue;
        if (found) {
            pk_assets_report(reader->assets, given(reader, claims[i]), "an expectation has '%s' or '%s', not both",
                             found, claims[i]);
            return NULL;
        }
        found = claims[i];
    }
    if (!found && keys_valid)
        pk_assets_report(reader->assets, reader->out->item,
                         "this expectation needs 'event', 'never', 'holds', 'always' or 'winner'");
    return found;
}

static void read_kind(const Reader *reader, pk_item item) {
    const char *text = pk_item_get_text(reader->assets, item), *kinds[67] = {"shot", "hit", "death"};
    uint32_t count = 3;
    for (pk_event_kind kind = 0; kind < 64; kind++) {
        const char *name = pk_event_kind_text(kind);
        if (name) kinds[count++] = name;
    }
    for (uint32_t i = 0; text && i < count; i++)
        if (pks_same_word(text, kinds[i])) reader->out->kind = kinds[i];
    if (text && !reader->out->kind) pk_assets_report_unknown(reader->assets, item, "event", text, kinds, count);
}

static void check_uses(const Reader *reader, const char *claim) {
    const char *kind = reader->out->kind;
    for (uint32_t i = 0; i < PK_COUNT(uses); i++) {
        pk_item value = given(reader, uses[i].key);
        if (value && !has_word(uses[i].with, claim) && !has_word(uses[i].with, kind))
            pk_assets_report(reader->assets, value, "'%s' does not go with '%s%s%s'; it is for: %s", uses[i].key, claim,
                             kind ? ": " : "", kind ? kind : "", uses[i].with);
    }
}

static const char *read_filter(const Reader *reader, Filter filter) {
    const pk_key *key = &keys[filter];
    pk_item item = given(reader, key->name);
    if (!item) return NULL;
    if (key->kind == PK_KEY_WORD) {
        const char *word = key->words;
        for (uint32_t i = 0; i < reader->written.words[filter]; i++) word = strchr(word, '|') + 1;
        return keep(reader, word, strcspn(word, "|"));
    }
    bool names_agent = filter <= FILTER_WARD;
    if (names_agent && filter != FILTER_AGENT && pk_item_get_kind(reader->assets, item) == PK_ITEM_NULL) return "";
    const char *text = NULL;
    pk_item_read_key(reader->assets, item, &(pk_key){.name = key->name, .kind = PK_KEY_TEXT}, &text);
    if (names_agent && reader->setup->agents) pks_names_read(reader->setup->agents, reader->assets, item, "agent");
    const CheckerSetup *setup = reader->setup;
    if (names_agent && text && setup->find_agent && !setup->find_agent(setup->user, text).bits)
        pk_assets_report(reader->assets, item, "no agent named '%.100s' is ever in this run", text);
    return keep_whole(reader, text);
}

static void read_window(const Reader *reader) {
    static const pk_key time = {.name = "between", .kind = PK_KEY_DOUBLE, .max = PK_MAX_SECONDS};
    Expectation *out = reader->out;
    pk_item between = reader->written.between;
    out->from = given(reader, "t") ? reader->written.t : reader->written.after;
    out->until = reader->written.before;
    if (between && (pk_item_count(reader->assets, between) != 2 || given(reader, "after") || given(reader, "before"))) {
        pk_assets_report(reader->assets, between,
                         "'between' must be two times, and takes the place of 'after' and 'before'");
    } else if (between) {
        pk_item_read_key(reader->assets, pk_item_at(reader->assets, between, 0), &time, &out->from);
        pk_item_read_key(reader->assets, pk_item_at(reader->assets, between, 1), &time, &out->until);
    }
    if (out->from > out->until)
        pk_assets_report(reader->assets, between ? between : out->item, "this window ends before it starts");
}

static void read_counts(const Reader *reader) {
    const Written *written = &reader->written;
    Expectation *out = reader->out;
    out->at_least = written->at_least >= 0 ? (uint32_t)written->at_least : written->at_most < 0;
    out->at_most = written->at_most >= 0 ? (uint32_t)written->at_most : NONE;
    if (written->count >= 0 && (written->at_least >= 0 || written->at_most >= 0))
        pk_assets_report(reader->assets, given(reader, "count"), "'count' takes the place of 'at_least' and 'at_most'");
    if (written->count >= 0) out->at_least = out->at_most = (uint32_t)written->count;
    if (written->never) out->at_least = out->at_most = 0;
    if (out->at_least > out->at_most)
        pk_assets_report(reader->assets, given(reader, "at_most"), "'at_most' is less than 'at_least'");
}

pk_expression *pks_compile_quietly(pk_checker *checker, const char *text, pk_type type) {
    pk_expression *expression = NULL;
    if (!text) return NULL;
    pk_item item = pk_item_text(checker->assets, text);
    checker->memory.failed |=
        !item || pk_expression_create(checker->world, checker->assets, item, type, &expression) == PK_ERROR_MEMORY;
    pk_assets_clear_problems(checker->assets);
    return expression;
}

static void read_condition(const Reader *reader, pk_item item) {
    pk_checker *checker = reader->checker;
    Expectation *out = reader->out;
    if (!reader->setup->compiled) return;
    pk_status status = pk_expression_create(checker->world, reader->assets, item, PK_TYPE_BOOL, &out->condition);
    checker->memory.failed |= status == PK_ERROR_MEMORY;
    const char *text = pk_item_get_text(reader->assets, item);
    out->condition_text = keep_whole(reader, text);
    size_t size = status == PK_OK && text ? strcspn(text, "<>=!") : 0;
    if (!size || !text[size]) return;
    while (size && text[size - 1] == ' ') size--;
    /* If the text before the comparison is not a whole expression, there is just no measure. */
    out->measure_text = keep(reader, text, size);
    out->measure = pks_compile_quietly(checker, out->measure_text, PK_TYPE_NONE);
}

#define DESCRIBE(out, ...) pks_append((out)->text, sizeof(out)->text, __VA_ARGS__)

static void describe_count(Expectation *out) {
    if (!out->at_most)
        DESCRIBE(out, "no ");
    else if (out->at_least == out->at_most)
        DESCRIBE(out, "exactly %u ", out->at_least);
    else if (out->at_most == NONE)
        DESCRIBE(out, "at least %u ", out->at_least);
    else if (!out->at_least)
        DESCRIBE(out, "at most %u ", out->at_most);
    else
        DESCRIBE(out, "%u to %u ", out->at_least, out->at_most);
}

static void describe(Expectation *out, const char *subject) {
    if (out->claim == CLAIM_EVENTS && (out->at_least != 1 || out->at_most != NONE)) describe_count(out);
    DESCRIBE(out, "%.200s%s", subject ? subject : "", out->claim == CLAIM_WINNER ? " wins" : "");
    uint32_t shown = 0;
    for (uint32_t i = 0; i < FILTER_COUNT; i++)
        if (out->filters[i])
            DESCRIBE(out, "%s%s: %s", shown++ ? ", " : " (", keys[i].name, *out->filters[i] ? out->filters[i] : "null");
    if (shown) DESCRIBE(out, ")");
    if (out->claim == CLAIM_AT_END)
        DESCRIBE(out, " at the end");
    else if (out->claim == CLAIM_AT_TIME)
        DESCRIBE(out, " at %g s", out->from);
    else if (out->until < INFINITY)
        DESCRIBE(out, " from %g to %g s", out->from, out->until);
    else if (out->from > 0)
        DESCRIBE(out, " from %g s on", out->from);
    else if (out->claim == CLAIM_THROUGHOUT)
        DESCRIBE(out, " throughout");
}

void pks_expectation_read(pk_checker *checker, pk_assets *assets, const CheckerSetup *setup, Expectation *out) {
    Reader reader = {checker, assets, setup, out, {.before = INFINITY, .count = -1, .at_least = -1, .at_most = -1}};
    const Written *written = &reader.written;
    const char *claim =
        read_claim_key(&reader, pk_item_read(assets, out->item, &pks_expectation_schema, &reader.written, NULL, 0));
    if (!claim) return;
    pk_item subject = given(&reader, claim);
    if (written->holds || written->always) {
        out->claim = written->always ? CLAIM_THROUGHOUT : given(&reader, "t") ? CLAIM_AT_TIME : CLAIM_AT_END;
        read_condition(&reader, subject);
    } else if (written->winner) {
        out->claim = CLAIM_WINNER;
        if (setup->sides) pks_names_read(setup->sides, assets, subject, "team");
        out->winner = keep_whole(&reader, written->winner);
    } else {
        read_kind(&reader, subject);
    }
    if (out->kind || out->claim != CLAIM_EVENTS) check_uses(&reader, claim);
    for (uint32_t i = 0; i < FILTER_COUNT; i++) out->filters[i] = read_filter(&reader, (Filter)i);
    read_window(&reader);
    read_counts(&reader);
    /* Any other claim fails if its events never come, so a slip in it cannot go unnoticed. */
    if (out->kind && !out->at_least && setup->compiled) pks_check_event_names(checker, assets, out, setup->in_sandbox);
    if (setup->in_sandbox && out->from > 0 && out->from + (out->kind ? TIME_SLACK : -TIME_SLACK) > setup->duration)
        pk_assets_warn(assets, out->item, "this expectation starts at %g s, but the scenario's duration is %g s",
                       out->from, setup->duration);
    out->label = keep_whole(&reader, written->label);
    describe(out, out->kind ? out->kind : pk_item_get_text(assets, subject));

    /* From here on the item only says where the expectation was written. */
    uint32_t line = 0, column = 0;
    const char *file = pk_item_get_place(assets, out->item, &line, &column);
    out->item = file ? pk_item_set_place(checker->assets, pk_item_null(checker->assets), file, line, column) : 0;
}
