/* The functions of scrim/world.h: worlds, and the lives of their projections. */
#include "world/world.h"

#include "base/error.h"
#include "document/listener.h"

scrim_status scrim_world_create(scrim_context *context, const scrim_world_sink *sink, scrim_world **world,
                                scrim_error *error)
{
    if (world)
        *world = NULL;
    if (!context || !world)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT,
                       "scrim_world_create needs a context and a place for its result");
    scrim_world_sink given;
    SC_TRY(SC_COPY_SIZED(scrim_world_sink, &given, sink, error));
    unsigned mark = sc_mark(context);
    sc_world *made = sc_alloc(context, sizeof *made);
    if (!made)
        return sc_check(context, mark, SCRIM_ERROR_MEMORY, error);
    *made = (sc_world){.context = context,
                       .sink = given,
                       .resources = {.context = context, .sink = &made->sink},
                       .scratch = SC_ARENA(context)};
    *world = made;
    return SCRIM_OK;
}

void scrim_world_release(scrim_world *world)
{
    if (!world)
        return;
    scrim_context *context = world->context;
    while (world->projections.count)
        scrim_projection_close(world->projections.data[world->projections.count - 1]);
    for (size_t i = 0; i < world->pages.count; i++)
        sc_free(context, world->pages.data[i], SC_ENTITIES_PER_PAGE * sizeof(sc_entity));
    SC_VEC_FREE(context, &world->pages);
    SC_VEC_FREE(context, &world->projections);
    SC_VEC_FREE(context, &world->round);
    SC_VEC_FREE(context, &world->to_draw);
    sc_map_release(context, &world->resources.by_content);
    sc_arena_release(&world->scratch);
    sc_free(context, world, sizeof *world);
}

static void hear_change(void *projection, const struct sc_notice *notice)
{
    sc_projection_follow(projection, notice);
}

/* The entities go at once, as their prims will. */
static void hear_close(void *projection)
{
    sc_projection *p = projection;
    sc_fail(&p->failure, SCRIM_ERROR_NOT_FOUND, "%s: the document was closed",
            scrim_document_describe(p->info.document)->name);
    sc_projection_fail(p);
    sc_world_free_retired(p->world);
    p->info.document = NULL;
    p->stage = NULL;
}

static scrim_status parse_root(scrim_context *context, const char *text, sc_path *root, scrim_error *error)
{
    unsigned mark = sc_mark(context);
    *root = text ? sc_path_parse(context, sc_str_from(text)) : SC_PATH_ROOT;
    if (*root == SC_PATH_ROOT ||
        (sc_path_is(context, *root, SC_PATH_PRIM) && !sc_path_get(context, *root)->flags))
        return SCRIM_OK;
    sc_fail(error, SCRIM_ERROR_ARGUMENT, "\"%s\" is not the absolute path of a prim", text);
    return sc_check(context, mark, SCRIM_ERROR_ARGUMENT, error);
}

scrim_status scrim_world_project(scrim_world *world, scrim_document *document,
                                 const scrim_projection_options *options, scrim_projection **projection,
                                 scrim_error *error)
{
    if (projection)
        *projection = NULL;
    if (!world || !document || !projection || scrim_document_stage(document)->context != world->context)
        return sc_fail(
            error, SCRIM_ERROR_ARGUMENT,
            "scrim_world_project needs a world, a document of its context and a place for its result");
    scrim_context *context = world->context;
    scrim_projection_options given;
    sc_path root;
    SC_TRY(SC_COPY_SIZED(scrim_projection_options, &given, options, error));
    SC_TRY(parse_root(context, given.root, &root, error));

    unsigned mark = sc_mark(context);
    sc_projection *p = SC_RESERVE(context, &world->projections, 1) ? sc_alloc(context, sizeof *p) : NULL;
    if (!p || !sc_document_listen(document, (sc_listener){hear_change, hear_close, p})) {
        sc_free(context, p, sizeof *p);
        return sc_check(context, mark, SCRIM_ERROR_MEMORY, error);
    }
    *p = (sc_projection){
        .info = {.id = ++world->last_projection, .document = document, .preview = given.preview},
        .world = world,
        .stage = scrim_document_stage(document),
        .root = root,
        .has_root = given.root != NULL,
        .purposes = given.purposes,
        .subdivide = given.subdivide,
        .restart = true,
        .watches = {.context = context},
        .diagnostics = SC_DIAGNOSTICS(context)};
    if (!given.preview)
        scrim_projection_close(scrim_world_mount(world));
    *projection = world->projections.data[world->projections.count++] = p;
    return SCRIM_OK;
}

