/* Checks an OBJ file and rewrites it for Assimp, which on its own:
 * - skips an indented line, or a vertex with a bad or missing coordinate, and so renumbers all later vertices
 * - skips a number that starts with its point, a vertex with a colour and an alpha, and "V" and "F" in capitals
 * - counts the indices "01" and "+1" twice, and divides a position by its fourth number
 * - fails on a comment after a vertex, and names no line in any error
 * - takes cubic time on a face with many corners, and builds every face before a limit can be checked */
#ifndef PKI_BAKE_OBJ_TEXT_H
#define PKI_BAKE_OBJ_TEXT_H

#include "common.h"

/* Gives only the file's vertices and faces, or nothing if it has no faces.
 * The caller frees `data`, whatever the result. */
pk_status pki_obj_read(pk_files *files, const char *path, char **data, size_t *size, pk_error *error);

#endif
