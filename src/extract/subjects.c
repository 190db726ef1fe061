/* Decides how each subject is drawn: as an analytic shape, or from a recipe that all subjects with the same
 * sources share. Once the recipes are built, subjects that draw alike become one model. */
#include "base/hash.h"
#include "extract/motion.h"
#include "schema/shape.h"
#include "schema/surface.h"

/* Stands for all that a recipe reads, without decoding any of it. */
typedef struct recipe_key {
    sc_digest sources;
    uint32_t region_count, options;
} recipe_key;

static void add_source(recipe_key *key, sc_source source)
{
    sc_source_key identity = source.kind == SC_SOURCE_NONE ? (sc_source_key){0} : sc_source_identity(&source);
    sc_digest_add(&key->sources, &identity, sizeof identity);
}

static void add_feed(const sc_reader *reader, recipe_key *key, const sc_feed *feed)
{
    uint32_t manner[] = {feed->primvar.prim != NULL, feed->primvar.interpolation, feed->optional};
    sc_digest_add(&key->sources, manner, sizeof manner);
    if (feed->primvar.prim) {
        add_source(key, sc_primvar_values(reader, feed->primvar));
        add_source(key, sc_primvar_indices(reader, feed->primvar));
    }
}

/* What else counts when faces are made from points. */
static void add_surface(const sc_reader *reader, recipe_key *key, const sc_subject *subject,
                        const sc_recipe *recipe)
{
    const sc_prim *prim = subject->at.prim;
    sc_feed widths = {.primvar = sc_primvar_widths(reader, prim, subject->primvars)};
    uint32_t manner[] = {prim->type, recipe->levels, sc_primvar_is_varying(reader, widths.primvar)};
    sc_digest_add(&key->sources, manner, sizeof manner);
    add_feed(reader, key, &widths);
    for (const sc_token *name = sc_surface_attributes(prim); *name; name++)
        add_source(key, sc_attribute_source(reader, prim, *name));
    for (size_t i = 0; i < (size_t)subject->region_count * SC_STREAM_COUNT; i++) {
        bool varying = sc_primvar_is_varying(
            reader, recipe->feeds[i / SC_STREAM_COUNT].streams[i % SC_STREAM_COUNT].primvar);
        sc_digest_add(&key->sources, &varying, sizeof varying);
    }
}

static recipe_key key_of(const sc_reader *reader, const sc_subject *subject, const sc_recipe *recipe)
{
    static const sc_token topology[] = {SC_T_points, SC_T_faceVertexCounts, SC_T_faceVertexIndices,
                                        SC_T_holeIndices};
    recipe_key key = {.region_count = subject->region_count,
                      .options = recipe->options << 1 | recipe->left_handed};
    if (subject->deformer != SC_NONE)
        sc_digest_add(&key.sources, &subject->deformer, sizeof subject->deformer);
    if (subject->shape)
        sc_digest_add(&key.sources, subject->shape, sizeof *subject->shape);
    for (size_t i = 0; !subject->shape && i < SC_COUNT(topology); i++)
        add_source(&key, sc_attribute_source(reader, subject->at.prim, topology[i]));
    if (recipe->levels || (!subject->shape && subject->at.prim->type != SC_T_Mesh))
        add_surface(reader, &key, subject, recipe);
    for (uint32_t i = 0; i < subject->region_count; i++) {
        if (subject->regions[i].subset)
            add_source(&key, sc_attribute_source(reader, subject->regions[i].subset, SC_T_indices));
        else if (i)
            sc_digest_add(&key.sources, &subject->regions[i].tile, sizeof subject->regions[i].tile);
        for (size_t kind = 0; kind < SC_STREAM_COUNT; kind++)
            add_feed(reader, &key, &recipe->feeds[i].streams[kind]);
        sc_digest_add(&key.sources, &recipe->feeds[i].streams[SC_STREAM_UV].bake, sizeof(sc_uv_map));
    }
    return key;
}

/* A subdivision surface has smooth normals whatever is authored. But where the scheme is only the schema's
 * fallback, authored normals show that the exporter meant plain polygons, unless it is subdivided. */
