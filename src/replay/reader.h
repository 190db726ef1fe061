/* Reading the buffers. The envelope is split into records first; then each kind is read after the kinds that
 * it names. Babylon.js reads in one pass, so a record may name only an earlier one, or a node's parent. */
#ifndef SC_REPLAY_READER_H
#define SC_REPLAY_READER_H

#include "base/error.h"
#include "replay/replay.h"

enum { SC_OPCODE_COUNT = SC_OP_MORPH_TARGET + 1 };

/* The spaces in which ids are unique. The first three are also the kinds of a track's target. */
typedef enum sc_id_space {
    SC_IDS_NODE = SC_RECORD_ON_NODE,
    SC_IDS_BONE = SC_RECORD_ON_BONE,
    SC_IDS_MORPH = SC_RECORD_ON_MORPH,
    SC_IDS_TEXTURE,
    SC_IDS_MATERIAL,
    SC_IDS_SKELETON,
    SC_IDS_GEOMETRY,
    SC_IDS_MESH,
    SC_IDS_COUNT
} sc_id_space;

/* What a span of numbers must be. */
typedef enum sc_scan {
    SC_SCAN_FINITE,
    SC_SCAN_WEIGHTS, /* finite, and not negative */
    SC_SCAN_TIMES,   /* finite and increasing, in seconds too */
    SC_SCAN_INDICES,
    SC_SCAN_JOINTS,
    SC_SCAN_COUNT
} sc_scan;

typedef struct sc_replay_reader {
    scrim_context *context;
    scrim_replay *replay;
    scrim_error *error;
    scrim_bytes commands, data;
    sc_arena scratch;
    SC_VEC(uint32_t) records[SC_OPCODE_COUNT]; /* where each starts in `commands` */
    uint32_t at;                               /* the record being read */
    sc_map ids[SC_IDS_COUNT];                  /* to the record's place and the item's index */
    sc_map scanned[SC_SCAN_COUNT];             /* long spans, which records may share, to their results */
    sc_map images;                             /* spans to the first texture that has them */
    sc_map groups;                             /* the records' numbers to the replay's indices, plus one */
    sc_map keyed;                              /* targets to a bit for each property that has a track */
    uint64_t work;                             /* bytes of `data` looked at so far */
    uint32_t *joints_needed;                   /* by each geometry */
    uint32_t geometry_count;
    uint32_t *uses; /* for each mesh, the opcode of what instances it, or 0 */
} sc_replay_reader;

/* Makes the record at `at` the one being read, and copies its payload. */
void sc_replay_load(sc_replay_reader *reader, uint32_t at, void *payload, size_t size);

/* Fails with the place and the kind of the record being read. */
SC_PRINTF(2, 3) scrim_status sc_replay_reject(sc_replay_reader *reader, const char *format, ...);

SCRIM_NODISCARD scrim_status sc_replay_define(sc_replay_reader *reader, sc_id_space space, uint32_t id,
                                              uint32_t index);

/* SC_NONE if nothing has the id. */
uint32_t sc_replay_find(const sc_replay_reader *reader, sc_id_space space, uint32_t id);

/* The id must be that of an earlier record. */
SCRIM_NODISCARD scrim_status sc_replay_refer(sc_replay_reader *reader, sc_id_space space, uint32_t id,
                                             uint32_t *index);

/* The same, but NONE gives SC_NONE. */
SCRIM_NODISCARD scrim_status sc_replay_refer_if(sc_replay_reader *reader, sc_id_space space, uint32_t id,
                                                uint32_t *index);

/* Each checks a span of the data buffer, which messages call `what`. sc_replay_span() is for one that the
 * caller will go through itself. */
SCRIM_NODISCARD scrim_status sc_replay_span(sc_replay_reader *reader, uint32_t at, uint64_t size,
                                            uint32_t alignment, const char *what, const void **span);
SCRIM_NODISCARD scrim_status sc_replay_name(sc_replay_reader *reader, sc_span span, const char **name);
SCRIM_NODISCARD scrim_status sc_replay_floats(sc_replay_reader *reader, uint32_t at, uint64_t count,
                                              const char *what, const float **floats);

/* `greatest` is of indices or joints, and may be NULL. */
SCRIM_NODISCARD scrim_status sc_replay_scan(sc_replay_reader *reader, sc_scan scan, uint32_t at,
                                            uint64_t count, const char *what, const void **span,
                                            uint32_t *greatest);

/* Each reads the record at `at`. */
scrim_status sc_replay_read_texture(sc_replay_reader *reader, uint32_t at);
scrim_status sc_replay_read_material(sc_replay_reader *reader, uint32_t at);
scrim_status sc_replay_read_skeleton(sc_replay_reader *reader, uint32_t at);
scrim_status sc_replay_read_geometry(sc_replay_reader *reader, uint32_t at);
scrim_status sc_replay_read_mesh(sc_replay_reader *reader, uint32_t at);
scrim_status sc_replay_read_analytic(sc_replay_reader *reader, uint32_t at);
scrim_status sc_replay_read_instance(sc_replay_reader *reader, uint32_t at);
scrim_status sc_replay_read_thin_instances(sc_replay_reader *reader, uint32_t at);

/* Each reads all records of its kind, since it puts them in order. */
scrim_status sc_replay_read_nodes(sc_replay_reader *reader);
scrim_status sc_replay_read_morphs(sc_replay_reader *reader);
scrim_status sc_replay_read_tracks(sc_replay_reader *reader);

#endif
