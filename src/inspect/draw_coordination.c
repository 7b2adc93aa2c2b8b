/* The part of the duties layer that shows spots, tokens, states and barks. */
#include "inspect/draw.h"

#include "picket/coordination.h"
#include "picket/trees.h"

/* The `index` of each figure, as draw.h lists them. */
enum {
    FIGURE_SPOT = 5,
    FIGURE_TOKEN,
    FIGURE_STATE,
    FIGURE_BARK
};

/* A bark's line is shown for at most this many seconds. */
#define BARK_SHOWN_SECONDS 3

/* Sets the pen's style. False if the figure belongs to an agent that is not to be drawn. */
static bool begin_figure(Pen *pen, uint32_t figure, pk_agent_id agent, uint32_t color) {
    pen->style.index = figure;
    pen->style.agent = agent;
    pen->style.color = color;
    return !pen->def.agent.bits || !agent.bits || pen->def.agent.bits == agent.bits;
}

/* Labels stand in rows around a body, whose own row holds its name. */
static void label_in_row(Pen *pen, Vec3 body, float row, const char *text) {
    pki_pen_label(pen, v3_add(body, (Vec3){0, 0, 0.7f * row}), text);
}

static void draw_spots(Pen *pen) {
    ARRAY(pk_spot_info) spots = {0};
    DRAW_FETCH(pen, spots, pk_world_get_spots, pen->world);
    for (uint32_t i = 0; i < spots.count; i++) {
        const pk_spot_info *spot = &spots.at[i];
        if (!begin_figure(pen, FIGURE_SPOT, spot->user, spot->user.bits ? 0x0e8f9aff : 0x0e8f9a80)) continue;
        Vec3 at = pki_from_host(pen->world, spot->position);
        pki_pen_polygon(pen, at, 0.6f, 6, 0);
        if (!isnan(spot->facing))
            pki_pen_arrow(pen, at, v3_add(at, v2_at_height(v2_scale(pki_direction(spot->facing), 1.1f), 0)));
        uint32_t user = pki_agent_index(pen->world, spot->user);
        if (user == PKI_NONE)
            pki_pen_label(pen, at, spot->tag);
        else if (v3_distance(pen->world->agents.at[user].position, at) > 0.6f)
            pki_pen_line(pen, pen->world->agents.at[user].position, at);
    }
    ARRAY_FREE(&pen->world->allocator, spots);
}

static void draw_tokens(Pen *pen) {
    ARRAY(pk_token_info) tokens = {0};
    DRAW_FETCH(pen, tokens, pk_world_get_tokens, pen->world);
    for (uint32_t i = 0; i < tokens.count; i++) {
        const pk_token_info *token = &tokens.at[i];
        if (!begin_figure(pen, FIGURE_TOKEN, token->agent, token->held ? 0xc2410cff : 0xc2410c50)) continue;
        const Agent *agent = &pen->world->agents.at[pki_id_index(token->agent.bits)];
        pki_pen_ring(pen, agent->position, agent->radius + 0.2f);
        if (token->held) label_in_row(pen, agent->position, 2, token->token);
    }
    ARRAY_FREE(&pen->world->allocator, tokens);
}

/* Names the state of each agent's innermost machine. */
static void draw_states(Pen *pen) {
    const pk_world *world = pen->world;
    ARRAY(pk_state_info) states = {0};
    for (uint32_t i = 0; i < world->agents.count; i++) {
        pk_agent_id agent = pki_agent_id(world, i);
        if (!pki_agent_alive(&world->agents.at[i]) || !begin_figure(pen, FIGURE_STATE, agent, 0x6d5bd0ff)) continue;
        DRAW_FETCH(pen, states, pk_agent_get_states, world, agent);
        if (states.count) label_in_row(pen, world->agents.at[i].position, 1, states.at[states.count - 1].name);
    }
    ARRAY_FREE(&world->allocator, states);
}

static void draw_barks(Pen *pen) {
    ARRAY(pk_bark_info) barks = {0};
    DRAW_FETCH(pen, barks, pk_world_get_barks, pen->world);
    for (uint32_t i = 0; i < barks.count; i++) {
        const pk_bark_info *said = &barks.at[i];
        if (pki_seconds(pen->world->clock.now) - said->time <= BARK_SHOWN_SECONDS &&
            begin_figure(pen, FIGURE_BARK, said->agent, 0xa3338cff))
            label_in_row(pen, pki_from_host(pen->world, said->position), -1, said->line);
    }
    ARRAY_FREE(&pen->world->allocator, barks);
}

void pki_draw_coordination(Pen *pen) {
    draw_spots(pen);
    draw_tokens(pen);
    draw_states(pen);
    draw_barks(pen);
}
