#include "common/recording_file.h"

#include "common/files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static pk_status fail_file(pk_error *error, const char *path, const char *doing, int cause) {
    return pk_error_set(error, PK_ERROR_IO, "%s: cannot %s: %s", path, doing, strerror(cause));
}

static bool write_to_file(void *user, const void *bytes, size_t size) {
    RecordingWriter *writer = user;
    if (fwrite(bytes, 1, size, writer->file) == size && !fflush(writer->file)) return true;
    writer->failure = errno;
    return false;
}

static pk_status close_writer(RecordingWriter *writer, pk_status status, const pk_error *cause, pk_error *error) {
    pk_recorder_destroy(writer->recorder);
    if (fclose(writer->file) && !writer->failure) writer->failure = errno;
    writer->recorder = NULL;
    writer->file = NULL;
    if (writer->failure) return fail_file(error, writer->path, "write", writer->failure);
    return status == PK_OK ? PK_OK : pk_error_set(error, status, "%s: %s", writer->path, cause->message);
}

pk_status recording_start(RecordingWriter *writer, pk_world *world, const char *path, pk_error *error) {
    *writer = (RecordingWriter){.file = fopen(path, "wb"), .path = path};
    if (!writer->file) return fail_file(error, path, "write", errno);
    pk_recorder_def def;
    pk_recorder_def_init(&def, sizeof def);
    def.sink = write_to_file;
    def.user = writer;
    pk_error cause;
    pk_status status = pk_recorder_create(world, &def, &writer->recorder, &cause);
    return status == PK_OK ? PK_OK : close_writer(writer, status, &cause, error);
}

pk_status recording_stop(RecordingWriter *writer, pk_error *error) {
    if (!writer->file) return PK_OK;
    pk_error cause;
    pk_status status = pk_recorder_finish(writer->recorder, &cause);
    return close_writer(writer, status, &cause, error);
}

bool recording_file_detect(const char *path) {
    char start[8];
    return pk_recording_detect(start, file_peek(path, start, sizeof start));
}

static pk_status append_rest(pk_recording *recording, FILE *file, const char *path, pk_error *error) {
    pk_recording_info info;
    pk_recording_get_info(recording, &info, sizeof info);
    struct stat facts;
    if (!fstat(fileno(file), &facts) && S_ISREG(facts.st_mode) && (uint64_t)facts.st_size < info.bytes)
        return pk_error_set(error, PK_ERROR_STATE, "%s: the file has shrunk since it was read", path);
    if (info.bytes && fseeko(file, (off_t)info.bytes, SEEK_SET)) return fail_file(error, path, "read", errno);
    char bytes[1 << 16];
    while (!feof(file)) {
        size_t size = fread(bytes, 1, sizeof bytes, file);
        if (ferror(file)) return fail_file(error, path, "read", errno);
        pk_error cause;
        pk_status status = pk_recording_append(recording, bytes, size, &cause);
        if (status != PK_OK) return pk_error_set(error, status, "%s: %s", path, cause.message);
    }
    return PK_OK;
}

pk_status recording_follow(pk_recording *recording, const char *path, pk_error *error) {
    FILE *file = fopen(path, "rb");
    if (!file) return fail_file(error, path, "read", errno);
    pk_status status = append_rest(recording, file, path, error);
    fclose(file);
    return status;
}

pk_status recording_open(const char *path, const pk_recording_def *def, pk_recording **out, pk_error *error) {
    pk_status status = pk_recording_create(def, out, error);
    if (status != PK_OK) return status;
    status = recording_follow(*out, path, error);
    pk_recording_info info;
    pk_recording_get_info(*out, &info, sizeof info);
    if (status == PK_OK && !info.moment_count)
        status = pk_error_set(error, PK_ERROR_FORMAT, "%s: the recording is %s", path,
                              info.bytes ? "truncated before its first moment" : "empty");
    if (status == PK_OK) return PK_OK;
    pk_recording_destroy(*out);
    *out = NULL;
    return status;
}
