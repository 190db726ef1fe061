/* Builds the recipes on all cores, and hands the distinct results to the sink in order. */
#include "base/hash.h"
#include "base/parallel.h"
#include "extract/motion.h"

/* Small meshes are built several to a job, so that threads seldom meet. */
enum { POINTS_PER_JOB = 4096, LEAST_POINTS = 32 };

typedef struct geometry_key {
    sc_digest content;
    uint32_t last_region; /* so that even a collision cannot index past a subject's regions */
    uint32_t flags;
} geometry_key;

typedef struct built {
    sc_triangles triangles;
    geometry_key key; /* zero if there is no other recipe to compare with */
} built;

typedef struct workshop {
    sc_arena results, scratch;
    sc_diagnostics diagnostics;
    built *items; /* of the job's recipes; NULL on failure */
} workshop;

typedef struct building {
    sc_extractor *x;
    SC_VEC(uint32_t) starts; /* the first recipe of each job, and then their count */
    workshop *slots;
    scrim_status status;
} building;

static geometry_key key_of(const sc_triangles *t)
{
    const struct {
        const float *values;
        size_t width;
    } streams[] = {{t->positions, 3}, {t->normals, 3},    {t->tangents, 4},
                   {t->uvs, 2},       {t->second_uvs, 2}, {t->colors, 4}};
    geometry_key key = {.last_region = t->ranges[t->range_count - 1].subset, .flags = t->left_handed};
    for (size_t i = 0; i < SC_COUNT(streams); i++) {
        key.flags = key.flags << 1 | (streams[i].values != NULL);
        if (streams[i].values)
            sc_digest_add(&key.content, streams[i].values,
                          t->vertex_count * streams[i].width * sizeof(float));
    }
    for (size_t set = 0; 4 * set < t->influences; set++) {
        sc_digest_add(&key.content, t->joints[set], t->vertex_count * sizeof(uint16_t[4]));
        sc_digest_add(&key.content, t->weights[set], t->vertex_count * sizeof(float[4]));
    }
    for (size_t i = 0; i < t->morph_count; i++) {
        sc_digest_add(&key.content, t->morphs[i].positions, t->vertex_count * sizeof(float[3]));
        sc_digest_add(&key.content, t->morphs[i].normals, t->vertex_count * sizeof(float[3]));
    }
    sc_digest_add(&key.content, t->indices, t->index_count * sizeof *t->indices);
    sc_digest_add(&key.content, t->ranges, t->range_count * sizeof *t->ranges);
    return key;
}

static bool is_textured(const sc_recipe *recipe, const sc_triangles *triangles)
{
    for (uint32_t i = 0; i < triangles->range_count; i++)
        if (!recipe->feeds[triangles->ranges[i].subset].streams[SC_STREAM_UV].optional)
            return true;
    return false;
}

static scrim_status triangulate(const sc_reader *reader, const sc_subject *subject, const sc_recipe *recipe,
                                sc_polygons *mesh, workshop *shop, sc_triangles *out, scrim_error *error)
{
    static const float origin[2] = {0, 0};
    SC_TRY(sc_mesh_build(mesh, recipe->options, &shop->results, &shop->scratch, out, error));
    sc_report_mesh_faults(reader->diagnostics, subject->at.path, out->faults);
    if (out->uvs || !is_textured(recipe, out))
        return SCRIM_OK;
    /* Renderers disagree on what a texture shows without UVs. */
    mesh->streams[SC_STREAM_UV] = (sc_stream){origin, 1, .interpolation = SC_PER_MESH};
    return sc_mesh_build(mesh, recipe->options, &shop->results, &shop->scratch, out, error);
}

static void build_recipe(const sc_extractor *x, const sc_recipe *recipe, workshop *shop, built *out)
{
    const sc_subject *subject = &x->subjects.data[recipe->subject];
    sc_reader reader = {x->reader.stage, x->reader.time, &shop->scratch, &shop->diagnostics};
    const sc_loans *loans = NULL;
    sc_polygons mesh;
    scrim_error error;
    scrim_status status = sc_recipe_polygons(&reader, subject, recipe, &mesh, &loans, &error);
    if (status == SCRIM_OK && mesh.face_count)
        status = triangulate(&reader, subject, recipe, &mesh, shop, &out->triangles, &error);
    if (status == SCRIM_OK && !sc_cut_subject_tiles(subject, &shop->results, &shop->scratch, &out->triangles))
        status = SCRIM_ERROR_MEMORY;
    if (status == SCRIM_ERROR_FORMAT)
        sc_warn(reader.diagnostics, "bad-mesh", sc_place_at(subject->at.path), "%s, so the mesh is not drawn",
                error.message);
    if (status != SCRIM_OK)
        out->triangles.range_count = 0;
    if (out->triangles.range_count && x->recipes.count > 1 && subject->deformer == SC_NONE)
        out->key = key_of(&out->triangles);
    sc_loans_evict(loans);
    sc_arena_reset(&shop->scratch);
}