static sc_primvar choose_normals(const sc_reader *reader, const sc_subject *subject, sc_recipe *recipe)
{
    const sc_prim *prim = subject->at.prim;
    sc_token scheme = sc_read_uniform_token(reader, prim, SC_T_subdivisionScheme);
    if (scheme == SC_T_none || prim->type != SC_T_Mesh)
        recipe->levels = 0;
    if (scheme == SC_T_none || scheme == SC_T_bilinear || prim->type != SC_T_Mesh)
        recipe->options |= SC_MESH_FLAT_NORMALS;
    else if (recipe->levels || sc_has_authored_value(reader, prim, SC_T_subdivisionScheme))
        return (sc_primvar){0};
    return sc_primvar_normals(reader, prim, subject->primvars);
}

static bool needs_vertices(const sc_feeds *feeds)
{
    return !feeds->streams[SC_STREAM_UV].optional || feeds->streams[SC_STREAM_COLOR].primvar.prim ||
           feeds->streams[SC_STREAM_OPACITY].primvar.prim;
}

static uint32_t add_recipe(sc_extractor *x, const sc_subject *subject, sc_recipe recipe)
{
    recipe_key key = key_of(&x->reader, subject, &recipe);
    uint32_t *known = sc_filed(x, SC_KEY_RECIPE, &key, sizeof key);
    if (known && *known == SC_NONE) {
        recipe.feeds = sc_arena_copy(&x->arena, recipe.feeds, subject->region_count, sizeof(sc_feeds));
        *known = SC_APPEND(x, &x->recipes, recipe);
    }
    return known ? *known : SC_NONE;
}

/* A cube or a sphere has no axis of its own, so it takes the stage's, and its textures are upright. */
static void stand_upright(sc_extractor *x, sc_subject *subject)
{
    sc_shape *shape = sc_arena_copy(&x->arena, subject->shape, 1, sizeof *shape);
    if (!shape || (shape->kind != SC_SHAPE_CUBE && shape->kind != SC_SHAPE_SPHERE))
        return;
    shape->axis = SC_AXIS_Z;
    subject->shape = shape;
}

static void plan_subject(sc_extractor *x, uint32_t index)
{
    sc_subject *subject = &x->subjects.data[index];
    const sc_prim *prim = subject->at.prim;
    sc_add_tile_regions(x, subject);
    sc_feeds *feeds = sc_arena_zeroed(&x->scratch, subject->region_count, sizeof *feeds);
    if (!feeds || !subject->region_count)
        return;
    sc_recipe recipe = {.subject = index, .feeds = feeds, .geometry = SC_NONE};
    sc_primvar normals = {0};
    if (subject->deformer != SC_NONE)
        recipe.options |= SC_MESH_KEEP_POINTS;
    if (sc_is_shape(prim)) {
        sc_shape shape;
        sc_reader then = x->reader;
        then.time = subject->shape_time;
        if (!sc_shape_read(&then, subject->at, &shape) ||
            !(subject->shape = sc_arena_copy(&x->arena, &shape, 1, sizeof shape)))
            return;
    } else {
        recipe.levels = x->subdivide;
        normals = choose_normals(&x->reader, subject, &recipe);
        recipe.left_handed = sc_read_uniform_token(&x->reader, prim, SC_T_orientation) == SC_T_leftHanded;
    }
    for (uint32_t i = 0; i < subject->region_count; i++) {
        uint32_t material = sc_material_of(x, subject, subject->regions[i].look, &feeds[i]);
        if (material == SC_NONE)
            return;
        subject->regions[i].material = material;
        feeds[i].streams[SC_STREAM_NORMAL].primvar = normals;
        if (x->scene->materials.data[material].inputs[SC_SLOT_NORMAL].texture != SC_NONE)
            recipe.options |= SC_MESH_TANGENTS;
    }
    if (sc_is_basic_shape(prim) && !needs_vertices(feeds) && subject->deformer == SC_NONE)
        return;
    if (subject->shape && x->scene->z_up)
        stand_upright(x, subject);
    subject->recipe = add_recipe(x, subject, recipe);
}

