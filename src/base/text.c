#include "base/text.h"

#include "base/print.h"
#include "base/token.h"

enum { STREAM_BUFFER = 64 * 1024 };

void sc_text_init(sc_text *text, scrim_context *context)
{
    sc_text_init_stream(text, context, (scrim_writer){0});
}

void sc_text_init_stream(sc_text *text, scrim_context *context, scrim_writer writer)
{
    text->context = context;
    text->data = text->local;
    text->size = 0;
    text->capacity = sizeof text->local - 1;
    text->writer = writer;
    text->flushed = 0;
    text->status = SCRIM_OK;
}

void sc_text_release(sc_text *text)
{
    if (text->data != text->local)
        sc_free(text->context, text->data, text->capacity + 1);
    sc_text_init(text, text->context);
}

static void pass_on(sc_text *text, const char *data, size_t size)
{
    if (size && text->status == SCRIM_OK && !text->writer.write(text->writer.user, data, size))
        text->status = SCRIM_ERROR_IO;
    text->flushed += size;
}

scrim_status sc_text_flush(sc_text *text)
{
    if (text->writer.write) {
        pass_on(text, text->data, text->size);
        text->size = 0;
    }
    return text->status;
}

static bool grow(sc_text *text, size_t extra)
{
    if (extra > SIZE_MAX - 1 - text->size)
        return sc_refuse(text->context) != NULL;
    size_t usual =
        text->writer.write ? STREAM_BUFFER : text->capacity + SC_MIN(text->capacity, (size_t)1 << 28);
    size_t capacity = SC_MAX(text->size + extra, usual);
    bool local = text->data == text->local;
    char *data = sc_resize(text->context, local ? NULL : text->data, text->capacity + 1, capacity + 1);
    if (!data)
        return false;
    if (local)
        memcpy(data, text->local, text->size);
    text->data = data;
    text->capacity = capacity;
    return true;
}

char *sc_text_reserve(sc_text *text, size_t size)
{
    if (size > text->capacity - text->size && text->capacity >= STREAM_BUFFER &&
        sc_text_flush(text) != SCRIM_OK)
        return NULL;
    if (text->status == SCRIM_OK && size > text->capacity - text->size && !grow(text, size))
        text->status = SCRIM_ERROR_MEMORY;
    return text->status == SCRIM_OK ? text->data + text->size : NULL;
}

void sc_text_add(sc_text *text, sc_str more)
{
    if (text->writer.write && more.size >= STREAM_BUFFER) {
        if (sc_text_flush(text) == SCRIM_OK)
            pass_on(text, more.data, more.size);
        return;
    }
    char *room = sc_text_reserve(text, more.size);
    if (room && more.size) {
        memcpy(room, more.data, more.size);
        text->size += more.size;
    }
}

void sc_text_add_char(sc_text *text, char c)
{
    if (sc_text_reserve(text, 1))
        text->data[text->size++] = c;
}

void sc_text_vformat(sc_text *text, const char *format, va_list arguments)
{
    size_t size = sc_vprint(NULL, 0, format, arguments);
    char *room = size ? sc_text_reserve(text, size) : NULL;
    if (room)
        text->size += sc_vprint(room, size + 1, format, arguments);
}

void sc_text_format(sc_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sc_text_vformat(text, format, arguments);
    va_end(arguments);
}

sc_str sc_text_str(sc_text *text)
{
    text->data[text->size] = '\0';
    return (sc_str){text->data, text->size};
}

sc_token sc_text_finish_token(sc_text *text)
{
    sc_token token = text->status == SCRIM_OK ? sc_token_from(text->context, sc_text_str(text)) : 0;
    sc_text_release(text);
    return token;
}

static bool append(void *user, const void *data, size_t size)
{
    sc_text *text = user;
    sc_text_add(text, (sc_str){data, size});
    return text->status == SCRIM_OK;
}

scrim_writer sc_text_writer(sc_text *text)
{
    return (scrim_writer){append, text};
}

static bool discard(void *user, const void *data, size_t size)
{
    (void)user, (void)data, (void)size;
    return true;
}

scrim_writer sc_discarding_writer(void)
{
    return (scrim_writer){discard, NULL};
}
