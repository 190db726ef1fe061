/* Recognising images and checking their structure. The files are built here, a few bytes each. */
#include "support/test.h"

#include <stdlib.h>
#include <zlib.h>

#include "image/crc.h"
#include "image/image.h"

typedef struct file {
    uint8_t data[512];
    size_t size;
} file;

static file *add(file *f, const void *data, size_t size)
{
    assert_true(size <= sizeof f->data - f->size);
    memcpy(f->data + f->size, data, size);
    f->size += size;
    return f;
}

#define ADD(f, literal) add(f, literal, sizeof(literal) - 1)
#define FILE_OF(literal) (*ADD(&(file){0}, literal))

static file changed(file f, size_t at, uint8_t byte)
{
    f.data[at] = byte;
    return f;
}

/* From an exact copy, so that a sanitizer sees any read past the end. */
static scrim_status check(scrim_context *context, file f, sc_image_info *info, scrim_error *error)
{
    void *copy = memcpy(malloc(f.size + !f.size), f.data, f.size);
    scrim_status status = sc_image_check(context, (scrim_bytes){copy, f.size}, info, error);
    free(copy);
    return status;
}

static sc_image_info accepted(scrim_context *context, file f)
{
    sc_image_info info;
    scrim_error error;
    if (check(context, f, &info, &error) != SCRIM_OK)
        fail_msg("%s", error.message);
    return info;
}

static void assert_refused(scrim_context *context, file f, const char *cause)
{
    sc_image_info info;
    scrim_error error;
    assert_int_equal(check(context, f, &info, &error), SCRIM_ERROR_FORMAT);
    assert_contains(error.message, cause);
}

static void assert_image(sc_image_info info, sc_image_format format, int width, int height, int channels)
{
    assert_int_equal(info.format, format);
    assert_int_equal(info.width, width);
    assert_int_equal(info.height, height);
    assert_int_equal(info.channels, channels);
    assert_int_equal(info.has_alpha, channels == 2 || channels == 4);
}

/* Trailing bytes are harmless, and so is losing the last `spare` bytes; losing more is not. */
static void assert_needs_its_bytes(scrim_context *context, file f, size_t spare)
{
    size_t needed = f.size - spare;
    for (ADD(&f, "trailing bytes"); f.size >= needed; f.size--)
        accepted(context, f);
    for (; f.size > 0; f.size--)
        assert_refused(context, f, "the file is");
}

static void the_crc_matches_zlib(void **state)
{
    (void)state;
    uint8_t data[20000];
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof data; i++)
        data[i] = (uint8_t)test_random(&seed);
    for (size_t size = 0; size + 16 < sizeof data; size += size < 5000 ? 1 : 97)
        assert_int_equal(sc_crc32(data + size % 16, size), crc32(0, data + size % 16, (uInt)size));
}

static void other_files_are_named(void **state)
{
    assert_refused(*state, (file){0}, "the file is empty");
    assert_refused(*state, FILE_OF("GIF89a"), "a GIF image, but only PNG, JPEG, BMP, WebP");
    assert_refused(*state, FILE_OF("#?RADIANCE\n"), "HDR");
    assert_refused(*state, FILE_OF("\x76\x2F\x31\x01"), "OpenEXR");
    assert_refused(*state, FILE_OF("MM\0*"), "TIFF");
    assert_refused(*state, FILE_OF("\0\0\0\034ftypavif"), "an AVIF");
    assert_refused(*state, FILE_OF("\xABKTX 20\xBB"), "KTX");
    assert_refused(*state, FILE_OF("DDS |"), "DDS");
    assert_refused(*state, FILE_OF("8BPS"), "Photoshop");
    assert_refused(*state, FILE_OF("\0\0\x0A\0\0\0\0\0\0\0\0\0\2\0\2\0\x18\0"), "TGA");
    assert_refused(*state, FILE_OF("version https://git-lfs.github.com/spec/v1\n"), "git lfs pull");
    assert_refused(*state, FILE_OF("\xEF\xBB\xBF\r\n<!DOCTYPE HTML>"), "an HTML page");
    assert_refused(*state, FILE_OF("Some words that are not an image"), "unknown kind");
}

static void add_big32(file *f, uint32_t value)
{
    add(f, (uint8_t[]){value >> 24, value >> 16, value >> 8, value}, 4);
}

static void add_chunk(file *f, const void *tag_and_data, size_t size)
{
    add_big32(f, size - 4);
    add(f, tag_and_data, size);
    add_big32(f, crc32(0, tag_and_data, size));
}

#define CHUNKS(...) ((const sc_str[]){__VA_ARGS__, {0}})
#define PIXELS SC_STR("IDAT\x78\x9C\x63\x60\x20\x0E\0\0\0\x32\0\1") /* 50 zeros */
#define PALETTE SC_STR("PLTE\0\0\0")

