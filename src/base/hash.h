/* Fast, non-cryptographic hashes. */
#ifndef SC_HASH_H
#define SC_HASH_H

#include "base/base.h"

/* Folds `value` into `hash`. Every bit of the result depends on every bit of both. */
static inline uint64_t sc_hash_mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9E3779B97F4A7C15) + UINT64_C(0x2545F4914F6CDD1D);
    hash = (hash ^ (hash >> 32)) * UINT64_C(0xD6E8FEB86659FD93);
    return hash ^ (hash >> 32);
}

uint64_t sc_hash_bytes(uint64_t seed, const void *data, size_t size);

/* Wide enough to stand for content that is no longer at hand. Start it zeroed. */
typedef struct sc_digest {
    uint64_t low, high;
} sc_digest;

void sc_digest_add(sc_digest *digest, const void *data, size_t size);

#endif
