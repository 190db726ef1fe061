/* Decoding, encoding, resizing and transcoding. */
#include "support/test.h"

#include <math.h>
#include <stdlib.h>
#include <zlib.h>

#include "image/deflate.h"
#include "image/pixels.h"

#define FILE_OF(literal) ((scrim_bytes){literal, sizeof(literal) - 1})

/* Two pixels by two, from the bottom row up: a run of two blue, then red and half-clear green. */
#define TGA "\0\0\x0A\0\0\0\0\0\0\0\0\0\2\0\2\0\x20\x08\x81\xFF\0\0\xFF\x01\0\0\xFF\xFF\0\xFF\0\x80"
/* (4, 1, 0) and (0.25, 0.25, 0.25). */
#define HDR "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n\x80\x20\0\x83\x80\x80\x80\x7F"
#define CODED_HDR "#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 8\n\2\2\0\x08\x88\x80\x88\0\x88\0\x88\x81"

static sc_pixels decoded(sc_arena *arena, scrim_bytes file)
{
    sc_pixels pixels;
    scrim_error error;
    if (sc_image_decode(arena, file, &pixels, &error) != SCRIM_OK)
        fail_msg("%s", error.message);
    return pixels;
}

static void zlib_expands_what_is_deflated(void **state)
{
    enum { MOST = 300000 };
    uint8_t *data = malloc(MOST), *back = malloc(MOST + 1);
    uint64_t seed = 1;
    for (unsigned round = 0; round < 24; round++) {
        size_t size = round < 6 ? round : test_random(&seed) % MOST;
        for (size_t i = 0; i < size; i++) {
            uint64_t r = test_random(&seed);
            size_t distance = 1 + round * round * 67;
            /* The second kind is skewed enough to want codes of over 15 bits. */
            data[i] = round % 3 == 0             ? (uint8_t)r
                      : round % 3 == 1           ? (uint8_t)(__builtin_ctzll(r | 1 << 30) * 8 + (r >> 61))
                      : i >= distance && r % 400 ? data[i - distance]
                                                 : (uint8_t)(r >> 32);
        }
        sc_text packed;
        sc_text_init(&packed, *state);
        assert_true(sc_deflate(data, size, &packed));
        z_stream z = {.next_in = (Bytef *)packed.data,
                      .avail_in = (uInt)packed.size,
                      .next_out = back,
                      .avail_out = MOST + 1};
        assert_int_equal(inflateInit2(&z, -15), Z_OK);
        assert_int_equal(inflate(&z, Z_FINISH), Z_STREAM_END);
        assert_int_equal(z.total_out, size);
        assert_int_equal(z.avail_in, 0);
        assert_memory_equal(back, data, size);
        inflateEnd(&z);
        sc_text_release(&packed);
    }
    free(data);
    free(back);
}

static void png_keeps_every_pixel_in_the_fewest_channels(void **state)
{
    sc_arena arena = SC_ARENA(*state);
    uint64_t seed = 2;
    for (int channels = 1; channels <= 4; channels++) {
        sc_pixels pixels;
        assert_true(sc_pixels_create(&arena, 37, 21, &pixels));
        for (size_t i = 0; i < sc_pixel_count(&pixels); i++)
            for (int k = 0; k < 4; k++)
                pixels.rgba[i][k] = k == 3 && channels % 2  ? 255
                                    : k % 3 && channels < 3 ? pixels.rgba[i][0]
                                                            : (uint8_t)test_random(&seed);
        scrim_bytes file;
        sc_image_info info;
        assert_true(sc_png_encode(&arena, &pixels, &file));
        assert_int_equal(sc_image_check(*state, file, &info, NULL), SCRIM_OK);
        assert_int_equal(info.channels, channels);
        assert_memory_equal(decoded(&arena, file).rgba, pixels.rgba, 4 * sc_pixel_count(&pixels));
    }
    sc_arena_release(&arena);
}

