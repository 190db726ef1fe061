/* What wasm.ts calls: one extraction, from files in memory to five streams of bytes. An instance serves one
 * request and is then dropped whole, so nothing is released here. */
#include <stdlib.h>
#include <string.h>

#include "asset/asked.h"
#include "scrim/extract.h"
#include "stage/stage.h"

#define EXPORT(name) __attribute__((export_name(name)))
#define IMPORT(name) __attribute__((import_module("scrim"), import_name(name)))

/* In the order that wasm.ts lists them. */
typedef enum stream { STREAM_COMMANDS, STREAM_DATA, STREAM_REPORT, STREAM_DESCRIPTION, STREAM_ERROR } stream;

_Static_assert(sizeof(scrim_file) == 12, "wasm.ts writes a file as three words: name, data and size");

IMPORT("write") void host_write(stream to, const void *data, size_t size);

/* Whether the host may yet supply a file for a path. `found` is empty if nothing here answers to it. */
IMPORT("awaits") bool host_awaits(const char *anchor, const char *authored, const char *found);

EXPORT("scrim_allocate") void *bridge_allocate(size_t size);

/* The first file is the root layer. On failure, STREAM_ERROR says why. With `asks`, it also stops, and says
 * nothing, once the host awaits a file. */
EXPORT("scrim_extract")
bool bridge_extract(const scrim_file *files, size_t file_count, bool name_fallback, uint32_t subdivide,
                    bool asks);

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

typedef struct inquiry {
    const scrim_context *context;
    bool awaited;
} inquiry;

static const char *text_or_empty(const inquiry *q, sc_token token)
{
    return token ? sc_token_text(q->context, token) : "";
}

static void ask(void *user, sc_token anchor, sc_token authored, sc_token found)
{
    inquiry *q = user;
    q->awaited |= host_awaits(text_or_empty(q, anchor), text_or_empty(q, authored), text_or_empty(q, found));
}

static bool awaits_files(const scrim_stage *stage)
{
    inquiry q = {.context = stage->context};
    sc_assets_list_asked(stage->assets, ask, &q);
    return q.awaited;
}

bool bridge_extract(const scrim_file *files, size_t file_count, bool name_fallback, uint32_t subdivide,
                    bool asks)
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
    if (scrim_stage_open(context, files[0].name, &SCRIM_STAGE_OPTIONS(.assets = &assets), &stage, &error))
        return fail(error.message);
    if (asks && awaits_files(stage))
        return false;
    if (scrim_extract(stage, &options, &extraction, &error) ||
        scrim_extraction_write_report(extraction, (scrim_writer){write_stream, &report}, &error))
        return fail(error.message);
    if (asks && awaits_files(stage))
        return false;

    scrim_bytes commands = scrim_extraction_commands(extraction);
    host_write(STREAM_COMMANDS, commands.data, commands.size);
    scrim_bytes description = scrim_extraction_description(extraction);
    host_write(STREAM_DESCRIPTION, description.data, description.size);
    return true;
}