enum { GREY = 0, RGB = 2, INDEXED = 3, GREY_ALPHA = 4, RGBA = 6 };

static file png_of_width(uint32_t width, uint8_t depth, uint8_t type, const sc_str *chunks)
{
    file f = FILE_OF("\x89PNG\r\n\x1A\n"), header = FILE_OF("IHDR");
    add_big32(&header, width);
    add_big32(&header, 2);
    add(&header, (uint8_t[]){depth, type, 0, 0, 0}, 5);
    add_chunk(&f, header.data, header.size);
    for (; chunks->data; chunks++)
        add_chunk(&f, chunks->data, chunks->size);
    add_chunk(&f, "IEND", 4);
    return f;
}

#define PNG(depth, type, ...) png_of_width(3, depth, type, CHUNKS(__VA_ARGS__))

static void png_headers_are_reported(void **state)
{
    assert_image(accepted(*state, PNG(1, GREY, PIXELS)), SC_IMAGE_PNG, 3, 2, 1);
    assert_image(accepted(*state, PNG(8, GREY_ALPHA, PIXELS)), SC_IMAGE_PNG, 3, 2, 2);
    assert_image(accepted(*state, PNG(4, INDEXED, PALETTE, PIXELS)), SC_IMAGE_PNG, 3, 2, 3);
    assert_image(accepted(*state, PNG(4, INDEXED, PALETTE, SC_STR("tRNS\0"), PIXELS)), SC_IMAGE_PNG, 3, 2, 4);
    assert_int_equal(accepted(*state, PNG(16, RGBA, PIXELS)).bits, 16);
    assert_int_equal(accepted(*state, PNG(2, INDEXED, PALETTE, PIXELS)).bits, 8);
}

static void png_damage_that_browsers_forgive_passes(void **state)
{
    assert_needs_its_bytes(*state, PNG(8, RGB, PIXELS), 4);
    assert_int_equal(accepted(*state, changed(PNG(8, RGB, SC_STR("gAMA\0\1\x86\xA0"), PIXELS), 42, 9)).gamma,
                     0);
    accepted(*state, PNG(8, RGB, SC_STR("pHYs"), PIXELS, SC_STR("ABCD")));
    accepted(*state, PNG(8, RGB, SC_STR("IDAT\x78"), SC_STR("IDAT"),
                         SC_STR("IDAT\x9C\x63\x60\x20\x0E\0\0\0\x32\0\1")));
}

static void damaged_pngs_are_refused(void **state)
{
    file good = PNG(8, RGB, PIXELS);
    assert_refused(*state, changed(good, 19, 4), "IHDR chunk fails its checksum");
    assert_refused(*state, changed(good, 12, 'C'), "does not start with an IHDR");
    assert_refused(*state, changed(good, 45, 1), "pixel data fails its checksum");
    assert_refused(*state, PNG(4, RGB, PIXELS), "colour type and bit depth");
    assert_refused(*state, PNG(3, GREY, PIXELS), "colour type and bit depth");
    assert_refused(*state, PNG(8, INDEXED, PIXELS, PALETTE), "palette is missing");
    assert_refused(*state, PNG(8, INDEXED, PALETTE, PALETTE, PIXELS), "two palettes");
    assert_refused(*state, PNG(8, INDEXED, SC_STR("PLTE"), PIXELS), "palette has the wrong size");
    assert_refused(*state, PNG(8, RGB, SC_STR("ABCD"), PIXELS), "critical chunk");
    assert_refused(*state, PNG(8, RGB, SC_STR("fcTL"), PIXELS), "animation");
    assert_refused(*state, PNG(8, RGB, SC_STR("tEXt")), "no pixel data");
    assert_refused(*state, PNG(8, RGB, SC_STR("IDAT\x78\x9D\x63")), "not a zlib stream");
    assert_refused(*state, PNG(8, RGB, PIXELS, SC_STR("tEXt"), PIXELS), "interrupted");
    assert_refused(*state, png_of_width(0, 8, RGB, CHUNKS(PIXELS)), "no pixels");
    assert_refused(*state, png_of_width(9000, 8, RGB, CHUNKS(PIXELS)), "too little pixel data");
    assert_refused(*state, png_of_width(1000001, 1, GREY, CHUNKS(PIXELS)), "too large");
}

static void the_pixel_limit_is_kept(void **state)
{
    sc_image_info info;
    scrim_error error;
    scrim_context_set_limit(*state, SCRIM_LIMIT_IMAGE_PIXELS, 6);
    accepted(*state, PNG(8, RGB, PIXELS));
    scrim_context_set_limit(*state, SCRIM_LIMIT_IMAGE_PIXELS, 5);
    assert_int_equal(check(*state, PNG(8, RGB, PIXELS), &info, &error), SCRIM_ERROR_LIMIT);
    assert_contains(error.message, "3 by 2 pixels");
}

