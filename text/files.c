#include "picket/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#ifdef _WIN32
#include <windows.h>
#endif

#include "characters.h"
#include "stock.h"

/* What changes when a file does. All zero for one that is missing. */
typedef struct Stamp {
    int64_t seconds, nanoseconds, size, inode;
} Stamp;

typedef struct AskedFile {
    char *path;
    Stamp stamp;
} AskedFile;

struct pk_files {
    pk_file_fn supply;
    void *user;
    AskedFile *asked;
    uint32_t count, capacity;
};

#ifdef _WIN32
/* Paths are UTF-8, but Windows reads narrow ones in a legacy code page. */
typedef struct _stat64 FileStatus;

static bool widen(const char *path, wchar_t wide[PK_MAX_PATH]) {
    errno = EILSEQ;
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide, PK_MAX_PATH) > 0;
}

static int status_of(const char *path, FileStatus *status) {
    wchar_t wide[PK_MAX_PATH];
    return widen(path, wide) ? _wstat64(wide, status) : -1;
}

static FILE *open_to_read(const char *path) {
    wchar_t wide[PK_MAX_PATH];
    return widen(path, wide) ? _wfopen(wide, L"rb") : NULL;
}
#else
typedef struct stat FileStatus;

static int status_of(const char *path, FileStatus *status) {
    return stat(path, status);
}

static FILE *open_to_read(const char *path) {
    return fopen(path, "rb");
}
#endif

static Stamp stamp_of(const char *path) {
    FileStatus status;
    if (status_of(path, &status) != 0) return (Stamp){0};
    Stamp stamp = {status.st_mtime, 0, status.st_size, (int64_t)status.st_ino};
#if defined(__APPLE__)
    stamp.nanoseconds = status.st_mtimespec.tv_nsec;
#elif !defined(_WIN32)
    stamp.nanoseconds = status.st_mtim.tv_nsec;
#endif
    return stamp;
}

pk_files *pk_files_create(pk_file_fn supply, void *user) {
    pk_files *files = malloc(sizeof *files);
    if (files) *files = (pk_files){.supply = supply, .user = user};
    return files;
}

void pk_files_destroy(pk_files *files) {
    if (!files) return;
    for (uint32_t i = 0; i < files->count; i++) free(files->asked[i].path);
    free(files->asked);
    free(files);
}

uint32_t pk_files_count(const pk_files *files) {
    return files ? files->count : 0;
}

const char *pk_files_path_at(const pk_files *files, uint32_t index) {
    return index < pk_files_count(files) ? files->asked[index].path : NULL;
}

bool pk_files_changed(const pk_files *files) {
    for (uint32_t i = 0; i < pk_files_count(files); i++) {
        Stamp now = stamp_of(files->asked[i].path);
        if (memcmp(&now, &files->asked[i].stamp, sizeof now) != 0) return true;
    }
    return false;
}

static bool remember(pk_files *files, const char *path) {
    uint32_t index = 0;
    while (index < files->count && strcmp(files->asked[index].path, path) != 0) index++;
    if (index == files->capacity) {
        AskedFile *asked = realloc(files->asked, (2 * index + 8) * sizeof *asked);
        if (!asked) return false;
        files->asked = asked;
        files->capacity = 2 * index + 8;
    }
    if (index == files->count) {
        files->asked[index].path = strdup(path);
        if (!files->asked[index].path) return false;
        files->count++;
    }
    files->asked[index].stamp = stamp_of(path);
    return true;
}

static pk_status cannot_read(pk_error *error, pk_status status, const char *path, const char *cause) {
    /* The end of a long path says most, and must leave room for the cause. */
    size_t length = strlen(path), skipped = length > 300 ? length - 300 : 0;
    return pk_error_set(error, status, "cannot read '%s%s': %s", skipped ? "..." : "", path + skipped, cause);
}

static pk_status make_room(const char *path, uint64_t size, size_t limit, char **data, pk_error *error) {
    if (size > limit || size >= SIZE_MAX) {
        char cause[96];
        snprintf(cause, sizeof cause, "it has %llu bytes, and the limit is %zu", (unsigned long long)size, limit);
        return cannot_read(error, PK_ERROR_LIMIT, path, cause);
    }
    *data = calloc((size_t)size + 1, 1);
    return *data ? PK_OK : cannot_read(error, PK_ERROR_MEMORY, path, "out of memory");
}

