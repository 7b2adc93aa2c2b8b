#include "convert.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void *block_add(Block **chain, size_t count, size_t size) {
    Block *block = calloc(1, sizeof *block + count * size);
    if (!block) abort();
    block->next = *chain;
    *chain = block;
    return block->bytes;
}

void blocks_free(Block **chain) {
    while (*chain) {
        Block *block = *chain;
        *chain = block->next;
        free(block);
    }
}

Variant call_hook(const Core *core, Hook hook, Variant *args, int count) {
    return variant_call(&core->hooks[hook], "call", args, count);
}

pk_vec3 to_point(const Core *core, const Variant *value) {
    float plan[2];
    if (variant_read(value, VARIANT_TYPE(VECTOR2), plan))
        return (pk_vec3){plan[0] / core->units_per_metre, 0, plan[1] / core->units_per_metre};
    pk_vec3 point = {NAN, NAN, NAN};
    variant_read(value, VARIANT_TYPE(VECTOR3), &point);
    return point;
}

Variant from_point(const Core *core, pk_vec3 point) {
    if (!core->is_2d) return variant_from(VARIANT_TYPE(VECTOR3), &point);
    const float plan[] = {point.x * core->units_per_metre, point.z * core->units_per_metre};
    return variant_from(VARIANT_TYPE(VECTOR2), plan);
}

const char *to_text(Call *call, const Variant *value) {
    char *text = variant_type(value) == VARIANT_TYPE(NIL) ? NULL : variant_to_text(value);
    const char *kept = text && *text ? memcpy(SCRATCH(call, char, strlen(text) + 1), text, strlen(text) + 1) : NULL;
    free(text);
    return kept;
}

const pk_vec3 *to_points(Call *call, const Variant *array, uint32_t *count) {
    *count = variant_count(array);
    pk_vec3 *points = *count ? SCRATCH(call, pk_vec3, *count) : NULL;
    for (uint32_t i = 0; i < *count; i++) {
        Variant point = variant_at(array, i);
        points[i] = to_point(call->core, &point);
        variant_free(&point);
    }
    return points;
}

static const char **to_texts(Call *call, const Variant *array, uint32_t *count) {
    *count = variant_count(array);
    const char **texts = SCRATCH(call, const char *, *count);
    for (uint32_t i = 0; i < *count; i++) {
        Variant text = variant_at(array, i);
        texts[i] = to_text(call, &text);
        variant_free(&text);
    }
    return texts;
}

pk_value to_value(const Core *core, const Variant *value) {
    switch (variant_type(value)) {
    case VARIANT_TYPE(BOOL): return pk_value_bool(engine.variant_booleanize(value));
    case VARIANT_TYPE(INT):
    case VARIANT_TYPE(FLOAT): return pk_value_number(variant_to_float(value));
    case VARIANT_TYPE(VECTOR2):
    case VARIANT_TYPE(VECTOR3): return pk_value_position(to_point(core, value));
    case VARIANT_TYPE(STRING):
    case VARIANT_TYPE(STRING_NAME): {
        char *text = variant_to_text(value);
        pk_name name = pk_name_intern(core->world, text);
        free(text);
        return pk_value_name(name);
    }
    case VARIANT_TYPE(OBJECT): {
        Variant id = variant_get(value, "id");
        pk_agent_id agent = {(uint64_t)variant_to_int(&id)};
        variant_free(&id);
        return pk_value_agent(agent);
    }
    default: return pk_value_none();
    }
}

Variant from_value(const Core *core, const pk_value *value) {
    const Variant absent = {0};
    switch (value->type) {
    case PK_TYPE_BOOL: return variant_bool(value->number != 0);
    case PK_TYPE_NUMBER: return isnan(value->number) ? absent : variant_float(value->number);
    case PK_TYPE_POSITION: return isnan(value->position.x) ? absent : from_point(core, value->position);
    case PK_TYPE_AGENT: return value->id ? variant_int((int64_t)value->id) : absent;
    case PK_TYPE_NAME:
    case PK_TYPE_ROUTE: return value->id ? variant_text(pk_name_get_text(core->world, (pk_name)value->id)) : absent;
    default: return absent;
    }
}

const Variant *arg(const Call *call, int index) {
    static const Variant null = {0};
    return index < call->arg_count ? call->args[index] : &null;
}

