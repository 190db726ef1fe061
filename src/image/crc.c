/* x^300 + x^155 + x^117 + x^89 + 1 is a multiple of the CRC's polynomial, and so is its eighth power, whose
 * terms are whole bytes apart. Taking away multiples of that leaves the CRC unchanged and needs only XORs, so
 * any input shrinks to 300 bytes at SIMD speed on every processor; a table does the rest. The idea is from
 * Russell, "Chorba: A novel CRC32 implementation" (2024). */
#include "image/crc.h"

enum { SPAN = 300, BLOCK = 4096 };

typedef uint8_t bytes16 __attribute__((vector_size(16)));

/* The CRC is linear, so an entry is the XOR of those of its bits. */
#define ENTRY(n)                                                                           \
    (((n)&1 ? 0x77073096U : 0) ^ ((n)&2 ? 0xEE0E612CU : 0) ^ ((n)&4 ? 0x076DC419U : 0) ^   \
     ((n)&8 ? 0x0EDB8832U : 0) ^ ((n)&16 ? 0x1DB71064U : 0) ^ ((n)&32 ? 0x3B6E20C8U : 0) ^ \
     ((n)&64 ? 0x76DC4190U : 0) ^ ((n)&128 ? 0xEDB88320U : 0))
#define ENTRIES4(n) ENTRY(n), ENTRY((n) + 1), ENTRY((n) + 2), ENTRY((n) + 3)
#define ENTRIES16(n) ENTRIES4(n), ENTRIES4((n) + 4), ENTRIES4((n) + 8), ENTRIES4((n) + 12)
#define ENTRIES64(n) ENTRIES16(n), ENTRIES16((n) + 16), ENTRIES16((n) + 32), ENTRIES16((n) + 48)

static uint32_t add_byte(uint32_t crc, uint8_t byte)
{
    static const uint32_t table[256] = {ENTRIES64(0), ENTRIES64(64), ENTRIES64(128), ENTRIES64(192)};
    return crc >> 8 ^ table[(crc ^ byte) & 0xFF];
}

static bytes16 load(const uint8_t *from)
{
    bytes16 lanes;
    memcpy(&lanes, from, sizeof lanes);
    return lanes;
}

/* What a position receives from the bytes eliminated before it. */
#define CARRIED(read, at) \
    (read((at)-SPAN) ^ read((at)-SPAN + 89) ^ read((at)-SPAN + 117) ^ read((at)-SPAN + 155))

static uint32_t long_crc(const uint8_t *data, size_t size)
{
    uint8_t window[SPAN + BLOCK], *block = window + SPAN;
    memset(window, 0, SPAN);
    memset(window, 0xFF, 4); /* the CRC's initial value, on its way to the first four bytes */
    while (size >= SPAN + sizeof(bytes16)) {
        size_t count = SC_MIN(size - SPAN, BLOCK) & ~(sizeof(bytes16) - 1);
        for (size_t i = 0; i < count; i += sizeof(bytes16)) {
            bytes16 sum = load(data + i) ^ CARRIED(load, block + i);
            memcpy(block + i, &sum, sizeof sum);
        }
        memmove(window, window + count, SPAN);
        data += count;
        size -= count;
    }
    memset(block, 0, size);
    uint32_t crc = 0;
    for (size_t i = 0; i < size; i++)
        crc = add_byte(crc, (uint8_t)(data[i] ^ CARRIED(*, block + i)));
    return ~crc;
}

uint32_t sc_crc32(const void *data, size_t size)
{
    const uint8_t *bytes = data;
    if (size > SPAN)
        return long_crc(bytes, size);
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < size; i++)
        crc = add_byte(crc, bytes[i]);
    return ~crc;
}
