/* The elements of numeric arrays: borrowed from the file where they lie there whole, else decoded. */
#include "base/half.h"
#include "format/usdc/reader.h"

void sc_crate_store_component(void *components, size_t index, sc_type scalar, int32_t number)
{
    char *out = components;
    if (scalar == SC_TYPE_HALF)
        memcpy(out + index * 2, &(uint16_t){sc_half_from_float((float)number)}, 2);
    else if (scalar == SC_TYPE_FLOAT)
        memcpy(out + index * 4, &(float){(float)number}, 4);
    else if (scalar == SC_TYPE_DOUBLE)
        memcpy(out + index * 8, &(double){number}, 8);
    else
        memcpy(out + index * 4, &number, 4);
}

/* Reals are compressed as whole numbers, or as indices into a table of the distinct ones. */
static const void *expand_reals(sc_crate_reader *r, sc_type type, uint64_t count)
{
    size_t size = sc_type_describe(type)->size;
    uint64_t method = sc_crate_number(r, 1);
    if (method != 'i' && method != 't')
        return sc_crate_fail(r, "an array is compressed in an unknown way");
    uint32_t table_count = method == 't' ? sc_crate_fitting(r, sc_crate_number(r, 4), size) : 0;
    const char *table = sc_crate_take(r, (uint64_t)table_count * size);
    char *out = sc_crate_integers(r, count, 4, SC_MAX(size, 4));
    /* In place: elements wider than the integers are filled from the end. */
    for (size_t step = 0; out && step < count; step++) {
        size_t i = size > 4 ? (size_t)count - 1 - step : step;
        uint32_t number;
        memcpy(&number, out + i * 4, 4);
        if (method == 'i')
            sc_crate_store_component(out, i, type, (int32_t)number);
        else if (number >= table_count)
            return sc_crate_fail(r, "an array element is not in its table");
        else if (size == 4)
            memcpy(out + i * 4, table + (size_t)number * 4, 4);
        else
            memcpy(out + i * size, table + number * size, size);
    }
    return out;
}

/* A file may hold any byte where a value must be 0 or 1. */
static const void *read_booleans(sc_crate_reader *r, uint32_t count)
{
    const uint8_t *bytes = sc_crate_take(r, count);
    uint8_t *out = sc_crate_alloc(r, count, 1);
    for (uint32_t i = 0; out && i < count; i++)
        out[i] = bytes[i] != 0;
    return out;
}

sc_value sc_crate_numbers(sc_crate_reader *r, sc_rep rep, uint64_t count)
{
    sc_type type = sc_rep_type(rep);
    const sc_type_info *info = sc_type_describe(type);
    bool compressed = rep & SC_REP_COMPRESSED && count >= SC_CRATE_MIN_COMPRESSED &&
                      r->file->version >= SC_CRATE_COMPRESSED_ARRAYS;
    const void *data;
    if (compressed && sc_crate_is_integer(type))
        data = sc_crate_integers(r, count, info->size, info->size);
    else if (compressed && sc_crate_is_real(type))
        data = expand_reals(r, type, count);
    else if (type == SC_TYPE_BOOL)
        data = read_booleans(r, sc_crate_fitting(r, count, 1));
    else
        data = sc_crate_items(r, sc_crate_fitting(r, count, info->size), info->size,
                              (size_t)info->size / info->components);
    return data ? sc_value_array(type, data, (uint32_t)count) : (sc_value){0};
}
