#include "base/text.h"

#include "base/maths.h"
#include "picket/assets.h"

#include <stdio.h>
#include <stdlib.h>

static int ascii_lower(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static bool is_decimal_digit(char c) {
    return c >= '0' && c <= '9';
}

bool pki_same_keyword(const char *a, const char *b) {
    while (*a && ascii_lower(*a) == ascii_lower(*b)) a++, b++;
    return !*a && !*b;
}

bool pki_is_name_char(char c) {
    return is_decimal_digit(c) || c == '_' || (ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z') || (c & 0x80);
}

bool pki_is_identifier(const char *text) {
    if (!text || !*text || is_decimal_digit(*text)) return false;
    while (pki_is_name_char(*text)) text++;
    return !*text;
}

const char *pki_skip_space(const char *text) {
    while (*text == ' ' || *text == '\t' || *text == '\n' || *text == '\r') text++;
    return text;
}

static const char *scan_exponent(const char *text, int *exponent) {
    if (ascii_lower(*text) != 'e') return text;
    const char *at = text + 1 + (text[1] == '-' || text[1] == '+');
    if (!is_decimal_digit(*at)) return text;
    int size = 0;
    for (; is_decimal_digit(*at); at++)
        if (size < 100000) size = size * 10 + (*at - '0');
    *exponent += text[1] == '-' ? -size : size;
    return at;
}

const char *pki_scan_number(const char *text, double *out) {
    if (!is_decimal_digit(text[*text == '.'])) return NULL;
    /* strtod rounds correctly everywhere, and without a decimal point the locale has no say. */
    enum {
        MOST_DIGITS = 40
    };
    char digits[MOST_DIGITS + 16] = "0";
    int count = 1, exponent = 0;
    for (bool fraction = false; is_decimal_digit(*text) || (*text == '.' && !fraction); text++) {
        if (*text == '.') {
            fraction = true;
            continue;
        }
        bool dropped = count == MOST_DIGITS;
        if (!dropped && (count > 1 || *text != '0')) digits[count++] = *text;
        if (abs(exponent) < 100000) exponent += dropped - fraction;
    }
    text = scan_exponent(text, &exponent);
    snprintf(digits + count, 16, "e%d", exponent);
    *out = strtod(digits, NULL);
    return text;
}

bool pk_number_parse(const char *text, double *out) {
    if (!text || !out) return false;
    text = pki_skip_space(text);
    double size;
    const char *end = pki_scan_number(text + (*text == '-' || *text == '+'), &size);
    if (!end || *pki_skip_space(end) || isinf(size)) return false;
    *out = *text == '-' ? 0 - size : size;
    return true;
}

static void format_shortest(double number, bool as_float, char out[32]) {
    for (int digits = as_float ? 6 : 15; digits <= 17; digits++) {
        char local[48], *to = out;
        snprintf(local, sizeof local, "%.*g", digits, number);
        /* Whatever the locale has for a decimal point becomes a full stop. */
        for (const char *from = local; *from; from++)
            if (!(*from & 0x80) && *from != ',')
                *to++ = *from;
            else if (to[-1] != '.')
                *to++ = '.';
        *to = 0;
        double back;
        if (!pk_number_parse(out, &back) || (as_float ? (float)back : back) == number) return;
    }
}

void pk_number_format(double number, char out[32]) {
    if (out) format_shortest(number, false, out);
}

void pki_text_from_float(float number, char out[32]) {
    format_shortest(number, true, out);
}

enum {
    LONGEST_COMPARED = 64
};

/* The edit distance, ignoring case: each insertion, deletion, change or swap of neighbouring letters counts one. */
static uint32_t edit_distance(const char *a, uint32_t a_size, const char *b, uint32_t b_size) {
    uint32_t rows[3][LONGEST_COMPARED + 1];
    for (uint32_t j = 0; j <= b_size; j++) rows[0][j] = j;
    for (uint32_t i = 1; i <= a_size; i++) {
        uint32_t *row = rows[i % 3], *last = rows[(i + 2) % 3], *before_last = rows[(i + 1) % 3];
        row[0] = i;
        for (uint32_t j = 1; j <= b_size; j++) {
            uint32_t change = last[j - 1] + (ascii_lower(a[i - 1]) != ascii_lower(b[j - 1]));
            row[j] = pki_min_u32(change, pki_min_u32(last[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = pki_min_u32(row[j], before_last[j - 2] + 1);
        }
    }
    return rows[a_size % 3][b_size];
}

void pki_nearest_offer(Nearest *nearest, const char *name) {
    if (!name || !*name || !nearest->wrong) return;
    size_t wrong_size = strlen(nearest->wrong), size = strlen(name);
    if (wrong_size > LONGEST_COMPARED || size > LONGEST_COMPARED) return;
    uint32_t distance = edit_distance(nearest->wrong, (uint32_t)wrong_size, name, (uint32_t)size);
    size_t shorter = wrong_size < size ? wrong_size : size, longer = wrong_size + size - shorter;
    bool is_part = shorter >= 3 && (strstr(name, nearest->wrong) || strstr(nearest->wrong, name));
    bool near = distance < longer && (distance <= longer / 3 + 1 || is_part);
    if (near && (!nearest->best || distance < nearest->distance)) *nearest = (Nearest){nearest->wrong, name, distance};
}

const char *pki_nearest_hint(const Nearest *nearest, char hint[160]) {
    if (!nearest->best) return "";
    snprintf(hint, 160, "; did you mean '%s'?", nearest->best);
    return hint;
}
