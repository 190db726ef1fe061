/* Many files into a folder. Each is converted in a process of its own, so that it starts with a fresh context
 * and nothing that befalls it can stop the others. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "convert.h"
#include "output.h"

/* Small enough to be written to a pipe that nobody is reading yet. */
typedef struct outcome {
    enum { FAILED, CONVERTED, SKIPPED, OUTCOMES } kind;
    size_t warnings;
    scrim_error error;
} outcome;

typedef struct worker {
    pid_t process; /* 0 while the place is free */
    int pipe;
    size_t job;
} worker;

typedef struct batch {
    app_run *run;
    sc_arena arena;
    app_inputs inputs;
    app_job *jobs;
    const char **failures; /* by job: why, or NULL */
    size_t count, started, done, tally[OUTCOMES], warnings;
    worker workers[SC_MAX_THREADS];
    size_t width;
} batch;

static const char *output_of(const batch *b, size_t job, char name[PATH_MAX + 1])
{
    const app_options *options = &b->run->options;
    snprintf(name, PATH_MAX + 1, "%s%s%s.%s", options->output,
             sc_str_ends(sc_str_from(options->output), SC_STR("/")) ? "" : "/", b->jobs[job].name,
             options->gltf ? "gltf" : "glb");
    return name;
}

/* The last few files share out the threads that the others have left. */
_Noreturn static void work(const batch *b, size_t job, int pipe)
{
    app_run *run = b->run;
    scrim_context *context = run->context;
    context->options.threads /= (uint32_t)SC_MIN(b->width, b->count - b->done);
    atomic_store(&context->idle_threads, context->options.threads - 1);
    if (b->count > 1)
        context->options.progress.report = NULL;
    run->options.file = b->jobs[job].input;
    run->problems = 0;

    char output[PATH_MAX + 1];
    bool skipped = false;
    scrim_status status =
        app_convert_file(run, output_of(b, job, output), run->options.force ? NULL : &skipped);
    status = sc_check(context, 0, status, &run->error);
    outcome result = {status != SCRIM_OK ? FAILED : skipped ? SKIPPED : CONVERTED, run->problems, run->error};
    app_clear_progress(run);
    fflush(stderr);
    _exit(write(pipe, &result, sizeof result) == sizeof result ? EXIT_SUCCESS : EXIT_FAILURE);
}

static void record(batch *b, size_t job, const outcome *result)
{
    sc_text *out = &b->run->out;
    b->done++;
    b->tally[result->kind]++;
    b->warnings += result->warnings;
    if (result->kind == FAILED)
        b->failures[job] = sc_arena_str(&b->arena, sc_str_from(result->error.message)).data;
    if (b->run->options.quiet)
        return;
    char output[PATH_MAX + 1];
    sc_text_format(out, "[%zu/%zu] ", b->done, b->count);
    app_add_printable(out, b->jobs[job].input);
    sc_text_add(out, result->kind == FAILED ? SC_STR(" failed") : SC_STR(" -> "));
    app_add_printable(out, result->kind == FAILED ? "" : output_of(b, job, output));
    sc_text_add(out, result->kind == SKIPPED ? SC_STR(" is up to date\n") : SC_STR("\n"));
    (void)!sc_text_flush(out); /* a failure is remembered */
}

static void start(batch *b, worker *w)
{
    size_t job = b->started++;
    int ends[2];
    bool piped = pipe(ends) == 0;
    fflush(stderr);
    pid_t process = piped ? fork() : -1;
    if (process == 0)
        work(b, job, ends[1]);
    outcome result = {.kind = FAILED};
    sc_fail(&result.error, SCRIM_ERROR_IO, "cannot start a process: %s", strerror(errno));
    if (piped)
        close(ends[1]);
    if (process > 0) {
        *w = (worker){process, ends[0], job};
        return;
    }
    if (piped)
        close(ends[0]);
    record(b, job, &result);
}

