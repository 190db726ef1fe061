/* Loads the arrays that a recipe names, as the mesh builder wants them. */
#include "extract/surfaces.h"
#include "extract/uv_chain.h"

static const uint8_t widths[SC_STREAM_COUNT] = {[SC_STREAM_NORMAL] = 3,
                                                [SC_STREAM_UV] = 2,
                                                [SC_STREAM_COLOR] = 3,
                                                [SC_STREAM_OPACITY] = 1,
                                                [SC_STREAM_SECOND_UV] = 2};

typedef struct loader {
    const sc_reader *reader;
    const sc_subject *subject;
    const sc_feeds *feeds;
    const sc_loans **loans;
    sc_polygons *mesh;
    bool *used; /* whether each region has faces */
} loader;

void sc_report_mesh_faults(sc_diagnostics *diagnostics, sc_path mesh, uint32_t faults)
{
    for (; faults; faults &= faults - 1)
        sc_warn(diagnostics, "repaired-mesh", sc_place_at(mesh), "%s", sc_mesh_fault_text(faults & -faults));
}

static sc_ints load_ints(const loader *l, sc_source source)
{
    sc_value value = sc_borrow_value(l->reader, source, l->loans);
    return sc_value_ints(&value, l->reader->arena);
}

static void load_topology(const loader *l)
{
    const sc_prim *prim = l->subject->at.prim;
    sc_value value = sc_borrow_value(l->reader, sc_attribute_source(l->reader, prim, SC_T_points), l->loans);
    sc_floats points = sc_value_floats(&value, 3, l->reader->arena);
    sc_ints sizes = load_ints(l, sc_attribute_source(l->reader, prim, SC_T_faceVertexCounts));
    sc_ints corners = load_ints(l, sc_attribute_source(l->reader, prim, SC_T_faceVertexIndices));
    sc_ints holes = load_ints(l, sc_attribute_source(l->reader, prim, SC_T_holeIndices));
    *l->mesh = (sc_polygons){.points = points.data,
                             .point_count = points.count,
                             .face_sizes = sizes.data,
                             .face_count = sizes.count,
                             .corners = corners.data,
                             .corner_count = corners.count,
                             .holes = holes.data,
                             .hole_count = holes.count};
    if (prim->type == SC_T_TetMesh)
        sc_load_tet_faces(l->reader, prim, l->mesh);
}

/* A face belongs to the first subset that names it. */
static bool assign_faces(const loader *l)
{
    sc_polygons *mesh = l->mesh;
    uint32_t *regions = sc_arena_zeroed(l->reader->arena, mesh->face_count, sizeof *regions);
    if (!regions)
        return false;
    for (uint32_t region = 1; region < l->subject->region_count && l->subject->regions[region].subset;
         region++) {
        const sc_prim *subset = l->subject->regions[region].subset;
        sc_ints faces = load_ints(l, sc_attribute_source(l->reader, subset, SC_T_indices));
        size_t ignored = 0;
        for (size_t i = 0; i < faces.count; i++) {
            size_t face = (uint32_t)faces.data[i];
            if (face < mesh->face_count && !regions[face])
                regions[face] = region;
            else
                ignored += face >= mesh->face_count || regions[face] != region;
        }
        if (ignored)
            sc_warn(l->reader->diagnostics, "repaired-mesh", sc_place_at(l->subject->at.path),
                    "%zu of the faces of subset %s do not exist or are in an earlier subset, and are left "
                    "out of it",
                    ignored, sc_token_text(l->reader->stage->context, subset->name));
    }
    for (size_t face = 0; face < mesh->face_count; face++)
        l->used[regions[face]] = true;
    mesh->face_subsets = regions;
    mesh->subset_count = l->subject->region_count;
    return true;
}

/* Without a primvar, the stream is the one that a shape came with, if any. */
static sc_stream load_stream(const loader *l, sc_primvar primvar, sc_stream_kind kind)
{
    if (!primvar.prim)
        return l->mesh->streams[kind];
    sc_value value = sc_borrow_value(l->reader, sc_primvar_values(l->reader, primvar), l->loans);
    sc_floats values = sc_value_floats(&value, widths[kind], l->reader->arena);
    sc_ints indices = load_ints(l, sc_primvar_indices(l->reader, primvar));
    if (value.count && !values.count)
        sc_warn(l->reader->diagnostics, "bad-primvar", sc_place_at(l->subject->at.path),
                "%s does not have %d numbers in each value, so it is ignored",
                sc_token_text(l->reader->stage->context, primvar.name), widths[kind]);
    return (sc_stream){values.data, values.count, indices.data, indices.count, primvar.interpolation};
}

/* The stream's value at a corner, or NULL with a fault added. */
static const float *value_at(const sc_polygons *mesh, const sc_stream *stream, sc_stream_kind kind,
                             size_t face, size_t corner, uint32_t *faults)
{
    assert(mesh->corners);
    const size_t items[] = {0, face, (size_t)mesh->corners[corner], corner};
    const size_t totals[] = {1, mesh->face_count, mesh->point_count, mesh->corner_count};
    size_t item = items[stream->interpolation];
    if ((stream->index_count ? stream->index_count : stream->count) < totals[stream->interpolation]) {
        *faults |= SC_STREAM_FAULT(kind, SC_FAULT_LENGTH);
        return NULL;
    }
    item = stream->index_count ? (uint32_t)stream->indices[item] : item;
    if (item >= stream->count) {
        *faults |= SC_STREAM_FAULT(kind, SC_FAULT_INDEX);
        return NULL;
    }
    return stream->values + item * widths[kind];
}

