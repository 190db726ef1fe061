#include "run.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "output.h"

enum {
    MOST_PRINTED = 100,      /* diagnostics */
    PROGRESS_AFTER_MS = 400, /* quick work shows none */
    PROGRESS_EVERY_MS = 100
};

/* A signal handler has no other way to reach them. */
static _Atomic(scrim_context *) interruptible; /* NOLINT(*-non-const-global-variables) */
static volatile sig_atomic_t received;         /* NOLINT(*-non-const-global-variables) */

static void die(int signal_number)
{
    app_outputs_abandon(); /* NOLINT(*-signal-handler,cert-sig30-c): it only unlinks */
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void interrupt(int signal_number)
{
    if (received)
        die(signal_number);
    received = signal_number;
    if (interruptible)
        scrim_context_cancel(interruptible,
                             true); /* NOLINT(*-signal-handler,cert-sig30-c): it only stores a flag */
}

/* A second interrupt ends the process at once. So do the other signals, unless they were ignored, as by
 * nohup. */
static void cancel_on_signals(scrim_context *context)
{
    static const int fatal[] = {SIGHUP, SIGQUIT, SIGPIPE};
    interruptible = context;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = interrupt}, NULL);
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = interrupt}, NULL);
    for (size_t i = 0; i < SC_COUNT(fatal); i++) {
        struct sigaction old;
        if (sigaction(fatal[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(fatal[i], &(struct sigaction){.sa_handler = die}, NULL);
    }
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, NULL); /* the write fails instead */
}

void app_accept_interrupt(app_run *run)
{
    received = 0;
    scrim_context_cancel(run->context, false);
}

static void show_progress(void *user, const char *activity, uint64_t done, uint64_t total)
{
    app_run *run = user;
    if (!sc_lock_try(&run->progress_lock))
        return;
    double now = sc_os_milliseconds();
    if (now >= run->next_progress_ms) {
        fprintf(stderr, "\r\033[K%s: %llu", activity, (unsigned long long)done);
        if (total)
            fprintf(stderr, " of %llu", (unsigned long long)total);
        fflush(stderr);
        run->next_progress_ms = now + PROGRESS_EVERY_MS;
        run->progress_shown = true;
    }
    sc_lock_release(&run->progress_lock);
}

void app_clear_progress(app_run *run)
{
    if (!run->progress_shown)
        return;
    fputs("\r\033[K", stderr);
    fflush(stderr);
    run->progress_shown = false;
}

static void print_printable(FILE *file, sc_str text, app_utf8_state *state, bool keeps_lines)
{
    for (size_t i = 0; i < text.size; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        if (app_is_control(state, text, i) && !(keeps_lines && byte == '\n'))
            fprintf(file, "\\x%02x", byte);
        else
            fputc(byte, file);
    }
}

/* Layers and JSON go to a pipe or a file exactly, but a terminal is spared what they may hold. */
static bool write_standard_output(void *user, const void *data, size_t size)
{
    app_run *run = user;
    app_clear_progress(run);
    if (isatty(STDOUT_FILENO))
        print_printable(stdout, (sc_str){data, size}, &run->shown, true);
    else
        fwrite(data, 1, size, stdout);
    return fflush(stdout) == 0 && !ferror(stdout);
}

void app_report(app_run *run, const scrim_diagnostic *diagnostic)
{
    if (++run->problems > MOST_PRINTED || (run->options.quiet && !run->options.strict))
        return;
    app_clear_progress(run);
    fputs("warning: ", stderr);
    sc_text line;
    sc_text_init(&line, run->context);
    app_add_diagnostic(&line, diagnostic);
    fprintf(stderr, "%s\n", sc_text_str(&line).data);
    sc_text_release(&line);
}

scrim_status app_check_strict(app_run *run)
{
    if (!run->options.strict || !run->problems)
        return SCRIM_OK;
    return sc_fail(&run->error, SCRIM_ERROR_FORMAT, "%s: %zu warning%s, and --strict is set",
                   run->options.file, run->problems, run->problems == 1 ? "" : "s");
}

int app_own_folder(const char *self, char path[PATH_MAX])
{
    const char *slash = realpath("/proc/self/exe", path) || realpath(self, path) ? strrchr(path, '/') : NULL;
    return slash ? (int)(slash - path) + 1 : 0;
}

scrim_status app_open_stage(app_run *run)
{
    return scrim_stage_open(run->context, run->options.file, &run->options.stage, &run->stage, &run->error);
}

scrim_status app_open_and_report(app_run *run)
{
    SC_TRY(app_open_stage(run));
    const scrim_diagnostic *diagnostic;
    for (size_t i = 0; (diagnostic = scrim_stage_diagnostic(run->stage, i)); i++)
        app_report(run, diagnostic);
    return app_check_strict(run);
}

void app_warn(app_run *run, const char *file, const char *format, ...)
{
    scrim_error text;
    va_list arguments;
    va_start(arguments, format);
    sc_vfail(&text, SCRIM_OK, format, arguments);
    va_end(arguments);
    app_report(run, &(scrim_diagnostic){.file = file, .path = "", .message = text.message});
}

static void check_folder(app_run *run, const char *flag, const char *name)
{
    struct stat info;
    if (stat(name, &info) != 0 || !S_ISDIR(info.st_mode))
        app_warn(run, name, "no such folder, so %s finds nothing there", flag);
}

static void apply_options(app_run *run)
{
    const app_options *options = &run->options;
    for (size_t i = 0; i < options->assets.search_path_count; i++)
        check_folder(run, "--search-path", options->assets.search_paths[i]);
    for (size_t i = 0; i < options->assets.scheme_count; i++)
        check_folder(run, "--scheme", options->assets.schemes[i].folder);
    for (scrim_limit limit = 0; scrim_limit_name(limit); limit++) {
        scrim_context_set_limit(run->context, limit, options->limits[limit]);
        uint64_t taken = scrim_context_limit(run->context, limit);
        if (taken < options->limits[limit])
            app_warn(run, "", "the %s limit goes no higher than %llu, so that is used",
                     scrim_limit_name(limit), (unsigned long long)taken);
    }
}

/* The allocator does not know what it was working on. */
static scrim_status conclude(app_run *run, scrim_status status)
{
    status = sc_check(run->context, 0, status, &run->error);
    if (!sc_mark(run->context))
        return status;
    scrim_error cause = run->error;
    return sc_fail(&run->error, status, "%s: %s", run->options.file, cause.message);
}

static scrim_status run_command(app_run *run, scrim_status (*command)(app_run *run))
{
    const app_options *options = &run->options;
    if (options->output && strcmp(options->output, "-") == 0)
        return sc_fail(&run->error, SCRIM_ERROR_ARGUMENT,
                       "-o takes a path, not \"-\"; a command that can print its result does so without -o");
    bool shows_progress = !options->quiet && isatty(STDERR_FILENO);
    run->next_progress_ms = sc_os_milliseconds() + PROGRESS_AFTER_MS;
    run->context = scrim_context_create(
        &SCRIM_CONTEXT_OPTIONS(.threads = (uint32_t)options->threads,
                               .progress = {shows_progress ? show_progress : NULL, run}));
    if (!run->context)
        return sc_fail(&run->error, SCRIM_ERROR_MEMORY, "out of memory");
    run->context->spreads_threads = true;
    apply_options(run);
    cancel_on_signals(run->context);
    sc_text_init_stream(&run->out, run->context, (scrim_writer){write_standard_output, run});

    scrim_status status = command(run);
    if (sc_text_flush(&run->out) == SCRIM_ERROR_IO || ferror(stdout))
        status = sc_fail(&run->error, SCRIM_ERROR_IO, "cannot write to standard output");
    status = conclude(run, status);

    sc_text_release(&run->out);
    scrim_stage_release(run->stage);
    interruptible = NULL;
    scrim_context_release(run->context);
    return status;
}

int app_main(const app_usage *usage, scrim_status (*command)(app_run *run), int argc, char **argv)
{
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    app_run run = {0};
    int code = app_options_parse(&run.options, usage, argc, argv);
    if (code < 0) {
        scrim_status status = run_command(&run, command);
        app_clear_progress(&run);
        if (run.problems > MOST_PRINTED && !run.options.quiet)
            fprintf(stderr, "warning: and %zu more\n", run.problems - MOST_PRINTED);
        if (status != SCRIM_OK && !received) {
            fputs("error: ", stderr);
            print_printable(stderr, sc_str_from(run.error.message), &(app_utf8_state){0}, false);
            fputs(sc_limit_can_rise(&run.error) ? "; --limit changes it\n" : "\n", stderr);
        }
        code = status == SCRIM_OK && !run.found_fault ? EXIT_SUCCESS
               : status == SCRIM_ERROR_ARGUMENT       ? EXIT_BAD_USAGE
                                                      : EXIT_BAD_INPUT;
    }
    app_options_release(&run.options);
    if (received) {
        fflush(stderr);
        die(received); /* so that a shell loop stops too */
    }
    return code;
}
