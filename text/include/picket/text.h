/* libpicket-text: asset files (YAML, so JSON too) to and from a pk_assets document. It needs libyaml alone, so a game
 * can link it to reload its brains while it runs. Its own memory comes from libc. */
#ifndef PICKET_TEXT_H
#define PICKET_TEXT_H

#include "picket/assets.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Bytes in one asset file. */
#define PK_MAX_TEXT_SIZE 33554432
/* Lists and maps within one another, through aliases too. */
#define PK_MAX_TEXT_DEPTH 512
/* Items that the aliases of one file stand for, all together. */
#define PK_MAX_ALIASED_ITEMS 2000000
#define PK_MAX_INCLUDE_DEPTH 32
/* Files that one asset file includes, directly or not. */
#define PK_MAX_INCLUDES 4096
/* Bytes in a path, with its zero. */
#define PK_MAX_PATH 4096

/* Where files come from, and which were asked for. Wherever one is taken, null means "the disk, unrecorded". */
typedef struct pk_files pk_files;

/* Loading. The file is laid over what `assets` holds, after the files that it includes (see pk_assets_merge). Whatever
 * is wrong, a missing file too, becomes a problem of the assets, and the result is pk_assets_status. */

/* `path` may be "stock:NAME". */
PK_API pk_status pk_text_load(pk_assets *assets, const char *path);
PK_API pk_status pk_text_load_from(pk_assets *assets, const char *path, pk_files *files);
/* From memory. `name` is the file that messages name, and that includes are relative to. */
PK_API pk_status pk_text_parse(pk_assets *assets, const char *name, const char *text, size_t size);
/* One value, such as "[1, 2]", which needs no version and is put nowhere. No item if it has problems. */
PK_API pk_item pk_text_parse_item(pk_assets *assets, const char *name, const char *text, size_t size);

/* Writes an item, such as the root, as YAML that reads back the same. `size` counts the zero that ends it. */
PK_API pk_status pk_text_write(const pk_assets *assets, pk_item item, char *buffer, size_t capacity, size_t *size);

/* The stock files, which are built into the library, by name in alphabetical order. Their texts last for ever. */

PK_API uint32_t pk_stock_count(void);
/* Without "stock:". Null past the end. */
PK_API const char *pk_stock_name_at(uint32_t index);
/* The folder that it is filed under, such as "brains". Null past the end. */
PK_API const char *pk_stock_folder_at(uint32_t index);
/* `name` may start with "stock:". Null if there is none. */
PK_API const char *pk_stock_get_text(const char *name);

/* Files. */

/* Returns true to supply the file's bytes, which are copied at once, or false to leave it to the disk. */
typedef bool (*pk_file_fn)(void *user, const char *path, const void **data, size_t *size);

/* `supply` may be null. Null if out of memory. */
PK_API pk_files *pk_files_create(pk_file_fn supply, void *user);
PK_API void pk_files_destroy(pk_files *files);
/* Every path that was asked for, once, in order, even if it could not be read. Stock files are not among them. */
PK_API uint32_t pk_files_count(const pk_files *files);
/* Lasts as long as `files`. Null past the end. */
PK_API const char *pk_files_path_at(const pk_files *files, uint32_t index);
/* Whether any of them was written, made or removed on the disk since it was asked for. */
PK_API bool pk_files_changed(const pk_files *files);

/* Reads a regular file of at most `limit` bytes. A zero follows them, which `size` does not count. The caller passes
 * `data` to pk_files_release. */
PK_API pk_status pk_files_read(pk_files *files, const char *path, size_t limit, char **data, size_t *size,
                               pk_error *error);
/* The same, with no byte-order mark, "\n" for line ends and no spaces before them. UTF-16 with a byte-order mark is
 * converted to UTF-8. */
PK_API pk_status pk_files_read_text(pk_files *files, const char *path, size_t limit, char **data, size_t *size,
                                    pk_error *error);
PK_API void pk_files_release(char *data);
/* `path` as seen from the folder of `file`, which may be null or the place of an item (pk_item_get_place). Either
 * slash separates folders. A path that starts with a slash, a drive or a root such as res:// stays as it is.
 * PK_ERROR_LIMIT if it is too long. */
PK_API pk_status pk_files_resolve(const char *file, const char *path, char out[PK_MAX_PATH]);

#ifdef __cplusplus
}
#endif
#endif