void scrim_projection_close(scrim_projection *projection)
{
    if (!projection)
        return;
    sc_world *world = projection->world;
    size_t kept = 0;
    for (size_t i = 0; i < world->projections.count; i++)
        if (world->projections.data[i] != projection)
            world->projections.data[kept++] = world->projections.data[i];
    world->projections.count = kept;
    if (projection->info.document)
        sc_document_unlisten(projection->info.document, projection);
    if (projection->info.root)
        sc_entity_remove((sc_entity *)projection->info.root);
    sc_world_free_retired(world);
    SC_VEC_FREE(world->context, &projection->posts);
    SC_VEC_FREE(world->context, &projection->queue);
    SC_VEC_FREE(world->context, &projection->animated);
    SC_VEC_FREE(world->context, &projection->missing_assets);
    sc_watches_release(&projection->watches);
    sc_diagnostics_release(&projection->diagnostics);
    sc_free(world->context, projection, sizeof *projection);
}

bool scrim_world_update(scrim_world *world, size_t budget)
{
    sc_projection *mount = scrim_world_mount(world);
    size_t left = budget ? budget : SIZE_MAX;
    bool done = true;
    if (mount)
        left -= sc_projection_sync(mount, left);
    for (size_t i = 0; i < world->projections.count; i++) {
        sc_projection *p = world->projections.data[i];
        left -= sc_projection_sync(p, left);
        done &= p->info.state != SCRIM_PROJECTION_LOADING;
    }
    return done;
}

scrim_projection *scrim_world_mount(const scrim_world *world)
{
    for (size_t i = 0; i < world->projections.count; i++)
        if (!world->projections.data[i]->info.preview)
            return world->projections.data[i];
    return NULL;
}

scrim_projection *scrim_world_projection(const scrim_world *world, size_t index)
{
    return index < world->projections.count ? world->projections.data[index] : NULL;
}

const scrim_entity *scrim_world_entity(const scrim_world *world, uint64_t id)
{
    return (const scrim_entity *)sc_entity_by_id(world, id);
}

const scrim_entity *scrim_projection_find(const scrim_projection *projection, const char *path)
{
    if (!projection)
        return NULL;
    return (const scrim_entity *)sc_entity_at(projection,
                                              sc_path_parse(projection->world->context, sc_str_from(path)));
}

const scrim_projection_info *scrim_projection_describe(const scrim_projection *projection)
{
    return &projection->info;
}

const scrim_diagnostic *scrim_projection_diagnostic(const scrim_projection *projection, size_t index)
{
    return index < projection->diagnostics.items.count ? &projection->diagnostics.items.data[index] : NULL;
}

const char *scrim_projection_missing_asset(const scrim_projection *projection, size_t index)
{
    return index < projection->missing_assets.count
               ? sc_token_text(projection->world->context, projection->missing_assets.data[index])
               : NULL;
}

double sc_projection_default_time(const sc_projection *p)
{
    double start = sc_value_number(sc_stage_metadata(p->stage, SC_T_startTimeCode), NAN);
    return isfinite(start) ? start : SC_TIME_EARLIEST;
}

void scrim_projection_set_time(scrim_projection *projection, double time)
{
    if (!projection->stage)
        return;
    double before = projection->info.time;
    projection->has_time = !isnan(time);
    projection->info.time = projection->has_time ? time : sc_projection_default_time(projection);
    if (projection->info.time != before)
        sc_projection_follow_time(projection);
}

void scrim_entity_world_transform(const scrim_entity *entity, double matrix[16])
{
    sc_matrix world = sc_matrix_identity(), local;
    for (; entity; entity = entity->resets ? NULL : entity->parent) {
        memcpy(&local, entity->transform, sizeof local);
        world = sc_matrix_multiply(&world, &local);
    }
    memcpy(matrix, &world, sizeof world);
}
