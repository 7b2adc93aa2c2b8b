/* An id holds the index plus one in its high half and the generation in its low half. So ids sort by index, and zero is
 * null. */
#ifndef PKI_BASE_IDS_H
#define PKI_BASE_IDS_H

#include "base/platform.h"

PKI_INLINE uint64_t pki_id(uint32_t index, uint32_t generation) {
    return (uint64_t)(index + 1) << 32 | generation;
}

/* PKI_NONE for null. */
PKI_INLINE uint32_t pki_id_index(uint64_t id) {
    return (uint32_t)(id >> 32) - 1;
}

#endif
