/* The reader's checked steps over the bytes of a crate file, compressed or not. */
#include <inttypes.h>

#include "base/error.h"
#include "format/usdc/codecs.h"
#include "format/usdc/reader.h"

/* How much a reader may read: the file many times over, as sharing makes real files need a few. */
enum { BUDGET_FLOOR = 8 << 20, BUDGET_PER_BYTE = 128 };

sc_crate_reader sc_crate_reader_of(const sc_crate *file, sc_arena *arena, scrim_error *error)
{
    return (sc_crate_reader){.context = file->context,
                             .file = file,
                             .arena = arena,
                             .end = file->size,
                             .budget = BUDGET_FLOOR + (uint64_t)file->size * BUDGET_PER_BYTE,
                             .error = error};
}

static void locate_error(const sc_crate_reader *r)
{
    sc_error_at_byte(r->error, sc_token_text(r->context, r->file->location), r->at);
}

void *sc_crate_fail(sc_crate_reader *r, const char *format, ...)
{
    if (r->status != SCRIM_OK)
        return NULL;
    va_list arguments;
    va_start(arguments, format);
    r->status = sc_vfail(r->error, SCRIM_ERROR_FORMAT, format, arguments);
    va_end(arguments);
    locate_error(r);
    return NULL;
}

bool sc_crate_within(sc_crate_reader *r, scrim_limit limit, uint64_t amount, const char *what)
{
    if (r->status == SCRIM_OK && amount > r->context->limits[limit]) {
        r->status = sc_fail_limit(r->context, r->error, limit, "%s is too large", what);
        locate_error(r);
    }
    return r->status == SCRIM_OK;
}

bool sc_crate_spend(sc_crate_reader *r, uint64_t work)
{
    if (work > r->budget)
        sc_crate_fail(r, "values repeat one another far more than a file of this size can mean");
    else
        r->budget -= work;
    return r->status == SCRIM_OK;
}

bool sc_crate_seek(sc_crate_reader *r, uint64_t offset)
{
    if (offset > r->end)
        sc_crate_fail(r, "offset %" PRIu64 " is past the end of the file, which is truncated or damaged",
                      offset);
    else
        r->at = (size_t)offset;
    return r->status == SCRIM_OK;
}

const void *sc_crate_take(sc_crate_reader *r, uint64_t size)
{
    if (size > r->end - r->at)
        return sc_crate_fail(r, "the data ends too soon: the file is truncated or damaged");
    if (!sc_crate_spend(r, size))
        return NULL;
    r->at += (size_t)size;
    return r->file->data + (r->at - (size_t)size);
}

uint64_t sc_crate_number(sc_crate_reader *r, size_t size)
{
    const void *bytes = sc_crate_take(r, size);
    uint64_t number = 0;
    if (bytes && r->file->size - (r->at - size) >= sizeof number) {
        memcpy(&number, bytes, sizeof number); /* a fixed size needs no call */
        return number & UINT64_MAX >> (64 - 8 * size);
    }
    if (bytes)
        memcpy(&number, bytes, size);
    return number;
}

double sc_crate_double(sc_crate_reader *r)
{
    sc_value value = {.stored = sc_crate_number(r, 8)};
    return value.f64;
}

uint32_t sc_crate_fitting(sc_crate_reader *r, uint64_t count, size_t size)
{
    if (count >= SC_NONE || count * size > r->end - r->at)
        sc_crate_fail(r, "a count of %" PRIu64 " is more than the data that follows can hold", count);
    return r->status == SCRIM_OK ? (uint32_t)count : 0;
}

uint32_t sc_crate_count(sc_crate_reader *r, size_t size)
{
    return sc_crate_fitting(r, sc_crate_number(r, 8), size);
}

static void *allocated(sc_crate_reader *r, void *memory)
{
    if (!memory)
        r->status = SCRIM_ERROR_MEMORY;
    return memory;
}

void *sc_crate_alloc(sc_crate_reader *r, size_t count, size_t size)
{
    return r->status == SCRIM_OK ? allocated(r, sc_arena_array(r->arena, count, size)) : NULL;
}

const void *sc_crate_items(sc_crate_reader *r, uint32_t count, size_t size, size_t alignment)
{
    const void *items = sc_crate_take(r, (uint64_t)count * size);
    if (!items || ((uintptr_t)items & (alignment - 1)) == 0)
        return items;
    return allocated(r, sc_arena_copy(r->arena, items, count, size));
}

/* A run is a count of chunks and then the chunks, each after its size. A count of 0 means one, unsized. */
static size_t expand_run(scrim_bytes run, uint8_t *out, size_t capacity)
{
    const uint8_t *in = run.data;
    if (!run.size)
        return SIZE_MAX;
    if (!in[0])
        return sc_lz4_decode((scrim_bytes){in + 1, run.size - 1}, out, capacity);
    size_t at = 1, size = 0;
    for (unsigned chunk = 0; chunk < in[0]; chunk++) {
        uint32_t length;
        if (run.size - at < sizeof length)
            return SIZE_MAX;
        memcpy(&length, in + at, sizeof length);
        at += sizeof length;
        if (length > run.size - at)
            return SIZE_MAX;
        size_t more = sc_lz4_decode((scrim_bytes){in + at, length}, out + size, capacity - size);
        if (more == SIZE_MAX)
            return SIZE_MAX;
        at += length;
        size += more;
    }
    return size;
}

/* Takes a run that must expand to `least` bytes, on the way to a result of `final` bytes. */
static scrim_bytes take_run(sc_crate_reader *r, uint64_t least, uint64_t final)
{
    size_t size = sc_crate_count(r, 1);
    if (least > (uint64_t)size * SC_LZ4_MAX_RATIO || final > SIZE_MAX / 2)
        sc_crate_fail(r, "%zu compressed bytes cannot hold the data that is claimed", size);
    sc_crate_within(r, SCRIM_LIMIT_EXPANDED_BYTES, final, "the expanded data");
    return (scrim_bytes){sc_crate_take(r, size), size};
}

static void *fail_run(sc_crate_reader *r, scrim_bytes run)
{
    r->at -= run.size;
    return sc_crate_fail(r, "the compressed data is damaged");
}

void *sc_crate_expand(sc_crate_reader *r, uint64_t size)
{
    scrim_bytes run = take_run(r, size, size);
    uint8_t *out = sc_crate_alloc(r, (size_t)size, 1);
    return !out || expand_run(run, out, (size_t)size) == size ? out : fail_run(r, run);
}

void *sc_crate_integers(sc_crate_reader *r, uint64_t count, size_t width, size_t room)
{
    if (count >= SC_NONE)
        return sc_crate_fail(r, "a count of %" PRIu64 " is more than an array can hold", count);
    scrim_bytes run = take_run(r, count / 4, count * room);
    void *out = sc_crate_alloc(r, (size_t)count, room);
    if (!out || !count)
        return out;

    uint8_t local[2048];
    uint64_t most = SC_MIN(width + count / 4 + 1 + count * width, (uint64_t)run.size * SC_LZ4_MAX_RATIO);
    size_t capacity = (size_t)most + SC_INTEGERS_SLACK;
    uint8_t *packed = capacity <= sizeof local ? local : allocated(r, sc_alloc(r->context, capacity));
    if (!packed)
        return NULL;
    size_t size = expand_run(run, packed, capacity);
    if (size <= most)
        memset(packed + size, 0, SC_INTEGERS_SLACK);
    bool valid = size <= most && sc_integers_decode((scrim_bytes){packed, size}, width, out, (size_t)count);
    if (packed != local)
        sc_free(r->context, packed, capacity);
    return valid ? out : fail_run(r, run);
}
