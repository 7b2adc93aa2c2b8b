#include "studio/routes.h"

#include "studio/edit.h"

#include <string.h>

static const Route routes[] = {
    {"GET", "status", answer_status},
    {"GET", "file", answer_file},
    {"GET", "cast", answer_roster, .needs_run = true},
    {"GET", "level", answer_level, .needs_run = true},
    {"GET", "frame", answer_frame, .needs_run = true},
    {"GET", "tracks", answer_tracks, .needs_run = true},
    {"GET", "event", answer_event, .needs_run = true},
    {"GET", "marks", answer_marks, .needs_run = true},
    {"GET", "agent", answer_agent, .needs_run = true},
    {"GET", "tree", answer_tree, .needs_run = true},
    {"GET", "scores", answer_scores, .needs_run = true},
    {"GET", "verdicts", answer_verdicts, .needs_run = true},
    {"GET", "audit", answer_audit, .needs_run = true},
    {"GET", "texts", answer_texts},
    {"POST", "drafts", answer_drafts},
    {"POST", "save", answer_save},
    {"GET", "earlier-work", answer_earlier_work},
    {"POST", "drop-earlier-work", answer_drop_earlier_work},
    {"GET", "vocabulary", answer_vocabulary},
    {"POST", "curve-samples", answer_curve_samples},
    {"POST", "input-range", answer_input_range, .needs_run = true},
    {"GET", "formation-slots", answer_formation_slots, .needs_run = true},
};

const Route *route_find(const char *name) {
    for (uint32_t i = 0; i < PK_COUNT(routes); i++)
        if (!strcmp(routes[i].name, name)) return &routes[i];
    return NULL;
}
