/* Texts as people type them. */
#ifndef PKI_BASE_TEXT_H
#define PKI_BASE_TEXT_H

#include "base/platform.h"

/* Equal but for the case of ASCII letters. */
bool pki_same_keyword(const char *a, const char *b);
/* Letters, digits, underscores and anything beyond ASCII. */
bool pki_is_name_char(char c);
bool pki_is_identifier(const char *text);
const char *pki_skip_space(const char *text);
/* A short text that reads back as the same float. */
void pki_text_from_float(float number, char out[32]);
/* Reads an unsigned decimal number and returns where it ends, or null if there is none. */
const char *pki_scan_number(const char *text, double *out);

/* The search for the right name that is nearest to a wrong one. Start with {.wrong = text}. */
typedef struct Nearest {
    const char *wrong;
    const char *best; /* null while nothing is near */
    uint32_t distance;
} Nearest;

void pki_nearest_offer(Nearest *nearest, const char *name);
/* "; did you mean 'x'?" or nothing, in a buffer of the caller's. */
const char *pki_nearest_hint(const Nearest *nearest, char hint[160]);

#endif
