/* The `scrim` command. Those of its commands that need heavy libraries are sibling programs, so that it
 * starts fast. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "commands.h"
#include "heap.h"

typedef struct command {
    app_usage usage;
    scrim_status (*run)(app_run *run); /* NULL for the program scrim-NAME */
} command;

static const command commands[] = {
    {{"extract", "FILE -o DIR", "Write a stage as the buffers of Babylon's command protocol 5",
      FLAGS_STAGE | FLAGS_POSE | FLAGS_OUTPUT | FLAGS_DESCRIPTION, false},
     app_extract},
    {{"convert", "FILE... -o OUT", "Convert to glTF: one file to OUT.glb or OUT.gltf, or many into a folder",
      FLAGS_STAGE | FLAGS_POSE | FLAGS_OUTPUT | FLAGS_DESCRIPTION | FLAGS_BATCH, false},
     app_convert},
    {{"view", "FILE", "Show a stage in the browser", 0, false}, NULL},
    {{"info", "FILE", "Print a stage's counts, bounds, variants and dependencies", FLAGS_STAGE | FLAGS_POSE,
      false},
     app_info},
    {{"tree", "FILE [PATH]", "Print the hierarchy of prims", FLAGS_STAGE | FLAGS_POSE | FLAGS_DEPTH, true},
     app_tree},
    {{"check", "FILE", "Find broken arcs, missing files and malformed geometry",
      FLAGS_STAGE | FLAGS_POSE | FLAGS_JSON, false},
     app_check},
    {{"explain", "FILE [PATH]", "Show the opinions on a prim or property, and which one wins",
      FLAGS_STAGE | FLAGS_POSE | FLAGS_JSON, true},
     app_explain},
    {{"cat", "FILE [-o OUT]", "Print a layer or the flattened stage, or write it as .usda, .usdc or .usdz",
      FLAGS_OUTPUT | FLAGS_FLATTEN | FLAGS_STAGE, false},
     app_cat},
    {{"serve", "DIR", "Edit a project folder in the browser", 0, false}, NULL},
    {{"mcp", "", "Offer the editing methods to an agent, as MCP tools", 0, false}, NULL},
    {{"edit", "", "Edit live documents by JSON-RPC on standard input and output", 0, false}, NULL},
    {{"run", "FILE --seconds N", "Simulate a stage, and record its ports", 0, false}, NULL},
    {{"grid", "COMMAND ...", "Read, convert and serve Second Life and OpenSimulator materials", 0, false},
     NULL},
};

static void print_overview(FILE *out)
{
    fputs("usage: scrim COMMAND FILE [OPTION...]\n\nFILE is any .usd, .usda, .usdc or .usdz file.\n\n", out);
    for (const command *c = commands; c < commands + SC_COUNT(commands); c++) {
        int width = fprintf(out, "  %s %s", c->usage.name, c->usage.arguments);
        fprintf(out, "%*s%s\n", 27 - width, "", c->usage.summary);
    }
    fputs("\n`scrim COMMAND --help` lists a command's options.\n", out);
}

/* Looks beside this program first, and then on the PATH. `arguments[0]` is overwritten. */
static int run_sibling(const char *name, const char *self, char **arguments)
{
    char own[PATH_MAX], program[PATH_MAX + 32];
    int folder = app_own_folder(self, own);
    snprintf(program, sizeof program, "%.*sscrim-%s", folder, own, name);
    arguments[0] = program;
    if (folder)
        execv(program, arguments);
    if (!folder || errno == ENOENT)
        execvp(program + folder, arguments);
    fprintf(stderr, "error: cannot run %s: %s\n`make %s` builds it.\n", program, strerror(errno), name);
    return EXIT_BAD_INPUT;
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    char help[] = "--help";
    app_prepare_brief_heap();
    if (strcmp(name, "help") == 0 && argc > 2) {
        name = argv[2];
        memmove((void *)(argv + 1), (void *)(argv + 2), (size_t)(argc - 2) * sizeof *argv);
        argv[argc - 1] = help;
    }
    for (const command *c = commands; c < commands + SC_COUNT(commands); c++)
        if (strcmp(name, c->usage.name) == 0)
            return c->run ? app_main(&c->usage, c->run, argc - 2, argv + 2)
                          : run_sibling(name, argv[0], argv + 1);

    if (strcmp(name, "--version") == 0) {
        printf("scrim %s\n", scrim_version());
        return EXIT_SUCCESS;
    }
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_overview(stdout);
        return EXIT_SUCCESS;
    }
    if (*name)
        fprintf(stderr, "scrim: there is no command \"%s\"\n", name);
    print_overview(stderr);
    return EXIT_BAD_USAGE;
}
