/* scrim-grid: the formats and capabilities of Second Life and OpenSimulator. */
#include <stdlib.h>

#include "grid_commands.h"

#define PREFIX "grid "

static const struct command {
    app_usage usage;
    scrim_status (*run)(app_run *run);
} commands[] = {
    {{.name = PREFIX "dump",
      .arguments = "llsd|material|extra|override|mesh FILE",
      .summary = "Print a file as JSON",
      .flags = FLAGS_GRID_BASE,
      .takes_path = true},
     grid_dump},
    {{.name = PREFIX "convert",
      .arguments = "FILE [--to FORM] [-o OUT]",
      .summary = "Write LLSD, a material or overrides in another form",
      .flags = FLAGS_OUTPUT | FLAGS_GRID_TO},
     grid_convert},
#ifdef APP_GRID_USD
    {{.name = PREFIX "export",
      .arguments = "FILE -o DIR",
      .summary = "Write a stage as a folder of materials, textures and meshes",
      .flags = FLAGS_STAGE | FLAGS_POSE | FLAGS_OUTPUT | FLAGS_GRID_EXPORT},
     grid_export},
    {{.name = PREFIX "import",
      .arguments = "DIR|SEED_URL|FILE... -o OUT",
      .summary = "Write a folder, a region or some assets as USD or USDZ",
      .flags = FLAGS_OUTPUT | FLAGS_MANY_FILES},
     grid_import},
#endif
    {{.name = PREFIX "serve",
      .arguments = "DIR",
      .summary = "Serve a folder on loopback through a region's capabilities",
      .flags = FLAGS_GRID_SERVER},
     grid_serve},
};

static void print_overview(FILE *out)
{
    fputs("usage: scrim grid COMMAND ...\n\n", out);
    for (const struct command *c = commands; c < commands + SC_COUNT(commands); c++)
        fprintf(out, "  %s %s\n      %s\n", c->usage.name + strlen(PREFIX), c->usage.arguments,
                c->usage.summary);
    fputs("\n`scrim grid COMMAND --help` lists a command's options.\n", out);
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    for (const struct command *c = commands; c < commands + SC_COUNT(commands); c++)
        if (strcmp(name, c->usage.name + strlen(PREFIX)) == 0)
            return app_main(&c->usage, c->run, argc - 2, argv + 2);
    bool asked = strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0;
    if (*name && !asked)
        fprintf(stderr, "scrim grid: there is no command \"%s\"\n", name);
    print_overview(asked ? stdout : stderr);
    return asked ? EXIT_SUCCESS : EXIT_BAD_USAGE;
}
