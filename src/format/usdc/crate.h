/* The facts of the crate format that its reader and writer share. All numbers are little-endian, as on every
 * supported processor. */
#ifndef SC_CRATE_H
#define SC_CRATE_H

#include "layer/value.h"

#define SC_CRATE_MAGIC "PXR-USDC"

enum {
    SC_CRATE_HEADER_SIZE = 88,
    SC_CRATE_SECTION_NAME_SIZE = 16,
    SC_CRATE_MIN_COMPRESSED = 16, /* shorter arrays are never compressed */
    SC_CRATE_LZ4_CHUNK = 0x7E000000
};

/* The minor version that brought each feature. The major version is always 0. */
enum {
    SC_CRATE_UNPADDED = 1,
    SC_CRATE_COMPRESSED_SECTIONS = 4,
    SC_CRATE_COMPRESSED_ARRAYS = 5,
    SC_CRATE_WIDE_COUNTS = 7,
    SC_CRATE_PAYLOAD_LISTS = 8,
    SC_CRATE_TIMECODES = 9,
    SC_CRATE_PATH_EXPRESSIONS = 10,
    SC_CRATE_RELOCATES = 11,
    SC_CRATE_SPLINES = 12,
    SC_CRATE_TANGENT_RULES = 13,
    SC_CRATE_ARRAY_EDITS = 14,
    SC_CRATE_NEWEST = 14
};

/* In the path tree, a positive jump means a child next and a sibling that far on. */
enum { SC_JUMP_LEAF = -2, SC_JUMP_CHILD = -1, SC_JUMP_SIBLING = 0 };

/* A value's flags, its type, and either the value itself or its offset. */
typedef uint64_t sc_rep;

#define SC_REP_ARRAY (UINT64_C(1) << 63)
#define SC_REP_INLINED (UINT64_C(1) << 62)
#define SC_REP_COMPRESSED (UINT64_C(1) << 61)
#define SC_REP_EDIT (UINT64_C(1) << 60)

static inline sc_type sc_rep_type(sc_rep rep)
{
    return (sc_type)(rep >> 48 & 0xFF);
}

static inline uint64_t sc_rep_payload(sc_rep rep)
{
    return rep & ((UINT64_C(1) << 48) - 1);
}

static inline bool sc_crate_is_integer(sc_type type)
{
    return type >= SC_TYPE_INT && type <= SC_TYPE_UINT64;
}

static inline bool sc_crate_is_real(sc_type type)
{
    return type >= SC_TYPE_HALF && type <= SC_TYPE_DOUBLE;
}

/* Of a matrix type, the distance between its diagonal's components; otherwise 1. */
static inline unsigned sc_crate_diagonal_step(sc_type type)
{
    return type >= SC_TYPE_MATRIX2D && type <= SC_TYPE_MATRIX4D ? type - SC_TYPE_MATRIX2D + 3U : 1;
}

/* The bit of a list op's first byte which says that an sc_list_part follows. Bit 0 means explicit. */
static inline unsigned sc_crate_list_bit(unsigned part)
{
    static const uint8_t bits[] = {2, 4, 32, 64, 8, 16};
    return bits[part];
}

/* Stores `number` as one component of type `scalar`: half, float, double or int. */
void sc_crate_store_component(void *components, size_t index, sc_type scalar, int32_t number);

#endif
