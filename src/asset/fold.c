/* Covers the scripts whose names differ between systems in practice: Latin, Greek, Cyrillic, kana, Hangul. */
#include "asset/fold.h"

#include "base/hash.h"
#include "base/utf8.h"

#include "asset/decompositions.inc"

/* A byte that starts no valid character stands for itself, among the surrogates. */
static uint32_t take_character(sc_str text, size_t *at)
{
    size_t size = sc_utf8_size(text, *at);
    uint32_t code = (uint8_t)text.data[(*at)++];
    if (size <= 1)
        return size ? code : 0xDC00 | code;
    for (code &= 0x7FU >> size; --size;)
        code = code << 6 | ((uint8_t)text.data[(*at)++] & 0x3FU);
    return code;
}

/* Letters with accents have been taken apart already, so only the plain ones matter. */
static uint32_t lower(uint32_t code)
{
    /* A shift of 1 marks a range in which capitals and small letters alternate. */
    static const struct {
        uint16_t first, last, shift;
    } capitals[] = {{'A', 'Z', 32},    {0xC0, 0xD6, 32},   {0xD8, 0xDE, 32},   {0x100, 0x12E, 1},
                    {0x132, 0x136, 1}, {0x139, 0x147, 1},  {0x14A, 0x176, 1},  {0x391, 0x3A9, 32},
                    {0x3C2, 0x3C2, 1}, {0x400, 0x40F, 80}, {0x410, 0x42F, 32}, {0x460, 0x480, 1},
                    {0x48A, 0x4BE, 1}, {0x4C1, 0x4CD, 1},  {0x4D0, 0x52E, 1}};
    for (size_t i = 0; i < SC_COUNT(capitals) && code >= capitals[i].first; i++)
        if (code <= capitals[i].last && (capitals[i].shift != 1 || (code - capitals[i].first) % 2 == 0))
            return code + capitals[i].shift;
    return code;
}

static uint64_t add_hangul(uint64_t hash, uint32_t syllable)
{
    enum { VOWELS = 21, ENDINGS = 28 };
    hash = sc_hash_mix(hash, 0x1100 + syllable / (VOWELS * ENDINGS));
    hash = sc_hash_mix(hash, 0x1161 + syllable / ENDINGS % VOWELS);
    return syllable % ENDINGS ? sc_hash_mix(hash, 0x11A7 + syllable % ENDINGS) : hash;
}

/* Recurses once for each accent of a letter. */
static uint64_t add_character(uint64_t hash, uint32_t code)
{
    if (code >= 0xAC00 && code <= 0xD7A3)
        return add_hangul(hash, code - 0xAC00);
    for (size_t low = 0, high = code >= composed[0] ? SC_COUNT(composed) - 1 : 0; low < high;) {
        size_t middle = (low + high) / 2;
        if (composed[middle] == code)
            return sc_hash_mix(add_character(hash, bases[middle]), marks[accents[middle] - '`']);
        if (composed[middle] < code)
            low = middle + 1;
        else
            high = middle;
    }
    return sc_hash_mix(hash, lower(code));
}

uint64_t sc_fold_hash(sc_str name)
{
    uint64_t hash = 0;
    for (size_t at = 0; at < name.size;)
        hash = add_character(hash, take_character(name, &at));
    return hash >> 1;
}