/* Each region's stream. Regions that read one primvar share its arrays. */
static const sc_stream *load_region_streams(const loader *l, sc_stream_kind kind)
{
    scrim_context *context = l->reader->stage->context;
    sc_stream *streams = sc_arena_zeroed(l->reader->arena, l->subject->region_count, sizeof *streams);
    sc_map loaded = {0};
    assert(l->feeds);
    for (uint32_t region = 0; streams && region < l->subject->region_count; region++) {
        sc_primvar primvar = l->feeds[region].streams[kind].primvar;
        sc_map_value *first = l->used[region] ? sc_map_insert(context, &loaded, primvar.name) : NULL;
        if (first && !first->pointer) {
            streams[region] = load_stream(l, primvar, kind);
            first->pointer = &streams[region];
        } else if (first) {
            streams[region] = *(const sc_stream *)first->pointer;
        }
    }
    sc_map_release(context, &loaded);
    return streams;
}

/* One value for each corner, taken from the feed of its face's region. */
static scrim_status merge_feeds(const loader *l, sc_stream_kind kind, scrim_error *error)
{
    static const float origin[] = {0, 0}, white[] = {1, 1, 1};
    sc_polygons *mesh = l->mesh;
    uint32_t faults;
    SC_TRY(sc_mesh_validate(mesh, &faults, error));
    const sc_stream *streams = load_region_streams(l, kind);
    float *merged = sc_arena_array(l->reader->arena, mesh->corner_count, widths[kind] * sizeof(float));
    if (!streams || !merged)
        return SCRIM_ERROR_MEMORY;
    faults = 0;
    for (size_t face = 0, corner = 0; face < mesh->face_count; face++) {
        uint32_t region = mesh->face_subsets ? mesh->face_subsets[face] : 0;
        for (size_t end = corner + (size_t)mesh->face_sizes[face]; corner < end; corner++) {
            const float *value =
                streams[region].count ? value_at(mesh, &streams[region], kind, face, corner, &faults) : NULL;
            float *out = merged + corner * widths[kind];
            if (kind == SC_STREAM_UV)
                sc_uv_map_apply(&l->feeds[region].streams[kind].bake, value ? value : origin, out);
            else
                memcpy(out, value ? value : white, widths[kind] * sizeof(float));
        }
    }
    sc_report_mesh_faults(l->reader->diagnostics, l->subject->at.path, faults);
    mesh->streams[kind] = (sc_stream){merged, mesh->corner_count, .interpolation = SC_PER_CORNER};
    return SCRIM_OK;
}

static bool is_baked(const sc_feed *feed)
{
    const float(*m)[2] = feed->bake.m;
    return m[0][0] != 1 || m[0][1] != 0 || m[1][0] != 0 || m[1][1] != 1 || m[2][0] != 0 || m[2][1] != 0;
}

/* The feed that serves every region as it is, or NULL if there is none. */
static const sc_feed *common_feed(const loader *l, sc_stream_kind kind)
{
    const sc_feed *common = NULL;
    for (uint32_t region = 0; region < l->subject->region_count; region++) {
        const sc_feed *feed = &l->feeds[region].streams[kind];
        if (!l->used[region] || (common && feed->optional))
            continue;
        if ((kind == SC_STREAM_UV && is_baked(feed)) ||
            (common && !common->optional && common->primvar.name != feed->primvar.name))
            return NULL;
        common = feed;
    }
    return common;
}

/* Makes the faces of a gprim that lists none. Its streams are then in place, as a shape's are. */
static scrim_status make_faces(loader *l, const sc_recipe *recipe, scrim_error *error)
{
    sc_feeds *spent = sc_arena_copy(l->reader->arena, l->feeds, l->subject->region_count, sizeof *spent);
    if (!spent)
        return SCRIM_ERROR_MEMORY;
    *l->mesh = (sc_polygons){l->mesh->points, l->mesh->point_count, .left_handed = recipe->left_handed};
    for (sc_stream_kind kind = 0; kind < SC_STREAM_COUNT; kind++) {
        l->mesh->streams[kind] = load_stream(l, spent->streams[kind].primvar, kind);
        for (uint32_t region = 0; region < l->subject->region_count; region++)
            spent[region].streams[kind].primvar = (sc_primvar){0};
    }
    l->feeds = spent;
    return l->mesh->point_count ? sc_make_surface(l->reader, l->subject, recipe, l->mesh, error) : SCRIM_OK;
}

scrim_status sc_recipe_polygons(const sc_reader *reader, const sc_subject *subject, const sc_recipe *recipe,
                                sc_polygons *mesh, const sc_loans **loans, scrim_error *error)
{
    loader l = {reader, subject, recipe->feeds,
                loans,  mesh,    sc_arena_zeroed(reader->arena, subject->region_count, sizeof(bool))};
    if (subject->shape)
        SC_TRY(sc_shape_polygons(subject->shape, reader->arena, mesh, error));
    else
        load_topology(&l);
    mesh->left_handed = recipe->left_handed;
    bool made = !subject->shape && !sc_has_own_faces(reader, subject->at.prim);
    if (made)
        SC_TRY(make_faces(&l, recipe, error));
    if (!mesh->face_count)
        return SCRIM_OK;
    if (!l.used || (subject->region_count > 1 && !made && !assign_faces(&l)))
        return SCRIM_ERROR_MEMORY;
    l.used[0] |= !mesh->face_subsets;

    for (sc_stream_kind kind = 0; kind < SC_STREAM_COUNT; kind++) {
        const sc_feed *feed = common_feed(&l, kind);
        if (feed)
            mesh->streams[kind] = load_stream(&l, feed->primvar, kind);
        else
            SC_TRY(merge_feeds(&l, kind, error));
    }
    return recipe->levels ? sc_make_surface(reader, subject, recipe, mesh, error) : SCRIM_OK;
}
