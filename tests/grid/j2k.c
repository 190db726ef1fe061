/* JPEG 2000: what is written reads back exactly, and what is damaged or huge is refused. */
#include "grid/usd/j2k.h"
#include "support.h"

enum { WIDTH_AT = 8, TILE_AT = 24, CHANNELS_AT = 40 };

static sc_pixels noise(sc_arena *arena, uint32_t width, uint32_t height, bool opaque)
{
    sc_pixels pixels;
    uint64_t seed = width;
    assert_true(sc_pixels_create(arena, width, height, &pixels));
    for (size_t i = 0; i < 4 * sc_pixel_count(&pixels); i++)
        pixels.rgba[i / 4][i % 4] = opaque && i % 4 == 3 ? 255 : (uint8_t)test_random(&seed);
    return pixels;
}

static scrim_bytes sample(sc_arena *arena)
{
    sc_pixels pixels = noise(arena, 8, 8, true);
    scrim_bytes file;
    assert_true(sc_j2k_encode(arena, &pixels, &file));
    return file;
}

static uint8_t *coding_style(scrim_bytes file)
{
    uint8_t *at =
        (uint8_t *)file.data + CHANNELS_AT + 2 + (size_t)3 * ((const uint8_t *)file.data)[CHANNELS_AT + 1];
    assert_memory_equal(at, "\xFF\x52", 2);
    return at;
}

static void nothing_is_lost(void **state)
{
    static const uint32_t sizes[][2] = {{4, 4}, {64, 4}, {8, 128}, {64, 64}};
    sc_arena arena = SC_ARENA(*state);
    for (size_t i = 0; i < 2 * SC_COUNT(sizes); i++) {
        sc_pixels pixels = noise(&arena, sizes[i / 2][0], sizes[i / 2][1], i % 2), back;
        scrim_bytes file;
        assert_true(sc_j2k_encode(&arena, &pixels, &file));
        assert_memory_equal(file.data, "\xFF\x4F\xFF\x51", 4);
        assert_int_equal(((const uint8_t *)file.data)[CHANNELS_AT + 1], i % 2 ? 3 : 4);
        assert_int_equal(coding_style(file)[5], 1); /* RLCP */
        assert_ok(sc_j2k_decode(&arena, file, &back, NULL));
        assert_int_equal(back.width, pixels.width);
        assert_int_equal(back.height, pixels.height);
        assert_memory_equal(back.rgba, pixels.rgba, 4 * sc_pixel_count(&pixels));
    }
    sc_arena_release(&arena);
}

/* Each is a ramp that opj_compress wrote: in layers and precincts, in tiles and their parts, and as deep
 * grey. */
static void other_ways_of_encoding_are_read(void **state)
{
    static const char *const names[] = {"grid/texture/lossy.j2c", "grid/texture/tiled.j2c",
                                        "grid/texture/grey16.j2c"};
    sc_arena arena = SC_ARENA(*state);
    for (size_t i = 0; i < SC_COUNT(names); i++) {
        scrim_bytes file = test_load(names[i]);
        sc_pixels pixels;
        assert_ok(sc_j2k_decode(&arena, file, &pixels, NULL));
        const uint8_t *texel = pixels.rgba[20 * 32 + 9],
                      *wanted = i < 2 ? (uint8_t[]){72, 160, 128, 255} : (uint8_t[]){72, 72, 72, 255};
        for (size_t k = 0; k < 4; k++)
            assert_true(abs(texel[k] - wanted[k]) <= (i ? 0 : 3));
        free((void *)file.data);
    }
    sc_arena_release(&arena);
}

static void every_prefix_is_refused(void **state)
{
    sc_arena arena = SC_ARENA(*state);
    scrim_bytes file = sample(&arena);
    sc_pixels pixels;
    for (size_t size = 0; size + 2 < file.size; size++) /* the last two bytes only mark the end */
        assert_refused(sc_j2k_decode(&arena, (scrim_bytes){file.data, size}, &pixels, &error),
                       SCRIM_ERROR_FORMAT, "byte ");
    assert_refused(sc_j2k_decode(&arena, BYTES("<html>Not Found</html>"), &pixels, &error),
                   SCRIM_ERROR_FORMAT, "byte 0: it is not a JPEG 2000 codestream");
    sc_arena_release(&arena);
}

static void a_damaged_byte_gives_pixels_or_a_reason(void **state)
{
    sc_arena arena = SC_ARENA(*state), scratch = SC_ARENA(*state);
    scrim_bytes file = sample(&arena);
    scrim_context_set_limit(*state, SCRIM_LIMIT_IMAGE_PIXELS, 4096);
    size_t refused = 0;
    for (uint8_t *byte = (uint8_t *)file.data; byte < (const uint8_t *)file.data + file.size; byte++) {
        sc_pixels pixels;
        scrim_error error = {0};
        *byte ^= 0x5A;
        scrim_status status = sc_j2k_decode(&scratch, file, &pixels, &error);
        *byte ^= 0x5A;
        assert_true(status == SCRIM_OK ||
                    ((status == SCRIM_ERROR_FORMAT || status == SCRIM_ERROR_LIMIT) && error.message[0]));
        refused += status != SCRIM_OK;
        sc_arena_reset(&scratch);
    }
    assert_true(refused > 40);
    sc_arena_release(&scratch);
    sc_arena_release(&arena);
}

static void set_sides(scrim_bytes file, size_t at, uint32_t side)
{
    for (size_t i = 0; i < 8; i++)
        ((uint8_t *)file.data)[at + i] = (uint8_t)(side >> (24 - 8 * (i % 4)));
}

static void a_header_cannot_ask_for_much(void **state)
{
    sc_arena arena = SC_ARENA(*state);
    scrim_bytes file = sample(&arena);
    sc_pixels pixels;
    set_sides(file, WIDTH_AT, 2000000000);
    assert_refused(sc_j2k_decode(&arena, file, &pixels, &error), SCRIM_ERROR_LIMIT,
                   "pixels on a side (the limit is 4096");
    set_sides(file, WIDTH_AT, 4096);
    assert_refused(sc_j2k_decode(&arena, file, &pixels, &error), SCRIM_ERROR_LIMIT, "262144 tiles");
    set_sides(file, TILE_AT, 4096);
    assert_ok(sc_j2k_check(*state, file, NULL));
    memset(coding_style(file) + 10, 0, 2);
    assert_refused(sc_j2k_decode(&arena, file, &pixels, &error), SCRIM_ERROR_LIMIT, "code blocks");
    coding_style(file)[6] = 0xFF;
    assert_refused(sc_j2k_decode(&arena, file, &pixels, &error), SCRIM_ERROR_LIMIT, "quality layers");
    scrim_context_set_limit(*state, SCRIM_LIMIT_IMAGE_PIXELS, 1000);
    assert_refused(sc_j2k_decode(&arena, file, &pixels, &error), SCRIM_ERROR_LIMIT, "image-pixels");
    sc_arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(nothing_is_lost), CONTEXT_TEST(other_ways_of_encoding_are_read),
        CONTEXT_TEST(every_prefix_is_refused), CONTEXT_TEST(a_damaged_byte_gives_pixels_or_a_reason),
        CONTEXT_TEST(a_header_cannot_ask_for_much)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
