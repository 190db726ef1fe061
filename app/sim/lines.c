#include "lines.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum { IDLE_MS = 250 }; /* another thread may be the one that a signal interrupts */

typedef struct line_reader {
    const edit_responder *responder;
    const app_output *replies;
    app_simulator *simulator;
    sc_text line;  /* so far */
    bool skipping; /* the rest of a line that has been refused */
} line_reader;

static void restart(line_reader *reader, bool skipping)
{
    sc_text_release(&reader->line);
    sc_text_init(&reader->line, reader->responder->context);
    reader->skipping = skipping;
}

/* A line is refused as soon as it passes the limit, and the rest of it is never kept. */
static void extend_line(line_reader *reader, sc_str more)
{
    if (reader->skipping)
        return;
    scrim_context *context = reader->responder->context;
    scrim_error why = {.status = SCRIM_OK};
    if (reader->line.size + more.size > scrim_context_limit(context, SCRIM_LIMIT_MESSAGE_BYTES))
        sc_fail_limit(context, &why, SCRIM_LIMIT_MESSAGE_BYTES, "the message is too long");
    else
        sc_text_add(&reader->line, more);
    if (reader->line.status != SCRIM_OK)
        sc_fail(&why, SCRIM_ERROR_MEMORY, "the message does not fit in memory");
    if (why.status != SCRIM_OK) {
        restart(reader, true);
        edit_refuse(reader->responder, &why);
    }
}

static void end_line(line_reader *reader)
{
    sc_str line = sc_text_str(&reader->line), mark = SC_STR("\xEF\xBB\xBF");
    if (sc_str_starts(line, mark))
        line = sc_str_slice(line, mark.size, line.size);
    if (strspn(line.data, " \t\r") < line.size)
        edit_respond(reader->responder, line);
    restart(reader, false);
}

static bool can_go_on(const line_reader *reader)
{
    return !reader->replies->failure && !sc_cancelled(reader->responder->context);
}

static void take(line_reader *reader, sc_str input)
{
    while (input.size && can_go_on(reader)) {
        const char *end = memchr(input.data, '\n', input.size);
        size_t size = end ? (size_t)(end - input.data) : input.size;
        extend_line(reader, sc_str_slice(input, 0, size));
        if (end)
            end_line(reader);
        input = sc_str_slice(input, size + (end != NULL), input.size);
    }
}

static scrim_status read_lines(line_reader *reader, scrim_error *error)
{
    while (can_go_on(reader)) {
        struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
        if (poll(&input, 1, reader->simulator ? app_simulator_idle(reader->simulator) : IDLE_MS) == 0 ||
            !input.revents)
            continue;
        char piece[1 << 16];
        ssize_t size = read(STDIN_FILENO, piece, sizeof piece);
        if (size > 0) {
            take(reader, (sc_str){piece, (size_t)size});
        } else if (size == 0) {
            end_line(reader);
            break;
        } else if (errno != EINTR && errno != EAGAIN) {
            return sc_fail(error, SCRIM_ERROR_IO, "cannot read standard input: %s", strerror(errno));
        }
    }
    return SCRIM_OK;
}

scrim_status app_answer_lines(const edit_responder *responder, const app_output *replies,
                              app_simulator *simulator, scrim_error *error)
{
    line_reader reader = {.responder = responder, .replies = replies, .simulator = simulator};
    sc_text_init(&reader.line, responder->context);
    scrim_status status = read_lines(&reader, error);
    sc_text_release(&reader.line);
    responder->context->failures = 0; /* each refused allocation has failed its own request */
    return replies->failure ? sc_fail(error, SCRIM_ERROR_IO, "cannot write to standard output") : status;
}

scrim_status app_with_service(app_run *run, scrim_status (*work)(app_run *run, app_simulator *simulator))
{
    run->next_progress_ms = INFINITY;
    edit_service service;
    scrim_status status = edit_service_open(&service, run->context, &run->options, &run->error);
    app_simulator simulator = {0};
    if (status == SCRIM_OK)
        status = app_simulator_join(&simulator, &service, &run->error);
    if (status == SCRIM_OK)
        status = app_check_strict(run);
    if (status == SCRIM_OK)
        status = work(run, &simulator);
    app_simulator_stop(&simulator);
    edit_service_close(&service);
    return status;
}
