/* A buffer for building text or bytes, in memory or on its way to a writer. A failure is remembered and later
 * additions are dropped, so callers check once, at the end. Short text needs no allocation; since the struct
 * then points into itself, it must not be copied. */
#ifndef SC_TEXT_H
#define SC_TEXT_H

#include <stdarg.h>

#include "base/context.h"

typedef struct sc_text {
    scrim_context *context;
    char *data;
    size_t size, capacity; /* one byte past `capacity` is kept for a NUL */
    scrim_writer writer;
    uint64_t flushed; /* bytes already given to the writer */
    scrim_status status;
    char local[200];
} sc_text;

void sc_text_init(sc_text *text, scrim_context *context);

/* Passes the text on in large pieces instead of keeping it. End with sc_text_flush(). */
void sc_text_init_stream(sc_text *text, scrim_context *context, scrim_writer writer);

void sc_text_release(sc_text *text);

/* Room for `size` more bytes, or NULL. Write there, then add what was used to `text->size`. */
char *sc_text_reserve(sc_text *text, size_t size);

void sc_text_add(sc_text *text, sc_str more);
void sc_text_add_char(sc_text *text, char c);

/* Formats are those of base/print.h. */
SC_PRINTF(2, 3) void sc_text_format(sc_text *text, const char *format, ...);
SC_PRINTF(2, 0) void sc_text_vformat(sc_text *text, const char *format, va_list arguments);

/* What has been added, with a NUL after it. It lasts until the next addition. */
sc_str sc_text_str(sc_text *text);

/* Interns the text and releases the buffer. 0 if anything failed. */
sc_token sc_text_finish_token(sc_text *text);

/* SCRIM_OK, SCRIM_ERROR_MEMORY, or SCRIM_ERROR_IO if the writer ever refused. */
SCRIM_NODISCARD scrim_status sc_text_flush(sc_text *text);

/* Appends to `text`. Its failure is a lack of memory. */
scrim_writer sc_text_writer(sc_text *text);

/* For output that is only measured, or made for its diagnostics. */
scrim_writer sc_discarding_writer(void);

#endif
