#include "base/fields.h"

#include "base/api.h"
#include "picket/registry.h"

static const struct {
    const char *text;
    uint8_t size, alignment;
    double min, max;
} field_types[] = {
    [PK_TYPE_NONE] = {"none", 0, 1},
    [PK_TYPE_BOOL] = {"bool", 1, 1},
    [PK_TYPE_NUMBER] = {"number", 8, 4},
    [PK_TYPE_POSITION] = {"position", 12, 4},
    [PK_TYPE_AGENT] = {"agent", 8, 4},
    [PK_TYPE_LINK] = {"link", 8, 4},
    [PK_TYPE_NAME] = {"name", 4, 4},
    [PK_TYPE_ROUTE] = {"route", 4, 4},
    [PK_TYPE_FLOAT] = {"float", 4, 4},
    [PK_TYPE_INT32] = {"int32", 4, 4, INT32_MIN, INT32_MAX},
    [PK_TYPE_UINT32] = {"uint32", 4, 4, 0, UINT32_MAX},
    [PK_TYPE_UINT16] = {"uint16", 2, 2, 0, UINT16_MAX},
    [PK_TYPE_UINT8] = {"uint8", 1, 1, 0, UINT8_MAX},
    [PK_TYPE_INT64] = {"int64", 8, 4, -9e18, 9e18},
    [PK_TYPE_UINT64] = {"uint64", 8, 4, 0, 9e18},
};

const char *pk_type_text(pk_type type) {
    return type < PK_COUNT(field_types) ? field_types[type].text : NULL;
}

uint32_t pki_type_size(pk_type type) {
    return type < PK_COUNT(field_types) ? field_types[type].size : 0;
}

pk_type pki_value_type(pk_type type) {
    return type > PK_TYPE_ROUTE ? PK_TYPE_NUMBER : type;
}

static uint64_t field_end(const pk_field *field) {
    return field->offset + (uint64_t)pki_type_size(field->type) * field->count;
}

/* Says what is wrong with the last of `fields`; null if nothing is. */
static const char *field_fault(const pk_field *fields, uint32_t index, uint32_t record_size) {
    const pk_field *field = &fields[index];
    if (!pki_is_identifier(field->name)) return "needs a name of letters, digits and underscores";
    if (!pki_type_size(field->type)) return "has no known type";
    if (field_end(field) > record_size) return "runs past the end of the struct";
    if (field->offset % field_types[field->type].alignment) return "is not aligned for its type";
    for (const pk_field *other = fields; other < field; other++) {
        if (pki_same_keyword(other->name, field->name)) return "is listed twice";
        if (other->offset < field_end(field) && field->offset < field_end(other))
            return "overlaps another field; is each one's type right?";
    }
    return NULL;
}

pk_status pki_table_copy(Arena *arena, const pk_table *table, pk_table *out, pk_error *error) {
    *out = (pk_table){.name = "", .field_stride = sizeof(pk_field)};
    if (!table) return PK_OK;
    const char *name = table->name ? table->name : "";
    if (table->size > PK_MAX_RECORD_SIZE || table->field_count > table->size)
        return pk_error_set(error, PK_ERROR_LIMIT, "table '%s': %u fields in %u bytes; the limit is %d bytes", name,
                            table->field_count, table->size, PK_MAX_RECORD_SIZE);
    if (table->field_count && (!table->fields || table->field_stride < offsetof(pk_field, initial)))
        return pk_error_set(error, PK_ERROR_ARGUMENT, "table '%s': its fields or their stride are missing", name);

    arena->failed = false;
    pk_field *fields = ARENA_NEW(arena, pk_field, table->field_count);
    for (uint32_t i = 0; fields && i < table->field_count; i++) {
        pk_field *field = &fields[i];
        pki_record_in(field, sizeof *field, table->fields, table->field_stride, i);
        field->count += !field->count;
        field->flags |= FIELD_UNCHECKED;
        const char *fault = field_fault(fields, i, table->size);
        if (fault)
            return pk_error_set(error, PK_ERROR_ARGUMENT, "table '%s': field '%s' %s", name,
                                field->name ? field->name : "", fault);
        const char **texts[] = {&field->name, &field->initial, &field->description, &field->section};
        for (uint32_t t = 0; t < PK_COUNT(texts); t++) *texts[t] = pki_arena_text(arena, *texts[t]);
        if (arena->failed) break;
    }
    *out = (pk_table){pki_arena_text(arena, name), fields, table->field_count, sizeof(pk_field), table->size, 0};
    return arena->failed ? pki_out_of_memory(error) : PK_OK;
}

