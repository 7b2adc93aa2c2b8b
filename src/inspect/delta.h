/* One save as its differences from another.
 *
 * A delta is the result's size, the sized runs, and the new bytes. A run copies from the base and then takes new bytes,
 * and moves through the base by both. Its first byte holds the count of new bytes (3 bits), the count to copy (4 bits)
 * and a flag for a signed jump in the base before it; a count with all its bits set goes on in a varint. Only the
 * writer knows the shape of a save. */
#ifndef PKI_INSPECT_DELTA_H
#define PKI_INSPECT_DELTA_H

#include "base/budget.h"
#include "inspect/recording_format.h"

enum {
    DELTA_WORK_A_BYTE = 2, /* that is compared, where writing one is 1 */
    DELTA_DEEPEST = 16     /* groups below this are compared as plain bytes */
};

/* The entries of one group that are still to be compared. */
typedef struct DeltaGroup {
    Reader old, now;
} DeltaGroup;

/* A delta while it is being made. All zero but the allocators of its writers is ready for use. */
typedef struct Differ {
    Writer runs, new_bytes;
    Reader base, save;
    uint8_t *fresh; /* where the next new byte goes */
    int64_t shift;  /* of the base against the save, in the open run */
    int64_t jump;   /* that the open run starts with */
    uint32_t copied, added;
    DeltaGroup groups[DELTA_DEEPEST + 1];
    uint32_t group_count;
    bool compared;    /* only new bytes remain to be appended */
    Reader unwritten; /* those */
} Differ;

/* `base` may be empty. Both must stay as they are until the delta is whole. */
void pki_delta_begin(Differ *differ, Reader base, Reader save);
/* Does about `*budget` of work, and takes that off it. True once all of the delta has been appended
 * to `out`, sized. */
bool pki_delta_continue(Differ *differ, size_t *budget, Writer *out);
void pki_differ_free(Differ *differ);
/* Replaces `out`. False if the delta is not valid, or if `out` has failed. */
bool pki_delta_apply(Reader base, Reader delta, Writer *out);

#endif