scrim_status sc_plan_subjects(sc_extractor *x)
{
    for (uint32_t i = 0; i < x->subjects.count; i++) {
        plan_subject(x, i);
        sc_arena_reset(&x->scratch);
        SC_TRY(sc_extractor_check(x));
    }
    return SCRIM_OK;
}

static uint32_t shape_number(sc_extractor *x, const sc_shape *shape)
{
    uint32_t *known = sc_filed(x, SC_KEY_SHAPE, shape, sizeof *shape);
    if (known && *known == SC_NONE)
        *known = (uint32_t)x->table.entries.count;
    return known ? *known : SC_NONE;
}

/* A ribbon has no back of its own. */
static bool is_ribbon(const sc_extractor *x, const sc_subject *subject)
{
    return sc_is_curves(subject->at.prim) &&
           x->recipes.data[subject->recipe].feeds->streams[SC_STREAM_NORMAL].primvar.prim;
}

static uint32_t model_of(sc_extractor *x, const sc_subject *subject)
{
    enum { GEOMETRY, SHAPE, DOUBLE_SIDED, SKELETON, MORPHS, MATERIALS };
    bool analytic = subject->recipe == SC_NONE && subject->shape;
    sc_model model = {.geometry =
                          subject->recipe == SC_NONE ? SC_NONE : x->recipes.data[subject->recipe].geometry,
                      .skeleton = SC_NONE};
    if (!analytic && model.geometry == SC_NONE)
        return SC_NONE;
    const sc_geometry *geometry = analytic ? NULL : &x->scene->geometries.data[model.geometry];
    size_t count = analytic ? 1 : geometry->range_count;
    uint32_t *key = SC_ARRAY(&x->scratch, uint32_t, MATERIALS + count);
    if (!key)
        return SC_NONE;
    sc_reader timeless = sc_timeless(&x->reader);
    model.double_sided =
        sc_read_number(&timeless, subject->at.prim, SC_T_doubleSided, 0) != 0 || is_ribbon(x, subject);
    key[GEOMETRY] = model.geometry;
    key[SHAPE] = analytic ? shape_number(x, subject->shape) : 0;
    key[DOUBLE_SIDED] = model.double_sided;
    key[SKELETON] = model.skeleton =
        geometry && geometry->influences ? sc_skeleton_of(x, subject->rig) : SC_NONE;
    key[MORPHS] = model.first_morph = geometry && geometry->morph_count ? sc_morphs_of(x, subject) : 0;
    for (size_t i = 0; i < count; i++)
        key[MATERIALS + i] = subject->regions[analytic ? 0 : geometry->ranges[i].subset].material;

    uint32_t *known = sc_filed(x, SC_KEY_MODEL, key, (MATERIALS + count) * sizeof *key);
    if (known && *known == SC_NONE) {
        model.materials = sc_arena_copy(&x->scene->arena, key + MATERIALS, count, sizeof *key);
        model.shape = analytic ? *subject->shape : (sc_shape){.axis = SC_AXIS_Y};
        *known = SC_APPEND(x, &x->scene->models, model);
    }
    return known ? *known : SC_NONE;
}

scrim_status sc_make_models(sc_extractor *x)
{
    for (size_t i = 0; i < x->subjects.count; i++) {
        x->subjects.data[i].model = model_of(x, &x->subjects.data[i]);
        sc_arena_reset(&x->scratch);
        SC_TRY(sc_extractor_check(x));
    }
    size_t kept = 0;
    for (size_t i = 0; i < x->scene->placements.count; i++) {
        sc_placement placement = x->scene->placements.data[i];
        placement.model = x->subjects.data[placement.model].model;
        if (placement.model == SC_NONE)
            continue;
        if (x->scene->models.data[placement.model].skeleton == SC_NONE)
            placement.space = placement.node;
        x->scene->placements.data[kept++] = placement;
    }
    x->scene->placements.count = kept;
    return SCRIM_OK;
}
