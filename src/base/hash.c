#include "base/hash.h"

#include "base/bytes.h"

uint64_t pki_hash_bytes(const void *data, size_t size) {
    const uint8_t *at = data;
    uint64_t hash = size;
    for (; size >= 8; size -= 8, at += 8) hash = pki_hash_word(hash, pki_load_le(at, 8));
    return pki_mix(pki_hash_word(hash, pki_load_le(at, size)));
}
