/* The rest of what an agent's choices rest on: its duties, its properties and its boards. */
#include "common/explain_account.h"

#include <stdlib.h>
#include <string.h>

static void tell_duty(Account *account, const pk_duty_info *duty) {
    entry_begin(account);
    put_text(account, "duty", duty->duty);
    put_agent(account, "helper", duty->helper);
    put_agent(account, "ward", duty->ward);
    put_float(account, "need", duty->need);
    put_flag(account, "serving", duty->serving);
    SAY(account, "%s has the duty %s", agent_label(account, duty->helper), duty->duty);
    SAY(account, " for %s, whose need is %.2f, %s.", agent_label(account, duty->ward), duty->need,
        duty->serving ? "and is serving" : "but its brain has not taken it up");
    entry_end(account);
}

void tell_duties(Account *account) {
    pk_agent_info info = {0};
    pk_agent_get_info(account->world, account->agent, &info, sizeof info);
    FETCH_LIST(pk_duty_info, duties, count, pk_squad_get_duties, account->world, info.squad);
    part_begin(account, "duties", "Duties");
    /* Who else helps `about` is often why this agent does not. */
    for (const pk_duty_info *duty = duties; duty < duties + count; duty++)
        if (duty->helper.bits == account->agent.bits || duty->ward.bits == account->agent.bits ||
            duty->ward.bits == account->about.bits)
            tell_duty(account, duty);
    part_end(account);
    free(duties);
}

static const char *value_as_text(Account *account, const pk_value *value) {
    switch (value->type) {
    case PK_TYPE_AGENT: return agent_label(account, (pk_agent_id){value->id});
    case PK_TYPE_NAME: return pk_name_get_text(account->world, (pk_name)value->id);
    case PK_TYPE_LINK: return "a link";
    case PK_TYPE_ROUTE: return "a route";
    default: return NULL;
    }
}

static void tell_value(Account *account, const pk_value_info *entry) {
    const pk_value *value = &entry->value;
    entry_begin(account);
    put_text(account, "board", *entry->board ? entry->board : NULL);
    put_text(account, "key", entry->key);
    SAY(account, "%s%s%s is ", entry->board, *entry->board ? "." : "", entry->key);
    if (value->type == PK_TYPE_BOOL) {
        put_flag(account, "value", value->number != 0);
        SAY(account, "%s", value->number != 0 ? "true" : "false");
    } else if (value->type == PK_TYPE_NUMBER) {
        put_number(account, "value", value->number);
        SAY(account, "%g", value->number);
    } else if (value->type == PK_TYPE_POSITION) {
        put_position(account, "value", value->position);
        say_position(account, value->position);
    } else {
        const char *text = value_as_text(account, value);
        put_text(account, "value", text);
        SAY(account, "%s", !text ? "absent" : *text ? text : "empty");
    }
    SAY(account, ".");
    entry_end_briefly(account);
}

/* An input that the game computed is not in a recording, and its stand-in reads as zero or absent. */
static bool is_unrecorded_input(const Account *account, const pk_value_info *entry) {
    const pk_value *value = &entry->value;
    if (!account->recording || *entry->board || value->number != 0 || value->id || value->position.x != 0 ||
        value->position.y != 0 || value->position.z != 0)
        return false;
    const pk_assets *assets = pk_world_get_assets(account->world);
    pk_item inputs = pk_item_get(assets, pk_item_get(assets, pk_assets_root(assets), "manifest"), "inputs");
    for (uint32_t i = 0; i < pk_item_count(assets, inputs); i++) {
        const char *name = pk_item_get_text(assets, pk_item_get(assets, pk_item_at(assets, inputs, i), "name"));
        if (name && !strcmp(name, entry->key)) return true;
    }
    return false;
}

void tell_values(Account *account) {
    FETCH_LIST(pk_value_info, entries, count, pk_agent_get_values, account->world, account->agent);
    part_begin(account, "values", "Properties and boards");
    for (uint32_t i = 0; i < count; i++)
        if (!is_unrecorded_input(account, &entries[i])) tell_value(account, &entries[i]);
    part_end(account);
    free(entries);
}
