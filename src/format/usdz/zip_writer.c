#include "format/usdz/zip_writer.h"

#include "asset/zip.h"
#include "base/error.h"
#include "image/crc.h"

enum {
    EXTRA_PADDING = 0x1986,
    VERSION = 10,
    FIRST_DATE = 1 << 5 | 1 /* 1 January 1980, so that output does not depend on the clock */
};

void sc_zip_writer_init(sc_zip_writer *zip, scrim_context *context, scrim_writer writer)
{
    sc_text_init_stream(&zip->out, context, writer);
    sc_text_init(&zip->directory, context);
    zip->count = 0;
}

void sc_zip_writer_release(sc_zip_writer *zip)
{
    sc_text_release(&zip->out);
    sc_text_release(&zip->directory);
}

static void put_pair(sc_text *out, uint64_t low, uint64_t high)
{
    const uint16_t pair[] = {(uint16_t)low, (uint16_t)high};
    sc_text_add(out, (sc_str){(const char *)pair, sizeof pair});
}

static void put_long(sc_text *out, uint64_t number)
{
    put_pair(out, number, number >> 16);
}

static scrim_status outcome(scrim_status status, scrim_error *error)
{
    return status == SCRIM_ERROR_IO ? sc_fail(error, status, "the output could not be written") : status;
}

scrim_status sc_zip_writer_add(sc_zip_writer *zip, sc_str name, scrim_bytes data, scrim_error *error)
{
    static const char zeros[SC_USDZ_ALIGNMENT] = {0};
    uint64_t start = zip->out.flushed + zip->out.size, end = start + SC_ZIP_LOCAL_SIZE + name.size;
    size_t padding = (size_t)((0 - end) % SC_USDZ_ALIGNMENT);
    padding += padding && padding < 4 ? SC_USDZ_ALIGNMENT : 0;
    uint64_t total = end + padding + data.size + zip->directory.size + SC_ZIP_CENTRAL_SIZE + name.size;
    if (total >= UINT32_MAX || ++zip->count >= UINT16_MAX || name.size > UINT16_MAX)
        return sc_fail(error, SCRIM_ERROR_FORMAT,
                       "a USDZ package holds less than 4 GiB, in under 65,535 files");

    uint32_t crc = sc_crc32(data.data, data.size);
    put_long(&zip->out, SC_ZIP_LOCAL);
    put_long(&zip->directory, SC_ZIP_CENTRAL);
    sc_text_add(&zip->directory, (sc_str){(const char[]){VERSION, 0}, 2});
    for (int central = 0; central < 2; central++) {
        sc_text *out = central ? &zip->directory : &zip->out;
        put_pair(out, VERSION, SC_ZIP_UTF8);
        put_pair(out, 0, 0); /* method and time */
        put_pair(out, FIRST_DATE, crc);
        put_pair(out, crc >> 16, data.size);
        put_pair(out, data.size >> 16, data.size);
        put_pair(out, data.size >> 16, name.size);
        sc_text_add(out, (sc_str){(const char[]){(char)(central ? 0 : padding), 0}, 2});
    }
    sc_text_add(&zip->directory, (sc_str){zeros, 10}); /* comment, disk and attributes */
    put_long(&zip->directory, start);
    sc_text_add(&zip->directory, name);

    sc_text_add(&zip->out, name);
    if (padding) {
        put_pair(&zip->out, EXTRA_PADDING, padding - 4);
        sc_text_add(&zip->out, (sc_str){zeros, padding - 4});
    }
    sc_text_add(&zip->out, (sc_str){data.data, data.size});
    return outcome(zip->out.status, error);
}

scrim_status sc_zip_writer_finish(sc_zip_writer *zip, scrim_error *error)
{
    SC_TRY(zip->directory.status);
    uint64_t start = zip->out.flushed + zip->out.size;
    sc_text_add(&zip->out, sc_text_str(&zip->directory));
    put_long(&zip->out, SC_ZIP_END);
    put_pair(&zip->out, 0, 0); /* disks */
    put_pair(&zip->out, zip->count, zip->count);
    put_long(&zip->out, zip->directory.size);
    put_long(&zip->out, start);
    sc_text_add(&zip->out, SC_STR("\0\0")); /* no comment */
    return outcome(sc_text_flush(&zip->out), error);
}
