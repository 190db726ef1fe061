#include "base/print.h"

#include "base/number.h"

typedef struct printer {
    char *out;
    size_t room, size; /* `size` also counts what did not fit */
    const char *format;
    va_list arguments;
} printer;

typedef struct field {
    bool left, zeros;
    int width, precision; /* a negative precision is none */
    enum { PLAIN, LONG, LONG_LONG, SIZE } length;
} field;

static void put(printer *p, sc_str text)
{
    if (p->size < p->room)
        memcpy(p->out + p->size, text.data, SC_MIN(text.size, p->room - p->size));
    p->size += text.size;
}

static bool take(printer *p, char wanted)
{
    bool found = *p->format == wanted;
    p->format += found;
    return found;
}

static int take_count(printer *p)
{
    if (take(p, '*'))
        return va_arg(p->arguments, int);
    int count = 0;
    while (*p->format >= '0' && *p->format <= '9')
        count = count * 10 + (*p->format++ - '0');
    return count;
}

static field take_field(printer *p)
{
    field f = {.left = take(p, '-')};
    f.zeros = take(p, '0');
    f.width = take_count(p);
    f.left |= f.width < 0;
    f.width = f.width < 0 ? -f.width : f.width;
    f.precision = take(p, '.') ? take_count(p) : -1;
    f.length = take(p, 'z') ? SIZE : !take(p, 'l') ? PLAIN : take(p, 'l') ? LONG_LONG : LONG;
    return f;
}

/* NOLINTBEGIN(bugprone-branch-clone): which of these types are the same depends on the platform */
static int64_t take_signed(printer *p, field f)
{
    return f.length == PLAIN       ? va_arg(p->arguments, int)
           : f.length == LONG      ? va_arg(p->arguments, long)
           : f.length == LONG_LONG ? va_arg(p->arguments, long long)
                                   : va_arg(p->arguments, ptrdiff_t);
}

static uint64_t take_unsigned(printer *p, field f)
{
    return f.length == PLAIN       ? va_arg(p->arguments, unsigned)
           : f.length == LONG      ? va_arg(p->arguments, unsigned long)
           : f.length == LONG_LONG ? va_arg(p->arguments, unsigned long long)
                                   : va_arg(p->arguments, size_t);
}
/* NOLINTEND(bugprone-branch-clone) */

/* With a precision, it need not end in a NUL. */
static sc_str take_string(printer *p, field f)
{
    sc_str text = {va_arg(p->arguments, const char *), 0};
    if (!text.data)
        return SC_STR("");
    while ((f.precision < 0 || text.size < (size_t)f.precision) && text.data[text.size])
        text.size++;
    return text;
}

static sc_str hexadecimal(char buffer[SC_NUMBER_SIZE], uint64_t value, const char *digits)
{
    size_t at = SC_NUMBER_SIZE;
    do
        buffer[--at] = digits[value & 15];
    while (value >>= 4);
    return (sc_str){buffer + at, SC_NUMBER_SIZE - at};
}

static sc_str take_value(printer *p, field f, char buffer[SC_NUMBER_SIZE])
{
    char kind = *p->format++;
    switch (kind) {
    case 's':
        return take_string(p, f);
    case 'c':
        buffer[0] = (char)va_arg(p->arguments, int);
        return (sc_str){buffer, 1};
    case 'd':
        return (sc_str){buffer, sc_format_int(buffer, take_signed(p, f))};
    case 'u':
        return (sc_str){buffer, sc_format_uint(buffer, take_unsigned(p, f))};
    case 'x':
    case 'X':
        return hexadecimal(buffer, take_unsigned(p, f),
                           kind == 'x' ? "0123456789abcdef" : "0123456789ABCDEF");
    case 'g':
        assert(f.precision < 0);
        return (sc_str){buffer, sc_format_double(buffer, va_arg(p->arguments, double))};
    default:
        assert(kind == '%');
        return SC_STR("%");
    }
}

static void put_field(printer *p)
{
    char buffer[SC_NUMBER_SIZE];
    field f = take_field(p);
    sc_str text = take_value(p, f, buffer);
    size_t padding = (size_t)f.width - SC_MIN((size_t)f.width, text.size);
    if (f.zeros && text.size && text.data[0] == '-') {
        put(p, SC_STR("-"));
        text = (sc_str){text.data + 1, text.size - 1};
    }
    for (; padding && !f.left; padding--)
        put(p, f.zeros ? SC_STR("0") : SC_STR(" "));
    put(p, text);
    for (; padding; padding--)
        put(p, SC_STR(" "));
}

size_t sc_vprint(char *out, size_t room, const char *format, va_list arguments)
{
    printer p = {.out = out, .room = room, .format = format};
    va_copy(p.arguments, arguments);
    while (*p.format) {
        sc_str plain = {p.format, strcspn(p.format, "%")};
        put(&p, plain);
        p.format += plain.size;
        if (take(&p, '%'))
            put_field(&p);
    }
    va_end(p.arguments);
    if (room)
        out[SC_MIN(p.size, room - 1)] = '\0';
    return p.size;
}
