/* What wasm.ts calls: one extraction, from files in memory to five streams of bytes. An instance serves one
 * request and is then dropped whole, so nothing is released here. */
#include <stdlib.h>
#include <string.h>

#include "scrim/extract.h"

#define EXPORT(name) __attribute__((export_name(name)))
#define IMPORT(name) __attribute__((import_module("scrim"), import_name(name)))

/* In the order that wasm.ts lists them. */
typedef enum stream { STREAM_COMMANDS, STREAM_DATA, STREAM_REPORT, STREAM_DESCRIPTION, STREAM_ERROR } stream;

_Static_assert(sizeof(scrim_file) == 12, "wasm.ts writes a file as three words: name, data and size");

IMPORT("write") void host_write(stream to, const void *data, size_t size);

EXPORT("scrim_allocate") void *bridge_allocate(size_t size);

/* The first file is the root layer. On failure, STREAM_ERROR says why. */
EXPORT("scrim_extract")
bool bridge_extract(const scrim_file *files, size_t file_count, bool name_fallback, uint32_t subdivide);

void *bridge_allocate(size_t size)
{
    return malloc(size ? size : 1);
}

static bool write_stream(void *user, const void *data, size_t size)
{
    host_write(*(const stream *)user, data, size);
    return true;
}

static bool fail(const char *message)
{
    host_write(STREAM_ERROR, message, strlen(message));
    return false;
}

bool bridge_extract(const scrim_file *files, size_t file_count, bool name_fallback, uint32_t subdivide)
{
    scrim_context *context = scrim_context_create(NULL);
    if (!context)
        return fail("out of memory");

    stream data = STREAM_DATA, report = STREAM_REPORT;
    scrim_asset_options assets =
        SCRIM_ASSET_OPTIONS(.files = files, .file_count = file_count, .no_name_fallback = !name_fallback);
    /* The data leaves as it is made, so it never counts against the 4 GiB that wasm can address. */
    scrim_extract_options options = SCRIM_EXTRACT_OPTIONS(.data_writer = {write_stream, &data},
                                                          .subdivide = subdivide, .node_paths = true);
    scrim_stage *stage;
    scrim_extraction *extraction;
    scrim_error error;
    if (scrim_stage_open(context, files[0].name, &SCRIM_STAGE_OPTIONS(.assets = &assets), &stage, &error) ||
        scrim_extract(stage, &options, &extraction, &error) ||
        scrim_extraction_write_report(extraction, (scrim_writer){write_stream, &report}, &error))
        return fail(error.message);

    scrim_bytes commands = scrim_extraction_commands(extraction);
    host_write(STREAM_COMMANDS, commands.data, commands.size);
    scrim_bytes description = scrim_extraction_description(extraction);
    host_write(STREAM_DESCRIPTION, description.data, description.size);
    return true;
}
