/* scrim convert: a stage as glTF. */
#include "convert.h"

#include <inttypes.h>
#include <strings.h>
#include <sys/stat.h>

#include "asset/address.h"
#include "base/error.h"
#include "commands.h"
#include "output.h"
#include "scrim/gltf.h"

enum { HEAD_SIZE = 1024, STAMP_SIZE = 33 };

static bool has_extension(const char *name, const char *extension)
{
    size_t size = strlen(name), tail = strlen(extension);
    return size > tail && strcasecmp(name + size - tail, extension) == 0;
}

static size_t read_head(const char *name, char head[HEAD_SIZE])
{
    FILE *file = fopen(name, "rb");
    size_t size = file ? fread(head, 1, HEAD_SIZE - 1, file) : 0;
    if (file)
        fclose(file);
    head[size] = '\0';
    return size;
}

/* What an output is made from. The digest is of the options and of the files' sizes, so that it is the same
 * on any machine. */
typedef struct sources {
    scrim_context *context;
    sc_digest digest;
    struct timespec newest;
    sc_map seen;
} sources;

static bool is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec > b.tv_sec || (a.tv_sec == b.tv_sec && a.tv_nsec > b.tv_nsec);
}

static void add_source(void *user, sc_token identifier, bool found)
{
    sources *s = user;
    for (sc_token package; found && (package = sc_address_split(s->context, identifier).package);)
        identifier = package;
    sc_map_value *seen = found ? sc_map_insert(s->context, &s->seen, identifier) : NULL;
    struct stat info;
    if (!seen || seen->number++ || stat(sc_token_text(s->context, identifier), &info) != 0)
        return;
    sc_digest_add(&s->digest, &(uint64_t){(uint64_t)info.st_size}, sizeof(uint64_t));
    if (is_later(info.st_mtim, s->newest))
        s->newest = info.st_mtim;
    char head[HEAD_SIZE];
    if (s->seen.count == 1 && S_ISREG(info.st_mode))
        sc_digest_add(&s->digest, head, read_head(sc_token_text(s->context, identifier), head));
}

/* Returns when the newest of the sources was written. */
static struct timespec make_stamp(app_run *run, char stamp[STAMP_SIZE])
{
    const sc_stage *stage = run->stage;
    sources s = {run->context, .digest = run->options.settings};
    for (size_t i = 0; i < stage->layers.needs.used.count; i++)
        add_source(&s, stage->layers.needs.used.data[i]->identifier, true);
    sc_arena arena = SC_ARENA(run->context);
    for (sc_prim_at at = {stage->root, SC_PATH_ROOT}; (at = app_next_distinct_prim(stage, at)).prim;) {
        app_visit_assets(&(sc_reader){stage, SC_TIME_EARLIEST, &arena, NULL}, at.prim, add_source, &s);
        sc_arena_reset(&arena);
    }
    sc_arena_release(&arena);
    sc_map_release(run->context, &s.seen);
    sc_digest_add(&s.digest, SCRIM_VERSION, sizeof SCRIM_VERSION);
    snprintf(stamp, STAMP_SIZE, "%016" PRIx64 "%016" PRIx64, s.digest.high, s.digest.low);
    return s.newest;
}

/* Outputs appear whole, but a copy or a crash of the machine may have cut one short since. */
static bool is_finished(const char *output, const char *buffer, const char *stamp, struct timespec newest)
{
    enum { LENGTH_AT = 8, JSON_AT = 20 };
    struct stat info, beside;
    char head[HEAD_SIZE];
    if (stat(output, &info) != 0 || !S_ISREG(info.st_mode) || is_later(newest, info.st_mtim) ||
        read_head(output, head) <= JSON_AT || !strstr(head + JSON_AT, stamp))
        return false;
    uint32_t length;
    memcpy(&length, head + LENGTH_AT, sizeof length);
    if (!buffer)
        return length == info.st_size;
    if (stat(buffer, &beside) != 0)
        return false;
    char entry[64];
    snprintf(entry, sizeof entry, "\"buffers\":[{\"byteLength\":%jd,", (intmax_t)beside.st_size);
    return !beside.st_size ? !strstr(head, "\"buffers\"") : strstr(head, entry) != NULL;
}

