/* Gives corners with equal values one vertex.
 *
 * Only points go through a hash table, which finds those that lie in one place. A corner is then compared
 * with the few vertices already made at its place, which faces nearby have just touched. A vertex is only the
 * number of its first corner: no value is copied. Places with many vertices spill into a second table. */
#include "base/hash.h"
#include "geometry/build.h"

enum {
    LONGEST_CHAIN = 8,
    /* Only input made to collide gets this far. It is then left unwelded, rather than taking quadratic time.
     */
    MOST_PROBES = 128
};

/* At most half full; SC_NONE marks a free slot. */
typedef struct table {
    uint32_t *slots;
    size_t mask;
} table;

typedef struct welder {
    sc_build *build;
    const uint32_t *places; /* for each point, the first point with its position */
    uint32_t *heads;        /* for each place, its first vertex or SC_NONE */
    uint32_t *links;        /* for each vertex, the next at its place or SC_NONE */
    table spill;
    size_t vertex_count;
    bool rare_channels; /* any besides normals and UVs */
} welder;

static uint32_t *array_of_none(sc_arena *arena, size_t count)
{
    uint32_t *items = SC_ARRAY(arena, uint32_t, count);
    return items ? memset(items, 0xFF, count * sizeof *items) : NULL;
}

static table make_table(sc_arena *arena, size_t count)
{
    size_t size = 16;
    while (size < 2 * count)
        size *= 2;
    return (table){array_of_none(arena, size), size - 1};
}