bool arg_bool(const Call *call, int index) {
    return engine.variant_booleanize(arg(call, index));
}

uint64_t arg_id(const Call *call, int index) {
    return (uint64_t)variant_to_int(arg(call, index));
}

uint32_t arg_index(const Call *call, int index) {
    return (uint32_t)arg_id(call, index);
}

float arg_float(const Call *call, int index) {
    return (float)variant_to_float(arg(call, index));
}

float arg_length(const Call *call, int index) {
    return arg_float(call, index) / call->core->units_per_metre;
}

const char *arg_text(Call *call, int index) {
    return to_text(call, arg(call, index));
}

const pk_vec3 *arg_point(Call *call, int index) {
    pk_vec3 *point = SCRATCH(call, pk_vec3, 1);
    *point = to_point(call->core, arg(call, index));
    return point;
}

pk_agent_id arg_agent(const Call *call, int index) {
    return (pk_agent_id){arg_id(call, index)};
}

static void to_member(Call *call, const Variant *value, const Member *member, char *record) {
    void *at = record + member->offset, *count = record + member->count_offset;
    switch (member->kind) {
    case MEMBER_BOOL: *(uint32_t *)at = engine.variant_booleanize(value); break;
    case MEMBER_INT: *(uint32_t *)at = (uint32_t)variant_to_int(value); break;
    case MEMBER_ID: *(uint64_t *)at = (uint64_t)variant_to_int(value); break;
    case MEMBER_FLOAT: *(float *)at = (float)variant_to_float(value); break;
    case MEMBER_DOUBLE: *(double *)at = variant_to_float(value); break;
    case MEMBER_LENGTH: *(float *)at = (float)variant_to_float(value) / call->core->units_per_metre; break;
    case MEMBER_POINT: *(pk_vec3 *)at = to_point(call->core, value); break;
    case MEMBER_TEXT: *(const char **)at = to_text(call, value); break;
    case MEMBER_POINTS: *(const pk_vec3 **)at = to_points(call, value, count); break;
    case MEMBER_TEXTS: *(const char ***)at = to_texts(call, value, count); break;
    }
}

void to_record(Call *call, const Variant *dictionary, const Member *members, void *record) {
    for (const Member *member = members; member->name; member++) {
        Variant value = variant_get(dictionary, member->name);
        if (variant_type(&value) != VARIANT_TYPE(NIL)) to_member(call, &value, member, record);
        variant_free(&value);
    }
}

void *to_records(Call *call, const Variant *array, const Member *members, const void *defaults, size_t size,
                 uint32_t *count) {
    *count = variant_count(array);
    char *records = *count ? block_add(&call->scratch, *count, size) : NULL;
    for (uint32_t i = 0; i < *count; i++) {
        Variant dictionary = variant_at(array, i);
        to_record(call, &dictionary, members, memcpy(records + i * size, defaults, size));
        variant_free(&dictionary);
    }
    return records;
}

static Variant from_member(const Core *core, MemberKind kind, const void *at) {
    switch (kind) {
    case MEMBER_BOOL: return variant_bool(*(const uint32_t *)at);
    case MEMBER_INT: return variant_int(*(const int32_t *)at);
    case MEMBER_ID: return variant_int(*(const int64_t *)at);
    case MEMBER_FLOAT: return variant_float(*(const float *)at);
    case MEMBER_DOUBLE: return variant_float(*(const double *)at);
    case MEMBER_LENGTH: return variant_float(*(const float *)at * core->units_per_metre);
    case MEMBER_POINT: return from_point(core, *(const pk_vec3 *)at);
    case MEMBER_TEXT: return variant_text(*(const char *const *)at);
    default: return (Variant){0};
    }
}

Variant from_record(const Core *core, const Member *members, const void *record) {
    Variant dictionary = variant_dictionary();
    for (const Member *member = members; member->name; member++)
        variant_put(&dictionary, member->name, from_member(core, member->kind, (const char *)record + member->offset));
    return dictionary;
}

Variant from_records(const Core *core, const Member *members, const void *records, uint32_t count, size_t size) {
    Variant array = variant_array(VARIANT_TYPE(ARRAY), count);
    for (uint32_t i = 0; i < count; i++)
        variant_set_at(&array, i, from_record(core, members, (const char *)records + i * size));
    return array;
}