const pk_field *pki_table_find(const pk_table *table, const char *name) {
    for (uint32_t i = 0; i < table->field_count; i++)
        if (pki_same_keyword(table->fields[i].name, name)) return &table->fields[i];
    return NULL;
}

void pki_nearest_offer_fields(Nearest *nearest, const pk_table *table) {
    for (uint32_t i = 0; i < table->field_count; i++) pki_nearest_offer(nearest, table->fields[i].name);
}

/* Fields are reached through memcpy: a host's struct may be packed more tightly than we would. */
#define FIELD_LOAD(T, destination)                                                                                     \
    do {                                                                                                               \
        T stored;                                                                                                      \
        memcpy(&stored, at, sizeof stored);                                                                            \
        (destination) = stored;                                                                                        \
    } while (0)

bool pki_field_get(const pk_field *field, const void *record, pk_value *out) {
    const uint8_t *at = (const uint8_t *)record + field->offset;
    bool present = true;
    *out = (pk_value){.type = pki_value_type(field->type)};
    switch (field->type) {
    case PK_TYPE_BOOL: out->number = *at != 0; break;
    case PK_TYPE_NUMBER: FIELD_LOAD(double, out->number); break;
    case PK_TYPE_FLOAT: FIELD_LOAD(float, out->number); break;
    case PK_TYPE_INT32: FIELD_LOAD(int32_t, out->number); break;
    case PK_TYPE_UINT32: FIELD_LOAD(uint32_t, out->number); break;
    case PK_TYPE_UINT16: FIELD_LOAD(uint16_t, out->number); break;
    case PK_TYPE_UINT8: out->number = *at; break;
    case PK_TYPE_INT64: FIELD_LOAD(int64_t, out->number); break;
    case PK_TYPE_UINT64: FIELD_LOAD(uint64_t, out->number); break;
    case PK_TYPE_POSITION:
        FIELD_LOAD(pk_vec3, out->position);
        present = isfinite(out->position.x) && isfinite(out->position.y) && isfinite(out->position.z);
        break;
    case PK_TYPE_AGENT:
    case PK_TYPE_LINK:
        FIELD_LOAD(uint64_t, out->id);
        present = out->id != 0;
        break;
    default: FIELD_LOAD(pk_name, out->id); present = out->id || field->type == PK_TYPE_NAME;
    }
    if (!present) *out = (pk_value){.type = PK_TYPE_NONE};
    return present;
}

#define FIELD_STORE(T, source)                                                                                         \
    do {                                                                                                               \
        T stored = (T)(source);                                                                                        \
        memcpy(at, &stored, sizeof stored);                                                                            \
    } while (0)

static int64_t field_whole(pk_type type, double number) {
    double min = field_types[type].min, max = field_types[type].max;
    return isnan(number) ? 0 : (int64_t)floor((number < min ? min : number > max ? max : number) + 0.5);
}

void pki_field_set(const pk_field *field, void *record, const pk_value *value) {
    const pk_value absent = {PK_TYPE_NONE, {NAN, NAN, NAN}, NAN, 0};
    uint8_t *at = (uint8_t *)record + field->offset;
    if (value->type == PK_TYPE_NONE) value = &absent;
    switch (field->type) {
    case PK_TYPE_BOOL: *at = value->number != 0 && !isnan(value->number); break;
    case PK_TYPE_NUMBER: FIELD_STORE(double, value->number); break;
    case PK_TYPE_FLOAT: FIELD_STORE(float, value->number); break;
    case PK_TYPE_INT32:
    case PK_TYPE_UINT32: FIELD_STORE(uint32_t, field_whole(field->type, value->number)); break;
    case PK_TYPE_UINT16: FIELD_STORE(uint16_t, field_whole(field->type, value->number)); break;
    case PK_TYPE_UINT8: *at = (uint8_t)field_whole(field->type, value->number); break;
    case PK_TYPE_INT64:
    case PK_TYPE_UINT64: FIELD_STORE(int64_t, field_whole(field->type, value->number)); break;
    case PK_TYPE_POSITION: memcpy(at, &value->position, sizeof value->position); break;
    case PK_TYPE_AGENT:
    case PK_TYPE_LINK: FIELD_STORE(uint64_t, value->id); break;
    default: FIELD_STORE(pk_name, value->id);
    }
}
