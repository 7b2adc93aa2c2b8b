#include "characters.h"

#include <stdlib.h>
#include <string.h>
#ifdef _WIN32
#include <windows.h>
#else
#include <iconv.h>
#endif

/* `bytes` starts with its mark, which is dropped. `out` has room for twice `size`. Returns SIZE_MAX on failure. */
static size_t from_utf16(const char *bytes, size_t size, char *out) {
#ifdef _WIN32
    wchar_t *wide = size % 2 ? NULL : malloc(size);
    if (!wide) return SIZE_MAX;
    memcpy(wide, bytes, size);
    if (wide[0] != 0xFEFF) _swab((char *)bytes, (char *)wide, (int)size);
    int units = (int)(size / 2 - 1);
    int length = WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, wide + 1, units, out, 3 * units, NULL, NULL);
    free(wide);
    return length || !units ? (size_t)length : SIZE_MAX;
#else
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) return SIZE_MAX;
    char *in = (char *)bytes, *end = out;
    size_t room = 2 * size, converted = iconv(converter, &in, &size, &end, &room);
    iconv_close(converter);
    return converted == SIZE_MAX ? SIZE_MAX : (size_t)(end - out);
#endif
}

pk_status pki_text_decode(const char *bytes, size_t size, char **text, size_t *text_size) {
    bool utf16 = size >= 2 && (memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0);
    char *out = *text = calloc(size + 1, utf16 ? 2 : 1);
    if (!out) return PK_ERROR_MEMORY;
    if (utf16) {
        size = from_utf16(bytes, size, out);
        bytes = out;
    }
    if (size == SIZE_MAX) {
        free(out);
        *text = NULL;
        return PK_ERROR_FORMAT;
    }
    size_t length = 0;
    for (size_t i = size >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0; i < size; i++) {
        if (bytes[i] != '\r')
            out[length++] = bytes[i];
        else if (i + 1 == size || bytes[i + 1] != '\n')
            out[length++] = '\n';
    }
    out[ *text_size = length] = 0;
    return PK_OK;
}

size_t pki_text_trim_lines(char *text, size_t size) {
    size_t length = 0;
    for (size_t i = 0; i <= size; i++) {
        bool ends_line = i == size || text[i] == '\n';
        while (ends_line && length && (text[length - 1] == ' ' || text[length - 1] == '\t')) length--;
        text[length++] = text[i];
    }
    return length - 1;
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