static scrim_status write_files(app_run *run, const scrim_gltf *gltf, const char *output, const char *buffer,
                                app_output files[2])
{
    SC_TRY(app_output_open(&files[1], NULL, output, &run->error));
    if (!buffer)
        return scrim_gltf_write_binary(gltf, app_output_writer(&files[1]), &run->error);
    SC_TRY(app_output_open(&files[0], NULL, buffer, &run->error));
    const char *slash = strrchr(buffer, '/');
    return scrim_gltf_write_text(gltf, app_output_writer(&files[1]), slash ? slash + 1 : buffer,
                                 app_output_writer(&files[0]), &run->error);
}

static scrim_status report_and_write(app_run *run, const scrim_gltf *gltf, const char *output,
                                     const char *buffer)
{
    const scrim_diagnostic *item;
    for (size_t i = 0; (item = scrim_gltf_diagnostic(gltf, i)); i++) {
        scrim_diagnostic placed = *item;
        placed.file = *item->file ? item->file : run->options.file;
        app_report(run, &placed);
    }
    SC_TRY(app_check_strict(run));
    app_output files[2] = {0}; /* the buffer is put in place first */
    return app_outputs_finish(files, SC_COUNT(files), write_files(run, gltf, output, buffer, files),
                              &run->error);
}

scrim_status app_convert_file(app_run *run, const char *output, bool *skipped)
{
    char stamp[STAMP_SIZE], beside[PATH_MAX];
    const char *buffer = has_extension(output, ".gltf") ? beside : NULL;
    if (buffer)
        snprintf(beside, sizeof beside, "%.*s.bin", (int)(strlen(output) - strlen(".gltf")), output);
    SC_TRY(app_open_stage(run));
    struct timespec newest = make_stamp(run, stamp);
    if (skipped && (*skipped = is_finished(output, buffer, stamp, newest)))
        return SCRIM_OK;
    scrim_gltf_options options =
        SCRIM_GLTF_OPTIONS(.extract = &run->options.extract, .no_instancing = run->options.no_instancing,
                           .stamp = stamp);
    scrim_gltf *gltf;
    SC_TRY(scrim_gltf_convert(run->stage, &options, &gltf, &run->error));
    scrim_status status = report_and_write(run, gltf, output, buffer);
    scrim_gltf_release(gltf);
    return status;
}

scrim_status app_convert(app_run *run)
{
    const app_options *options = &run->options;
    const char *output = options->output;
    if (!output)
        return sc_fail(&run->error, SCRIM_ERROR_ARGUMENT,
                       "scrim convert needs -o OUT.glb, OUT.gltf or a folder");
    static const char *const others[] = {".usd", ".usda", ".usdc", ".usdz", ".obj", ".fbx", ".stl", ".ply"};
    struct stat info;
    for (size_t i = 0; i < SC_COUNT(others); i++)
        if (has_extension(output, others[i]) && !(stat(output, &info) == 0 && S_ISDIR(info.st_mode)))
            return sc_fail(&run->error, SCRIM_ERROR_ARGUMENT,
                           "%s: scrim convert writes only glTF; scrim cat writes USD", output);
    bool is_file = stat(output, &info) == 0 ? !S_ISDIR(info.st_mode)
                                            : has_extension(output, ".glb") || has_extension(output, ".gltf");
    if (!is_file)
        return app_convert_batch(run);
    if (options->file_count > 1 || options->file_list || options->shard_count ||
        (options->gltf && !has_extension(output, ".gltf")))
        return sc_fail(&run->error, SCRIM_ERROR_ARGUMENT,
                       "%s is one file, but with %s, -o must name a folder", output,
                       options->file_count > 1 ? "many inputs"
                       : options->file_list    ? "--files-from"
                       : options->shard_count  ? "--shard"
                                               : "--gltf");
    struct stat input;
    if (stat(output, &info) == 0 && stat(options->file, &input) == 0 && input.st_dev == info.st_dev &&
        input.st_ino == info.st_ino)
        return sc_fail(&run->error, SCRIM_ERROR_ARGUMENT, "%s is the input itself", output);

    double start = sc_os_milliseconds();
    SC_TRY(app_convert_file(run, output, NULL));
    if (!options->quiet && stat(output, &info) == 0 && S_ISREG(info.st_mode)) {
        sc_text_add(&run->out, SC_STR("wrote "));
        app_add_printable(&run->out, output);
        sc_text_format(&run->out, " in %u ms\n", (unsigned)(sc_os_milliseconds() - start));
    }
    return SCRIM_OK;
}
