/* Turns the cage into a net, and each face-varying stream into another, and refines each by itself. They all
 * split their faces alike, so their corners stay in step. */
#include "geometry/subdivide.h"

#include "base/map.h"
#include "geometry/build.h"
#include "geometry/seams.h"

typedef struct refiner {
    const sc_subdivision *rules;
    sc_making *making;
    sc_arena *arena, scratch;
    sc_polygons cage; /* with its streams as surveyed */
    sc_net net;       /* of its faces that have three corners or more */
    sc_joins joins;
    uint32_t *cage_faces, *cage_corners; /* where the net's come from */
    uint32_t levels;
} refiner;

static bool make_net(refiner *r)
{
    const sc_polygons *cage = &r->cage;
    sc_net *net = &r->net;
    *net = (sc_net){(uint32_t)cage->point_count,
                    (uint32_t)cage->face_count,
                    (uint32_t)cage->corner_count,
                    .loop = r->rules->scheme == SC_SCHEME_LOOP,
                    .linear = r->rules->scheme == SC_SCHEME_BILINEAR,
                    .smooth_triangles = r->rules->smooth_triangles};
    r->cage_faces = SC_ARRAY(r->arena, uint32_t, cage->face_count);
    r->cage_corners = SC_ARRAY(r->arena, uint32_t, cage->corner_count);
    if (!r->cage_faces || !r->cage_corners || !sc_net_reserve(net, r->arena))
        return false;
    net->face_count = net->corner_count = 0;
    for (uint32_t face = 0, first = 0; face < cage->face_count; first += (uint32_t)cage->face_sizes[face++]) {
        if (cage->face_sizes[face] < 3)
            continue;
        for (uint32_t corner = first; corner < first + (uint32_t)cage->face_sizes[face]; corner++) {
            r->cage_corners[net->corner_count] = corner;
            net->faces[net->corner_count] = net->face_count;
            net->corners[net->corner_count++] = (uint32_t)cage->corners[corner];
        }
        r->cage_faces[net->face_count++] = face;
        net->starts[net->face_count] = net->corner_count;
    }
    return true;
}

static float as_sharpness(double number)
{
    return number > 0 ? (float)SC_MIN(number, SC_FOR_EVER) : 0;
}

static uint64_t edge_key(uint32_t a, uint32_t b)
{
    return sc_map_key(SC_MIN(a, b), SC_MAX(a, b));
}

/* From each crease's edges to the place of their sharpness. False if some are malformed. */
static bool file_creases(const refiner *r, sc_map *edges)
{
    const sc_subdivision *rules = r->rules;
    const uint32_t *points = (const uint32_t *)rules->crease_points.data;
    bool by_crease = rules->crease_sharpness.count == rules->crease_lengths.count, sound = true;
    for (size_t crease = 0, first = 0, edge = 0; crease < rules->crease_lengths.count; crease++) {
        size_t length = (uint32_t)rules->crease_lengths.data[crease];
        if (length > rules->crease_points.count - first)
            return false;
        for (size_t i = first + 1; i < first + length; i++, edge++) {
            size_t place = by_crease ? crease : edge;
            bool usable = place < rules->crease_sharpness.count &&
                          SC_MAX(points[i - 1], points[i]) < r->net.point_count;
            sc_map_value *slot =
                usable ? sc_map_insert(r->arena->context, edges, edge_key(points[i - 1], points[i])) : NULL;
            if (slot)
                slot->number = place;
            sound &= usable;
        }
        first += length;
    }
    return sound;
}

