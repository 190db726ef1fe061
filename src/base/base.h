/* The vocabulary of every internal file: ids, string views and a few macros. */
#ifndef SC_BASE_H
#define SC_BASE_H

#include <assert.h>
#include <string.h>

#include "scrim/context.h"

#if defined(__MINGW32__) && !defined(__clang__)
#define SC_PRINTF(string, first) __attribute__((format(gnu_printf, string, first)))
#elif defined(__GNUC__)
#define SC_PRINTF(string, first) __attribute__((format(printf, string, first)))
#else
#define SC_PRINTF(string, first)
#endif

#define SC_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define SC_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SC_MAX(a, b) ((a) > (b) ? (a) : (b))

/* "No index", where 0 is a real one. */
#define SC_NONE UINT32_MAX

/* Returns from the enclosing function unless `call` gives SCRIM_OK. */
#define SC_TRY(call)                  \
    do {                              \
        scrim_status tried_ = (call); \
        if (tried_ != SCRIM_OK)       \
            return tried_;            \
    } while (0)

/* Interned in a context: equal ids mean equal text, and 0 is the empty one. Ids depend on thread timing, so
 * nothing that reaches the output may be ordered by them. */
typedef uint32_t sc_token;
typedef uint32_t sc_path;

/* Borrowed UTF-8. It ends in a NUL only where its source says so. */
typedef struct sc_str {
    const char *data;
    size_t size;
} sc_str;

#define SC_STR(literal) ((sc_str){"" literal, sizeof(literal) - 1})

/* The two arguments of "%.*s". */
#define SC_STR_ARGS(str) (int)SC_MIN((str).size, 4096), (str).data

static inline sc_str sc_str_from(const char *text)
{
    return text ? (sc_str){text, strlen(text)} : SC_STR("");
}

static inline bool sc_str_equal(sc_str a, sc_str b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool sc_str_starts(sc_str text, sc_str prefix)
{
    return text.size >= prefix.size && sc_str_equal((sc_str){text.data, prefix.size}, prefix);
}

static inline bool sc_str_ends(sc_str text, sc_str suffix)
{
    return text.size >= suffix.size &&
           sc_str_equal((sc_str){text.data + (text.size - suffix.size), suffix.size}, suffix);
}

static inline sc_str sc_str_slice(sc_str text, size_t begin, size_t end)
{
    return (sc_str){text.data + begin, end - begin};
}

/* By bytes. */
static inline int sc_str_compare(sc_str a, sc_str b)
{
    size_t shared = SC_MIN(a.size, b.size);
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

#endif
