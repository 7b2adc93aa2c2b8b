#include "base/api.h"

#include <stdarg.h>
#include <stdio.h>

const char *pk_version(void) {
    return PK_VERSION;
}

const char *pk_status_text(pk_status status) {
    static const char *const texts[] = {"ok",         "bad argument",  "stale id",         "not found",
                                        "not now",    "out of memory", "buffer too small", "past a limit",
                                        "bad assets", "bad data",      "newer version",    "input or output failed"};
    return (uint32_t)status < PK_COUNT(texts) ? texts[status] : "unknown status";
}

pk_status pk_error_set(pk_error *error, pk_status status, const char *format, ...) {
    if (!error) return status;
    /* Formats into a copy first, so that the error's own message can be one of the arguments. */
    char message[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(error->message, message, strlen(message) + 1);
    error->status = status;
    return status;
}

pk_status pki_out_of_memory(pk_error *error) {
    return pk_error_set(error, PK_ERROR_MEMORY, "out of memory");
}

void pki_record_out(void *out, uint32_t stride, uint32_t index, const void *ours, size_t our_size) {
    char *record = (char *)out + (size_t)stride * index;
    memcpy(record, ours, stride < our_size ? stride : our_size);
    if (stride > our_size) memset(record + our_size, 0, stride - our_size);
}

void pki_record_in(void *ours, size_t our_size, const void *in, uint32_t stride, uint32_t index) {
    memcpy(ours, (const char *)in + (size_t)stride * index, stride < our_size ? stride : our_size);
}

void pki_def_init(void *def, uint32_t size, const void *defaults, size_t our_size) {
    if (!def || size < sizeof size) return;
    pki_record_out(def, size, 0, defaults, our_size);
    memcpy(def, &size, sizeof size);
}

pk_status pki_def_read(void *ours, size_t our_size, const void *def, const char *what, pk_error *error) {
    if (!def) return pk_error_set(error, PK_ERROR_ARGUMENT, "the %s is null", what);
    uint32_t size;
    memcpy(&size, def, sizeof size);
    if (size < 2 * sizeof size || size > 4096 || size % sizeof size)
        return pk_error_set(error, PK_ERROR_ARGUMENT, "the %s was not filled by %s_init", what, what);
    pki_record_in(ours, our_size, def, size, 0);
    return PK_OK;
}

void pki_listing_add(Listing *listing, const void *ours, size_t our_size) {
    if (listing->out && listing->count < listing->capacity)
        pki_record_out(listing->out, listing->stride, listing->count, ours, our_size);
    listing->count++;
}

pk_status pki_listing_end(const Listing *listing, uint32_t *count) {
    if (count) *count = listing->count;
    return PK_OK;
}

pk_status pki_bytes_out(const void *bytes, size_t count, void *buffer, size_t capacity, size_t *size, pk_error *error) {
    if (size) *size = count;
    if (!buffer || capacity < count)
        return pk_error_set(error, PK_ERROR_CAPACITY, "the buffer holds %llu bytes, and %llu are needed",
                            buffer ? (unsigned long long)capacity : 0, (unsigned long long)count);
    if (count) memcpy(buffer, bytes, count);
    return PK_OK;
}