static bool is_srgb(scrim_context *context, file f)
{
    sc_image_info info = accepted(context, f);
    return sc_image_is_srgb(&info);
}

static void auto_colour_space_heeds_hints_and_then_channels(void **state)
{
    assert_true(is_srgb(*state, PNG(8, RGB, PIXELS)));
    assert_true(is_srgb(*state, PNG(16, RGBA, PIXELS)));
    assert_true(is_srgb(*state, PNG(8, INDEXED, PALETTE, PIXELS)));
    assert_false(is_srgb(*state, PNG(8, GREY_ALPHA, PIXELS)));
    assert_true(is_srgb(*state, PNG(8, GREY, SC_STR("sRGB\0"), PIXELS)));
    assert_true(is_srgb(*state, PNG(8, GREY, SC_STR("gAMA\0\0\xB1\x8F"), PIXELS))); /* 1 / 2.2 */
    assert_false(is_srgb(*state, PNG(8, RGB, SC_STR("gAMA\0\1\x86\xA0"), PIXELS))); /* 1 */
    assert_true(is_srgb(*state, PNG(8, RGB, SC_STR("gAMA\0\3\x5B\x60"), PIXELS)));  /* 2.2 is no hint */
}

enum { JPEG_FRAME = 71, JPEG_SCAN = 84 };

/* One grey block, coded with the standard Huffman tables, which it leaves out. */
static file jpeg_with(sc_str before_scan)
{
    file f = FILE_OF("\xFF\xD8\xFF\xDB\0\x43\0");
    for (int i = 0; i < 64; i++)
        ADD(&f, "\1");
    ADD(&f, "\xFF\xC0\0\x0B\x08\0\2\0\3\1\1\x11\0");
    add(&f, before_scan.data, before_scan.size);
    return *ADD(&f, "\xFF\xDA\0\x08\1\1\0\0\x3F\0\x2B\xFF\0\xFF\xD9");
}

#define DC_TABLE(first_length, symbols) "\xFF\xC4\0\x15\0" first_length "\0\0\0\0\0\0\0\0\0\0\0\0\0\0" symbols

static void sound_jpegs_pass(void **state)
{
    assert_image(accepted(*state, jpeg_with(SC_STR(""))), SC_IMAGE_JPEG, 3, 2, 1);
    assert_needs_its_bytes(*state, jpeg_with(SC_STR("\xFF\xE1\0\4\xFF\xD9")), 0); /* as a thumbnail ends */
    accepted(*state, jpeg_with(SC_STR("stray\xFF\xFF")));
    file progressive = changed(jpeg_with(SC_STR(DC_TABLE("\1\1", "\0\1"))), JPEG_FRAME + 1, 0xC2);
    assert_refused(*state, progressive, "scan header is not valid");
    accepted(*state, changed(progressive, progressive.size - 7, 0));
}

static void damaged_and_exotic_jpegs_are_refused(void **state)
{
    file good = jpeg_with(SC_STR(""));
    assert_refused(*state, changed(good, JPEG_FRAME + 1, 0xC9), "arithmetic");
    assert_refused(*state, changed(good, JPEG_FRAME + 1, 0xFE), "no frame header");
    assert_refused(*state, changed(good, JPEG_FRAME + 4, 12), "8 bits");
    assert_refused(*state, changed(good, JPEG_FRAME + 6, 0), "no pixels");
    assert_refused(*state, changed(good, JPEG_FRAME + 9, 3), "frame header has the wrong size");
    assert_refused(*state, changed(good, JPEG_FRAME + 11, 0x10), "sampling");
    assert_refused(*state, changed(good, JPEG_FRAME + 12, 1), "table that is missing");
    assert_refused(*state, changed(good, JPEG_SCAN + 5, 2), "component");
    assert_refused(*state, changed(good, JPEG_SCAN + 6, 0x20), "table that is missing");
    assert_refused(*state, changed(good, 6, 4), "quantisation table");
    assert_refused(*state, jpeg_with(SC_STR(DC_TABLE("\2\0", "\0\1"))), "Huffman");
    assert_refused(*state, jpeg_with(SC_STR(DC_TABLE("\1\1", "\0\x10"))), "Huffman");
    assert_refused(*state, jpeg_with(SC_STR("\xFF\x53\0\2")), "unknown or misplaced marker");
    assert_refused(*state, jpeg_with(SC_STR("\xFF\xD9")), "no pixel data");
}

