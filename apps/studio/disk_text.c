#include "studio/disk_text.h"

#include "common/files.h"
#include "picket/text.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Null if the bytes are not in the encoding `from`. `size` becomes that of the result, which the caller frees. */
static char *convert(const char *from, const char *to, const char *bytes, size_t *size) {
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1) return NULL;
    size_t room = 2 * *size + 1;
    char *result = allocate_or_exit(room, 1), *in = (char *)bytes, *out = result;
    bool converted = iconv(converter, &in, size, &out, &room) != (size_t)-1;
    iconv_close(converter);
    *size = (size_t)(out - result);
    if (converted) return result;
    free(result);
    return NULL;
}

DiskText disk_text_read(const char *path) {
    DiskText file = {.encoding = "UTF-8"};
    struct stat facts;
    char *bytes;
    size_t size;
    if (stat(path, &facts) != 0 || pk_files_read(NULL, path, PK_MAX_TEXT_SIZE, &bytes, &size, &file.fault) != PK_OK)
        return file;
    digest_bytes(bytes, size, file.version);
    if (!strncmp(bytes, "\xFF\xFE", 2)) file.encoding = "UTF-16LE";
    if (!strncmp(bytes, "\xFE\xFF", 2)) file.encoding = "UTF-16BE";
    char *text = convert(file.encoding, "UTF-8", bytes, &size);
    if (text && !memchr(text, 0, size)) file.text = json_stringn(text, size);
    free(text);
    pk_files_release(bytes);
    if (!file.text)
        pk_error_set(&file.fault, PK_ERROR_FORMAT, "%s is not in UTF-8: save it as UTF-8 to edit it here", path);
    /* Replacing a file needs no permission on it, but one that version control has locked must stay as it is. */
    else if (!(facts.st_mode & 0222) || access(path, W_OK) != 0)
        pk_error_set(&file.fault, PK_ERROR_IO, "%s is read-only", path);
    return file;
}

pk_status disk_text_write(const char *path, const char *encoding, const json_t *text, pk_error *error) {
    size_t size = json_string_length(text);
    char *bytes = convert("UTF-8", encoding, json_string_value(text), &size);
    pk_status status = bytes ? file_replace(path, bytes, size, error)
                             : pk_error_set(error, PK_ERROR_FORMAT, "cannot write %s as %s", path, encoding);
    free(bytes);
    return status;
}