static void tga_and_hdr_decode_unless_cut_short(void **state)
{
    sc_arena arena = SC_ARENA(*state);
    assert_memory_equal(decoded(&arena, FILE_OF(TGA)).rgba,
                        "\xFF\0\0\xFF\0\xFF\0\x80\0\0\xFF\xFF\0\0\xFF\xFF", 16);
    assert_memory_equal(decoded(&arena, FILE_OF(HDR)).rgba, "\xFF\xFF\0\xFF\x89\x89\x89\xFF", 8);
    assert_memory_equal(decoded(&arena, FILE_OF(CODED_HDR)).rgba[7], "\xFF\0\0\xFF", 4);
    const scrim_bytes files[] = {FILE_OF(TGA), FILE_OF(HDR), FILE_OF(CODED_HDR)};
    for (size_t i = 0; i < SC_COUNT(files); i++)
        for (size_t size = 0; size < files[i].size; size++)
            assert_int_equal(
                sc_image_decode(&arena, (scrim_bytes){files[i].data, size}, &(sc_pixels){0}, NULL),
                SCRIM_ERROR_FORMAT);
    sc_arena_release(&arena);
}

static void transcoding_keeps_light_above_one(void **state)
{
    sc_arena arena = SC_ARENA(*state);
    sc_transcoded png;
    assert_int_equal(sc_image_transcode(&arena, FILE_OF(HDR), true, &png, NULL), SCRIM_OK);
    assert_true(png.is_float && png.scale == 4 && png.bias == 0);
    assert_true(fabsf(sc_srgb_to_linear((float)decoded(&arena, png.file).rgba[0][1] / 255) * 4 - 1) < 0.01F);
    assert_int_equal(sc_image_transcode(&arena, FILE_OF(HDR), false, &png, NULL), SCRIM_OK);
    assert_true(png.scale == 1);
    assert_int_equal(decoded(&arena, png.file).rgba[1][0], 64);
    sc_arena_release(&arena);
}

typedef struct built {
    uint8_t data[512];
    size_t size;
} built;

static void add(built *file, const void *data, size_t size)
{
    memcpy(file->data + file->size, data, size);
    file->size += size;
}

#define ADD(file, literal) add(file, literal, sizeof(literal) - 1)
#define ADD_ALL(file, type, ...) add(file, (const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__}))

/* Two pixels in one uncompressed row. */
static built tiff_of(uint32_t photometric, uint32_t format, uint32_t bits, uint32_t samples, const void *row)
{
    enum { LONG = 4, ENTRIES = 9, ROW_AT = 10 + 12 * ENTRIES + 4 };
    uint32_t size = 2 * samples * bits / 8;
    const uint32_t entries[ENTRIES][2] = {{256, 2},       {257, 1},           {258, bits},
                                          {259, 1},       {262, photometric}, {273, ROW_AT},
                                          {277, samples}, {279, size},        {339, format}};
    built file = {0};
    ADD(&file, "II*\0\x08\0\0\0\x09\0");
    for (size_t i = 0; i < ENTRIES; i++)
        ADD_ALL(&file, uint32_t, entries[i][0] | LONG << 16, 1, entries[i][1]);
    ADD_ALL(&file, uint32_t, 0);
    add(&file, row, size);
    return file;
}

static void assert_two_pixels(sc_arena *arena, built file, const char *rgba)
{
    assert_memory_equal(decoded(arena, (scrim_bytes){file.data, file.size}).rgba, rgba, 8);
    for (size_t size = 0; size < file.size; size++)
        assert_int_equal(sc_image_decode(arena, (scrim_bytes){file.data, size}, &(sc_pixels){0}, NULL),
                         SCRIM_ERROR_FORMAT);
}

static void tiff_decodes_at_any_depth(void **state)
{
    enum { WHITE_IS_ZERO, GREY, RGB, WHOLE = 1, FLOATING = 3 };
    sc_arena arena = SC_ARENA(*state);
    assert_two_pixels(&arena, tiff_of(RGB, WHOLE, 8, 4, "\xFF\x80\0\0\1\2\3\xFF"), "\xFF\x80\0\0\1\2\3\xFF");
    assert_two_pixels(&arena, tiff_of(GREY, WHOLE, 16, 1, "\x40\x40\xFF\xFF"),
                      "\x40\x40\x40\xFF\xFF\xFF\xFF\xFF");
    assert_two_pixels(&arena, tiff_of(GREY, FLOATING, 32, 1, (const float[]){0.25F, 0}),
                      "\x89\x89\x89\xFF\0\0\0\xFF");
    assert_two_pixels(&arena, tiff_of(WHITE_IS_ZERO, WHOLE, 4, 1, "\x0F"), "\xFF\xFF\xFF\xFF\0\0\0\xFF");
    sc_arena_release(&arena);
}

