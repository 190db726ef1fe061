/* Works through a projection's queue in rounds. A round makes and removes entities, extracts all those that
 * draw in one go, and only then tells the sink. */
#include "base/error.h"
#include "schema/imageable.h"
#include "schema/transform.h"
#include "world/world.h"

/* Enough for meshes to be shared and built on all cores, while a round's scene stays small. */
enum { MOST_IN_A_ROUND = 16384 };

static void clear_queue(sc_projection *p)
{
    while (p->queue_head < p->queue.count)
        p->posts.data[p->queue.data[p->queue_head++]].jobs = 0;
    p->queue.count = p->queue_head = p->info.queued = 0;
}

void sc_projection_fail(sc_projection *p)
{
    if (p->info.root)
        sc_entity_remove((sc_entity *)p->info.root);
    clear_queue(p);
    p->restart = false;
    p->info.state = SCRIM_PROJECTION_FAILED;
    p->info.failure = p->failure.message;
}

static bool is_shown(const sc_stage *stage, sc_path path)
{
    for (; path > SC_PATH_ROOT; path = sc_path_parent(stage->context, path)) {
        const sc_prim *prim = sc_stage_find(stage, path).prim;
        if (!prim || !sc_prim_is_shown(prim))
            return false;
    }
    return true;
}

static scrim_status check_root(sc_projection *p)
{
    scrim_context *context = p->world->context;
    const scrim_document_info *document = scrim_document_describe(p->info.document);
    if (document->source_error)
        return sc_fail(&p->failure, SCRIM_ERROR_FORMAT, "%s", document->source_error);
    if (!is_shown(p->stage, p->root))
        return sc_fail(&p->failure, SCRIM_ERROR_NOT_FOUND, "%s: there is no active, defined prim at %s",
                       document->name, sc_path_text(context, p->root));
    p->default_prim = sc_value_token(context, sc_stage_metadata(p->stage, SC_T_defaultPrim));
    sc_str name = sc_token_str(context, p->default_prim);
    sc_path wanted = sc_path_absolute(context, sc_path_parse(context, name), SC_PATH_ROOT);
    if (!p->info.root && !p->has_root && name.size && !sc_stage_find(p->stage, wanted).prim)
        return sc_fail(&p->failure, SCRIM_ERROR_NOT_FOUND, "%s: the default prim \"%s\" does not exist",
                       document->name, name.data);
    return SCRIM_OK;
}

/* Entities whose prims are still there keep their ids. */
static scrim_status restart(sc_projection *p)
{
    p->restart = false;
    clear_queue(p);
    sc_diagnostics_release(&p->diagnostics);
    p->missing_assets.count = 0;
    SC_TRY(check_root(p));
    SC_TRY(sc_stage_units(p->stage, &p->units, &p->failure));
    p->to_world = sc_units_to_world(p->units);
    if (!sc_matrix_invert(&p->to_world, &p->from_world))
        return sc_fail(&p->failure, SCRIM_ERROR_FORMAT, "metersPerUnit is too far from 1 to convert");
    if (!p->has_time)
        p->info.time = sc_projection_default_time(p);
    sc_watches_fire(&p->watches, SC_PATH_ROOT, 0, NULL, NULL);
    sc_projection_queue(p, p->root, SC_JOB_ALL);
    return SCRIM_OK;
}

static void read_transform(sc_entity *entity, const sc_reader *reader, sc_prim_at at)
{
    sc_transform local = {sc_matrix_identity(), false};
    if (sc_prim_is_a(at.prim, SC_T_Xformable)) {
        local = sc_transform_read(reader, at);
        local.matrix = sc_in_world(entity->shown.projection, &local.matrix);
    }
    if (!entity->driven)
        sc_entity_set_transform(entity, &local.matrix, local.resets);
}

static void read_content(sc_entity *entity, const sc_reader *reader, sc_prim_at at)
{
    sc_projection *p = entity->shown.projection;
    const sc_entity *parent = (const sc_entity *)entity->shown.parent;
    bool is_instancer = at.prim->type == SC_T_PointInstancer,
         is_prototype = parent && parent->holds_prototypes;
    bool visible = (!parent || parent->shown.visible) && !sc_imageable_read(reader, at).invisible;
    entity->changed |= visible != entity->shown.visible ? SCRIM_COMPONENT_TRANSFORM : 0;
    entity->shown.visible = visible;
    entity->is_subset = at.prim->type == SC_T_GeomSubset;
    entity->is_skeleton = at.prim->type == SC_T_Skeleton;
    entity->holds_prototypes = is_instancer || is_prototype;
    sc_watches_tie(&p->watches, reader, at, at.path, &entity->ties);
    sc_entity_read_fixtures(entity, reader, is_prototype ? (sc_prim_at){0} : at);
    if (visible && !is_prototype && (is_instancer || sc_prim_is_a(at.prim, SC_T_Gprim)))
        (void)SC_PUSH(p->world->context, &p->world->to_draw, at);
    else
        sc_entity_set_drawings(entity, NULL);
}

