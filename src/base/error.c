#include "base/error.h"

#include <inttypes.h>

#include "base/context.h"
#include "base/print.h"
#include "base/utf8.h"

enum { LONGEST_NAME = 600 };

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

/* A message may quote a file that is not UTF-8, or be cut in the middle of a character. */
static void make_utf8(scrim_error *error)
{
    sc_str message = sc_str_from(error->message);
    for (size_t at = 0; at < message.size; at++) {
        size_t size = sc_utf8_size(message, at);
        if (size)
            at += size - 1;
        else
            error->message[at] = '?';
    }
}

/* The end of a long name, which leaves room for the cause. */
static const char *shortened(const char *file)
{
    size_t size = strlen(file);
    return size > LONGEST_NAME ? file + (size - LONGEST_NAME) : file;
}

SC_PRINTF(2, 3) static void rewrite(scrim_error *error, const char *format, ...)
{
    char message[sizeof error->message]; /* the arguments include the old message */
    va_list arguments;
    va_start(arguments, format);
    sc_vprint(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(error->message, message, strlen(message) + 1);
    make_utf8(error);
}

scrim_status sc_vfail(scrim_error *error, scrim_status status, const char *format, va_list arguments)
{
    if (error) {
        error->status = status;
        error->line = error->column = 0;
        error->offset = 0;
        sc_vprint(error->message, sizeof error->message, format, arguments);
        make_utf8(error);
    }
    return status;
}

scrim_status sc_fail(scrim_error *error, scrim_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sc_vfail(error, status, format, arguments);
    va_end(arguments);
    return status;
}

#define AT_CEILING ", and goes no higher)"

/* Scales a limit on bytes to the largest unit that divides it, and gives the unit. */
static const char *scale_to_unit(scrim_limit limit, uint64_t *value)
{
    static const char *const units[] = {" bytes", " KiB", " MiB", " GiB"};
    if (limit != SCRIM_LIMIT_EXPANDED_BYTES && limit != SCRIM_LIMIT_MEMORY &&
        limit != SCRIM_LIMIT_OUTPUT_BYTES && limit != SCRIM_LIMIT_GRID_BYTES)
        return "";
    *value += *value == UINT32_MAX; /* the reach of a 32-bit offset */
    size_t unit = 0;
    for (; unit + 1 < SC_COUNT(units) && *value % 1024 == 0; unit++)
        *value /= 1024;
    return units[unit];
}

bool sc_limit_can_rise(const scrim_error *failure)
{
    return failure->status == SCRIM_ERROR_LIMIT &&
           !sc_str_ends(sc_str_from(failure->message), SC_STR(AT_CEILING));
}

scrim_status sc_fail_limit(const scrim_context *context, scrim_error *error, scrim_limit limit,
                           const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sc_vfail(error, SCRIM_ERROR_LIMIT, format, arguments);
    va_end(arguments);
    uint64_t value = scrim_context_limit(context, limit);
    const char *end = value == sc_limit_ceiling(limit) ? AT_CEILING : ")",
               *unit = scale_to_unit(limit, &value);
    if (error)
        rewrite(error, "%s (the %s limit is %" PRIu64 "%s%s", error->message, scrim_limit_name(limit), value,
                unit, end);
    return SCRIM_ERROR_LIMIT;
}

void sc_error_at_byte(scrim_error *error, const char *file, uint64_t offset)
{
    if (!error)
        return;
    error->offset = offset;
    rewrite(error, "%s: byte %" PRIu64 ": %s", shortened(file), offset, error->message);
}

void sc_error_in_text(scrim_error *error, const char *file, sc_str text, size_t offset)
{
    if (!error)
        return;
    uint32_t line = 1, column = 1;
    for (size_t i = 0; i < offset && i < text.size; i++) {
        char c = text.data[i];
        if (c == '\n' || (c == '\r' && (i + 1 == text.size || text.data[i + 1] != '\n'))) {
            line++;
            column = 1;
        } else if (!is_continuation(c)) {
            column++;
        }
    }
    error->line = line;
    error->column = column;
    error->offset = offset;
    rewrite(error, "%s:%" PRIu32 ":%" PRIu32 ": %s", shortened(file), line, column, error->message);
}
