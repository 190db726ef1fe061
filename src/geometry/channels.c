/* Gives every interpolation one form, a map from corners to values, borrowing the input where it can. */
#include "geometry/build.h"

const uint32_t *sc_corner_faces(sc_build *build)
{
    if (build->corner_faces)
        return build->corner_faces;
    uint32_t *next = SC_ARRAY(build->scratch, uint32_t, build->mesh->corner_count);
    build->corner_faces = next;
    for (uint32_t face = 0; next && face < build->mesh->face_count; face++)
        for (uint32_t i = build->sizes[face]; i > 0; i--)
            *next++ = face;
    return build->corner_faces;
}

static bool map_stream(sc_build *build, const sc_stream *stream, const uint32_t **map)
{
    size_t corner_count = build->mesh->corner_count;
    const uint32_t *indices = stream->index_count ? (const uint32_t *)stream->indices : NULL;
    if (stream->interpolation == SC_PER_CORNER) {
        *map = indices;
        return true;
    }
    const uint32_t *items = stream->interpolation == SC_PER_POINT ? build->corners
                            : stream->interpolation == SC_PER_FACE
                                ? sc_corner_faces(build)
                                : sc_arena_zeroed(build->scratch, corner_count, sizeof *items);
    *map = items;
    if (!items || !indices)
        return items;
    uint32_t *composed = SC_ARRAY(build->scratch, uint32_t, corner_count);
    for (size_t corner = 0; composed && corner < corner_count; corner++)
        composed[corner] = indices[items[corner]];
    *map = composed;
    return composed;
}

static const float *finite_copy(sc_arena *arena, const float *values, size_t count, float replacement)
{
    float *copy = SC_ARRAY(arena, float, count);
    for (size_t i = 0; copy && i < count; i++)
        copy[i] = isfinite(values[i]) ? values[i] : replacement;
    return copy;
}

bool sc_build_channels(sc_build *build)
{
    for (size_t kind = 0; kind < SC_STREAM_COUNT; kind++) {
        const sc_stream *stream = &build->survey.streams[kind];
        sc_channel *channel = &build->channels[kind];
        if (!stream->count)
            continue;
        channel->values = stream->values;
        if (kind != SC_STREAM_NORMAL && build->survey.faults & SC_STREAM_FAULT(kind, SC_FAULT_VALUE))
            channel->values =
                finite_copy(build->scratch, stream->values, stream->count * sc_channel_width(kind),
                            kind == SC_STREAM_UV ? 0.0F : 1.0F);
        if (!channel->values || !map_stream(build, stream, &channel->map))
            return false;
    }
    return true;
}
