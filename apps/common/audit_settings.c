/* The audit's kinds of finding, and their thresholds. */
#include "common/audit.h"

#include "common/terminal.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *name;
    AuditLimits limits;
} kinds[AUDIT_KINDS] = {
    [AUDIT_SNAP] = {"snap", {.seconds = 0.1, .angle = 150}},
    [AUDIT_JITTER] = {"jitter", {.seconds = 1.5, .count = 4, .angle = 45, .movement = 0.1}},
    [AUDIT_SPINNING] = {"spinning", {.seconds = 1.5, .angle = 270, .movement = 0.5}},
    [AUDIT_STUCK] = {"stuck", {.seconds = 3, .distance = 1.5, .movement = 0.5}},
    [AUDIT_STARING_AT_WALL] = {"staring_at_wall", {.seconds = 4, .distance = 1.2}},
    [AUDIT_BALKING_AT_DOOR] = {"balking_at_door", {.distance = 1.2}},
    [AUDIT_PILE_UP] = {"pile_up", {.seconds = 1, .count = 3, .distance = 1.5}},
    [AUDIT_OVERLAPPING] = {"overlapping", {.seconds = 0.5, .distance = 0.25}},
    [AUDIT_BLOCKING_LEADER] = {"blocking_leader", {.seconds = 1, .share = 0.33}},
    [AUDIT_IGNORING_TOUCH] = {"ignoring_touch", {.seconds = 0.5, .distance = 1}},
    [AUDIT_IGNORING_PLAIN_VIEW] = {"ignoring_plain_view", {.seconds = 1.5, .angle = 45, .distance = 10, .share = 0.5}},
    [AUDIT_KNOWING_UNSENSED] = {"knowing_unsensed", {.seconds = 1.5, .distance = 0.75, .movement = 2}},
    [AUDIT_SHORT_SEARCH] = {"short_search", {.seconds = 4}},
    [AUDIT_REPEATING_LINE] = {"repeating_line", {.seconds = 10, .count = 3}},
    [AUDIT_DITHERING] = {"dithering", {.seconds = 3, .count = 4, .distance = 3}},
    [AUDIT_SHOOTING_WALL] = {"shooting_wall", {.seconds = 3, .count = 6, .distance = 5}},
    [AUDIT_IDLE_HEALER] = {"idle_healer", {.seconds = 2, .distance = 4, .share = 0.35}},
    [AUDIT_NO_REACTION] = {"no_reaction", {.seconds = 3, .count = 4, .movement = 0.5}},
    [AUDIT_DYING_ON_THE_SPOT] = {"dying_on_the_spot", {.seconds = 0.5, .distance = 3, .movement = 0.5, .share = 0.5}},
    [AUDIT_STALEMATE] = {"stalemate", {.seconds = 30}},
};

static const struct {
    const char *name;
    size_t offset;
    double most;
} thresholds[] = {
    {"seconds", offsetof(AuditLimits, seconds), 3600},   {"count", offsetof(AuditLimits, count), 1000},
    {"angle", offsetof(AuditLimits, angle), 36000},      {"distance", offsetof(AuditLimits, distance), 1000},
    {"movement", offsetof(AuditLimits, movement), 1000}, {"share", offsetof(AuditLimits, share), 1},
};

static double threshold_of(const AuditLimits *limits, uint32_t index) {
    double value;
    memcpy(&value, (const char *)limits + thresholds[index].offset, sizeof value);
    return value;
}

AuditSettings audit_defaults(void) {
    AuditSettings settings = {0};
    for (uint32_t i = 0; i < AUDIT_KINDS; i++) {
        settings.limits[i] = kinds[i].limits;
        settings.enabled[i] = true;
    }
    return settings;
}

const char *audit_kind_name(AuditKind kind) {
    return kinds[kind].name;
}

pk_status audit_find_kind(const char *name, AuditKind *out, pk_error *error) {
    const char *names[AUDIT_KINDS];
    for (*out = 0; *out < AUDIT_KINDS; ++*out)
        if (strcmp(name, names[*out] = kinds[*out].name) == 0) return PK_OK;
    return fail_unknown(error, "kind", name, names, AUDIT_KINDS);
}

void audit_describe_limits(const AuditSettings *settings, AuditKind kind, Buffer *out) {
    for (uint32_t i = 0, shown = 0; i < PK_COUNT(thresholds); i++)
        if (threshold_of(&kinds[kind].limits, i) > 0)
            buffer_format(out, "%s%s=%g", shown++ ? " " : "", thresholds[i].name,
                          threshold_of(&settings->limits[kind], i));
}

static pk_status set_threshold(AuditSettings *settings, AuditKind kind, const char *name, const char *text,
                               pk_error *error) {
    for (uint32_t i = 0; i < PK_COUNT(thresholds); i++) {
        if (strcmp(name, thresholds[i].name) != 0 || threshold_of(&kinds[kind].limits, i) == 0) continue;
        double value;
        bool whole = thresholds[i].offset == offsetof(AuditLimits, count);
        if (!pk_number_parse(text, &value) || !(value > 0 && value <= thresholds[i].most) ||
            (whole && value != floor(value)))
            return pk_error_set(error, PK_ERROR_ARGUMENT, "%s.%s must be a %snumber above 0 and up to %g, not '%s'",
                                kinds[kind].name, name, whole ? "whole " : "", thresholds[i].most, text);
        memcpy((char *)&settings->limits[kind] + thresholds[i].offset, &value, sizeof value);
        return PK_OK;
    }
    Buffer known = {0};
    audit_describe_limits(settings, kind, &known);
    pk_error_set(error, PK_ERROR_ARGUMENT, "%s has no threshold '%.80s'; it has %s", kinds[kind].name, name,
                 known.text);
    buffer_free(&known);
    return PK_ERROR_ARGUMENT;
}

pk_status audit_set_limit(AuditSettings *settings, const char *assignment, pk_error *error) {
    char *text = copy_or_exit(assignment), *dot = strchr(text, '.'), *equals = dot ? strchr(dot, '=') : NULL;
    AuditKind kind;
    pk_status status = PK_ERROR_ARGUMENT;
    if (equals) {
        *dot = *equals = 0;
        status = audit_find_kind(text, &kind, error);
        if (status == PK_OK) status = set_threshold(settings, kind, dot + 1, equals + 1, error);
    } else {
        pk_error_set(error, status, "a threshold is set as KIND.NAME=NUMBER, such as snap.angle=170, not '%s'", text);
    }
    free(text);
    return status;
}
