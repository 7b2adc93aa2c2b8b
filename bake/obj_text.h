/* An OBJ file, checked and tidied before Assimp sees it. Assimp names no lines in its errors, and silently skips or
 * misreads some that people write by hand. */
#ifndef PKI_BAKE_OBJ_TEXT_H
#define PKI_BAKE_OBJ_TEXT_H

#include "common.h"

/* Gives the lines of the file's vertices and faces alone. The caller frees `data`, whatever the result. */
pk_status pki_obj_read(pk_files *files, const char *path, char **data, size_t *size, pk_error *error);

#endif
