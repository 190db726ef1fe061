#include "geometry/making.h"

#include "geometry/build.h"

const char *sc_making_note_text(uint32_t note)
{
    static const char *const texts[] = {
        "the mesh is subdivided fewer times than was asked, to keep within the faces limit",
        "only an even share of the curves or points is drawn, to keep within the faces limit",
        "Loop subdivision needs triangles, so the cage is drawn",
        "some creases or corners do not match their sharpnesses or the points, and are ignored",
        "curves with too few points for their basis are skipped",
        "the orders or knots do not fit the points, so straight lines join them",
        "pointWeights does not have a positive number for each point, so it is ignored",
        "the widths do not match their interpolation, so a fine one is used",
        "the trim curves are malformed or too intricate, so the whole patch is drawn"};
    for (size_t bit = 0; bit < SC_COUNT(texts); bit++)
        if (note >> bit & 1)
            return texts[bit];
    return "";
}

const sc_stencils *sc_picking(const int32_t *picks, size_t count, size_t source_count, sc_arena *arena)
{
    sc_stencils *map = SC_NEW(arena, sc_stencils);
    if (!map || !sc_stencils_reserve(map, source_count, count, count, arena))
        return NULL;
    for (size_t i = 0; i < count; i++) {
        sc_stencil_add(map, picks ? (size_t)picks[i] : i, 1);
        sc_stencil_end(map);
    }
    return map;
}

int32_t *sc_repeated(int32_t number, size_t count, sc_arena *arena)
{
    int32_t *numbers = SC_ARRAY(arena, int32_t, count);
    for (size_t i = 0; numbers && i < count; i++)
        numbers[i] = number;
    return numbers;
}

/* The stream's own map if its length fits that, and else any that it fits, as exporters often name the wrong
 * interpolation. */
static const sc_stencils *fitting_map(const sc_sampling *sampling, const sc_stream *stream, bool varying,
                                      size_t length)
{
    const sc_stencils *own = stream->interpolation == SC_PER_FACE ? sampling->uniform
                             : varying                            ? sampling->varying
                                                                  : sampling->vertex;
    const sc_stencils *maps[] = {own, sampling->vertex, sampling->varying, sampling->uniform};
    for (size_t i = 0; i < SC_COUNT(maps); i++)
        if (maps[i]->source_count == length)
            return maps[i];
    return NULL;
}

bool sc_resample(const sc_sampling *sampling, sc_stream *stream, size_t width, bool varying, sc_arena *arena,
                 uint32_t *fault)
{
    sc_stream given = *stream;
    size_t length = given.index_count ? given.index_count : given.count;
    *stream = (sc_stream){0};
    *fault = 0;
    for (size_t i = 0; given.count && i < given.index_count; i++)
        *fault |= (uint32_t)given.indices[i] < given.count ? 0 : SC_FAULT_INDEX;
    if (!given.count || *fault)
        return true;
    if (given.index_count) {
        const sc_stencils *picks = sc_picking(given.indices, length, given.count, arena);
        if (!picks || !(given.values = sc_stencils_values(picks, given.values, width, arena)))
            return false;
    }
    if (given.interpolation == SC_PER_MESH || length == 1) {
        *stream = (sc_stream){given.values, 1, .interpolation = SC_PER_MESH};
        return true;
    }
    const sc_stencils *map = fitting_map(sampling, &given, varying, length);
    if (!map) {
        *fault = SC_FAULT_LENGTH;
        return true;
    }
    *stream = (sc_stream){sc_stencils_values(map, given.values, width, arena), map->count,
                          .interpolation = map == sampling->uniform ? SC_PER_FACE : SC_PER_POINT};
    return stream->values;
}

bool sc_resample_streams(sc_making *making, const sc_sampling *sampling, sc_polygons *mesh)
{
    for (size_t kind = 0; kind < SC_STREAM_COUNT; kind++) {
        uint32_t fault;
        if (!sc_resample(sampling, &mesh->streams[kind], sc_channel_width(kind), making->varying >> kind & 1,
                         making->arena, &fault))
            return false;
        making->faults |= SC_STREAM_FAULT(kind, fault);
    }
    return true;
}
