/* The tokens, spots and barks that bear on what an agent does. */
#include "common/explain_account.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_NAMED = 6 /* holders or users in one sentence */
};

static void say_among(Account *account, pk_agent_id agent, uint32_t before) {
    if (before < MOST_NAMED) SAY(account, "%s%s", before ? ", " : "", agent_label(account, agent));
    if (before == MOST_NAMED) SAY(account, " and others");
}

static bool is_rival(const pk_token_info *other, const pk_token_info *own) {
    return other != own && other->pool == own->pool && !strcmp(other->token, own->token);
}

static void tell_token(Account *account, const pk_token_info *all, uint32_t count, const pk_token_info *own) {
    entry_begin(account);
    SAY(account, "It %s the token %s ", own->held ? "got" : "asked for", own->token);
    say_age(account, own->since);
    SAY(account, "%s", own->held ? ", and holds it" : ", and waits");
    uint32_t holders = 0, ahead = 0;
    for (const pk_token_info *other = all; other < all + count; other++) {
        if (!is_rival(other, own)) continue;
        ahead += !other->held && (other->since < own->since || (other->since == own->since && other < own));
        if (!other->held) continue;
        if (!holders) SAY(account, "%s", own->held ? " with " : ": it is held by ");
        say_among(account, other->agent, holders++);
    }
    SAY(account, " (%u of %u taken).", holders + own->held, own->count);
    if (!own->held && ahead) SAY(account, " %u asked before it.", ahead);
    put_text(account, "role", "token");
    put_text(account, "name", own->token);
    put_flag(account, "held", own->held);
    put_number(account, "holders", holders + own->held);
    put_number(account, "ahead", own->held ? 0 : ahead);
    entry_end(account);
}

static void tell_tokens(Account *account) {
    FETCH_LIST(pk_token_info, tokens, count, pk_world_get_tokens, account->world);
    for (uint32_t i = 0; i < count; i++)
        if (tokens[i].agent.bits == account->agent.bits) tell_token(account, tokens, count, &tokens[i]);
    free(tokens);
}

/* Whether the node is of this kind, and is the first such with its label. */
static bool is_first_mention(const pk_node_info *nodes, uint32_t index, const char *kind) {
    if (strcmp(nodes[index].kind, kind) != 0) return false;
    for (uint32_t i = 0; i < index; i++)
        if (!strcmp(nodes[i].kind, kind) && !strcmp(nodes[i].label, nodes[index].label)) return false;
    return true;
}

/* Says nothing if the agent has one, or could have. */
static void tell_spot_shortage(Account *account, const pk_spot_info *spots, uint32_t count, const char *tag) {
    uint32_t taken = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(spots[i].tag, tag) != 0) continue;
        if (!spots[i].user.bits || spots[i].user.bits == account->agent.bits) return;
        taken++;
    }
    /* With none at all, the label may be an expression rather than a tag. */
    if (!taken) return;
    entry_begin(account);
    put_text(account, "role", "spots");
    put_text(account, "name", tag);
    put_number(account, "taken", taken);
    SAY(account, "No %s spot is free: %s claimed by ", tag, taken == 1 ? "the only one is" : "they are");
    for (uint32_t i = 0, said = 0; i < count; i++)
        if (!strcmp(spots[i].tag, tag)) say_among(account, spots[i].user, said++);
    SAY(account, ".");
    entry_end(account);
}

static void tell_spots(Account *account, const pk_node_info *nodes, uint32_t node_count) {
    FETCH_LIST(pk_spot_info, spots, count, pk_world_get_spots, account->world);
    for (const pk_spot_info *spot = spots; spot < spots + count; spot++) {
        if (spot->user.bits != account->agent.bits) continue;
        entry_begin(account);
        put_text(account, "role", "spot");
        put_text(account, "name", spot->tag);
        put_position(account, "at", spot->position);
        SAY(account, "It has claimed the %s spot at ", spot->tag);
        say_position(account, spot->position);
        SAY(account, ".");
        entry_end(account);
    }
    for (uint32_t i = 0; i < node_count; i++)
        if (is_first_mention(nodes, i, "use")) tell_spot_shortage(account, spots, count, nodes[i].label);
    free(spots);
}

/* Tells of the latest line that keeps the agent from saying the bark, if there is one. */
static void tell_bark(Account *account, const pk_bark_info *recent, uint32_t count, const char *bark) {
    pk_pose pose = {0};
    pk_agent_get_pose(account->world, account->agent, &pose, sizeof pose);
    for (uint32_t i = count; i--;) {
        const pk_bark_info *said = &recent[i];
        float apart = hypotf(hypotf(said->position.x - pose.position.x, said->position.z - pose.position.z),
                             said->position.y - pose.position.y);
        if (strcmp(said->bark, bark) != 0 || apart > said->range) continue;
        entry_begin(account);
        put_text(account, "role", "bark");
        put_text(account, "name", bark);
        put_agent(account, "by", said->agent);
        put_number(account, "left", said->until - account->now);
        SAY(account, "It cannot say the bark %s for another %.1f s: ", bark, said->until - account->now);
        if (said->agent.bits == account->agent.bits)
            SAY(account, "it");
        else
            SAY(account, "%s, %.1f m away,", agent_label(account, said->agent), apart);
        SAY(account, " said \"%s\" ", said->line);
        say_age(account, said->time);
        SAY(account, ".");
        entry_end(account);
        return;
    }
}

void tell_coordination(Account *account) {
    pk_brain_info brain = {.tree = -1};
    pk_agent_get_brain(account->world, account->agent, &brain, sizeof brain);
    FETCH_LIST(pk_node_info, nodes, count, pk_tree_get_nodes, account->world, (uint32_t)brain.tree);
    FETCH_LIST(pk_bark_info, recent, recent_count, pk_world_get_barks, account->world);
    part_begin(account, "turns", "Turns");
    tell_tokens(account);
    tell_spots(account, nodes, count);
    for (uint32_t i = 0; i < count; i++)
        if (is_first_mention(nodes, i, "bark")) tell_bark(account, recent, recent_count, nodes[i].label);
    part_end(account);
    free(nodes);
    free(recent);
}