/* Two pixels, (1, 0.25, 0) and (-1, 0, 1), in one uncompressed row. */
static built exr_sample(void)
{
    built file = {0};
    ADD(&file, "v/1\1\2\0\0\0channels\0chlist\0\x37\0\0\0");
    for (const char *name = "BGR"; *name; name++) {
        ADD_ALL(&file, char, *name, 0);
        ADD_ALL(&file, uint32_t, 2, 0, 1, 1);
    }
    ADD(&file, "\0compression\0compression\0\1\0\0\0\0lineOrder\0lineOrder\0\1\0\0\0\0dataWindow\0box2i\0");
    ADD_ALL(&file, uint32_t, 16, 0, 0, 1, 0);
    ADD(&file, "displayWindow\0box2i\0");
    ADD_ALL(&file, uint32_t, 16, 0, 0, 1, 0);
    ADD(&file, "pixelAspectRatio\0float\0\4\0\0\0\0\0\x80\x3FscreenWindowWidth\0float\0\4\0\0\0\0\0\x80\x3F");
    ADD(&file, "screenWindowCenter\0v2f\0\x08\0\0\0\0\0\0\0\0\0\0\0\0");
    ADD_ALL(&file, uint32_t, (uint32_t)file.size + 8, 0, 0, 24);
    ADD_ALL(&file, float, 0, 1, 0.25F, 0, 1, -1);
    return file;
}

static void exr_decodes_and_keeps_signed_data(void **state)
{
    sc_arena arena = SC_ARENA(*state);
    built file = exr_sample();
    assert_two_pixels(&arena, file, "\xFF\x89\0\xFF\0\0\xFF\xFF");
    sc_transcoded png;
    assert_int_equal(sc_image_transcode(&arena, (scrim_bytes){file.data, file.size}, false, &png, NULL),
                     SCRIM_OK);
    assert_true(png.scale == 2 && png.bias == -1);
    assert_memory_equal(decoded(&arena, png.file).rgba[1], "\0\x80\xFF\xFF", 4);
    sc_arena_release(&arena);
}

static void resizing_averages_and_interpolates(void **state)
{
    sc_arena arena = SC_ARENA(*state);
    uint8_t rgba[2][4] = {{0, 0, 0, 0}, {255, 255, 255, 200}};
    sc_pixels pair = {2, 1, rgba}, out;
    assert_true(sc_pixels_resize(&arena, &pair, 1, 1, true, &out));
    assert_memory_equal(out.rgba, "\xBC\xBC\xBC\x64", 4);
    assert_true(sc_pixels_resize(&arena, &pair, 4, 3, false, &out));
    for (size_t i = 0; i < 12; i++)
        assert_int_equal(out.rgba[i][0], ((const int[]){0, 64, 191, 255})[i % 4]);
    sc_arena_release(&arena);
}

static scrim_status transcode_and_decode(scrim_context *context, const void *file)
{
    sc_arena arena = SC_ARENA(context);
    sc_transcoded png;
    scrim_status status = sc_image_transcode(&arena, *(const scrim_bytes *)file, true, &png, NULL);
    if (status == SCRIM_OK)
        status = sc_image_decode(&arena, png.file, &(sc_pixels){0}, NULL);
    sc_arena_release(&arena);
    return status;
}

static void every_allocation_may_fail(void **state)
{
    (void)state;
    test_every_allocation(transcode_and_decode, &FILE_OF(TGA));
    test_every_allocation(transcode_and_decode, &FILE_OF(CODED_HDR));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(zlib_expands_what_is_deflated),
        CONTEXT_TEST(png_keeps_every_pixel_in_the_fewest_channels),
        CONTEXT_TEST(tga_and_hdr_decode_unless_cut_short),
        CONTEXT_TEST(transcoding_keeps_light_above_one),
        CONTEXT_TEST(tiff_decodes_at_any_depth),
        CONTEXT_TEST(exr_decodes_and_keeps_signed_data),
        CONTEXT_TEST(resizing_averages_and_interpolates),
        cmocka_unit_test(every_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
