#include "encoding.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_high_surrogate(uint32_t code) {
    return code >= 0xD800 && code < 0xDC00;
}

static bool is_low_surrogate(uint32_t code) {
    return code >= 0xDC00 && code < 0xE000;
}

static uint32_t join_surrogates(uint32_t high, uint32_t low) {
    return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
}

static size_t put_utf8(char *out, uint32_t code) {
    static const uint8_t leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    size_t extra = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    for (size_t i = extra; i > 0; i--, code >>= 6) out[i] = (char)(0x80 | (code & 0x3F));
    out[0] = (char)(leads[extra] | code);
    return extra + 1;
}

/* A lone surrogate or half a unit comes out as invalid UTF-8, which the reader then reports in its place. */
static size_t from_utf16(const uint8_t *bytes, size_t size, size_t high_byte, char *out) {
    size_t length = 0;
    for (size_t i = 0; i + 1 < size; i += 2) {
        uint32_t code = (uint32_t)bytes[i + high_byte] << 8 | bytes[i + 1 - high_byte];
        uint32_t next = i + 3 < size ? (uint32_t)bytes[i + 2 + high_byte] << 8 | bytes[i + 3 - high_byte] : 0;
        if (is_high_surrogate(code) && is_low_surrogate(next)) {
            code = join_surrogates(code, next);
            i += 2;
        }
        length += put_utf8(out + length, code);
    }
    if (size % 2) out[length++] = '\xFF';
    return length;
}

static size_t without_last_blanks(const char *text, size_t length) {
    while (length && (text[length - 1] == ' ' || text[length - 1] == '\t')) length--;
    return length;
}

/* `out` may be `text`. */
static size_t clean_lines(const char *text, size_t size, char *out) {
    size_t length = 0, i = 0;
    while (size - i >= 3 && memcmp(text + i, "\xEF\xBB\xBF", 3) == 0) i += 3;
    for (; i < size; i++) {
        char c = text[i];
        if (c == '\r' && i + 1 < size && text[i + 1] == '\n') continue;
        if (c == '\r' || c == '\n') length = without_last_blanks(out, length);
        out[length++] = c == '\r' ? '\n' : c;
    }
    return without_last_blanks(out, length);
}

char *pki_text_clean(const char *bytes, size_t size, size_t *clean_size) {
    /* UTF-16 shows by its mark, or by the zero bytes of two ASCII characters. */
    bool marked = size >= 2, long_enough = size >= 4;
    bool little = (marked && memcmp(bytes, "\xFF\xFE", 2) == 0) ||
                  (long_enough && bytes[0] && !bytes[1] && bytes[2] && !bytes[3]);
    bool big = (marked && memcmp(bytes, "\xFE\xFF", 2) == 0) ||
               (long_enough && !bytes[0] && bytes[1] && !bytes[2] && bytes[3]);
    char *out = malloc(size + (little || big ? size / 2 : 0) + 2);
    if (!out) return NULL;
    if (little || big) {
        size = from_utf16((const uint8_t *)bytes, size, little, out);
        bytes = out;
    }
    *clean_size = clean_lines(bytes, size, out);
    out[*clean_size] = 0;
    return out;
}

/* The code of a "\uXXXX" escape, or zero. */
static uint32_t escaped_code(const char *text) {
    char digits[5] = "";
    if (text[0] != '\\' || text[1] != 'u' || strspn(text + 2, "0123456789abcdefABCDEF") < 4) return 0;
    memcpy(digits, text + 2, 4);
    return (uint32_t)strtoul(digits, NULL, 16);
}

/* JSON escapes a character past U+FFFF as two halves, YAML as one. */
static size_t join_escapes(char *text, size_t size) {
    size_t length = 0;
    for (size_t i = 0; i < size;) {
        uint32_t code = escaped_code(text + i);
        if (is_high_surrogate(code) && is_low_surrogate(escaped_code(text + i + 6))) {
            unsigned joined = join_surrogates(code, escaped_code(text + i + 6));
            length += (size_t)snprintf(text + length, 11, "\\U%08X", joined);
            i += 12;
            continue;
        }
        if (text[i] == '\\' && i + 1 < size) text[length++] = text[i++];
        text[length++] = text[i++];
    }
    text[length] = 0;
    return length;
}

/* A row of a grid also starts with '#', but has no words in it. */
static bool is_comment(const char *line) {
    char after = line[strspn(line, "#.=")];
    return line[0] == '#' && after != '\n' && after != 0;
}

static void untab_comments(char *text) {
    for (char *line = text; line; line = strchr(line, '\n')) {
        line += *line == '\n';
        size_t indent = strspn(line, " \t");
        if (is_comment(line + indent)) memset(line, ' ', indent);
    }
}

size_t pki_text_respell(char *text, size_t size) {
    untab_comments(text);
    size_t start = strspn(text, " \t\n");
    if (text[start] != '{') return size;
    for (size_t i = 0; i < start; i++) text[i] = text[i] == '\t' ? ' ' : text[i];
    return join_escapes(text, size);
}

static int lower_case(int c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

const char *pki_skip_keyword(const char *text, const char *keyword) {
    for (; *keyword; text++, keyword++) {
        if (lower_case(*text) != lower_case(*keyword)) return NULL;
    }
    return text;
}

bool pki_is_keyword(const char *text, const char *keyword) {
    const char *rest = pki_skip_keyword(text, keyword);
    return rest && !*rest;
}

bool pki_is_null_word(const char *text) {
    return !*text || strcmp(text, "~") == 0 || pki_is_keyword(text, "null");
}
