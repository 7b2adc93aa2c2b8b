/* `search`. */
#include "nodes/nodes.h"

#include "tactics/search.h"

typedef struct SearchArgs {
    pk_vec3 around;
    float radius, places, pause, speed, at_least, heading;
} SearchArgs;

static const pk_field search_fields[] = {
    PK_FIELD_WITH(SearchArgs, around, POSITION, "threat.position", 0, "Where the target was last sensed."),
    PK_FIELD_WITH(SearchArgs, radius, FLOAT, "16", 0, "How far from there it may have gone."),
    PK_FIELD_WITH(SearchArgs, places, FLOAT, "12", 0, "How many this agent checks before it gives up."),
    PK_FIELD_WITH(SearchArgs, pause, FLOAT, "0.8", 0, "Seconds to look about at each that it has to walk up to."),
    PK_FIELD_WITH(SearchArgs, speed, FLOAT, NULL, PK_FIELD_LIVE | PK_FIELD_OPTIONAL, "In place of the agent's own."),
    PK_FIELD_WITH(SearchArgs, at_least, FLOAT, "6", 0, "Seconds that it searches once it is there, whatever is left."),
    PK_FIELD_WITH(SearchArgs, heading, FLOAT, NULL, PK_FIELD_OPTIONAL,
                  "The facing in which the target went. Absent: the way that the agent comes."),
};
static const pk_table search_table = PK_TABLE(SearchArgs, search_fields);

static SearchOrder search_order(const pk_context *context) {
    const SearchArgs *args = context->args;
    return (SearchOrder){.centre = pki_from_host(context->world, args->around),
                         .radius = args->radius,
                         .heading = args->heading,
                         .places = args->places,
                         .pause = args->pause,
                         .at_least = args->at_least,
                         .speed = pki_clamp(args->speed, 0, PK_MAX_COORDINATE)};
}

static pk_result search_start(pk_context *context) {
    SearchOrder order = search_order(context);
    return pki_search_start(pki_context(context), &order);
}

static pk_result search_update(pk_context *context) {
    SearchOrder order = search_order(context);
    return pki_search_update(pki_context(context), &order, context->state);
}

static void search_stop(pk_context *context, pk_result reason) {
    (void)reason;
    pki_search_stop(pki_context(context));
}

static const pk_action_def search_actions[] = {
    {.name = "search",
     .description =
         "Checks where a target could have walked to from a position and nobody has yet seen to be empty. Team "
         "mates split up.",
     .flags = PK_THREAD_SAFE,
     .start = search_start,
     .update = search_update,
     .stop = search_stop,
     .args = &search_table,
     .state = &pki_search_progress_table},
};

const NodeSet pki_search_nodes = {NODE_ACTIONS(search_actions)};
