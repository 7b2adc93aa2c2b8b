/* A growing text, with terminal-safe forms of users' words. */
#ifndef APPS_COMMON_BUFFER_H
#define APPS_COMMON_BUFFER_H

#include "picket/base.h"

#include <stdio.h>

/* Starts zeroed. Running out of memory ends the program. */
typedef struct Buffer {
    char *text; /* null until something is added, then always terminated */
    size_t size, capacity;
} Buffer;

/* realloc for `count` items, which ends the program if it fails. */
void *resize_or_exit(void *block, size_t count, size_t item_size);
/* Zeroed. */
void *allocate_or_exit(size_t count, size_t item_size);
/* Null stays null. */
char *copy_or_exit(const char *text);

void buffer_free(Buffer *buffer);
void buffer_clear(Buffer *buffer);
void buffer_add_bytes(Buffer *buffer, const void *bytes, size_t size);
void buffer_add(Buffer *buffer, const char *text);
void buffer_format(Buffer *buffer, const char *format, ...) PK_PRINTF(2, 3);
/* Control characters and broken UTF-8 become escapes such as \x1b, so that a terminal shows them. */
void buffer_add_safe(Buffer *buffer, const char *text);
/* To a tenth, as [x, y, z]; or if `brief` and y is zero, as [x, z]. */
void buffer_add_position(Buffer *buffer, pk_vec3 position, bool brief);
/* Writes it and clears it. */
void buffer_flush(Buffer *buffer, FILE *stream);

/* The size of the character at `text`, or zero if it is not well-formed UTF-8. */
size_t decode_utf8(const char *text, uint32_t *code);
bool is_control_character(uint32_t code);

#endif
