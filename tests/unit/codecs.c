/* The LZ4, integer and deflate decoders, against liblz4, zlib and known bytes. */
#include <lz4.h>
#include <lz4hc.h>
#include <stdlib.h>
#include <zlib.h>

#include "asset/inflate.h"
#include "format/usdc/codecs.h"
#include "support/test.h"

/* Noise with skewed frequencies, and repeats at every short distance. */
static uint8_t *sample(size_t size, uint64_t *seed)
{
    uint8_t *data = malloc(size + !size);
    for (size_t at = 0; at < size;) {
        uint64_t dice = test_random(seed);
        size_t distance = 1 + (dice >> 8) % (dice & 2 ? 20 : 30000),
               length = (dice >> 32) % (dice & 12 ? 24 : 700);
        for (; length && at < size; length--, at++)
            data[at] = dice & 1 && distance <= at ? data[at - distance]
                       : dice & 16                ? (uint8_t)test_random(seed)
                                                  : (uint8_t)__builtin_ctzll(test_random(seed) | 1ULL << 60);
    }
    return data;
}

static size_t size_for(size_t round)
{
    return round < 100 ? round : round * round * 3;
}

/* Each buffer is exactly as large as the decoder is told, so that a sanitizer sees any overrun. */
static scrim_bytes exact(const void *data, size_t size)
{
    return (scrim_bytes){memcpy(malloc(size + !size), data, size), size};
}

static void lz4_expands_what_liblz4_compresses(void **state)
{
    uint64_t seed = 1;
    for (size_t round = 0; round < 160; round++) {
        size_t size = size_for(round);
        uint8_t *data = sample(size, &seed), *out = malloc(size + !size);
        int bound = LZ4_compressBound((int)size);
        char *packed = malloc(bound);
        int length = round % 2 ? LZ4_compress_default((char *)data, packed, (int)size, bound)
                               : LZ4_compress_HC((char *)data, packed, (int)size, bound, 9);
        scrim_bytes block = exact(packed, length);
        assert_int_equal(sc_lz4_decode(block, out, size), size);
        assert_memory_equal(out, data, size);
        if (size)
            assert_int_equal(sc_lz4_decode(block, out + 1, size - 1), SIZE_MAX);

        /* Whatever liblz4 makes of a damaged block, the result is the same or a refusal. */
        ((uint8_t *)block.data)[test_random(&seed) % block.size] ^= 1 << round % 8;
        int theirs = LZ4_decompress_safe(block.data, (char *)data, length, (int)size);
        size_t ours = sc_lz4_decode(block, out, size);
        if (theirs >= 0 && ours != SIZE_MAX) {
            assert_int_equal(ours, theirs);
            assert_memory_equal(out, data, ours);
        }
        free((void *)block.data), free(packed), free(out), free(data);
    }
}

static void lz4_refuses_a_match_before_the_start(void **state)
{
    char out[64];
    assert_int_equal(sc_lz4_decode((scrim_bytes){"\x10x\1\0\0", 5}, out, sizeof out), 5);
    assert_memory_equal(out, "xxxxx", 5);
    assert_int_equal(sc_lz4_decode((scrim_bytes){"\x10x\2\0\0", 5}, out, sizeof out), SIZE_MAX);
    assert_int_equal(sc_lz4_decode((scrim_bytes){"\x10x\0\0\0", 5}, out, sizeof out), SIZE_MAX);
}

static void integers_use_every_code_at_both_widths(void **state)
{
    const uint8_t narrow[14 + SC_INTEGERS_SLACK] = {5,    0,    0,    0,    0xE4, 0x01, 0xFF,
                                                    0x00, 0x80, 0xFF, 0xFF, 0xFF, 0x7F, 3};
    int32_t ints[5];
    assert_true(sc_integers_decode((scrim_bytes){narrow, 14}, 4, ints, 5));
    assert_memory_equal(ints, ((int32_t[]){5, 4, -32764, 2147450883, 2147450886}), sizeof ints);
    for (size_t size = 0; size < 14; size++)
        assert_false(sc_integers_decode((scrim_bytes){narrow, size}, 4, ints, 5));

    const uint8_t wide[23 + SC_INTEGERS_SLACK] = {7, [8] = 0xE4, 0xFE, 0xFF, 0, 0, 0, 0x80, [20] = 1};
    int64_t longs[4];
    assert_true(sc_integers_decode((scrim_bytes){wide, 23}, 8, longs, 4));
    assert_memory_equal(longs, ((int64_t[]){7, 5, -2147483643, (1LL << 40) - 2147483643}), sizeof longs);
    assert_false(sc_integers_decode((scrim_bytes){wide, 22}, 8, longs, 4));
}

static scrim_bytes deflated(const uint8_t *data, size_t size, int level, int strategy)
{
    z_stream z = {0};
    assert_int_equal(deflateInit2(&z, level, Z_DEFLATED, -15, 4, strategy), Z_OK);
    uint8_t *packed = malloc(size * 2 + 64);
    z.next_in = (Bytef *)data, z.avail_in = size, z.next_out = packed, z.avail_out = size * 2 + 64;
    assert_int_equal(deflate(&z, Z_FINISH), Z_STREAM_END);
    scrim_bytes stream = exact(packed, z.total_out);
    deflateEnd(&z);
    free(packed);
    return stream;
}

static void inflate_expands_what_zlib_deflates(void **state)
{
    static const int strategies[] = {Z_DEFAULT_STRATEGY, Z_FIXED, Z_HUFFMAN_ONLY, Z_RLE};
    uint64_t seed = 2;
    for (size_t round = 0; round < 180; round++) {
        size_t size = size_for(round);
        uint8_t *data = sample(size, &seed), *out = malloc(size + 1);
        scrim_bytes stream = deflated(data, size, round % 7, strategies[round % 4]);
        assert_true(sc_inflate(stream, out + 1, size));
        assert_memory_equal(out + 1, data, size);
        assert_false(sc_inflate(stream, out, size + 1));
        assert_false(size && sc_inflate(stream, out + 2, size - 1));
        free((void *)stream.data), free(out), free(data);
    }
}

static void inflate_refuses_every_truncation_and_agrees_on_damage(void **state)
{
    uint8_t *data = sample(3000, &(uint64_t){3}), *out = malloc(3000);
    scrim_bytes stream = deflated(data, 3000, 9, Z_DEFAULT_STRATEGY);
    for (size_t at = 0; at < stream.size; at++) {
        scrim_bytes cut = exact(stream.data, at), bent = exact(stream.data, stream.size);
        assert_false(sc_inflate(cut, out, 3000));
        ((uint8_t *)bent.data)[at] ^= 1 << at % 8;
        z_stream z = {
            .next_in = (Bytef *)bent.data, .avail_in = bent.size, .next_out = data, .avail_out = 3000};
        assert_int_equal(inflateInit2(&z, -15), Z_OK);
        bool theirs = inflate(&z, Z_FINISH) == Z_STREAM_END && !z.avail_out,
             ours = sc_inflate(bent, out, 3000);
        assert_true(!theirs || (ours && memcmp(out, data, 3000) == 0));
        inflateEnd(&z);
        free((void *)cut.data), free((void *)bent.data);
    }
    free((void *)stream.data), free(out), free(data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lz4_expands_what_liblz4_compresses),
        cmocka_unit_test(lz4_refuses_a_match_before_the_start),
        cmocka_unit_test(integers_use_every_code_at_both_widths),
        cmocka_unit_test(inflate_expands_what_zlib_deflates),
        cmocka_unit_test(inflate_refuses_every_truncation_and_agrees_on_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
