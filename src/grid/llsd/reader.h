/* What the readers of the three encodings share. Finished values wait on a stack until their array or map
 * closes, and then move to the arena, so nothing is allocated on the word of a count. */
#ifndef SC_LLSD_READER_H
#define SC_LLSD_READER_H

#include "base/arena.h"
#include "base/vec.h"
#include "grid/llsd/scalars.h"

typedef struct sc_llsd_reader {
    sc_arena *arena;
    sc_str input;
    size_t at;
    uint32_t depth;
    SC_VEC(scrim_llsd_member) waiting;
    scrim_error *error;
} sc_llsd_reader;

/* scrim_llsd_read() into the caller's arena. Running out of memory leaves `error` for sc_check() to fill. */
scrim_status sc_llsd_parse(sc_arena *arena, scrim_bytes bytes, scrim_llsd_encoding encoding,
                           scrim_llsd *value, size_t *consumed, scrim_error *error);

/* Fails if arrays and maps may not be `depth` deep. */
scrim_status sc_llsd_check_depth(const scrim_context *context, uint32_t depth, scrim_error *error);

/* Starts an array or map, whose `type` and `offset` are set. Its `count` belongs to these until it closes. */
scrim_status sc_llsd_open(sc_llsd_reader *reader, scrim_llsd *container);
scrim_status sc_llsd_add(sc_llsd_reader *reader, scrim_llsd *container, const scrim_llsd *key,
                         const scrim_llsd *value);
scrim_status sc_llsd_close(sc_llsd_reader *reader, scrim_llsd *container);

/* These set the `text` and `count` of a value: to a copy, and to what base 16 or 64 spells. */
scrim_status sc_llsd_set_text(sc_llsd_reader *reader, scrim_llsd *value, sc_str text);
scrim_status sc_llsd_set_decoded(sc_llsd_reader *reader, scrim_llsd *value, sc_str text, unsigned base);

/* A string of notation, from its opening quote. Binary allows them too. */
scrim_status sc_llsd_read_quoted(sc_llsd_reader *reader, scrim_llsd *value);

scrim_status sc_llsd_read_binary(sc_llsd_reader *reader, scrim_llsd *value);
scrim_status sc_llsd_read_notation(sc_llsd_reader *reader, scrim_llsd *value);
scrim_status sc_llsd_read_xml(sc_llsd_reader *reader, scrim_llsd *value);

/* By type. */
extern const char *const sc_llsd_elements[SCRIM_LLSD_MAP + 1];

#endif
