/* The conventions of the public API, for those who implement it: growable structs and caller-owned buffers. */
#ifndef PKI_BASE_API_H
#define PKI_BASE_API_H

#include "base/platform.h"

/* The tail of every pk_x_def_init: writes `defaults` into the caller's struct, which may be of an earlier or later
 * release, and sets its leading size. */
void pki_def_init(void *def, uint32_t size, const void *defaults, size_t our_size);
/* Copies a caller's def over `ours`, which holds the defaults, so members that the caller's release lacks keep them.
 * `what` is the struct's name, for the message. */
pk_status pki_def_read(void *ours, size_t our_size, const void *def, const char *what, pk_error *error);

/* Writes record `agent_index` of a caller's array, zeroing what this release does not know. */
void pki_record_out(void *out, uint32_t stride, uint32_t index, const void *ours, size_t our_size);
/* Copies record `agent_index` of a caller's array over `ours`. */
void pki_record_in(void *ours, size_t our_size, const void *in, uint32_t stride, uint32_t index);

/* A caller's output array (out, capacity, stride), and how many items have been offered to it. */
typedef struct Listing {
    void *out;
    uint32_t capacity, stride, count;
} Listing;

void pki_listing_add(Listing *listing, const void *ours, size_t our_size);
/* Sets `count`, if given, and returns PK_OK. */
pk_status pki_listing_end(const Listing *listing, uint32_t *count);

/* Hands bytes to a caller's (buffer, capacity, &size). */
pk_status pki_bytes_out(const void *bytes, size_t count, void *buffer, size_t capacity, size_t *size, pk_error *error);

pk_status pki_out_of_memory(pk_error *error);

#endif
