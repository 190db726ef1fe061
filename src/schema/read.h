/* Reads that every schema needs. Files hold whatever their authors wrote, so numbers of any precision will
 * do. */
#ifndef SC_READ_H
#define SC_READ_H

#include <float.h>

#include "stage/resolve.h"

typedef struct sc_floats {
    const float *data;
    size_t count; /* of elements, not of floats */
} sc_floats;

typedef struct sc_ints {
    const int32_t *data;
    size_t count;
} sc_ints;

/* The first `width` components of each element of a loaded value; none unless it is numeric and has that
 * many. Borrows from the value's array where it can. */
sc_floats sc_value_floats(const sc_value *value, size_t width, sc_arena *arena);

/* Likewise. A number that does not fit becomes -1, which no count or index may be. */
sc_ints sc_value_ints(const sc_value *value, sc_arena *arena);

/* These give nothing, or `otherwise`, for an attribute without a value of that kind. */
sc_value sc_read_value(const sc_reader *reader, const sc_prim *prim, sc_token name);
sc_token sc_read_token(const sc_reader *reader, const sc_prim *prim, sc_token name);
double sc_read_number(const sc_reader *reader, const sc_prim *prim, sc_token name, double otherwise);

/* For attributes that are uniform, which OpenUSD reads at the default time even if a file gives samples. */
static inline sc_reader sc_timeless(const sc_reader *reader)
{
    return (sc_reader){reader->stage, SC_TIME_DEFAULT, reader->arena, reader->diagnostics};
}

sc_token sc_read_uniform_token(const sc_reader *reader, const sc_prim *prim, sc_token name);

/* A list of large arrays that may lie in mapped files. NULL is the empty one. */
typedef struct sc_loans sc_loans;

/* The source's value, or none. A large one is added to `loans`. */
sc_value sc_borrow_value(const sc_reader *reader, sc_source source, const sc_loans **loans);

/* Lets the arrays' pages leave memory. They stay readable. */
void sc_loans_evict(const sc_loans *loans);

static inline bool sc_source_is_authored(const sc_source *source)
{
    return source->kind > SC_SOURCE_FALLBACK;
}

bool sc_has_authored_value(const sc_reader *reader, const sc_prim *prim, sc_token name);

/* Whether any authored property's name starts with `prefix`. Much cheaper than listing them. */
bool sc_has_property_in(const scrim_context *context, const sc_prim *prim, sc_str prefix);

/* A relationship's targets, with each one that is itself a relationship replaced by its own. */
sc_list sc_forwarded_targets(const sc_reader *reader, sc_prim_at at, sc_token name);

/* False for NaN too. */
static inline bool sc_fits_float(double number)
{
    return fabs(number) <= (double)FLT_MAX;
}

static inline sc_place sc_place_at(sc_path path)
{
    return (sc_place){0, path};
}

#endif
