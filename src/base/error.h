/* Filling a scrim_error. Each function accepts a NULL `error` and returns the status that it recorded.
 * Formats are those of base/print.h. */
#ifndef SC_ERROR_H
#define SC_ERROR_H

#include <stdarg.h>

#include "base/base.h"

SC_PRINTF(3, 4) scrim_status sc_fail(scrim_error *error, scrim_status status, const char *format, ...);

/* Appends the name and value of the limit that was passed. */
SC_PRINTF(4, 5)
scrim_status sc_fail_limit(const scrim_context *context, scrim_error *error, scrim_limit limit,
                           const char *format, ...);

/* Whether the failure is of a limit that is below its ceiling. */
bool sc_limit_can_rise(const scrim_error *failure);

SC_PRINTF(3, 0)
scrim_status sc_vfail(scrim_error *error, scrim_status status, const char *format, va_list arguments);

/* Put the place in front of a recorded message: "FILE: byte N: " or "FILE:LINE:COLUMN: ". */
void sc_error_at_byte(scrim_error *error, const char *file, uint64_t offset);
void sc_error_in_text(scrim_error *error, const char *file, sc_str text, size_t offset);

#endif