static void add_sharpness(refiner *r)
{
    const sc_subdivision *rules = r->rules;
    sc_net *net = &r->net;
    sc_map edges = {0};
    bool sound = file_creases(r, &edges);
    for (uint32_t corner = 0; edges.count && corner < net->corner_count; corner++) {
        const sc_map_value *place =
            sc_map_find(&edges, edge_key(net->corners[corner], net->corners[sc_next_corner(net, corner)]));
        if (place)
            net->side_sharpness[corner] = as_sharpness(rules->crease_sharpness.data[place->number]);
    }
    sc_map_release(r->arena->context, &edges);
    for (size_t i = 0; i < rules->corner_points.count; i++) {
        uint32_t point = (uint32_t)rules->corner_points.data[i];
        if (point < net->point_count && i < rules->corner_sharpness.count)
            net->point_sharpness[point] = as_sharpness(rules->corner_sharpness.data[i]);
        else
            sound = false;
    }
    r->making->notes |= sound ? 0 : SC_NOTE_CREASES;
}

/* Each level has four times the faces. Stencils also grow with the squares of face sizes and valences. */
static uint32_t affordable_levels(const refiner *r)
{
    const sc_net *net = &r->net;
    uint64_t squares = 0;
    for (uint32_t i = 0; r->making->wants_stencils && i < net->corner_count; i++)
        squares += sc_fan_size(&r->joins, net->corners[i]) + net->starts[net->faces[i] + 1] -
                   net->starts[net->faces[i]];
    uint64_t faces = SC_MAX(net->loop ? 4 * (uint64_t)net->face_count : net->corner_count, squares / 16);
    uint32_t levels = 0;
    for (; levels < r->rules->levels && faces <= r->making->most_faces; faces *= 4)
        levels++;
    return levels;
}

/* Gives the values of the finest net's points, or NULL on failure. `stencils` may be NULL. */
static const float *refine(refiner *r, sc_net *net, const float *values, size_t width,
                           const sc_stencils **stencils)
{
    for (uint32_t level = 0; level < r->levels; level++) {
        sc_stencils maps[2];
        sc_arena_reset(&r->scratch);
        if (!sc_net_refine(net, r->arena, &r->scratch, maps) ||
            !(values = sc_stencils_values(&maps[0], values, width, &r->scratch)) ||
            !(values = sc_stencils_values(&maps[1], values, width, r->arena)))
            return NULL;
        const sc_stencils *centred = stencils ? sc_stencils_chain(*stencils, &maps[0], &r->scratch) : NULL;
        if (stencils && (!centred || !(*stencils = sc_stencils_chain(centred, &maps[1], r->arena))))
            return NULL;
    }
    return values;
}

/* `parents` has the cage's face for each of the mesh's. */
static bool refine_stream(refiner *r, size_t kind, const uint32_t *parents, sc_polygons *mesh)
{
    const sc_stream *stream = &r->cage.streams[kind];
    size_t width = sc_channel_width(kind);
    mesh->streams[kind] = *stream;
    if (!stream->count || stream->interpolation == SC_PER_MESH)
        return true;
    if (stream->interpolation == SC_PER_FACE) {
        int32_t *indices = SC_ARRAY(r->arena, int32_t, mesh->face_count);
        for (size_t face = 0; indices && face < mesh->face_count; face++)
            indices[face] = stream->index_count ? stream->indices[parents[face]] : (int32_t)parents[face];
        mesh->streams[kind] =
            (sc_stream){stream->values, stream->count, indices, mesh->face_count, SC_PER_FACE};
        return indices;
    }
    sc_net net = r->net;
    sc_seam_finder seams = {&r->net, &r->joins, r->cage_corners, r->rules->seams, r->arena, &r->scratch};
    float *values =
        sc_arena_zeroed(r->arena, SC_MAX(net.point_count, net.corner_count), width * sizeof *values);
    if (!values ||
        (stream->interpolation == SC_PER_CORNER && !sc_split_at_seams(&seams, stream, width, &net, values)))
        return false;
    if (stream->interpolation == SC_PER_POINT) {
        net.linear |= r->making->varying >> kind & 1;
        for (uint32_t corner = 0; corner < net.corner_count; corner++)
            memcpy(values + width * net.corners[corner], sc_stream_item(stream, width, net.corners[corner]),
                   width * sizeof *values);
    }
    const float *refined = refine(r, &net, values, width, NULL);
    mesh->streams[kind] =
        (sc_stream){refined, net.point_count, (const int32_t *)net.corners, net.corner_count, SC_PER_CORNER};
    return refined;
}