/* 3 by 2, with one colour if it has a palette. */
static file bmp_of(uint8_t depth, uint8_t compression, sc_str rest)
{
    file f = FILE_OF("BM\0\0\0\0\0\0\0\0\0\0\0\0\x28\0\0\0\3\0\0\0\2\0\0\0\1\0");
    add(&f, (uint8_t[26]){depth, 0, compression, [18] = 1}, 26);
    return *add(&f, rest.data, rest.size);
}

static void bmps_need_a_known_layout_and_every_row(void **state)
{
    file plain = bmp_of(24, 0, SC_STR("bgrbgrbgr...bgrbgrbgr..."));
    assert_image(accepted(*state, plain), SC_IMAGE_BMP, 3, 2, 3);
    assert_needs_its_bytes(*state, plain, 0);
    assert_needs_its_bytes(*state, bmp_of(8, 1, SC_STR("bgr.\3\0\0\0\0\3\0\0\0\0\0\1")), 0);
    memcpy(plain.data + 22, "\xFE\xFF\xFF\xFF", 4); /* top down */
    assert_image(accepted(*state, plain), SC_IMAGE_BMP, 3, 2, 3);
    file masked = bmp_of(16, 6, SC_STR("\x0F\0\0\0\xF0\0\0\0\0\x0F\0\0\0\xF0\0\0ppqqrr..ppqqrr.."));
    assert_image(accepted(*state, masked), SC_IMAGE_BMP, 3, 2, 4);
    assert_refused(*state, changed(masked, 54, 5), "masks");
    assert_refused(*state, changed(plain, 14, 41), "unknown version");
    assert_refused(*state, changed(plain, 28, 23), "bit depth");
    assert_refused(*state, changed(plain, 10, 53), "inside its header");
    assert_refused(*state, bmp_of(8, 1, SC_STR("bgr.\0\2\4\0\0\1")), "edge");
}

#define LOSSLESS "VP8L\x08\0\0\0\x2F\2\x40\0\x10\x88\x88\x08"
#define CANVAS(flags) "VP8X\x0A\0\0\0" flags "\0\0\0\2\0\0\1\0\0"
#define ANIMATION \
    CANVAS("\2") "ANIM\6\0\0\0\0\0\0\0\0\0ANMF\x20\0\0\0\0\0\0\0\0\0\2\0\0\1\0\0\0\0\0\0" LOSSLESS

static file webp_of(sc_str chunks)
{
    file f = FILE_OF("RIFF\0\0\0\0WEBP");
    return changed(*add(&f, chunks.data, chunks.size), 4, (uint8_t)(4 + chunks.size));
}

static void webps_need_sound_chunks_and_sizes_that_agree(void **state)
{
    file lossless = webp_of(SC_STR(LOSSLESS)), extended = webp_of(SC_STR(CANVAS("\x10") LOSSLESS));
    file lossy = webp_of(SC_STR("VP8 \x0E\0\0\0\x50\0\0\x9D\1\x2A\3\0\2\0\0\0\0\0"));
    file animated = webp_of(SC_STR(ANIMATION));
    assert_image(accepted(*state, lossless), SC_IMAGE_WEBP, 3, 2, 4);
    assert_image(accepted(*state, lossy), SC_IMAGE_WEBP, 3, 2, 3);
    assert_image(accepted(*state, animated), SC_IMAGE_WEBP, 3, 2, 3);
    assert_needs_its_bytes(*state, extended, 0);
    assert_refused(*state, changed(lossless, 16, 9), "first chunk");
    assert_refused(*state, changed(lossless, 20, 0), "header of its pixel data");
    assert_refused(*state, changed(lossy, 21, 1), "header of its pixel data");
    assert_refused(*state, changed(extended, 24, 3), "does not fit");
    assert_refused(*state, changed(animated, 52, 1), "a frame does not fit");
    assert_refused(*state, changed(animated, 30, 'x'), "no ANIM");
    assert_refused(*state, webp_of(SC_STR(CANVAS("\0"))), "no pixel data");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(the_crc_matches_zlib),
        CONTEXT_TEST(other_files_are_named),
        CONTEXT_TEST(png_headers_are_reported),
        CONTEXT_TEST(png_damage_that_browsers_forgive_passes),
        CONTEXT_TEST(damaged_pngs_are_refused),
        CONTEXT_TEST(the_pixel_limit_is_kept),
        CONTEXT_TEST(auto_colour_space_heeds_hints_and_then_channels),
        CONTEXT_TEST(sound_jpegs_pass),
        CONTEXT_TEST(damaged_and_exotic_jpegs_are_refused),
        CONTEXT_TEST(bmps_need_a_known_layout_and_every_row),
        CONTEXT_TEST(webps_need_sound_chunks_and_sizes_that_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
