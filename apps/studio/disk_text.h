/* An asset file as the page edits it: in UTF-8, whether the disk has that or UTF-16 with a byte-order mark. */
#ifndef APPS_STUDIO_DISK_TEXT_H
#define APPS_STUDIO_DISK_TEXT_H

#include "studio/unsaved.h"

typedef struct DiskText {
    json_t *text;              /* a string, with its mark and its line ends; null if it cannot be read */
    const char *encoding;      /* iconv's name for it */
    char version[DIGEST_SIZE]; /* of its bytes; empty if there are none to be had */
    pk_error fault;            /* why it may not be saved; its message is empty if it may */
} DiskText;

/* A missing file has no text and no fault. The caller frees `text`. */
DiskText disk_text_read(const char *path);
pk_status disk_text_write(const char *path, const char *encoding, const json_t *text, pk_error *error);

#endif
