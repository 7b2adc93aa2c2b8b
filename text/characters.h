/* Line ends, byte-order marks and letter case. */
#ifndef PKI_TEXT_CHARACTERS_H
#define PKI_TEXT_CHARACTERS_H

#include "picket/base.h"

/* A terminated copy with no byte-order mark and "\n" for line ends. Marked UTF-16 is converted to UTF-8, and any other
 * bytes pass through. PK_ERROR_FORMAT for broken UTF-16. The caller frees `*text`. */
pk_status pki_text_decode(const char *bytes, size_t size, char **text, size_t *text_size);
/* Removes the spaces and tabs at the end of each line, in place. Returns the new size. */
size_t pki_text_trim_lines(char *text, size_t size);

/* What follows `keyword` at the start of `text`, in any letter case, or null. */
const char *pki_skip_keyword(const char *text, const char *keyword);
bool pki_is_keyword(const char *text, const char *keyword);
/* Whether YAML reads this, unquoted, as no value. */
bool pki_is_null_word(const char *text);

#endif
