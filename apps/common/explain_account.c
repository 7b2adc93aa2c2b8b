#include "common/explain_account.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINE_WIDTH = 100
};

void part_begin(Account *account, const char *key, const char *heading) {
    account->part = json_array();
    json_object_set_new(account->out->json, key, account->part);
    account->heading = heading;
}

void part_end(Account *account) {
    account->part = account->entry = NULL;
}

void entry_begin(Account *account) {
    account->entry = json_object();
    json_array_append_new(account->part, account->entry);
    buffer_clear(&account->sentence);
}

void entry_end(Account *account) {
    Buffer *text = &account->out->text;
    if (account->heading) buffer_format(text, "\n%s\n", account->heading);
    account->heading = NULL;
    buffer_add(text, "  ");
    buffer_add_safe(text, account->sentence.text);
    buffer_add(text, "\n");
    put_text(account, "text", account->sentence.text);
}

void entry_end_briefly(Account *account) {
    Buffer *text = &account->out->text;
    if (!account->heading) {
        size_t start = text->size - 1;
        while (text->text[start - 1] != '\n') start--;
        /* Drop the newline. The indent that entry_end adds then separates the two entries. */
        if (text->size - start + account->sentence.size < LINE_WIDTH) text->size--;
    }
    entry_end(account);
}

void say_position(Account *account, pk_vec3 position) {
    buffer_add_position(&account->sentence, position, false);
}

void say_age(Account *account, double world_time) {
    double age = account->now - world_time;
    if (age < 0.005)
        SAY(account, "just now");
    else
        SAY(account, "%.2f s ago", age);
}

void recorded_agent_label(const pk_recording *recording, pk_agent_id agent, double time, Buffer *out) {
    pk_recorded_agent found;
    if (pk_recording_get_agent(recording, agent, time, &found, sizeof found) != PK_OK) {
        buffer_add(out, "someone who is gone");
    } else if (*found.name) {
        buffer_add(out, found.name);
    } else {
        FETCH_LIST(pk_recorded_agent, all, count, pk_recording_get_agents, recording);
        uint32_t index = 0;
        while (index < count && (all[index].id.bits != agent.bits || all[index].from != found.from)) index++;
        buffer_format(out, "#%u", index + 1);
        free(all);
    }
}

pk_agent_id recorded_agent_find(const pk_recording *recording, const char *label, double time) {
    pk_agent_id agent = pk_recording_find_agent(recording, label, time);
    if (agent.bits || label[0] != '#' || label[1 + strspn(label + 1, "0123456789")]) return agent;
    unsigned long long number = strtoull(label + 1, NULL, 10);
    FETCH_LIST(pk_recorded_agent, all, count, pk_recording_get_agents, recording);
    if (number >= 1 && number <= count) agent = all[number - 1].id;
    free(all);
    return agent;
}

const char *agent_label(Account *account, pk_agent_id agent) {
    if (!agent.bits) return NULL;
    buffer_clear(&account->label);
    pk_agent_info info;
    if (account->recording)
        recorded_agent_label(account->recording, agent, account->time, &account->label);
    else if (pk_agent_get_info(account->world, agent, &info, sizeof info) != PK_OK)
        buffer_add(&account->label, "someone who is gone");
    else if (*info.name)
        buffer_add(&account->label, info.name);
    else
        buffer_format(&account->label, "an unnamed %s", *info.type ? info.type : "agent");
    return account->label.text;
}

void put_json(Account *account, const char *key, json_t *value) {
    json_object_set_new(account->entry ? account->entry : account->out->json, key, value);
}

void put_text(Account *account, const char *key, const char *text) {
    put_json(account, key, text_to_json(text));
}

void put_number(Account *account, const char *key, double number) {
    put_json(account, key, number_to_json(number));
}

void put_float(Account *account, const char *key, float number) {
    put_json(account, key, float_to_json(number));
}

void put_flag(Account *account, const char *key, bool flag) {
    put_json(account, key, json_boolean(flag));
}

void put_position(Account *account, const char *key, pk_vec3 position) {
    put_json(account, key, position_to_json(position));
}

void put_agent(Account *account, const char *key, pk_agent_id agent) {
    put_text(account, key, agent_label(account, agent));
}
