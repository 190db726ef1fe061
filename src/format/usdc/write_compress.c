/* Compression for the crate writer: the only code that needs liblz4. */
#include <lz4.h>

#include "base/hash.h"
#include "format/usdc/writer.h"

enum { MAX_TABLE = 1024, VOTE_SLOTS = 256 };

void sc_crate_put(sc_text *out, uint64_t number, size_t size)
{
    sc_text_add(out, (sc_str){(const char *)&number, size});
}

void sc_crate_put_compressed(sc_text *out, const void *data, size_t size)
{
    size_t start = out->size, chunks = size > SC_CRATE_LZ4_CHUNK ? (size - 1) / SC_CRATE_LZ4_CHUNK + 1 : 0;
    size_t prefix = chunks ? sizeof(int32_t) : 0, done = 0;
    sc_crate_put(out, 0, 8);
    sc_crate_put(out, chunks, 1);
    do {
        int length = (int)SC_MIN(size - done, SC_CRATE_LZ4_CHUNK), bound = LZ4_compressBound(length);
        char *room = sc_text_reserve(out, prefix + (size_t)bound);
        if (!room)
            return;
        int32_t packed =
            LZ4_compress_default(size ? (const char *)data + done : "", room + prefix, length, bound);
        memcpy(room, &packed, prefix);
        out->size += prefix + (size_t)packed;
        done += (size_t)length;
    } while (done < size);
    memcpy(out->data + start, &(uint64_t){out->size - start - 8}, 8);
}

static int64_t delta_at(const void *integers, size_t index, size_t width)
{
    if (width == 4) {
        const uint32_t *numbers = integers;
        return (int32_t)(numbers[index] - (index ? numbers[index - 1] : 0));
    }
    const uint64_t *numbers = integers;
    return (int64_t)(numbers[index] - (index ? numbers[index - 1] : 0));
}

/* A majority vote in each of a few buckets finds a delta that is common, in one pass and no memory. */
static int64_t common_delta(const void *integers, size_t count, size_t width)
{
    struct {
        int64_t delta;
        size_t lead;
    } votes[VOTE_SLOTS] = {{0}}, *best = votes;
    for (size_t i = 0; i < count; i++) {
        int64_t delta = delta_at(integers, i, width);
        size_t slot = (size_t)((uint64_t)delta * UINT64_C(0x9E3779B97F4A7C15) >> 56);
        if (!votes[slot].lead)
            votes[slot].delta = delta;
        votes[slot].lead += votes[slot].delta == delta ? 1 : SIZE_MAX;
    }
    for (size_t slot = 0; slot < VOTE_SLOTS; slot++)
        if (votes[slot].lead > best->lead)
            best = &votes[slot];
    return best->delta;
}

static bool fits(int64_t number, size_t size)
{
    int64_t bound = INT64_C(1) << (size * 8 - 1);
    return number >= -bound && number < bound;
}

void sc_crate_put_integers(sc_text *out, const void *integers, size_t count, size_t width)
{
    size_t size = count ? width + (count + 3) / 4 : 0, capacity = size + count * width + sizeof(int64_t);
    uint8_t *packed = sc_alloc(out->context, capacity);
    if (!packed)
        return;
    int64_t common = common_delta(integers, count, width);
    memset(packed, 0, size);
    memcpy(packed, &common, width);
    for (size_t i = 0; i < count; i++) {
        int64_t delta = delta_at(integers, i, width);
        unsigned code = delta == common ? 0 : fits(delta, width / 4) ? 1 : fits(delta, width / 2) ? 2 : 3;
        packed[width + i / 4] |= (uint8_t)(code << i % 4 * 2);
        memcpy(packed + size, &delta, sizeof delta);
        size += code ? width >> (3 - code) : 0;
    }
    sc_crate_put_compressed(out, packed, size);
    sc_free(out->context, packed, capacity);
}

static bool put_whole_numbers(sc_text *out, const sc_value *array, size_t size, uint32_t *numbers)
{
    for (size_t i = 0; i < array->count; i++) {
        double real = sc_value_component(array, i), back;
        if (!(real >= INT32_MIN && real <= INT32_MAX))
            return false;
        numbers[i] = (uint32_t)(int32_t)real;
        sc_crate_store_component(&back, 0, (sc_type)array->type, (int32_t)real);
        if (memcmp(&back, (const char *)array->data + i * size, size) != 0) /* by bits, to keep -0 */
            return false;
    }
    sc_text_add_char(out, 'i');
    return true;
}

static bool put_table(sc_text *out, const sc_value *array, size_t size, uint32_t *indices)
{
    uint64_t table[MAX_TABLE];
    uint16_t slots[MAX_TABLE * 2] = {0}; /* 1 + a place in the table */
    uint16_t count = 0;
    for (size_t i = 0; i < array->count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, (const char *)array->data + i * size, size);
        size_t at = (size_t)sc_hash_mix(0, bits) % SC_COUNT(slots);
        while (slots[at] && table[slots[at] - 1] != bits)
            at = (at + 1) % SC_COUNT(slots);
        if (!slots[at]) {
            if (count == SC_MIN(array->count / 4, MAX_TABLE))
                return false;
            table[count] = bits;
            slots[at] = ++count;
        }
        indices[i] = slots[at] - 1U;
    }
    sc_text_add_char(out, 't');
    sc_crate_put(out, count, 4);
    for (size_t i = 0; i < count; i++)
        sc_crate_put(out, table[i], size);
    return true;
}

bool sc_crate_put_elements(sc_text *out, const sc_value *array)
{
    sc_type type = (sc_type)array->type;
    size_t start = out->size, count = array->count, size = sc_type_describe(type)->size;
    if (count >= SC_CRATE_MIN_COMPRESSED && sc_crate_is_integer(type)) {
        sc_crate_put_integers(out, array->data, count, size);
    } else if (count >= SC_CRATE_MIN_COMPRESSED && sc_crate_is_real(type)) {
        uint32_t *integers = sc_alloc(out->context, count * sizeof *integers);
        if (integers &&
            (put_whole_numbers(out, array, size, integers) || put_table(out, array, size, integers)))
            sc_crate_put_integers(out, integers, count, sizeof *integers);
        sc_free(out->context, integers, count * sizeof *integers);
    }
    if (out->size - start >= count * size)
        out->size = start;
    return out->size > start;
}
