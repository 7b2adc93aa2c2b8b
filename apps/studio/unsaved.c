#include "studio/unsaved.h"

#include "common/files.h"

#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

void digest_bytes(const char *bytes, size_t size, char out[DIGEST_SIZE]) {
    uint64_t hash = 0xcbf29ce484222325u;
    for (size_t i = 0; i < size; i++) hash = (hash ^ (unsigned char)bytes[i]) * 0x100000001b3u;
    snprintf(out, DIGEST_SIZE, "%016" PRIx64, hash);
}

static void find_offer(Unsaved *unsaved) {
    Buffer pattern = {0};
    for (size_t i = 0; i < unsaved->prefix.size; i++) {
        if (strchr("\\*?[", unsaved->prefix.text[i])) buffer_add(&pattern, "\\");
        buffer_add_bytes(&pattern, &unsaved->prefix.text[i], 1);
    }
    buffer_add(&pattern, "*.json");
    glob_t found = {0};
    /* The names hold the time, so the latest sorts last. */
    size_t count = glob(pattern.text, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    while (count-- && !unsaved->offer) {
        if (!strcmp(found.gl_pathv[count], unsaved->own.text)) continue;
        json_t *work = json_load_file(found.gl_pathv[count], JSON_ALLOW_NUL, NULL);
        if (json_is_object(json_object_get(work, "files"))) unsaved->offer = json_incref(work);
        json_decref(work);
        buffer_clear(&unsaved->offered);
        buffer_add(&unsaved->offered, found.gl_pathv[count]);
    }
    globfree(&found);
    buffer_free(&pattern);
}

void unsaved_open(Unsaved *unsaved, const char *scenario) {
    *unsaved = (Unsaved){0};
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    bool has_state = state && *state == '/';
    char *real = has_state || (home && *home) ? realpath(scenario, NULL) : NULL;
    if (!real) return;
    char digest[DIGEST_SIZE];
    digest_bytes(real, strlen(real), digest);
    free(real);
    buffer_format(&unsaved->prefix, "%s%s/picket/unsaved/%s-", has_state ? state : home,
                  has_state ? "" : "/.local/state", digest);
    buffer_format(&unsaved->own, "%s%012lld-%ld.json", unsaved->prefix.text, (long long)time(NULL), (long)getpid());
    find_offer(unsaved);
}

void unsaved_close(Unsaved *unsaved) {
    buffer_free(&unsaved->prefix);
    buffer_free(&unsaved->own);
    buffer_free(&unsaved->offered);
    json_decref(unsaved->offer);
}

/* Only their owner may enter them. A failure shows when the file is written. */
static void make_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        mkdir(path, 0700);
        *slash = '/';
    }
}

void unsaved_write(Unsaved *unsaved, json_t *files) {
    unsaved->failure = (pk_error){0};
    if (!json_object_size(files)) {
        if (unsaved->own.size) unlink(unsaved->own.text);
    } else if (!unsaved->own.size) {
        pk_error_set(&unsaved->failure, PK_ERROR_IO, "neither XDG_STATE_HOME nor HOME is set");
    } else {
        json_t *work = json_pack("{sI sO}", "time", (json_int_t)time(NULL), "files", files);
        char *text = json_dumps(work, JSON_COMPACT);
        make_folders(unsaved->own.text);
        if (text) file_replace(unsaved->own.text, text, strlen(text), &unsaved->failure);
        free(text);
        json_decref(work);
    }
    json_decref(files);
}

void unsaved_drop_offer(Unsaved *unsaved) {
    if (!unsaved->offer) return;
    json_decref(unsaved->offer);
    unsaved->offer = NULL;
    if (unlink(unsaved->offered.text) == 0) find_offer(unsaved);
}