static void collect(batch *b, worker *w, int status)
{
    outcome result;
    if (read(w->pipe, &result, sizeof result) != sizeof result) {
        result = (outcome){.kind = FAILED};
        sc_fail(&result.error, SCRIM_ERROR_IO, "its process ended early: %s",
                WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it gave no answer");
    }
    close(w->pipe);
    w->process = 0;
    if (result.kind != FAILED || !sc_cancelled(b->run->context))
        record(b, w->job, &result);
}

static void run_jobs(batch *b)
{
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, wait() tells nothing */
    for (bool told = false;;) {
        bool cancelled = sc_cancelled(b->run->context), busy = false;
        for (worker *w = b->workers; w < b->workers + b->width; w++) {
            while (!w->process && !cancelled && b->started < b->count)
                start(b, w);
            if (w->process && cancelled && !told)
                kill(w->process, SIGTERM);
            busy |= w->process != 0;
        }
        told = cancelled;
        if (!busy)
            return;
        int status = 0;
        pid_t ended = wait(&status);
        for (worker *w = b->workers; w < b->workers + b->width; w++)
            if (w->process == ended)
                collect(b, w, status);
    }
}

static void report(const batch *b, double milliseconds)
{
    sc_text line;
    sc_text_init(&line, b->run->context);
    for (size_t job = 0; job < b->count; job++) {
        const char *input = b->jobs[job].input, *why = b->failures[job];
        if (!why)
            continue;
        line.size = 0;
        if (!sc_str_starts(sc_str_from(why), sc_str_from(input))) {
            app_add_printable(&line, input);
            sc_text_add(&line, SC_STR(": "));
        }
        app_add_printable(&line, why);
        fprintf(stderr, "error: %s\n", sc_text_str(&line).data);
    }
    sc_text_release(&line);
    if (b->run->options.quiet)
        return;
    sc_text *out = &b->run->out;
    app_add_count(out, b->count, "file", "files");
    sc_text_format(out, ": %zu converted, %zu skipped, %zu failed", b->tally[CONVERTED], b->tally[SKIPPED],
                   b->tally[FAILED]);
    if (b->done < b->count)
        sc_text_format(out, ", %zu not reached", b->count - b->done);
    sc_text_add(out, SC_STR("; "));
    app_add_count(out, b->warnings, "warning", "warnings");
    sc_text_format(out, "; %u.%u s\n", (unsigned)(milliseconds / 1000), (unsigned)(milliseconds / 100) % 10);
}

/* Every shard names all the inputs, and so they agree on the order. */
static scrim_status plan(batch *b)
{
    const app_options *options = &b->run->options;
    SC_TRY(app_gather_inputs(b->run, &b->arena, &b->inputs));
    size_t all = app_name_outputs(&b->arena, b->inputs.data, b->inputs.count, &b->jobs);
    for (size_t i = 0; i < all; i++)
        if (!options->shard_count || i % options->shard_count == options->shard - 1)
            b->jobs[b->count++] = b->jobs[i];
    b->failures = (const char **)sc_arena_zeroed(&b->arena, b->count, sizeof *b->failures);
    b->width = SC_MIN(b->run->context->options.threads, SC_MAX_THREADS);
    return all && b->failures ? app_make_folder(options->output, &b->run->error) : SCRIM_ERROR_MEMORY;
}

scrim_status app_convert_batch(app_run *run)
{
    double start_ms = sc_os_milliseconds();
    batch b = {run, .arena = SC_ARENA(run->context)};
    scrim_status status = app_check_strict(run);
    if (status == SCRIM_OK)
        status = plan(&b);
    if (status == SCRIM_OK) {
        run_jobs(&b);
        report(&b, sc_os_milliseconds() - start_ms);
        run->found_fault = b.tally[FAILED] > 0;
    }
    SC_VEC_FREE(run->context, &b.inputs);
    sc_arena_release(&b.arena);
    return status;
}
