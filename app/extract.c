/* scrim extract: a stage as commands.bin, data.bin, description.json and report.json. */
#include <unistd.h>

#include "base/error.h"
#include "base/number.h"
#include "commands.h"
#include "output.h"

enum { DATA, COMMANDS, DESCRIPTION, REPORT, FILE_COUNT };

scrim_status app_extract_stage(app_run *run, scrim_writer data, scrim_extraction **extraction)
{
    scrim_extract_options options = run->options.extract;
    options.data_writer = data;
    SC_TRY(scrim_extract(run->stage, &options, extraction, &run->error));
    const scrim_diagnostic *diagnostic;
    for (size_t i = 0; (diagnostic = scrim_extraction_diagnostic(*extraction, i)); i++)
        app_report(run, diagnostic);
    return app_check_strict(run);
}

static void add_corner(sc_text *out, const double corner[3])
{
    for (size_t i = 0; i < 3; i++) {
        sc_text_add(out, i ? SC_STR(", ") : SC_STR("("));
        sc_text_add_float(out, (float)corner[i] + 0.0F);
    }
    sc_text_add_char(out, ')');
}

void app_add_statistics(sc_text *out, const scrim_extract_statistics *s)
{
    const struct {
        const char *before;
        uint64_t count;
        const char *one, *many;
    } parts[] = {
        {"  ", s->nodes, "node", "nodes"},
        {", ", s->meshes, "mesh", "meshes"},
        {", ", s->analytic_primitives, "shape", "shapes"},
        {", ", s->instances, "instance", "instances"},
        {"\n  ", s->vertices, "vertex", "vertices"},
        {", ", s->triangles, "triangle", "triangles"},
        {", ", s->materials, "material", "materials"},
        {", ", s->textures, "texture", "textures"},
    };
    for (size_t i = 0; i < SC_COUNT(parts); i++) {
        sc_text_add(out, sc_str_from(parts[i].before));
        app_add_count(out, parts[i].count, parts[i].one, parts[i].many);
    }
    if (s->meshes || s->analytic_primitives) {
        sc_text_add(out, SC_STR("\n  bounds "));
        add_corner(out, s->bounds_min);
        sc_text_add(out, SC_STR(" to "));
        add_corner(out, s->bounds_max);
    }
    sc_text_add_char(out, '\n');
}

static void print_summary(app_run *run, const scrim_extraction *extraction, double milliseconds)
{
    sc_text *out = &run->out;
    const scrim_extract_statistics *statistics = scrim_extraction_statistics(extraction);
    app_add_printable(out, run->options.file);
    sc_text_add_char(out, '\n');
    app_add_statistics(out, statistics);
    const char *missing;
    for (size_t i = 0; (missing = scrim_extraction_missing_asset(extraction, i)); i++) {
        sc_text_add(out, SC_STR("  missing "));
        app_add_printable(out, missing);
        sc_text_add_char(out, '\n');
    }
    sc_text_add(out, SC_STR("wrote "));
    app_add_count(out, statistics->command_bytes + statistics->data_bytes, "byte", "bytes");
    sc_text_add(out, SC_STR(" to "));
    app_add_printable(out, run->options.output);
    unsigned tenths = (unsigned)(milliseconds * 10);
    sc_text_format(out, " in %u.%u ms\n", tenths / 10, tenths % 10);
}

static bool write_bytes(app_output *file, scrim_bytes bytes)
{
    scrim_writer writer = app_output_writer(file);
    return writer.write(writer.user, bytes.data, bytes.size);
}

static scrim_status write_files(app_run *run, app_output *files, scrim_extraction **extraction)
{
    static const char *const names[FILE_COUNT] = {"data.bin", "commands.bin", "description.json",
                                                  "report.json"};
    SC_TRY(app_make_folder(run->options.output, &run->error));
    for (size_t i = 0; i < FILE_COUNT; i++)
        SC_TRY(app_output_open(&files[i], run->options.output, names[i], &run->error));
    SC_TRY(app_extract_stage(run, app_output_writer(&files[DATA]), extraction));

    if (!write_bytes(&files[COMMANDS], scrim_extraction_commands(*extraction)) ||
        !write_bytes(&files[DESCRIPTION], scrim_extraction_description(*extraction)))
        return SCRIM_ERROR_IO;
    return scrim_extraction_write_report(*extraction, app_output_writer(&files[REPORT]), &run->error);
}

scrim_status app_extract(app_run *run)
{
    if (!run->options.output)
        return sc_fail(&run->error, SCRIM_ERROR_ARGUMENT,
                       "scrim extract needs -o DIR, the folder to write to");
    double start = sc_os_milliseconds();
    SC_TRY(app_open_stage(run));
    bool had_folder = access(run->options.output, F_OK) == 0;
    app_output files[FILE_COUNT] = {0};
    scrim_extraction *extraction = NULL;
    scrim_status status =
        app_outputs_finish(files, FILE_COUNT, write_files(run, files, &extraction), &run->error);
    if (status != SCRIM_OK && !had_folder)
        rmdir(run->options.output);
    if (status == SCRIM_OK && !run->options.quiet)
        print_summary(run, extraction, sc_os_milliseconds() - start);
    scrim_extraction_release(extraction);
    return status;
}
