/* What the files of the grid room share: errors, UUIDs, and shorthand for LLSD values. */
#ifndef SC_GRID_H
#define SC_GRID_H

#include "base/error.h"
#include "base/text.h"
#include "scrim/grid.h"

enum { SC_GRID_MOST_AMBIANCE = 100, SC_GRID_MOST_CLIP_DISTANCE = 1024 };

/* Malformed input: "byte N: cause". A cause never quotes the input, which may hold capability URLs. */
SC_PRINTF(3, 4) scrim_status sc_grid_malformed(scrim_error *error, uint64_t offset, const char *format, ...);

/* Past a limit that the format fixes. */
scrim_status sc_grid_too_many(scrim_error *error, const char *what, uint64_t count, uint64_t most);

static inline scrim_status sc_grid_no_memory(const scrim_context *context, scrim_error *error)
{
    return sc_check(context, sc_mark(context), SCRIM_ERROR_MEMORY, error);
}

/* Puts "PLACE: " in front of a failure's message, keeping its offset. Returns `status`. */
SC_PRINTF(3, 4) scrim_status sc_grid_within(scrim_error *error, scrim_status status, const char *format, ...);

/* The same with "byte N: WHAT: ", for a failure inside the part of the input that starts at `offset`. */
scrim_status sc_grid_within_part(scrim_error *error, scrim_status status, uint64_t offset, const char *what);

/* Gives `text` to the writer if the work on it went well, and releases it. */
scrim_status sc_grid_deliver(sc_text *text, scrim_status status, scrim_writer writer, scrim_error *error);

static inline bool sc_uuid_equal(scrim_uuid a, scrim_uuid b)
{
    return memcmp(a.bytes, b.bytes, sizeof a.bytes) == 0;
}

static inline bool sc_uuid_is_zero(scrim_uuid uuid)
{
    return sc_uuid_equal(uuid, (scrim_uuid){{0}});
}

/* Its text, which lasts to the end of the block. */
#define SC_UUID_TEXT(uuid) scrim_uuid_format(uuid, (char[SCRIM_UUID_TEXT_SIZE]){0})

#define SC_LLSD(kind, ...) ((scrim_llsd){.type = SCRIM_LLSD_##kind, __VA_ARGS__})
#define SC_LLSD_MEMBER(literal, ...) ((scrim_llsd_member){"" literal, sizeof(literal) - 1, __VA_ARGS__})
#define SC_LLSD_MAP_OF(list) SC_LLSD(MAP, .count = SC_COUNT(list), .members = (list))

static inline scrim_llsd sc_llsd_string(sc_str text)
{
    return SC_LLSD(STRING, .count = (uint32_t)text.size, .text = text.data);
}

/* `value` if it has that type. Both may be NULL. */
static inline const scrim_llsd *sc_llsd_as(const scrim_llsd *value, scrim_llsd_type type)
{
    return value && value->type == type ? value : NULL;
}

static inline const scrim_llsd *sc_llsd_get(const scrim_llsd *map, const char *key, scrim_llsd_type type)
{
    return sc_llsd_as(scrim_llsd_find(map, key), type);
}

/* Whether it is that string. */
static inline bool sc_llsd_says(const scrim_llsd *value, const char *text)
{
    return sc_llsd_as(value, SCRIM_LLSD_STRING) &&
           sc_str_equal((sc_str){value->text, value->count}, sc_str_from(text));
}

static inline scrim_bytes sc_llsd_bytes(const scrim_llsd *value)
{
    return (scrim_bytes){value->text, value->count};
}

/* Reads the first `count` items of an array, which must be numbers that are finite as floats. */
bool sc_llsd_floats(const scrim_llsd *array, float *numbers, uint32_t count);

/* An array of reals, in the caller's `items`. Each is the float's shortest decimal, so 0.1 stays short. */
scrim_llsd sc_llsd_reals(scrim_llsd *items, const float *numbers, uint32_t count);

#endif
