/* Arguments, results and records, between Variants and Picket's types. */
#ifndef PICKET_GODOT_CONVERT_H
#define PICKET_GODOT_CONVERT_H

#include "core.h"

/* Zeroed. Like Godot itself, it ends the program if memory runs out. */
void *block_add(Block **chain, size_t count, size_t size);
void blocks_free(Block **chain);
#define SCRATCH(call, type, count) ((type *)block_add(&(call)->scratch, count, sizeof(type)))

/* Takes `args`. */
Variant call_hook(const Core *core, Hook hook, Variant *args, int count);

/* From a Vector2 or a Vector3. Anything else gives NaN, which Picket refuses. */
pk_vec3 to_point(const Core *core, const Variant *value);
Variant from_point(const Core *core, pk_vec3 point);
/* Null for null and for the empty text. These last until the call returns. */
const char *to_text(Call *call, const Variant *value);
const pk_vec3 *to_points(Call *call, const Variant *array, uint32_t *count);
/* An object stands for the agent in its `id` property. Texts are names. Other types are absent. */
pk_value to_value(const Core *core, const Variant *value);
/* An agent is an int, and a number a float. Absent values and links are null. */
Variant from_value(const Core *core, const pk_value *value);

/* An argument that was not given is null. */
const Variant *arg(const Call *call, int index);
bool arg_bool(const Call *call, int index);
uint64_t arg_id(const Call *call, int index);
uint32_t arg_index(const Call *call, int index);
float arg_float(const Call *call, int index);
/* In metres. */
float arg_length(const Call *call, int index);
const char *arg_text(Call *call, int index);
const pk_vec3 *arg_point(Call *call, int index);
pk_agent_id arg_agent(const Call *call, int index);

typedef enum MemberKind {
    MEMBER_BOOL, /* uint32_t */
    MEMBER_INT,  /* 32 bits */
    MEMBER_ID,
    MEMBER_FLOAT,
    MEMBER_DOUBLE,
    MEMBER_LENGTH, /* a float in metres, or metres a second */
    MEMBER_POINT,
    MEMBER_TEXT,
    /* These two are only read from scripts. Each is a pointer with a count. */
    MEMBER_POINTS,
    MEMBER_TEXTS
} MemberKind;

/* A member of a struct, which a Dictionary holds under its name. Each list ends with a null name. */
typedef struct Member {
    const char *name;
    MemberKind kind;
    size_t offset, count_offset;
} Member;

/* clang-format off */
#define MEMBER(record, name, kind) {#name, MEMBER_##kind, offsetof(record, name), 0}
#define MEMBER_LIST(record, name, kind, count) {#name, MEMBER_##kind, offsetof(record, name), offsetof(record, count)}
/* clang-format on */

/* Members that the dictionary lacks are left alone. */
void to_record(Call *call, const Variant *dictionary, const Member *members, void *record);
/* Each record starts as a copy of `defaults`. */
void *to_records(Call *call, const Variant *array, const Member *members, const void *defaults, size_t size,
                 uint32_t *count);
Variant from_record(const Core *core, const Member *members, const void *record);
Variant from_records(const Core *core, const Member *members, const void *records, uint32_t count, size_t size);

#endif
