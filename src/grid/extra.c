/* Extra parameters: a count, then records of a type, a size and that many bytes, all little-endian. */
#include <math.h>

#include "grid/grid.h"

enum {
    MATERIALS = 0x80,
    PROBE = 0x90,
    RECORD_HEADER = 6,
    ENTRY_SIZE = 1 + sizeof(scrim_uuid),
    PROBE_SIZE = 9,
    BLOCK_SIZE = 255
};

static uint32_t load(const uint8_t *bytes, size_t size)
{
    uint32_t number = 0;
    while (size--)
        number = number << 8 | bytes[size];
    return number;
}

static void store(uint8_t *bytes, uint32_t number, size_t size)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(number >> 8 * i);
}

/* NaN becomes 0. */
static float clamped(float number, float most)
{
    return number > 0 ? fminf(number, most) : 0;
}

static float load_float(const uint8_t *bytes, float most)
{
    uint32_t bits = load(bytes, 4);
    float number;
    memcpy(&number, &bits, sizeof number);
    return clamped(number, most);
}

static void store_float(uint8_t *bytes, float number, float most)
{
    uint32_t bits;
    memcpy(&bits, &(float){clamped(number, most)}, sizeof bits);
    store(bytes, bits, 4);
}

/* False if the contents overrun the record. */
static bool read_record(scrim_grid_record record, scrim_grid_extra *extra)
{
    const uint8_t *bytes = record.bytes.data;
    if (record.type == PROBE) {
        if (record.bytes.size < PROBE_SIZE)
            return false;
        extra->has_probe = true;
        extra->probe = (scrim_grid_probe){load_float(bytes, SC_GRID_MOST_AMBIANCE),
                                          load_float(bytes + 4, SC_GRID_MOST_CLIP_DISTANCE), bytes[8]};
    } else if (record.type == MATERIALS) {
        if (!record.bytes.size || bytes[0] > (record.bytes.size - 1) / ENTRY_SIZE)
            return false;
        memset(extra->materials, 0, sizeof extra->materials);
        for (size_t i = bytes[0]; i-- > 0;) { /* backwards, so that a face's first entry wins */
            const uint8_t *entry = bytes + 1 + i * ENTRY_SIZE;
            if (entry[0] < SCRIM_GRID_FACES)
                memcpy(&extra->materials[entry[0]], entry + 1, sizeof(scrim_uuid));
        }
    }
    return true;
}

scrim_status scrim_grid_extra_read(scrim_bytes block, scrim_grid_extra *extra, size_t *consumed,
                                   scrim_error *error)
{
    const uint8_t *bytes = block.data;
    if (!block.size)
        return sc_grid_malformed(error, 0, "the block is truncated: it has no count");
    scrim_grid_extra read = {.record_count = bytes[0]};
    size_t at = 1;
    for (unsigned i = 0; i < read.record_count; i++) {
        if (block.size - at < RECORD_HEADER || load(bytes + at + 2, 4) > block.size - at - RECORD_HEADER)
            return sc_grid_malformed(error, at, "the block is truncated in record %u of %u", i + 1,
                                     read.record_count);
        scrim_grid_record record = {(uint16_t)load(bytes + at, 2),
                                    {bytes + at + RECORD_HEADER, load(bytes + at + 2, 4)}};
        if (!read_record(record, &read))
            return sc_grid_malformed(error, at, "record 0x%x is too short for its contents", record.type);
        read.records[i] = record;
        at += RECORD_HEADER + record.bytes.size;
    }
    if (consumed)
        *consumed = at;
    *extra = read;
    return SCRIM_OK;
}

/* `size` goes on counting when the block is full. */
typedef struct block_writer {
    uint8_t bytes[BLOCK_SIZE];
    uint64_t size;
} block_writer;

static void add_record(block_writer *block, uint16_t type, scrim_bytes contents)
{
    uint64_t start = block->size;
    block->size += RECORD_HEADER + (uint64_t)SC_MIN(contents.size, UINT32_MAX);
    if (block->size > BLOCK_SIZE)
        return;
    block->bytes[0]++;
    store(block->bytes + start, type, 2);
    store(block->bytes + start + 2, (uint32_t)contents.size, 4);
    if (contents.size)
        memcpy(block->bytes + start + RECORD_HEADER, contents.data, contents.size);
}

scrim_status scrim_grid_extra_write(const scrim_grid_extra *extra, scrim_writer writer, scrim_error *error)
{
    block_writer block = {.size = 1};
    for (const scrim_grid_record *r = extra->records; r < extra->records + extra->record_count; r++)
        if (r->type != MATERIALS && r->type != PROBE)
            add_record(&block, r->type, r->bytes);
    if (extra->has_probe) {
        uint8_t probe[PROBE_SIZE] = {[8] = extra->probe.flags};
        store_float(probe, extra->probe.ambiance, SC_GRID_MOST_AMBIANCE);
        store_float(probe + 4, extra->probe.clip_distance, SC_GRID_MOST_CLIP_DISTANCE);
        add_record(&block, PROBE, (scrim_bytes){probe, sizeof probe});
    }
    /* Last, since OpenSimulator's reader overshoots it. */
    uint8_t entries[1 + SCRIM_GRID_FACES * ENTRY_SIZE] = {0};
    for (size_t face = 0; face < SCRIM_GRID_FACES; face++) {
        if (sc_uuid_is_zero(extra->materials[face]))
            continue;
        uint8_t *entry = entries + 1 + (size_t)entries[0]++ * ENTRY_SIZE;
        entry[0] = (uint8_t)face;
        memcpy(entry + 1, &extra->materials[face], sizeof(scrim_uuid));
    }
    if (entries[0])
        add_record(&block, MATERIALS, (scrim_bytes){entries, 1 + (size_t)entries[0] * ENTRY_SIZE});

    if (block.size > BLOCK_SIZE)
        return sc_grid_too_many(error, "bytes of extra parameters", block.size, BLOCK_SIZE);
    if (!writer.write(writer.user, block.bytes, (size_t)block.size))
        return sc_fail(error, SCRIM_ERROR_IO, "the output cannot be written");
    return SCRIM_OK;
}
