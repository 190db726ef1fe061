/* Files for tests: in a temporary folder, in memory and in zips. */
#ifndef TEST_FILES_H
#define TEST_FILES_H

#include "format/format.h"
#include "support/test.h"

/* A CONTEXT_TEST that runs in a fresh temporary folder. */
#define FOLDER_TEST(function) \
    cmocka_unit_test_setup_teardown(function, test_folder_setup, test_folder_teardown)

int test_folder_setup(void **state);
int test_folder_teardown(void **state);

/* Makes the folders that it needs. */
void test_save(const char *name, const char *text);

/* A file under tests/data, in a block of exactly its size from malloc(). */
scrim_bytes test_load(const char *name);

#define TEXT_FILE(name, text) ((scrim_file){name, {text, sizeof(text) - 1}})

/* Appends to a block from malloc(); `bytes` is a scrim_bytes. */
bool test_append(void *bytes, const void *data, size_t size);

enum {
    ZIP_DEFLATE = 1,
    ZIP_DESCRIPTORS = 2,
    ZIP_64 = 4,
    ZIP_NO_DIRECTORY = 8,
    ZIP_COMMENT = 16,
    ZIP_STYLES = 32
};

/* An unaligned zip in a block from malloc(). `files` ends with a NULL name. */
scrim_bytes test_zip(unsigned style, const scrim_file *files);

#define ZIP(style, ...) test_zip(style, (const scrim_file[]){__VA_ARGS__, {0}})

/* Opens `bytes` as the file "f". */
scrim_status test_open_bytes(scrim_context *context, scrim_bytes bytes, sc_layer **layer, scrim_error *error);

#endif
