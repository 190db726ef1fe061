/* The command line: parsing it, and its help. The flags themselves are in flags.c. */
#ifndef APP_OPTIONS_H
#define APP_OPTIONS_H

#include "base/hash.h"
#include "base/limits.h"
#include "scrim/scrim.h"

enum { EXIT_BAD_INPUT = 1, EXIT_BAD_USAGE = 2 };

/* Which flags a command takes, besides those that all do. */
enum {
    FLAGS_STAGE = 1,
    FLAGS_POSE = 2,
    FLAGS_OUTPUT = 4,
    FLAGS_JSON = 8,
    FLAGS_FLATTEN = 16,
    FLAGS_DEPTH = 32,
    FLAGS_SERVER = 64,
    FLAGS_GRID_BASE = 128,
    FLAGS_GRID_TO = 256,
    FLAGS_GRID_SERVER = 512,
    FLAGS_GRID_EXPORT = 1 << 10,
    FLAGS_MANY_FILES = 1 << 11,
    FLAGS_DESCRIPTION = 1 << 12,
    FLAGS_BATCH = 1 << 13,
    FLAGS_ATTACH = 1 << 15,
    FLAGS_EDIT = 1 << 16,
    FLAGS_SIM = 1 << 17,
    FLAGS_RUN = 1 << 18
};

typedef struct app_usage {
    const char *name;
    const char *arguments; /* as help shows them; "" if it takes no FILE */
    const char *summary;
    unsigned flags;
    bool takes_path; /* a prim or property path may follow the file */
} app_usage;

typedef struct app_edit_options {
    const char *library, *library_cache, *journal;
    bool no_journal, flush, restore_runtime, no_runtime_write;
} app_edit_options;

typedef struct app_sim_flags {
    double seconds, tick_rate;
    const char **records, **settings; /* a setting is a port, and after its NUL a number */
    size_t record_count, setting_count;
    const char *plot, *bake, *cache;
    bool allow_native, lenient;
} app_sim_flags;

/* It points into itself and into `argv`, so it must not be copied. */
typedef struct app_options {
    const char *file, *path, *output;
    const char *base, *to;
    const char *host, *attach;
    const char *stage_flag; /* the last one given of those that choose what is composed */
    bool json, flatten, strict, quiet, no_open;
    uint64_t threads, depth, port, hold, texture_size;
    uint64_t limits[SC_LIMIT_COUNT];
    double time;
    const char **files; /* with FLAGS_BATCH or FLAGS_MANY_FILES, `file` is the first of these */
    size_t file_count;
    const char *file_list;       /* names more of them; `file` is this if there are no others */
    uint64_t shard, shard_count; /* from 1; both 0 without --shard */
    bool gltf, no_instancing, force;
    sc_digest settings; /* of the flags that can change what is written */
    scrim_asset_options assets;
    scrim_stage_options stage;
    scrim_extract_options extract;
    app_edit_options edit;
    app_sim_flags sim;
    struct app_lists *lists;
} app_options;

/* Parses the arguments after the command's name, cutting some of them up in place. Returns -1 to carry on;
 * otherwise it has printed help or an error, and this is the exit code. Release the options either way. */
int app_options_parse(app_options *options, const app_usage *usage, int argc, char **argv);
void app_options_release(app_options *options);

#endif
