#include "format/usdc/codecs.h"

enum { MIN_MATCH = 4, LONG_LENGTH = 15, STRIDE = 16 };

/* A length nibble of 15 goes on in bytes, until one is below 255. False if the sum passes `most`. */
static bool extend_length(const uint8_t **in, const uint8_t *end, size_t *length, size_t most)
{
    uint64_t sum = *length;
    for (uint8_t byte = 255; byte == 255; sum += byte) {
        if (*in == end)
            return false;
        byte = *(*in)++;
    }
    *length = (size_t)sum;
    return sum <= most;
}

/* The source may overlap the target, and then repeats. `room` is at least `length`. */
static inline void copy_match(uint8_t *out, size_t distance, size_t length, size_t room)
{
    const uint8_t *from = out - distance;
    if (room - length < STRIDE) {
        for (size_t i = 0; i < length; i++)
            out[i] = from[i];
        return;
    }
    const uint8_t *end = out + length;
    /* Each pass doubles the pattern, until whole strides no longer overlap. */
    for (; distance < STRIDE && out < end; distance *= 2) {
        uint8_t pattern[STRIDE];
        memcpy(pattern, from, STRIDE);
        memcpy(out, pattern, STRIDE);
        out += distance;
    }
    for (; out < end; out += STRIDE)
        memcpy(out, out - distance, STRIDE);
}

size_t sc_lz4_decode(scrim_bytes block, void *out, size_t capacity)
{
    const uint8_t *in = block.data, *in_end = in + block.size;
    uint8_t *at = out, *end = at + capacity;
    while (in < in_end) {
        unsigned token = *in++;
        size_t length = token >> 4;
        if (length < LONG_LENGTH && in_end - in >= STRIDE && end - at >= STRIDE) {
            memcpy(at, in, STRIDE);
        } else {
            if (length == LONG_LENGTH && !extend_length(&in, in_end, &length, capacity))
                break;
            if (length > (size_t)(in_end - in) || length > (size_t)(end - at))
                break;
            memcpy(at, in, length);
        }
        in += length;
        at += length;
        size_t size = (size_t)(at - (uint8_t *)out);
        if (in_end - in < 2)
            return in == in_end ? size : SIZE_MAX; /* the last sequence has no match */

        size_t distance = in[0] | (size_t)in[1] << 8;
        in += 2;
        length = (token & LONG_LENGTH) + MIN_MATCH;
        if (length == LONG_LENGTH + MIN_MATCH && !extend_length(&in, in_end, &length, capacity))
            break;
        if (distance - 1 >= size || length > capacity - size)
            break;
        copy_match(at, distance, length, capacity - size);
        at += length;
    }
    return SIZE_MAX;
}

/* A delta is ((next bytes & mask) ^ sign) + bias. That sign-extends, or gives the common delta, without a
 * branch that the data would make unpredictable. */
typedef struct delta_code {
    uint64_t mask, sign, bias, size;
} delta_code;

static inline uint64_t take_delta(const delta_code *code, const uint8_t **in)
{
    uint64_t bytes;
    memcpy(&bytes, *in, sizeof bytes);
    *in += code->size;
    return ((bytes & code->mask) ^ code->sign) + code->bias;
}

/* Inlined once for each width, so that the stores are plain moves. */
__attribute__((always_inline)) static inline bool decode(scrim_bytes packed, size_t width, uint8_t *out,
                                                         size_t count)
{
    size_t groups = count / 4, rest = count % 4, header = width + groups + (rest != 0);
    if (packed.size < header)
        return false;
    const uint8_t *start = packed.data, *codes = start + width, *in = start + header;
    const uint8_t *end = start + packed.size;

    delta_code table[4] = {{0}};
    memcpy(&table[0].bias, start, width);
    for (size_t code = 1, size = width / 4; code < 4; code++, size *= 2) {
        uint64_t sign = UINT64_C(1) << (size * 8 - 1);
        table[code] = (delta_code){sign * 2 - 1, sign, 0 - sign, size};
    }

    uint64_t sum = 0;
    for (size_t group = 0; group < groups; group++) {
        unsigned four = codes[group];
#pragma GCC unroll 4
        for (unsigned i = 0; i < 4; i++, out += width) {
            sum += take_delta(&table[four >> 2 * i & 3], &in);
            memcpy(out, &sum, width);
        }
        if (in > end)
            return false;
    }
    for (size_t i = 0; i < rest; i++, out += width) {
        sum += take_delta(&table[codes[groups] >> 2 * i & 3], &in);
        memcpy(out, &sum, width);
    }
    return in <= end;
}

bool sc_integers_decode(scrim_bytes packed, size_t width, void *out, size_t count)
{
    return !count || (width == 4 ? decode(packed, 4, out, count) : decode(packed, 8, out, count));
}