/* The subset of each of the cage's faces, or SC_NONE for a hole. Where boundaries are not interpolated there
 * is no surface beside them, unless they are creased. NULL on failure. */
static const uint32_t *cage_subsets(refiner *r)
{
    const sc_polygons *cage = &r->cage;
    uint32_t *subsets = cage->face_subsets
                            ? sc_arena_copy(r->arena, cage->face_subsets, cage->face_count, sizeof *subsets)
                            : sc_arena_zeroed(r->arena, cage->face_count, sizeof *subsets);
    bool *loose = sc_arena_zeroed(r->arena, cage->point_count, sizeof *loose);
    if (!subsets || !loose)
        return NULL;
    for (size_t i = 0; i < cage->hole_count; i++)
        if ((uint32_t)cage->holes[i] < cage->face_count)
            subsets[cage->holes[i]] = SC_NONE;
    if (r->rules->boundary != SC_BOUNDARY_NONE || r->net.linear)
        return subsets;
    for (const sc_edge *edge = r->joins.edges; edge < r->joins.edges + r->joins.edge_count; edge++)
        if (edge->face_count == 1 && r->net.side_sharpness[edge->sides[0]] < SC_FOR_EVER)
            loose[edge->ends[0]] = loose[edge->ends[1]] = true;
    for (uint32_t corner = 0; corner < r->net.corner_count; corner++)
        if (loose[r->net.corners[corner]])
            subsets[r->cage_faces[r->net.faces[corner]]] = SC_NONE;
    return subsets;
}

static bool inherit_from_faces(refiner *r, sc_polygons *mesh)
{
    assert(r->levels > 0);
    const uint32_t *of_cage = cage_subsets(r);
    uint32_t *parents = SC_ARRAY(r->arena, uint32_t, mesh->face_count);
    uint32_t *subsets = SC_ARRAY(r->arena, uint32_t, mesh->face_count);
    if (!of_cage || !parents || !subsets)
        return false;
    for (uint32_t face = 0; face < mesh->face_count; face++) {
        uint32_t first_child = face >> 2 * (r->levels - 1);
        parents[face] = r->cage_faces[r->net.loop ? first_child / 4 : r->net.faces[first_child]];
        subsets[face] = of_cage[parents[face]];
    }
    mesh->face_subsets = subsets;
    mesh->subset_count = r->cage.face_subsets ? r->cage.subset_count : 1;
    for (size_t kind = 0; kind < SC_STREAM_COUNT; kind++)
        if (!refine_stream(r, kind, parents, mesh))
            return false;
    return true;
}

static uint32_t find_group(uint32_t *groups, uint32_t corner)
{
    while (groups[corner] != corner)
        corner = groups[corner] = groups[groups[corner]];
    return corner;
}

static void join_groups(uint32_t *groups, uint32_t a, uint32_t b)
{
    a = find_group(groups, a);
    groups[a] = find_group(groups, b);
}

/* The corners at a point share a normal as far round as they are joined by edges that are not sharp. */
static bool add_creased_normals(refiner *r, const sc_net *net, sc_polygons *mesh)
{
    sc_joins joins;
    sc_arena_reset(&r->scratch);
    uint32_t *groups = SC_ARRAY(r->arena, uint32_t, net->corner_count);
    sc_vec3 *sums = sc_arena_zeroed(&r->scratch, net->corner_count, sizeof *sums);
    float *normals = sc_arena_array(r->arena, net->corner_count, 3 * sizeof *normals);
    if (!groups || !sums || !normals || !sc_net_join(net, &r->scratch, &joins))
        return false;
    for (uint32_t corner = 0; corner < net->corner_count; corner++)
        groups[corner] = corner;
    for (const sc_edge *edge = joins.edges; edge < joins.edges + joins.edge_count; edge++)
        for (size_t i = 0; i < 2 && edge->sharpness < 1; i++)
            join_groups(groups, edge->sides[i], sc_next_corner(net, edge->sides[!i]));
    for (uint32_t face = 0; face < net->face_count; face++) {
        sc_vec3 area = sc_face_area(mesh->points, net->corners + net->starts[face], net->starts[1]);
        for (uint32_t corner = net->starts[face]; corner < net->starts[face + 1]; corner++) {
            sc_vec3 *sum = &sums[groups[corner] = find_group(groups, corner)];
            *sum = sc_vec3_add(*sum, sc_vec3_scale(area, mesh->left_handed ? -1 : 1));
        }
    }
    for (size_t i = 0; i < net->corner_count; i++)
        sc_vec3_store(normals + 3 * i,
                      sc_vec3_has_direction(sums[i]) ? sc_vec3_unit(sums[i]) : (sc_vec3){0, 0, 1});
    mesh->streams[SC_STREAM_NORMAL] =
        (sc_stream){normals, net->corner_count, (const int32_t *)groups, net->corner_count, SC_PER_CORNER};
    return true;
}

