/* Text as editors save it, made plain. */
#ifndef PKI_TEXT_ENCODING_H
#define PKI_TEXT_ENCODING_H

#include "picket/base.h"

/* A copy in UTF-8 with no byte-order mark, "\n" for line ends, no blanks before them and a zero after it. Lines and
 * columns stay as an editor shows them. The caller frees it. Null if out of memory. */
char *pki_text_clean(const char *bytes, size_t size, size_t *clean_size);
/* Respells, in place, what JSON or an editor allows and libyaml does not. Returns the new size. */
size_t pki_text_respell(char *text, size_t size);

/* What follows `keyword` at the start of `text`, in any letter case, or null. */
const char *pki_skip_keyword(const char *text, const char *keyword);
bool pki_is_keyword(const char *text, const char *keyword);
/* Whether YAML reads this, unquoted, as no value. */
bool pki_is_null_word(const char *text);

#endif
