/* `take_cover`: claim a point, walk to it, and keep down behind it. */
#include "nodes/nodes.h"

#include "squad/squad_movement.h"
#include "tactics/cover.h"

/* The least time between two searches of one agent, and the least that it stands once the game has stood it up. */
#define COVER_REVIEW_PAUSE (TIME_SECOND / 2)
#define COVER_LEAST_PEEK 0.25f

typedef struct TakeCoverArgs {
    pk_name query;
    pk_vec3 from;
    float hide, peek;
} TakeCoverArgs;

static const pk_field take_cover_fields[] = {
    {"query", PK_TYPE_NAME, offsetof(TakeCoverArgs, query), NULL, "One of `cover`; absent: one with every default.",
     "cover", 1, PK_FIELD_OPTIONAL},
    PK_FIELD_WITH(TakeCoverArgs, from, POSITION, "threat.position", PK_FIELD_LIVE, "What to hide from."),
    PK_FIELD_WITH(TakeCoverArgs, hide, FLOAT, "1.5", PK_FIELD_LIVE, "Seconds that it crouches behind a low wall."),
    PK_FIELD_WITH(TakeCoverArgs, peek, FLOAT, "1", PK_FIELD_LIVE,
                  "Seconds that it then stands, to look and fire. 0: never."),
};
static const pk_table take_cover_table = PK_TABLE(TakeCoverArgs, take_cover_fields);

typedef struct TakeCoverState {
    double waited; /* in its present stance */
    bool settled;  /* behind a low wall */
    bool down;
} TakeCoverState;

static const pk_field take_cover_state_fields[] = {PK_FIELD(TakeCoverState, waited, NUMBER),
                                                   PK_FIELD(TakeCoverState, settled, BOOL),
                                                   PK_FIELD(TakeCoverState, down, BOOL)};
static const pk_table take_cover_state_table = PK_TABLE(TakeCoverState, take_cover_state_fields);

static pk_result take_cover_start(pk_context *context) {
    const TakeCoverArgs *args = context->args;
    Vec3 threat = pki_from_host(context->world, args->from);
    if (!v3_in_bounds(threat)) return PK_FAILURE;
    pki_claim_request(pki_context(context)->lane, context->agent, args->query, threat);
    return PK_RUNNING;
}

/* A game that stands the agent up to fire starts a peek early. */
static void take_cover_stance(const pk_context *context, bool behind_low_wall) {
    const TakeCoverArgs *args = context->args;
    TakeCoverState *state = context->state;
    Agent *body = &context->world->agents.at[pki_context(context)->slot];
    if (!behind_low_wall) {
        if (state->settled) body->crouched = false;
        *state = (TakeCoverState){0};
        return;
    }
    state->waited += context->dt;
    double waited = state->waited + 1e-6;
    bool rises = !body->crouched || (args->peek > 0 && waited >= args->hide);
    if (!state->settled || (state->down ? rises : waited >= pki_max(args->peek, COVER_LEAST_PEEK)))
        *state = (TakeCoverState){.settled = true, .down = !state->down};
    body->crouched = state->down;
}

static pk_result take_cover_update(pk_context *public) {
    const Context *context = pki_context(public);
    const pk_world *world = public->world;
    const TakeCoverArgs *args = public->args;
    const Claim *claim = pki_claim_find(world, public->agent);
    const CoverQuery *query = pki_cover_find(world->defs, args->query);
    if (!query) return PK_FAILURE;
    if (!claim) return take_cover_start(public);
    if (!claim->held) return claim->searching ? PK_RUNNING : PK_FAILURE;

    bool may_review = !claim->searching && world->clock.now - claim->asked_at >= COVER_REVIEW_PAUSE;
    if (may_review && !(v3_distance(pki_from_host(world, args->from), claim->threat) <= query->review) &&
        take_cover_start(public) == PK_FAILURE)
        return PK_FAILURE;
    pki_move_to(context->lane, context->slot, &(MoveOrder){.goal = claim->position, .owner = MOVE_OWNER_NODE});
    take_cover_stance(public, claim->low && pki_claim_reached(world, claim));
    return pki_move_status(world, context->slot) == PK_MOVE_FAILED ? PK_FAILURE : PK_RUNNING;
}

static void take_cover_stop(pk_context *public, pk_result reason) {
    (void)reason;
    const Context *context = pki_context(public);
    take_cover_stance(public, false);
    pki_move_stop(context->lane, context->slot, MOVE_OWNER_NODE);
    pki_claim_withdraw(context->lane, public->agent);
}

static const pk_action_def cover_action_defs[] = {
    {.name = "take_cover",
     .description = "Claims the best cover point, walks there and stays. It fails if there is none.",
     .flags = PK_THREAD_SAFE,
     .start = take_cover_start,
     .update = take_cover_update,
     .stop = take_cover_stop,
     .args = &take_cover_table,
     .state = &take_cover_state_table},
};

const NodeSet pki_cover_nodes = {NODE_ACTIONS(cover_action_defs)};
