/* Writing an explanation: each entry is a sentence and a JSON object, built together. */
#ifndef APPS_COMMON_EXPLAIN_ACCOUNT_H
#define APPS_COMMON_EXPLAIN_ACCOUNT_H

#include "common/explain.h"
#include "picket/picket.h"

typedef struct Account {
    const pk_world *world;
    const pk_recording *recording; /* null for a live world */
    double time;                   /* that was asked about, in the recording */
    double now;                    /* the world's time that ages are counted from */
    pk_agent_id agent, about;
    Explanation *out;
    json_t *part, *entry; /* the open list and the open object, which `out` owns */
    const char *heading;  /* still to be printed, if the part has anything to say */
    Buffer sentence, label;
} Account;

/* Declares `items` and `count`, and fills them from a call that lists. The caller frees `items`. */
#define FETCH_LIST(type, items, count, call, ...)                                                                      \
    uint32_t count = 0; /* NOLINT(bugprone-macro-parentheses) */                                                       \
    call(__VA_ARGS__, NULL, 0, sizeof(type), &(count));                                                                \
    type *items = allocate_or_exit((count) + 1, sizeof(type)); /* NOLINT(bugprone-macro-parentheses) */                \
    call(__VA_ARGS__, items, count, sizeof(type), &(count))

/* A part is a list in the JSON, and a heading in the text. */
void part_begin(Account *account, const char *key, const char *heading);
void part_end(Account *account);
/* An entry is an object in that list, and a line. */
void entry_begin(Account *account);
void entry_end(Account *account);
/* Shares the line of the entry before, if there is room. */
void entry_end_briefly(Account *account);

#define SAY(account, ...) buffer_format(&(account)->sentence, __VA_ARGS__)
void say_position(Account *account, pk_vec3 position);
/* "just now" or "1.5 s ago". */
void say_age(Account *account, double world_time);
/* Valid until the next call. Null for the null id. */
const char *agent_label(Account *account, pk_agent_id agent);

/* These set a member of the open entry, or between parts, of the explanation itself. put_json takes the reference. */
void put_json(Account *account, const char *key, json_t *value);
void put_text(Account *account, const char *key, const char *text);
void put_number(Account *account, const char *key, double number);
void put_float(Account *account, const char *key, float number);
void put_flag(Account *account, const char *key, bool flag);
void put_position(Account *account, const char *key, pk_vec3 position);
void put_agent(Account *account, const char *key, pk_agent_id agent);

void tell_beliefs(Account *account);
/* These add entries to the open part. The first returns false if `about` makes no sound that the agent could hear, in
 * which case it has said nothing of hearing. */
bool tell_sensing(Account *account);
void tell_silence(Account *account);
/* `age` is how long ago the sound was made. False if it cannot be explained in this world. */
bool tell_past_sound(Account *account, pk_signal_id sound, double age);
/* Names the obstacle whose surface is at a point. False, with nothing said, if there is none. */
bool say_obstacle_at(Account *account, pk_vec3 point);
/* Adds a sentence on why no whole path leads to the goal, if the level shows a cause. */
void say_what_stops_the_walk(Account *account, pk_vec3 goal);
void tell_brain(Account *account);
void tell_scores(Account *account);
void tell_coordination(Account *account);
void tell_duties(Account *account);
void tell_places(Account *account);
void tell_values(Account *account);

#endif
