/* One save as its differences from another.
 *
 * A delta is the result's size, the sized runs, and the new bytes. A run copies from the base and then takes new bytes,
 * and moves through the base by both. Its first byte holds the count of new bytes (3 bits), the count to copy (4 bits)
 * and a flag for a signed jump in the base before it; a count with all its bits set goes on in a varint. Only the
 * writer knows the shape of a save. */
#ifndef PKI_INSPECT_DELTA_H
#define PKI_INSPECT_DELTA_H

#include "inspect/recording_format.h"

/* Replaces `out`. `base` may be empty, and `scratch` holds the runs meanwhile. */
void pki_delta_write(Reader base, Reader save, Writer *scratch, Writer *out);
/* Replaces `out`. False if the delta is not valid, or if `out` has failed. */
bool pki_delta_apply(Reader base, Reader delta, Writer *out);

#endif