static void build_job(void *data, size_t job, size_t slot)
{
    const building *b = data;
    workshop *shop = &b->slots[slot];
    uint32_t first = b->starts.data[job], count = b->starts.data[job + 1] - first;
    sc_arena_reset(&shop->results);
    shop->items = sc_arena_zeroed(&shop->results, count, sizeof(built));
    for (uint32_t i = 0; shop->items && i < count; i++)
        build_recipe(b->x, &b->x->recipes.data[first + i], shop, &shop->items[i]);
}

static scrim_status add_geometry(sc_extractor *x, sc_recipe *recipe, built *item)
{
    sc_triangles *t = &item->triangles;
    if (!t->range_count)
        return SCRIM_OK;
    sc_box posed = t->bounds;
    /* Here and not on all cores, because morph targets draw on one budget in order. */
    if (x->subjects.data[recipe->subject].deformer != SC_NONE) {
        sc_arena_reset(&x->scratch);
        posed = sc_deform(x, recipe, t);
        SC_TRY(sc_extractor_check(x));
        item->key = key_of(t);
    }
    uint32_t *known = sc_filed(x, SC_KEY_GEOMETRY, &item->key, sizeof item->key);
    if (!known)
        return SCRIM_ERROR_MEMORY;
    bool fresh = *known == SC_NONE;
    if (fresh) {
        const sc_index_range *ranges =
            sc_arena_copy(&x->scene->arena, t->ranges, t->range_count, sizeof *ranges);
        *known = SC_APPEND(x, &x->scene->geometries,
                           (sc_geometry){t->vertex_count, t->index_count, ranges, t->range_count,
                                         t->left_handed, t->bounds, t->influences, t->morph_count, posed});
    }
    recipe->geometry = *known;
    return fresh ? x->sink.geometry(x->sink.user, t, x->error) : SCRIM_OK;
}

static bool commit_job(void *data, size_t job, size_t slot)
{
    building *b = data;
    sc_extractor *x = b->x;
    workshop *shop = &b->slots[slot];
    uint32_t first = b->starts.data[job], end = b->starts.data[job + 1];
    sc_diagnostics_take(x->reader.diagnostics, &shop->diagnostics);
    b->status = sc_extractor_check(x);
    for (uint32_t i = first; b->status == SCRIM_OK && i < end; i++)
        b->status = add_geometry(x, &x->recipes.data[i], &shop->items[i - first]);
    sc_report_progress(x->context, "Building meshes", end, x->recipes.count);
    return b->status == SCRIM_OK;
}

/* A guess, which decodes nothing: plain points are read where they lie. */
static size_t point_count(sc_extractor *x, const sc_subject *subject)
{
    if (subject->shape)
        return POINTS_PER_JOB / 8;
    if (x->subdivide || subject->at.prim->type != SC_T_Mesh)
        return POINTS_PER_JOB;
    sc_reader quiet = x->reader;
    quiet.diagnostics = NULL;
    sc_source source = sc_attribute_source(&quiet, subject->at.prim, SC_T_points);
    sc_value value = {.count = POINTS_PER_JOB};
    size_t count =
        source.kind > SC_SOURCE_DEFAULT || sc_source_value(&quiet, &source, &value) ? value.count : 0;
    sc_arena_reset(&x->scratch);
    return SC_MAX(SC_MIN(count, POINTS_PER_JOB), LEAST_POINTS);
}

static bool divide_into_jobs(building *b)
{
    sc_extractor *x = b->x;
    size_t points = POINTS_PER_JOB;
    for (uint32_t i = 0; i < x->recipes.count; i++) {
        if (points >= POINTS_PER_JOB) {
            points = 0;
            if (!SC_PUSH(x->context, &b->starts, i))
                return false;
        }
        points += point_count(x, &x->subjects.data[x->recipes.data[i].subject]);
    }
    return SC_PUSH(x->context, &b->starts, (uint32_t)x->recipes.count);
}

scrim_status sc_build_geometry(sc_extractor *x)
{
    size_t slot_count = sc_pipeline_slots(x->context);
    building b = {.x = x, .slots = SC_ARRAY(&x->arena, workshop, slot_count)};
    if (!b.slots)
        return SCRIM_ERROR_MEMORY;
    for (size_t i = 0; i < slot_count; i++)
        b.slots[i] = (workshop){SC_ARENA(x->context), SC_ARENA(x->context), SC_DIAGNOSTICS(x->context), NULL};
    if (divide_into_jobs(&b))
        sc_pipeline_run(x->context,
                        &(sc_pipeline){b.starts.count - 1, slot_count, build_job, commit_job, &b});
    for (size_t i = 0; i < slot_count; i++) {
        sc_arena_release(&b.slots[i].results);
        sc_arena_release(&b.slots[i].scratch);
        sc_diagnostics_release(&b.slots[i].diagnostics);
    }
    SC_VEC_FREE(x->context, &b.starts);
    return b.status == SCRIM_OK ? sc_extractor_check(x) : b.status;
}
