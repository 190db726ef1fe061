#include "grid/grid.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/number.h"

scrim_status sc_grid_within(scrim_error *error, scrim_status status, const char *format, ...)
{
    if (!error || status == SCRIM_OK || status == SCRIM_ERROR_MEMORY)
        return status;
    scrim_error cause = *error, place;
    va_list arguments;
    va_start(arguments, format);
    sc_vfail(&place, status, format, arguments);
    va_end(arguments);
    sc_fail(error, status, "%s: %s", place.message, cause.message);
    error->offset = cause.offset;
    return status;
}

scrim_status sc_grid_within_part(scrim_error *error, scrim_status status, uint64_t offset, const char *what)
{
    if (error && status != SCRIM_OK)
        error->offset = offset;
    return sc_grid_within(error, status, "byte %" PRIu64 "%s%s", offset, *what ? ": " : "", what);
}

scrim_status sc_grid_malformed(scrim_error *error, uint64_t offset, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sc_vfail(error, SCRIM_ERROR_FORMAT, format, arguments);
    va_end(arguments);
    sc_grid_within_part(error, SCRIM_ERROR_FORMAT, offset, "");
    return SCRIM_ERROR_FORMAT;
}

scrim_status sc_grid_too_many(scrim_error *error, const char *what, uint64_t count, uint64_t most)
{
    sc_fail(error, SCRIM_ERROR_LIMIT, "%" PRIu64 " %s (the limit is %" PRIu64 ", and goes no higher)", count,
            what, most);
    return SCRIM_ERROR_LIMIT;
}

scrim_status sc_grid_deliver(sc_text *text, scrim_status status, scrim_writer writer, scrim_error *error)
{
    if (text->status != SCRIM_OK || status == SCRIM_ERROR_MEMORY)
        status = sc_grid_no_memory(text->context, error);
    if (status == SCRIM_OK && !writer.write(writer.user, text->data, text->size))
        status = sc_fail(error, SCRIM_ERROR_IO, "the output cannot be written");
    sc_text_release(text);
    return status;
}

bool sc_llsd_floats(const scrim_llsd *array, float *numbers, uint32_t count)
{
    if (!sc_llsd_as(array, SCRIM_LLSD_ARRAY) || array->count < count)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const scrim_llsd *item = &array->items[i];
        if (item->type == SCRIM_LLSD_INTEGER)
            numbers[i] = (float)item->integer;
        else if (item->type == SCRIM_LLSD_REAL && fabs(item->real) <= FLT_MAX)
            numbers[i] = (float)item->real;
        else
            return false;
    }
    return true;
}

scrim_llsd sc_llsd_reals(scrim_llsd *items, const float *numbers, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        char text[SC_NUMBER_SIZE];
        double real;
        bool same = sc_parse_double((sc_str){text, sc_format_float(text, numbers[i])}, &real) &&
                    fabs(real) <= FLT_MAX && (float)real == numbers[i];
        items[i] = SC_LLSD(REAL, .real = same ? real : numbers[i]);
    }
    return SC_LLSD(ARRAY, .count = count, .items = items);
}
