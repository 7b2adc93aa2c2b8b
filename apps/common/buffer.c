#include "common/buffer.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void *resize_or_exit(void *block, size_t count, size_t item_size) {
    void *resized = count < SIZE_MAX / item_size ? realloc(block, count ? count * item_size : 1) : NULL;
    if (resized) return resized;
    fputs("picket: out of memory\n", stderr);
    exit(2);
}

void *allocate_or_exit(size_t count, size_t item_size) {
    return memset(resize_or_exit(NULL, count, item_size), 0, count * item_size);
}

char *copy_or_exit(const char *text) {
    return text ? memcpy(resize_or_exit(NULL, strlen(text) + 1, 1), text, strlen(text) + 1) : NULL;
}

void buffer_free(Buffer *buffer) {
    free(buffer->text);
    *buffer = (Buffer){0};
}

void buffer_clear(Buffer *buffer) {
    buffer->size = 0;
    if (buffer->text) buffer->text[0] = 0;
}

/* Returns where the new bytes go. */
static char *extend(Buffer *buffer, size_t size) {
    if (buffer->size + size >= buffer->capacity) {
        buffer->capacity = 2 * buffer->capacity + size + 64;
        buffer->text = resize_or_exit(buffer->text, buffer->capacity, 1);
    }
    buffer->size += size;
    buffer->text[buffer->size] = 0;
    return buffer->text + buffer->size - size;
}

void buffer_add_bytes(Buffer *buffer, const void *bytes, size_t size) {
    char *end = extend(buffer, size);
    if (size) memcpy(end, bytes, size);
}

void buffer_add(Buffer *buffer, const char *text) {
    buffer_add_bytes(buffer, text, strlen(text));
}

void buffer_format(Buffer *buffer, const char *format, ...) {
    va_list measure, write;
    va_start(measure, format);
    va_copy(write, measure);
    int size = vsnprintf(NULL, 0, format, measure);
    if (size >= 0) vsnprintf(extend(buffer, (size_t)size), (size_t)size + 1, format, write);
    va_end(write);
    va_end(measure);
}

/* Never "-0.0". */
static double tenths(float number) {
    return fabsf(number) < 0.05f ? 0 : number;
}

void buffer_add_position(Buffer *buffer, pk_vec3 position, bool brief) {
    buffer_format(buffer, "[%.1f, ", tenths(position.x));
    if (!brief || tenths(position.y) != 0) buffer_format(buffer, "%.1f, ", tenths(position.y));
    buffer_format(buffer, "%.1f]", tenths(position.z));
}

void buffer_flush(Buffer *buffer, FILE *stream) {
    if (buffer->size) fwrite(buffer->text, 1, buffer->size, stream);
    buffer_clear(buffer);
}

size_t decode_utf8(const char *text, uint32_t *code) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code = bytes[0];
    if (*code < 0x80) return 1;
    if (*code < 0xc0 || *code > 0xf4) return 0;
    size_t size = *code < 0xe0 ? 2 : *code < 0xf0 ? 3 : 4;
    *code &= 0x7fu >> size;
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80) return 0;
        *code = *code << 6 | (bytes[i] & 0x3f);
    }
    bool surrogate = *code >= 0xd800 && *code < 0xe000;
    return *code < least[size] || *code > 0x10ffff || surrogate ? 0 : size;
}

/* The last two ranges break lines or reverse the text after them. */
bool is_control_character(uint32_t code) {
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

void buffer_add_safe(Buffer *buffer, const char *text) {
    extend(buffer, 0);
    while (*text) {
        uint32_t code;
        size_t size = decode_utf8(text, &code);
        if (size && !is_control_character(code))
            buffer_add_bytes(buffer, text, size);
        else if (size > 1)
            buffer_format(buffer, "\\u%04x", code);
        else if (*text == '\n')
            buffer_add(buffer, "\\n");
        else
            buffer_format(buffer, "\\x%02x", (unsigned char)*text);
        text += size ? size : 1;
    }
}