static uint64_t float_bits(float value)
{
    uint32_t bits;
    value += 0.0F; /* -0 is 0 */
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Up to three. */
static inline bool same_floats(const float *a, const float *b, size_t count)
{
    /* Equal bits are the usual case, and quicker to tell. In wasm, memcmp() would be a call. */
    uint64_t pairs[2] = {0};
    uint32_t rests[2] = {0};
    if (count >= 2) {
        memcpy(&pairs[0], a, sizeof *pairs);
        memcpy(&pairs[1], b, sizeof *pairs);
    }
    if (count % 2) {
        memcpy(&rests[0], a + count - 1, sizeof *rests);
        memcpy(&rests[1], b + count - 1, sizeof *rests);
    }
    if (pairs[0] == pairs[1] && rests[0] == rests[1])
        return true;
    for (size_t i = 0; i < count; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

static size_t hash_point(const float *at)
{
    uint64_t hash = (float_bits(at[0]) << 32 | float_bits(at[1])) * UINT64_C(0x9E3779B97F4A7C15);
    hash = ((hash >> 32 | hash << 32) ^ float_bits(at[2])) * UINT64_C(0xD6E8FEB86659FD93);
    return (size_t)(hash >> 32);
}

/* The nearest earlier point in the same place, or `point` itself. That one leaves the bucket, since `point`
 * now stands for it, and so a bucket grows only with distinct places. */
static uint32_t take_twin(const float *points, uint32_t *earlier, uint32_t point)
{
    uint32_t *link = &earlier[point];
    for (int probes = 0; probes < MOST_PROBES && *link != SC_NONE; probes++, link = &earlier[*link]) {
        uint32_t other = *link;
        if (same_floats(points + 3 * (size_t)point, points + 3 * (size_t)other, 3)) {
            *link = earlier[other];
            return other;
        }
    }
    return point;
}

/* Fills the buckets first, without a branch to mispredict, and only then looks at the points that share one.
 */
static bool merge_places(const sc_build *build, uint32_t *places)
{
    const float *points = build->mesh->points;
    size_t count = build->mesh->point_count, suspect_count = 0;
    table buckets = make_table(build->scratch, count);
    uint32_t *earlier = SC_ARRAY(build->scratch, uint32_t, count);
    uint32_t *suspects = SC_ARRAY(build->scratch, uint32_t, count);
    if (!buckets.slots || !earlier || !suspects)
        return false;
    for (uint32_t point = 0; point < count; point++) {
        uint32_t *bucket = &buckets.slots[hash_point(points + 3 * (size_t)point) & buckets.mask],
                 latest = *bucket;
        *bucket = suspects[suspect_count] = point;
        earlier[point] = latest;
        suspect_count += latest != SC_NONE;
    }
    for (size_t i = 0; i < suspect_count; i++)
        places[suspects[i]] = places[take_twin(points, earlier, suspects[i])];
    return true;
}

static const uint32_t *find_places(const sc_build *build)
{
    size_t count = build->mesh->point_count;
    uint32_t *places = SC_ARRAY(build->scratch, uint32_t, count);
    if (!places)
        return NULL;
    for (uint32_t point = 0; point < count; point++)
        places[point] = point;
    return build->options & SC_MESH_KEEP_POINTS || merge_places(build, places) ? places : NULL;
}

static inline bool same_in_channel(sc_channel channel, size_t width, uint32_t a, uint32_t b)
{
    if (channel.map) {
        a = channel.map[a];
        b = channel.map[b];
        if (a == b)
            return true;
    }
    return same_floats(channel.values + width * a, channel.values + width * b, width);
}

static bool same_from_channel(const sc_build *build, size_t kind, uint32_t a, uint32_t b)
{
    for (; kind < SC_CHANNEL_COUNT; kind++)
        if (build->channels[kind].values &&
            !same_in_channel(build->channels[kind], sc_channel_width(kind), a, b))
            return false;
    return true;
}

static uint32_t add_vertex(welder *weld, uint32_t corner)
{
    weld->build->vertex_corners[weld->vertex_count] = corner;
    weld->links[weld->vertex_count] = SC_NONE;
    return (uint32_t)weld->vertex_count++;
}

static uint64_t hash_corner(const sc_build *build, uint32_t place, uint32_t corner)
{
    uint64_t hash = sc_hash_mix(0, place);
    for (size_t kind = 0; kind < SC_CHANNEL_COUNT; kind++) {
        size_t width = sc_channel_width(kind);
        for (size_t i = 0; build->channels[kind].values && i < width; i++)
            hash = sc_hash_mix(hash, float_bits(sc_channel_at(build->channels[kind], width, corner)[i]));
    }
    return hash;
}

/* The vertex of a corner that matched nothing in a full chain; SC_NONE on failure. */
static uint32_t spilled_vertex(welder *weld, uint32_t place, uint32_t corner)
{
    const sc_build *build = weld->build;
    if (!weld->spill.slots)
        weld->spill = make_table(build->scratch, build->mesh->corner_count - corner);
    if (!weld->spill.slots)
        return SC_NONE;
    size_t slot = (size_t)hash_corner(build, place, corner);
    for (int probes = 0; probes < MOST_PROBES; probes++, slot++) {
        uint32_t *vertex = &weld->spill.slots[slot & weld->spill.mask];
        if (*vertex == SC_NONE)
            return *vertex = add_vertex(weld, corner);
        uint32_t other = build->vertex_corners[*vertex];
        if (weld->places[build->corners[other]] == place && same_from_channel(build, 0, corner, other))
            return *vertex;
    }
    return add_vertex(weld, corner);
}

static bool weld_corners(welder *weld, uint32_t begin, uint32_t end)
{
    const sc_build *build = weld->build;
    const sc_channel normals = build->channels[SC_STREAM_NORMAL], uvs = build->channels[SC_STREAM_UV];
    for (uint32_t corner = begin; corner < end; corner++) {
        uint32_t place = weld->places[build->corners[corner]];
        uint32_t *link = &weld->heads[place], vertex;
        for (int length = 1;; length++, link = &weld->links[vertex]) {
            vertex = *link;
            if (vertex == SC_NONE) {
                vertex = *link = add_vertex(weld, corner);
                break;
            }
            uint32_t other = build->vertex_corners[vertex];
            if (same_in_channel(normals, 3, corner, other) &&
                (!uvs.values || same_in_channel(uvs, 2, corner, other)) &&
                (!weld->rare_channels || same_from_channel(build, SC_STREAM_COLOR, corner, other)))
                break;
            if (length == LONGEST_CHAIN) {
                vertex = spilled_vertex(weld, place, corner);
                if (vertex == SC_NONE)
                    return false;
                break;
            }
        }
        build->corner_vertices[corner] = vertex;
    }
    return true;
}

/* Welds each run of drawn faces in one go. */
static bool weld_faces(welder *weld)
{
    const sc_build *build = weld->build;
    uint32_t begin = 0, first = 0;
    for (size_t face = 0; build->subsets && face < build->mesh->face_count; first += build->sizes[face++])
        if (!sc_face_is_drawn(build, face)) {
            if (!weld_corners(weld, begin, first))
                return false;
            begin = first + build->sizes[face];
        }
    return weld_corners(weld, begin, (uint32_t)build->mesh->corner_count);
}

bool sc_build_weld(sc_build *build)
{
    size_t corner_count = build->mesh->corner_count;
    welder weld = {.build = build};
    weld.places = find_places(build);
    weld.heads = array_of_none(build->scratch, build->mesh->point_count);
    weld.links = SC_ARRAY(build->scratch, uint32_t, corner_count);
    build->corner_vertices = SC_ARRAY(build->scratch, uint32_t, corner_count);
    build->vertex_corners = SC_ARRAY(build->scratch, uint32_t, corner_count);
    if (!weld.places || !weld.heads || !weld.links || !build->corner_vertices || !build->vertex_corners)
        return false;
    for (size_t kind = SC_STREAM_COLOR; kind < SC_CHANNEL_COUNT; kind++)
        weld.rare_channels |= build->channels[kind].values != NULL;
    if (!weld_faces(&weld))
        return false;
    build->out->vertex_count = (uint32_t)weld.vertex_count;
    return true;
}
