/* Whether a finished run went well: its expectations' verdicts, and the audit's findings. */
#include "studio/routes.h"

#include "common/audit.h"

/* The last moment that an expectation is about, or else `end`. */
static double deadline_of(const pk_assets *assets, pk_item expectation, double end) {
    pk_item limits[] = {pk_item_get(assets, expectation, "t"), pk_item_get(assets, expectation, "before"),
                        pk_item_at(assets, pk_item_get(assets, expectation, "between"), 1)};
    for (uint32_t i = 0; i < PK_COUNT(limits); i++) {
        const char *text = pk_item_get_text(assets, limits[i]);
        double time;
        if (text && pk_number_parse(text, &time) && time < end) return time;
    }
    return end;
}

static json_t *verdicts_of(const Run *run) {
    json_t *verdicts = json_array();
    if (!run->sandbox) return verdicts;
    pk_checker *checker = pk_sandbox_get_checker(run->sandbox);
    const pk_assets *assets = run->scenario.assets;
    pk_item expectations = pk_item_get(assets, pk_assets_root(assets), "expect");
    for (uint32_t i = 0; i < pk_checker_count(checker); i++) {
        pk_verdict verdict;
        if (pk_checker_get_verdict(checker, i, &verdict, sizeof verdict) != PK_OK) continue;
        double time = deadline_of(assets, pk_item_at(assets, expectations, i), pk_sandbox_get_duration(run->sandbox));
        APPEND(verdicts, "{sf sb so so}", "time", time, "met", verdict.met, "claim", text_to_json(verdict.claim),
               "outcome", text_to_json(verdict.outcome));
    }
    return verdicts;
}

void answer_verdicts(Request *request) {
    request->answer = verdicts_of(request->source->run);
}

void answer_audit(Request *request) {
    const Run *run = request->source->run;
    AuditSettings settings = audit_defaults();
    AuditReport report = {0};
    pk_error error;
    request->answer = json_array();
    if (audit_recording(run->recording, &settings, &report, &error) != PK_OK)
        request_refuse(request, HTTP_FAILED, "%s: %s", request->source->path, error.message);
    for (uint32_t i = 0; request->status == HTTP_OK && i < report.findings.count; i++) {
        const Finding *finding = &report.findings.at[i];
        APPEND(request->answer, "{sf si ss so so}", "time", finding->time, "agent",
               roster_find(&run->roster, finding->agent, finding->time), "kind", audit_kind_name(finding->kind), "name",
               text_to_json(finding->name), "reason", text_to_json(finding->reason));
    }
    audit_report_free(&report);
}
