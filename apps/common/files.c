#include "common/files.h"

#include "picket/text.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static pk_status fail(pk_error *error, const char *verb, const char *path, int cause) {
    return pk_error_set(error, PK_ERROR_IO, "cannot %s %s: %s", verb, path, strerror(cause));
}

static pk_status read_up_to(const char *path, size_t limit, Buffer *out, pk_error *error) {
    struct stat info;
    if (stat(path, &info) == 0 && (uint64_t)info.st_size > limit)
        return pk_error_set(error, PK_ERROR_LIMIT, "cannot read %s: it has %llu bytes, and the limit is %zu", path,
                            (unsigned long long)info.st_size, limit);
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    if (!file) return fail(error, "read", path, errno);
    char chunk[16384];
    size_t size;
    buffer_add(out, "");
    while (out->size <= limit && (size = fread(chunk, 1, sizeof chunk, file)) > 0) buffer_add_bytes(out, chunk, size);
    int cause = ferror(file) ? errno : out->size > limit ? EFBIG : 0;
    if (file != stdin) fclose(file);
    return cause ? fail(error, "read", path, cause) : PK_OK;
}

pk_status file_read(const char *path, Buffer *out, pk_error *error) {
    return read_up_to(path, MAX_FILE_BYTES, out, error);
}

static bool supply_buffer(void *user, const char *path, const void **data, size_t *size) {
    (void)path;
    const Buffer *bytes = user;
    *data = bytes->text;
    *size = bytes->size;
    return true;
}

pk_status file_read_text(const char *path, size_t limit, char **text, size_t *size, pk_error *error) {
    Buffer bytes = {0};
    pk_files *files = pk_files_create(supply_buffer, &bytes);
    pk_status status = read_up_to(path, limit, &bytes, error);
    if (status == PK_OK) status = pk_files_read_text(files, path, limit, text, size, error);
    pk_files_destroy(files);
    buffer_free(&bytes);
    return status;
}

size_t file_peek(const char *path, void *out, size_t capacity) {
    struct stat facts;
    FILE *file = stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(path, "rb") : NULL;
    if (!file) return 0;
    size_t size = fread(out, 1, capacity, file);
    fclose(file);
    return size;
}

/* Closes the file. Returns an errno, or zero. */
static int write_all(int file, const char *bytes, size_t size, bool durable) {
    if (file < 0) return errno;
    int cause = 0;
    while (size && !cause) {
        ssize_t written = write(file, bytes, size);
        if (written < 0) {
            if (errno != EINTR) cause = errno;
            continue;
        }
        bytes += written;
        size -= (size_t)written;
    }
    if (!cause && durable && fsync(file) != 0) cause = errno;
    if (close(file) != 0 && !cause) cause = errno;
    return cause;
}

/* The temporary file that is being written, or null. The apps write one file at a time. */
static const char *volatile unfinished_file;

static int create_beside(const char *path, Buffer *name) {
    const char *slash = strrchr(path, '/');
    for (int attempt = 0;; attempt++) {
        unfinished_file = NULL;
        buffer_clear(name);
        buffer_format(name, "%.*s.picket-%ld-%d", slash ? (int)(slash + 1 - path) : 0, path, (long)getpid(), attempt);
        unfinished_file = name->text;
        int file = open(name->text, O_WRONLY | O_CREAT | O_EXCL, 0666);
        if (file >= 0 || errno != EEXIST) return file;
    }
}

static void remove_unfinished_file(int number) {
    if (unfinished_file) unlink(unfinished_file);
    raise(number);
}

/* Only for signals that would end the program: one that is ignored or handled lets the write finish. The handler
 * resets itself, so that raising the signal again has its usual effect. */
static void clean_up_on_signals(void) {
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    struct sigaction old, action = {.sa_handler = remove_unfinished_file, .sa_flags = (int)SA_RESETHAND};
    for (uint32_t i = 0; i < PK_COUNT(fatal); i++)
        if (sigaction(fatal[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL) sigaction(fatal[i], &action, NULL);
}

static int write_and_rename(const char *path, const struct stat *old, const void *bytes, size_t size) {
    Buffer temporary = {0};
    clean_up_on_signals();
    int file = create_beside(path, &temporary);
    int cause = write_all(file, bytes, size, true);
    if (!cause && old) chmod(temporary.text, old->st_mode & 0777);
    if (!cause && rename(temporary.text, path) != 0) cause = errno;
    if (cause && file >= 0) unlink(temporary.text);
    unfinished_file = NULL;
    buffer_free(&temporary);
    return cause;
}

/* /dev/stdout may lead to a regular file, and replacing that would lose all else that is printed. */
static bool is_standard_output(const struct stat *file) {
    struct stat output;
    return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == file->st_dev && output.st_ino == file->st_ino;
}

pk_status file_replace(const char *path, const void *bytes, size_t size, pk_error *error) {
    struct stat old;
    int cause;
    if (stat(path, &old) != 0) {
        cause = write_and_rename(path, NULL, bytes, size);
    } else if (is_standard_output(&old)) {
        fflush(stdout);
        cause = write_all(dup(STDOUT_FILENO), bytes, size, false);
    } else if (!S_ISREG(old.st_mode)) {
        cause = write_all(open(path, O_WRONLY), bytes, size, false);
    } else {
        char *real = realpath(path, NULL);
        cause = real && access(real, W_OK) == 0 ? write_and_rename(real, &old, bytes, size) : errno;
        free(real);
    }
    return cause ? fail(error, "write", path, cause) : PK_OK;
}

pk_status file_check_output(const char *path, const char *input, pk_error *error) {
    struct stat output, source;
    if (stat(path, &output) == 0) {
        if (S_ISDIR(output.st_mode)) return fail(error, "write", path, EISDIR);
        if (input && stat(input, &source) == 0 && source.st_dev == output.st_dev && source.st_ino == output.st_ino)
            return pk_error_set(error, PK_ERROR_ARGUMENT, "will not write over %s, which is the input", path);
        return access(path, W_OK) == 0 ? PK_OK : fail(error, "write", path, errno);
    }
    if (errno != ENOENT || !*path) return fail(error, "write", path, errno);
    Buffer folder = {0};
    buffer_add(&folder, path);
    int cause = access(dirname(folder.text), W_OK | X_OK) == 0 ? 0 : errno;
    buffer_free(&folder);
    return cause ? fail(error, "write", path, cause) : PK_OK;
}

bool file_is_same(const char *a, const char *b) {
    struct stat first, second;
    if (stat(a, &first) == 0 && stat(b, &second) == 0)
        return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
    const char *slash_a = strrchr(a, '/'), *slash_b = strrchr(b, '/');
    if (strcmp(slash_a ? slash_a + 1 : a, slash_b ? slash_b + 1 : b) != 0) return false;
    char *folder_a = copy_or_exit(a), *folder_b = copy_or_exit(b);
    bool same = stat(dirname(folder_a), &first) == 0 && stat(dirname(folder_b), &second) == 0 &&
                first.st_dev == second.st_dev && first.st_ino == second.st_ino;
    free(folder_a);
    free(folder_b);
    return same;
}

bool file_has_extension(const char *path, const char *extension) {
    size_t size = strlen(path), suffix = strlen(extension);
    return size >= suffix && strcasecmp(path + size - suffix, extension) == 0;
}