static pk_status read_from_disk(const char *path, size_t limit, char **data, size_t *size, pk_error *error) {
    /* Asked before opening, since opening a pipe would wait for a writer. */
    FileStatus about;
    if (status_of(path, &about) != 0) return cannot_read(error, PK_ERROR_IO, path, strerror(errno));
    if ((about.st_mode & S_IFMT) == S_IFDIR) return cannot_read(error, PK_ERROR_IO, path, "it is a directory");
    if ((about.st_mode & S_IFMT) != S_IFREG) return cannot_read(error, PK_ERROR_IO, path, "it is not a regular file");
    FILE *file = open_to_read(path);
    if (!file) return cannot_read(error, PK_ERROR_IO, path, strerror(errno));
    pk_status status = make_room(path, (uint64_t)about.st_size, limit, data, error);
    if (status == PK_OK) *size = fread(*data, 1, (size_t)about.st_size, file);
    if (ferror(file)) {
        status = cannot_read(error, PK_ERROR_IO, path, strerror(errno));
        free(*data);
        *data = NULL;
    }
    fclose(file);
    return status;
}

static pk_status read_stock_mesh(const char *path, size_t limit, char **data, size_t *size, pk_error *error) {
    const char *text = pki_stock_mesh(pki_stock_name(path));
    if (!text) return cannot_read(error, PK_ERROR_IO, path, "there is no such stock mesh");
    pk_status status = make_room(path, strlen(text), limit, data, error);
    if (status != PK_OK) return status;
    *size = strlen(text);
    memcpy(*data, text, *size);
    return PK_OK;
}

pk_status pk_files_read(pk_files *files, const char *path, size_t limit, char **data, size_t *size, pk_error *error) {
    if (!path || !data || !size) return pk_error_set(error, PK_ERROR_ARGUMENT, "path, data and size must not be null");
    *data = NULL;
    *size = 0;
    if (pki_stock_name(path)) return read_stock_mesh(path, limit, data, size, error);
    if (files && !remember(files, path)) return cannot_read(error, PK_ERROR_MEMORY, path, "out of memory");
    const void *supplied = NULL;
    size_t supplied_size = 0;
    if (!files || !files->supply || !files->supply(files->user, path, &supplied, &supplied_size)) {
        return read_from_disk(path, limit, data, size, error);
    }
    pk_status status = make_room(path, supplied_size, limit, data, error);
    if (status == PK_OK && supplied) {
        memcpy(*data, supplied, supplied_size);
        *size = supplied_size;
    }
    return status;
}

pk_status pk_files_read_text(pk_files *files, const char *path, size_t limit, char **data, size_t *size,
                             pk_error *error) {
    pk_status status = pk_files_read(files, path, limit, data, size, error);
    if (status != PK_OK) return status;
    char *bytes = *data;
    status = pki_text_decode(bytes, *size, data, size);
    free(bytes);
    *size = status == PK_OK ? pki_text_trim_lines(*data, *size) : 0;
    if (status == PK_OK) return PK_OK;
    return cannot_read(error, status, path,
                       status == PK_ERROR_FORMAT ? "it is not valid UTF-16: save it as UTF-8" : "out of memory");
}

void pk_files_release(char *data) {
    free(data);
}

static bool is_slash(char c) {
    return c == '/' || c == '\\';
}

pk_status pk_files_resolve(const char *file, const char *path, char out[PK_MAX_PATH]) {
    if (!path || !out) return PK_ERROR_ARGUMENT;
    const size_t first = strcspn(path, ":/\\");
    const bool has_root = first && path[first] == ':' && is_slash(path[first + 1]); /* C:/ or Godot's res:// */
    const bool absolute = pki_stock_name(path) || is_slash(path[0]) || has_root;
    size_t folder = file && !absolute ? strlen(file) : 0;
    while (folder && !is_slash(file[folder - 1])) folder--;
    while (path[0] == '.' && is_slash(path[1]) && !is_slash(path[2])) path += 2;
    size_t length = strlen(path);
    out[0] = 0;
    if (folder + length >= PK_MAX_PATH) return PK_ERROR_LIMIT;
    if (folder) memcpy(out, file, folder);
    for (size_t i = 0; i <= length; i++) out[folder + i] = is_slash(path[i]) ? '/' : path[i];
    return PK_OK;
}
