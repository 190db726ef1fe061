#include "options.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "flags.h"

static bool applies(const app_flag *f, const app_usage *usage)
{
    return !f->group || (f->group & usage->flags);
}

static void print_limits(FILE *out)
{
    fputs("\nThe limits are", out);
    for (size_t i = 0; i < SC_LIMIT_COUNT; i++)
        fprintf(out, " %s%c", scrim_limit_name((scrim_limit)i), i + 1 < SC_LIMIT_COUNT ? ',' : '.');
    fputc('\n', out);
}

static void print_help(const app_usage *usage)
{
    printf("usage: scrim %s %s%s[OPTION...]\n\n%s.\n\n", usage->name, usage->arguments,
           *usage->arguments ? " " : "", usage->summary);
    for (const app_flag *f = app_flags; f < app_flags + app_flag_count; f++) {
        if (!applies(f, usage))
            continue;
        int width = printf("  %s%s%s %s", f->short_name ? f->short_name : "", f->short_name ? ", " : "",
                           f->name, f->value ? f->value : "");
        printf("%*s%s\n", 33 - width, "", f->help);
    }
    print_limits(stdout);
}

SC_PRINTF(2, 3) static int misuse(const app_usage *usage, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "scrim %s: ", usage->name);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, "\nusage: scrim %s %s%s[OPTION...]; see `scrim %s --help`\n", usage->name,
            usage->arguments, *usage->arguments ? " " : "", usage->name);
    va_end(arguments);
    return EXIT_BAD_USAGE;
}

static const app_flag *find_flag(sc_str name)
{
    for (const app_flag *f = app_flags; f < app_flags + app_flag_count; f++)
        if (sc_str_equal(name, sc_str_from(f->name)) || sc_str_equal(name, sc_str_from(f->short_name)))
            return f;
    return NULL;
}

static void note_setting(app_options *options, const app_flag *f, const char *value)
{
    static const char *const incidental[] = {"--output",  "--force", "--shard",     "--gltf",
                                             "--threads", "--quiet", "--files-from"};
    for (size_t i = 0; i < SC_COUNT(incidental); i++)
        if (strcmp(f->name, incidental[i]) == 0)
            return;
    sc_digest_add(&options->settings, f->name, strlen(f->name) + 1);
    if (value)
        sc_digest_add(&options->settings, value, strlen(value) + 1);
}

/* Takes the flag at `**next`, and its value from after a `=` or from the next argument. */
static int take_flag(app_options *options, const app_usage *usage, char ***next)
{
    char *argument = *(*next)++;
    sc_str name = {argument, strcspn(argument, "=")};
    const app_flag *f = find_flag(name);
    if (!f || !applies(f, usage))
        return misuse(usage, "there is no option %.*s", SC_STR_ARGS(name));
    char *value = argument[name.size] ? argument + name.size + 1 : f->value && **next ? *(*next)++ : NULL;
    if (!f->value && value)
        return misuse(usage, "%s takes no value", f->name);
    if (f->value && (!value || !*value))
        return misuse(usage, "%s needs %s", f->name, f->value);
    note_setting(options, f, value);
    if (f->take && !f->take(options, value)) {
        misuse(usage, "%s takes %s, not \"%s\"", f->name, f->wanted, value);
        if (strcmp(f->name, "--limit") == 0)
            print_limits(stderr);
        return EXIT_BAD_USAGE;
    }
    if (f->group == FLAGS_STAGE)
        options->stage_flag = f->name;
    if (!f->take && f->value)
        memcpy((char *)options + f->field, &value, sizeof value);
    else if (!f->take)
        *((bool *)options + f->field) = true;
    return -1;
}

static bool make_lists(app_options *options, size_t most)
{
    app_lists *lists = options->lists = malloc(sizeof *lists);
    if (!lists)
        return false;
    *lists = (app_lists){calloc(most, sizeof(char *)),
                         calloc(most, sizeof(char *)),
                         calloc(most, sizeof(char *)),
                         calloc(most, sizeof(scrim_scheme)),
                         calloc(most, sizeof(scrim_variant_choice)),
                         calloc(most, sizeof(scrim_variant_fallback))};
    options->assets = SCRIM_ASSET_OPTIONS(.search_paths = lists->search_paths, .schemes = lists->schemes);
    options->stage =
        SCRIM_STAGE_OPTIONS(.assets = &options->assets, .variants = lists->variants,
                            .fallbacks = lists->fallbacks, .mask = lists->mask, .muted_layers = lists->muted);
    options->files = (const char **)calloc(most, sizeof(char *));
    options->sim = (app_sim_flags){.seconds = 10,
                                   .tick_rate = 60,
                                   .records = (const char **)calloc(most, sizeof(char *)),
                                   .settings = (const char **)calloc(most, sizeof(char *))};
    return options->sim.records && options->sim.settings && options->files && lists->search_paths &&
           lists->mask && lists->muted && lists->schemes && lists->variants && lists->fallbacks;
}

int app_options_parse(app_options *options, const app_usage *usage, int argc, char **argv)
{
    *options = (app_options){.extract = SCRIM_EXTRACT_OPTIONS(.purposes = 0)};
    if (!make_lists(options, (size_t)argc + 1)) {
        fputs("scrim: out of memory\n", stderr);
        return EXIT_BAD_INPUT;
    }
    if (!*usage->arguments)
        options->file = usage->name; /* for messages; an argument is then one too many */
    bool flags_ended = false;
    for (char **next = argv; next < argv + argc;) {
        int code = -1;
        bool is_operand = flags_ended || (*next)[0] != '-' || !(*next)[1];
        if (is_operand && usage->flags & (FLAGS_BATCH | FLAGS_MANY_FILES)) {
            options->files[options->file_count++] = *next++;
            options->file = options->files[0];
        } else if (is_operand && options->sim.record_count && **next == '/' &&
                   (options->file || !strstr(*next, ".usd"))) {
            options->sim.records[options->sim.record_count++] = *next++;
        } else if (is_operand) {
            if (options->path || (options->file && !usage->takes_path))
                return misuse(usage, "\"%s\" is one argument too many", *next);
            *(options->file ? &options->path : &options->file) = *next++;
        } else if (strcmp(*next, "--") == 0) {
            flags_ended = *next++;
        } else if (strcmp(*next, "--help") == 0 || strcmp(*next, "-h") == 0) {
            print_help(usage);
            return EXIT_SUCCESS;
        } else if ((code = take_flag(options, usage, &next)) >= 0) {
            return code;
        }
    }
    if (options->stage_flag && usage->flags & FLAGS_FLATTEN && !options->flatten)
        return misuse(usage,
                      "%s needs --flatten; without it, the layer is written as it is and nothing is composed",
                      options->stage_flag);
    if (!options->file)
        options->file = options->file_list;
    return options->file
               ? -1
               : misuse(usage, "it needs a %s", strcmp(usage->arguments, "DIR") == 0 ? "DIR" : "FILE");
}

void app_options_release(app_options *options)
{
    app_lists *lists = options->lists;
    if (!lists)
        return;
    free((void *)lists->search_paths);
    free((void *)options->sim.records);
    free((void *)options->sim.settings);
    free((void *)lists->mask);
    free((void *)lists->muted);
    free((void *)options->files);
    free(lists->schemes);
    free(lists->variants);
    free(lists->fallbacks);
    free(lists);
}
