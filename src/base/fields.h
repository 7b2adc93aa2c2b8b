/* Field tables: checking a host's, and keeping a copy. */
#ifndef PKI_BASE_FIELDS_H
#define PKI_BASE_FIELDS_H

#include "base/memory.h"
#include "base/text.h"

/* On fields that hold a host's or a designer's values, which may be anything. Without it, a load refuses floats and
 * doubles that are not finite, positions out of bounds, and 64-bit signed integers (times) past TIME_NEVER. */
#define FIELD_UNCHECKED 0x100u
/* Of the first argument of a built-in node: if what is written there is a number, it is the second argument. */
#define FIELD_OR_NUMBER 0x400u

/* Bytes in memory; zero for a type that cannot be stored. */
uint32_t pki_type_size(pk_type type);
/* The type that an expression sees: PK_TYPE_NUMBER for every way to store a number. */
pk_type pki_value_type(pk_type type);

/* Checks a host's table and copies it into `arena`, with our own stride and FIELD_UNCHECKED on every field. A null
 * table gives an empty one. */
pk_status pki_table_copy(Arena *arena, const pk_table *table, pk_table *out, pk_error *error);
/* In any letter case; null if there is none. */
const pk_field *pki_table_find(const pk_table *table, const char *name);
void pki_nearest_offer_fields(Nearest *nearest, const pk_table *table);

/* A field as a value, with no change of axes. False, and a type of PK_TYPE_NONE, if it is absent. */
bool pki_field_get(const pk_field *field, const void *record, pk_value *out);
/* Integers are rounded and clamped. A value of PK_TYPE_NONE stores "absent": NaN in a float or a position, else 0. */
void pki_field_set(const pk_field *field, void *record, const pk_value *value);

#endif
