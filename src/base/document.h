/* What the core needs of pk_assets beyond the public calls. */
#ifndef PKI_BASE_DOCUMENT_H
#define PKI_BASE_DOCUMENT_H

#include "base/bytes.h"
#include "base/text.h"
#include "picket/assets.h"

/* Reports "unknown <what> '<nearest->wrong>'", with the hint. */
void pki_report_unknown(pk_assets *assets, pk_item at, const char *what, const Nearest *nearest);
/* The key itself that pk_item_get would match, for reporting at. */
pk_item pki_item_keyword(const pk_assets *assets, pk_item map, const char *keyword);
/* Offers each key of a map. */
void pki_nearest_offer_keys(Nearest *nearest, const pk_assets *assets, pk_item map);
/* Remembers a builder's failure, as a problem too, and returns no item. */
pk_item pki_assets_fail(pk_assets *assets, const pk_error *error);
/* How many problems were reported, repeats and dropped ones included: compare it before and after reading. */
uint32_t pki_assets_report_count(const pk_assets *assets);
/* "a list", "a map", "nothing" or the quoted text, for "expected ..., found %s". */
const char *pki_item_describe(const pk_assets *assets, pk_item item, char text[80]);
/* The definition of `name` in a top-level section. If there is none, that is reported at `at`, with a hint. */
pk_item pki_item_definition(pk_assets *assets, pk_item at, const char *section, const char *name);
/* The right keys of a map, for a message about a wrong one. Start with {.nearest.wrong = text}. */
typedef struct KeyChoices {
    Nearest nearest;
    char list[280];
} KeyChoices;

void pki_key_choices_offer(KeyChoices *choices, const char *name);
/* Reports key `agent_index` of a map as unknown in `owner`, with the likeliest cause. */
void pki_report_unknown_key(pk_assets *assets, pk_item map, uint32_t index, const char *owner,
                            const KeyChoices *choices);
/* Copies word `agent_index` of "a|b|c". False past the last. */
bool pki_nth_word(const char *words, uint32_t index, char word[48]);
/* Reports the keys of a map that are repeated, or are in none of the schemas (which may be null) nor in `others`. */
bool pki_item_check_keys(pk_assets *assets, pk_item map, const char *owner, const pk_schema *const *schemas,
                         uint32_t schema_count, const char *const *others, uint32_t other_count);
/* Like pk_item_read, but ignores keys that the schema lacks: for maps that several schemas share. */
bool pki_item_read_part(pk_assets *assets, pk_item map, const pk_schema *schema, void *out);

/* Refuses a document that contains itself, nests too deep, or is too large with shared items counted at each use. */
pk_status pki_assets_check_shape(const pk_assets *assets, const pk_allocator *allocator, pk_error *error);
/* A number, written as briefly as a float allows. */
pk_item pki_item_float(pk_assets *assets, float number);

/* The whole document with its places, for packs and recordings. */
void pki_assets_write(const pk_assets *assets, Writer *writer);
pk_status pki_assets_read(Reader *reader, const pk_allocator *allocator, pk_assets **out, pk_error *error);

#endif
