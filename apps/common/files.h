/* Whole files. Errors name the file and the cause. */
#ifndef APPS_COMMON_FILES_H
#define APPS_COMMON_FILES_H

#include "common/buffer.h"

#define MAX_FILE_BYTES ((size_t)1 << 30)

/* Appends the file to `out`. "-" is standard input. */
pk_status file_read(const char *path, Buffer *out, pk_error *error);
/* As pk_files_read_text, but it reads pipes too, and "-" is standard input. Pass `text` to pk_files_release. */
pk_status file_read_text(const char *path, size_t limit, char **text, size_t *size, pk_error *error);
/* Reads the first bytes of a regular file, and returns how many. A pipe gives none, since its reader would lose them.
 */
size_t file_peek(const char *path, void *out, size_t capacity);
/* Replaces the file atomically, keeping its permissions and any link to it. A pipe or a device is written in place. */
pk_status file_replace(const char *path, const void *bytes, size_t size, pk_error *error);
/* Says before long work whether file_replace is bound to fail, or would overwrite `input`, which may be null. */
pk_status file_check_output(const char *path, const char *input, pk_error *error);
/* Whether two paths lead to one file, which need not exist yet. */
bool file_is_same(const char *a, const char *b);
/* In any letter case; `extension` includes the dot. */
bool file_has_extension(const char *path, const char *extension);

#endif