static void queue_children(sc_entity *entity, sc_prim_at at)
{
    sc_projection *p = entity->shown.projection;
    for (sc_prim_at child = sc_stage_first_child(p->stage, at); child.prim;
         child = sc_stage_next_sibling(p->stage, child))
        if (sc_prim_is_shown(child.prim))
            sc_projection_queue(p, child.path, SC_JOB_ALL);
    for (const scrim_entity *child = entity->shown.first_child; child; child = child->next_sibling)
        if (child->prim.id)
            sc_projection_queue(p, child->prim.id, SC_JOB_ALL);
}

/* The entity for a prim that is shown, or NULL. One whose parent has none yet is queued again by the parent.
 */
static sc_entity *reconcile(sc_projection *p, sc_prim_at at, sc_path path, unsigned *jobs)
{
    sc_entity *entity = sc_entity_at(p, path);
    if (!at.prim || (path != SC_PATH_ROOT && !sc_prim_is_shown(at.prim))) {
        if (entity)
            sc_entity_remove(entity);
        return NULL;
    }
    sc_entity *parent = entity ? NULL : sc_entity_at(p, sc_path_parent(p->world->context, path));
    if (entity || (!parent && path != p->root))
        return entity;
    *jobs = SC_JOB_ALL;
    return sc_entity_add(p, parent, path);
}

static void run_job(sc_projection *p, sc_path path, unsigned jobs)
{
    sc_world *world = p->world;
    sc_reader reader = {p->stage, p->info.time, &world->scratch, &p->diagnostics};
    sc_prim_at at = sc_stage_find(p->stage, path);
    sc_entity *entity = reconcile(p, at, path, &jobs);
    p->info.prims_read++;
    if (!entity || (!entity->jobs && !SC_PUSH(world->context, &world->round, entity->shown.id)))
        return;
    entity->jobs |= (uint8_t)jobs;
    if (jobs & (SC_JOB_TRANSFORM | SC_JOB_CONTENT)) {
        read_transform(entity, &reader, at);
        entity->sampled = sc_prim_is_animated(at.prim);
    }
    if (jobs & SC_JOB_CONTENT)
        read_content(entity, &reader, at);
    if (jobs & SC_JOB_DEEP)
        queue_children(entity, at);
    sc_arena_reset(&world->scratch);
}

static void finish(sc_entity *entity)
{
    sc_projection *p = entity->shown.projection;
    bool is_new_root = !entity->spawned && !entity->shown.parent;
    for (const scrim_world_drawing *d = entity->shown.drawing; d && entity->jobs & SC_JOB_POSE; d = d->next)
        if (((const sc_drawing *)d)->pose && sc_pose_set_time(((const sc_drawing *)d)->pose, p))
            entity->changed |= SCRIM_COMPONENT_ANIMATION;
    entity->jobs = 0;
    sc_entity_set_animated(entity, entity->sampled || entity->tracked);
    sc_entity_publish(entity);
    if (is_new_root && p->info.preview)
        sc_entity_add_preview_light(entity);
}

/* A job that is queued during a round for an entity of that round waits for the next, so each is read once.
 */
static size_t take_jobs(sc_projection *p, size_t most)
{
    size_t taken = 0;
    for (; taken < most && p->queue_head < p->queue.count; taken++) {
        sc_path path = p->queue.data[p->queue_head];
        const sc_entity *entity = sc_entity_at(p, path);
        if (entity && entity->jobs)
            break;
        unsigned jobs = p->posts.data[path].jobs;
        p->posts.data[path].jobs = 0;
        p->queue_head++;
        run_job(p, path, jobs);
    }
    size_t left = p->queue.count - p->queue_head;
    if (p->queue_head && left <= p->queue_head) {
        memmove(p->queue.data, p->queue.data + p->queue_head, left * sizeof(sc_path));
        p->queue.count = left;
        p->queue_head = 0;
    }
    p->info.queued = left;
    return taken;
}

static scrim_status run_round(sc_projection *p, size_t most, size_t *taken)
{
    sc_world *world = p->world;
    unsigned mark = sc_mark(world->context);
    world->round.count = world->to_draw.count = 0;
    scrim_status status = p->restart ? restart(p) : SCRIM_OK;
    if (status == SCRIM_OK)
        *taken += take_jobs(p, most);
    if (status == SCRIM_OK && world->to_draw.count && !sc_stopped(world->context, mark))
        status = sc_draw_prims(p, world->to_draw.data, world->to_draw.count);
    SC_TRY(sc_check(world->context, mark, status, &p->failure));
    for (size_t i = 0; i < world->round.count; i++) {
        sc_entity *entity = sc_entity_by_id(world, world->round.data[i]);
        if (entity)
            finish(entity);
    }
    return sc_check(world->context, mark, SCRIM_OK, &p->failure);
}

size_t sc_projection_sync(sc_projection *p, size_t budget)
{
    size_t taken = 0;
    while (p->info.state == SCRIM_PROJECTION_LOADING && (taken < budget || !(p->restart || p->info.queued))) {
        if (!p->restart && !p->info.queued) {
            p->info.state = SCRIM_PROJECTION_READY;
            p->info.generation = scrim_document_generation(p->info.document);
        } else if (run_round(p, SC_MIN(budget - taken, MOST_IN_A_ROUND), &taken) != SCRIM_OK) {
            sc_projection_fail(p);
        }
        sc_world_free_retired(p->world);
    }
    return taken;
}
