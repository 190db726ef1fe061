#include "base/hash.h"

static uint64_t load(const unsigned char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

uint64_t sc_hash_bytes(uint64_t seed, const void *data, size_t size)
{
    const unsigned char *bytes = data;
    uint64_t hash = seed + size * UINT64_C(0xD6E8FEB86659FD93);
    if (size < 8) {
        uint64_t word = 0;
        for (size_t i = 0; i < size; i++)
            word = word << 8 | bytes[i];
        return sc_hash_mix(hash, word);
    }
    for (size_t at = 0; at + 8 < size; at += 8)
        hash = sc_hash_mix(hash, load(bytes + at));
    return sc_hash_mix(hash, load(bytes + size - 8));
}

void sc_digest_add(sc_digest *digest, const void *data, size_t size)
{
    enum { LANES = 8 }; /* independent chains keep the multiplier busy */
    const unsigned char *bytes = data;
    size_t whole = size - size % (LANES * sizeof(uint64_t));
    if (whole) {
        uint64_t lanes[LANES];
        for (size_t i = 0; i < LANES; i++)
            lanes[i] = sc_hash_mix(digest->low, i);
        for (size_t at = 0; at < whole; at += sizeof lanes)
            for (size_t i = 0; i < LANES; i++)
                lanes[i] = sc_hash_mix(lanes[i], load(bytes + at + i * 8));
        for (size_t i = 0; i < LANES; i++) {
            digest->low = sc_hash_mix(digest->low, lanes[i]);
            digest->high = sc_hash_mix(~digest->high, lanes[LANES - 1 - i]);
        }
        bytes += whole;
    }
    digest->low = sc_hash_bytes(digest->low, bytes, size - whole);
    digest->high = sc_hash_bytes(~digest->high + whole, bytes, size - whole);
}
