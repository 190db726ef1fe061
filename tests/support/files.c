#include "support/files.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "scrim/layer.h"

int test_folder_setup(void **state)
{
    char name[] = "/tmp/scrim-test-XXXXXX";
    return mkdtemp(name) && chdir(name) == 0 ? test_context_setup(state) : -1;
}

static int remove_entry(const char *name, const struct stat *info, int kind, struct FTW *walk)
{
    return remove(name);
}

int test_folder_teardown(void **state)
{
    char name[4096];
    if (!getcwd(name, sizeof name) || !strstr(name, "/scrim-test-") || chdir("/") != 0 ||
        nftw(name, remove_entry, 8, FTW_DEPTH | FTW_PHYS) != 0)
        return -1;
    return test_context_teardown(state);
}

void test_save(const char *name, const char *text)
{
    char *folder = strdup(name);
    for (char *slash = folder; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        mkdir(folder, 0700);
    }
    free(folder);
    FILE *file = fopen(name, "wb");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

bool test_append(void *bytes, const void *data, size_t size)
{
    scrim_bytes *block = bytes;
    if (size) {
        block->data = realloc((void *)block->data, block->size + size);
        memcpy((char *)block->data + block->size, data, size);
        block->size += size;
    }
    return true;
}

scrim_bytes test_load(const char *name)
{
    char buffer[4096];
    snprintf(buffer, sizeof buffer, SOURCE_DIR "/tests/data/%s", name);
    FILE *file = fopen(buffer, "rb");
    assert_non_null(file);
    scrim_bytes bytes = {0};
    for (size_t size; (size = fread(buffer, 1, sizeof buffer, file));)
        test_append(&bytes, buffer, size);
    fclose(file);
    return bytes;
}

/* Each digit of `sizes` is the size of one number. */
static void put(scrim_bytes *out, const char *sizes, const uint64_t *numbers)
{
    for (; *sizes; sizes++)
        test_append(out, numbers++, (size_t)(*sizes - '0'));
}

#define PUT(out, sizes, ...) put(out, sizes, (const uint64_t[]){__VA_ARGS__})

static void put_entry(scrim_bytes *out, scrim_bytes *directory, unsigned style, const scrim_file *file)
{
    uLongf capacity = compressBound(file->bytes.size);
    Bytef *stream = malloc(capacity);
    assert_int_equal(compress(stream, &capacity, file->bytes.data, file->bytes.size), Z_OK);
    scrim_bytes data = style & ZIP_DEFLATE ? (scrim_bytes){stream + 2, capacity - 6} : file->bytes;
    uint64_t start = out->size, crc = crc32(0, file->bytes.data, file->bytes.size), name = strlen(file->name);
    uint64_t flags = style & ZIP_DESCRIPTORS ? 8 : 0, method = style & ZIP_DEFLATE ? 8 : 0, known = !flags;
    uint64_t wide = style & ZIP_64 ? UINT32_MAX : 0;

    PUT(out, "4222444422", 0x04034B50, 45, flags, method, 0, crc * known, data.size * known | wide,
        file->bytes.size * known | wide, name, wide ? 20 : 0);
    test_append(out, file->name, name);
    if (wide)
        PUT(out, "2288", 1, 16, file->bytes.size * known, data.size * known);
    test_append(out, data.data, data.size);
    if (flags)
        PUT(out, wide ? "4488" : "4444", 0x08074B50, crc, data.size, file->bytes.size);

    PUT(directory, "4422444422284", 0x02014B50, 45, flags, method, 0, crc, data.size | wide,
        file->bytes.size | wide, name, wide ? 28 : 0, 0, 0, start | wide);
    test_append(directory, file->name, name);
    if (wide)
        PUT(directory, "22888", 1, 24, file->bytes.size, data.size, start);
    free(stream);
}

scrim_bytes test_zip(unsigned style, const scrim_file *files)
{
    scrim_bytes out = {0}, directory = {0};
    uint64_t count = 0, wide = style & ZIP_64 ? UINT32_MAX : 0;
    for (; files[count].name; count++)
        put_entry(&out, &directory, style, &files[count]);
    if (!(style & ZIP_NO_DIRECTORY)) {
        uint64_t start = out.size, comment = style & ZIP_COMMENT ? 9 : 0;
        test_append(&out, directory.data, directory.size);
        if (wide)
            PUT(&out, "484888884484", 0x06064B50, 44, 45, 0, count, count, directory.size, start, 0x07064B50,
                0, out.size, 1);
        PUT(&out, "4422442", 0x06054B50, 0, count | wide, count | wide, directory.size | wide, start | wide,
            comment);
        test_append(&out, "PK\5\6 hello", comment);
    }
    free((void *)directory.data);
    return out;
}

scrim_status test_open_bytes(scrim_context *context, scrim_bytes bytes, sc_layer **layer, scrim_error *error)
{
    scrim_file file = {"f", bytes};
    return scrim_layer_open(context, "f", &SCRIM_ASSET_OPTIONS(.files = &file, .file_count = 1), layer,
                            error);
}
