#include "command.h"

#include "common/explain.h"
#include "common/recording_file.h"

#include <stdlib.h>

static void complain_of_agent(const pk_recording *recording, const char *label) {
    uint32_t count = 0, named = 0;
    pk_recording_get_agents(recording, NULL, 0, sizeof(pk_recorded_agent), &count);
    pk_recorded_agent *agents = allocate_or_exit(count + 1, sizeof *agents);
    const char **names = allocate_or_exit(count + 1, sizeof *names);
    pk_recording_get_agents(recording, agents, count, sizeof *agents, &count);
    for (uint32_t i = 0; i < count; i++)
        if (*agents[i].name) names[named++] = agents[i].name;
    complain_unknown("agent", label, names, named);
    if (named < count) complain("agents with no name go by their order of appearance, from '#1' to '#%u'", count);
    free(agents);
    free((void *)names);
}

/* An option that was not given is the null agent. */
static bool read_agent(const Arguments *arguments, const char *option, const pk_recording *recording,
                       pk_agent_id *out) {
    const char *label = option_text(arguments, option);
    *out = label ? recorded_agent_find(recording, label, option_number(arguments, "at", 0)) : (pk_agent_id){0};
    if (label && !out->bits) complain_of_agent(recording, label);
    return !label || out->bits;
}

static bool covers(const pk_recording *recording, const char *path, double time) {
    pk_recording_info info;
    pk_recording_get_info(recording, &info, sizeof info);
    if (time >= info.start - 0.005 && time <= info.end + 0.005) return true;
    complain("%s: --at %g is outside the recording, which runs from %.2f to %.2f s%s", path, time, info.start, info.end,
             info.complete ? "" : " and was cut short there, or is still being written");
    return false;
}

static bool answer(const Arguments *arguments, pk_recording *recording) {
    double time = option_number(arguments, "at", 0);
    pk_agent_id agent, about;
    if (!covers(recording, arguments->files[0], time) || !read_agent(arguments, "agent", recording, &agent) ||
        !read_agent(arguments, "about", recording, &about))
        return false;
    if (agent.bits == about.bits) {
        complain("--about names the agent itself, which it never senses");
        return false;
    }
    Explanation explanation = {0};
    pk_error error;
    if (explain_recorded(recording, time, agent, about, &explanation, &error) != PK_OK) {
        complain("%s: %s", arguments->files[0], error.message);
        return false;
    }
    if (option_given(arguments, "json")) {
        buffer_clear(&explanation.text);
        buffer_add_json(&explanation.text, json_incref(explanation.json));
        buffer_add(&explanation.text, "\n");
    }
    buffer_flush(&explanation.text, stdout);
    explanation_free(&explanation);
    return true;
}

static int why(const Arguments *arguments) {
    pk_recording *recording;
    pk_error error;
    if (recording_open(arguments->files[0], NULL, &recording, &error) != PK_OK) {
        complain("%s", error.message);
        return EXIT_BAD_INPUT;
    }
    bool answered = answer(arguments, recording);
    pk_recording_destroy(recording);
    return answered ? EXIT_OK : EXIT_BAD_INPUT;
}

static const Option options[] = {
    {"agent", OPTION_TEXT, "NAME", "Whom to explain; '#N' is the Nth agent to appear", .required = true},
    {"at", OPTION_NUMBER, "T", "When, in seconds", .max = PK_MAX_SECONDS, .required = true},
    {"about", OPTION_TEXT, "NAME", "Whom it did or did not sense; by default the nearest hostile agent"},
    {"json", OPTION_FLAG, NULL, "Prints one JSON object"},
};

const Command command_why = {.name = "why",
                             .operands = "RECORDING",
                             .summary = "Tells what an agent believed at a moment, and why it acted as it did",
                             .options = options,
                             .option_count = PK_COUNT(options),
                             .min_files = 1,
                             .max_files = 1,
                             .run = why};