static bool stays_creased(const refiner *r)
{
    for (const sc_edge *edge = r->joins.edges; edge < r->joins.edges + r->joins.edge_count; edge++)
        if (edge->face_count > 1 && edge->sharpness >= SC_MIN((float)r->levels + 1, SC_FOR_EVER))
            return !r->net.linear;
    return false;
}

static bool refine_mesh(refiner *r, sc_polygons *mesh)
{
    for (uint32_t point = 0; point < r->net.point_count; point++)
        if (r->rules->boundary == SC_BOUNDARY_EDGE_AND_CORNER && sc_fan_size(&r->joins, point) == 1)
            r->net.point_sharpness[point] = SC_FOR_EVER;
    sc_net net = r->net;
    *mesh = (sc_polygons){.left_handed = r->cage.left_handed};
    mesh->points = refine(r, &net, r->cage.points, 3, r->making->wants_stencils ? &mesh->stencils : NULL);
    mesh->point_count = net.point_count;
    mesh->face_sizes = sc_repeated(net.loop ? 3 : 4, net.face_count, r->arena);
    mesh->face_count = net.face_count;
    mesh->corners = (const int32_t *)net.corners;
    mesh->corner_count = net.corner_count;
    return mesh->points && mesh->face_sizes && inherit_from_faces(r, mesh) &&
           (mesh->streams[SC_STREAM_NORMAL].count || !stays_creased(r) || add_creased_normals(r, &net, mesh));
}

scrim_status sc_subdivide(const sc_subdivision *rules, sc_making *making, sc_polygons *mesh)
{
    sc_survey survey;
    SC_TRY(sc_mesh_survey(mesh, &survey, making->error));
    if (survey.largest_face < 3 || (rules->scheme == SC_SCHEME_LOOP && survey.largest_face > 3)) {
        making->notes |= survey.largest_face > 3 ? SC_NOTE_NOT_TRIANGLES : 0;
        return SCRIM_OK;
    }
    refiner r = {rules, making, making->arena, SC_ARENA(making->arena->context), .cage = *mesh};
    memcpy(r.cage.streams, survey.streams, sizeof survey.streams);
    if (!make_net(&r))
        return SCRIM_ERROR_MEMORY;
    add_sharpness(&r);
    if (!sc_net_join(&r.net, r.arena, &r.joins))
        return SCRIM_ERROR_MEMORY;
    r.levels = affordable_levels(&r);
    making->notes |= r.levels < rules->levels ? SC_NOTE_FEWER_LEVELS : 0;
    if (!r.levels)
        return SCRIM_OK;
    /* Values that are not finite live on, and are reported when the mesh is built. */
    making->faults |= survey.faults & ~(uint32_t)SC_FAULT_POINT;
    for (size_t kind = 0; kind < SC_STREAM_COUNT; kind++)
        making->faults &= ~SC_STREAM_FAULT(kind, SC_FAULT_VALUE);
    bool done = refine_mesh(&r, mesh);
    sc_arena_release(&r.scratch);
    return done ? SCRIM_OK : SCRIM_ERROR_MEMORY;
}
