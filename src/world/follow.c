/* Decides which entities a change reaches, and queues their jobs. It costs what the change does, and never
 * walks the scene. */
#include "stage/notice.h"
#include "world/world.h"

void sc_projection_queue(sc_projection *p, sc_path path, unsigned jobs)
{
    sc_post *post = sc_post_of(p, path);
    if (post && (post->jobs || SC_PUSH(p->world->context, &p->queue, path)))
        post->jobs |= (uint8_t)jobs;
    else
        p->restart = true; /* which needs no memory, so the change is not lost */
    p->info.queued = p->queue.count - p->queue_head;
    p->info.state = SCRIM_PROJECTION_LOADING;
}

/* A subset is drawn as part of its parent. */
static void queue_with_mesh(sc_projection *p, sc_path path, unsigned jobs, bool is_subset)
{
    if (is_subset)
        sc_projection_queue(p, sc_path_parent(p->world->context, path), SC_JOB_CONTENT);
    sc_projection_queue(p, path, jobs);
}

static void queue_user(void *projection, uint32_t path)
{
    queue_with_mesh(projection, path, SC_JOB_ALL, sc_entity_at(projection, path)->is_subset);
}

static void follow_resync(sc_projection *p, sc_path path)
{
    const sc_entity *entity = sc_entity_at(p, path);
    const sc_prim *prim = sc_stage_find(p->stage, path).prim;
    sc_watches_fire(&p->watches, path, 0, queue_user, p);
    if (sc_path_has_prefix(p->world->context, p->root, path))
        p->restart = true;
    else
        queue_with_mesh(p, path, SC_JOB_ALL,
                        (entity && entity->is_subset) || (prim && prim->type == SC_T_GeomSubset));
}

static bool is_transform(const scrim_context *context, sc_token property)
{
    return sc_str_starts(sc_token_str(context, property), SC_STR("xformOp"));
}

/* The stage's metadata, which holds the units, the default prim and the default time. */
static void follow_stage(sc_projection *p)
{
    sc_units units;
    sc_token name = sc_value_token(p->world->context, sc_stage_metadata(p->stage, SC_T_defaultPrim));
    if (sc_stage_units(p->stage, &units, NULL) != SCRIM_OK || units.meters != p->units.meters ||
        units.z_up != p->units.z_up || name != p->default_prim)
        p->restart = true;
    else if (!p->has_time)
        scrim_projection_set_time(p, NAN);
}

static void follow_value(sc_projection *p, sc_path path, sc_token property)
{
    scrim_context *context = p->world->context;
    const sc_entity *entity = sc_entity_at(p, path);
    bool moves = is_transform(context, property), inherited = !moves && sc_is_inherited(context, property);
    /* A skin is drawn in its skeleton's space, so it need not hear that the skeleton moved. */
    if (!moves || !entity || entity->holds_prototypes || !entity->is_skeleton)
        sc_watches_fire(&p->watches, path, property ? property : SC_T_displayName, queue_user, p);
    if (entity)
        queue_with_mesh(p, path,
                        moves       ? SC_JOB_TRANSFORM
                        : inherited ? SC_JOB_ALL
                                    : SC_JOB_CONTENT,
                        entity->is_subset);
    else if (inherited && sc_path_has_prefix(context, p->root, path))
        sc_projection_queue(p, p->root, SC_JOB_ALL);
}

void sc_projection_follow(sc_projection *p, const sc_notice *notice)
{
    p->restart |= !notice || notice->everything || p->info.state == SCRIM_PROJECTION_FAILED;
    p->info.state = SCRIM_PROJECTION_LOADING;
    p->info.failure = NULL;
    if (!notice || p->restart)
        return;
    for (size_t i = 0; i < notice->resynced.count; i++)
        follow_resync(p, notice->resynced.data[i]);
    for (size_t i = 0; i < notice->info.count; i++) {
        if (notice->info.data[i].prim == SC_PATH_ROOT)
            follow_stage(p);
        else
            follow_value(p, notice->info.data[i].prim, notice->info.data[i].property);
    }
}

static bool varies(const sc_spec *property)
{
    return sc_spec_field(property, SC_T_timeSamples) || sc_spec_field(property, SC_T_spline);
}

bool sc_prim_is_animated(const sc_prim *prim)
{
    if (prim->type == SC_T_SkelAnimation) /* its samples are in the tracks of what it drives */
        return false;
    for (uint32_t i = 0; i < prim->index.count; i++) {
        sc_spec_list properties = sc_spec_members(prim->index.opinions[i].spec, SC_PROPERTIES);
        for (uint32_t k = 0; k < properties.count; k++)
            if (varies(properties.items[k]))
                return true;
    }
    return prim->clips;
}

/* A new time is a change to each attribute that varies. */
static void follow_samples(sc_projection *p, sc_path path)
{
    sc_reader reader = {p->stage, 0, &p->world->scratch, NULL};
    const sc_prim *prim = sc_stage_find(p->stage, path).prim;
    sc_list names = prim ? sc_prim_properties(&reader, prim) : (sc_list){0};
    for (uint32_t i = 0; i < names.count; i++)
        if (sc_attribute_source(&reader, prim, (sc_token)names.items[i].key).kind > SC_SOURCE_DEFAULT)
            follow_value(p, path, (sc_token)names.items[i].key);
    if (prim && prim->clips) /* which can give values to attributes that no layer of the stage names */
        sc_projection_queue(p, path, SC_JOB_CONTENT);
    sc_arena_reset(&p->world->scratch);
}

void sc_projection_follow_time(sc_projection *p)
{
    unsigned mark = sc_mark(p->world->context);
    for (size_t i = 0; i < p->animated.count; i++) {
        const sc_entity *entity = p->animated.data[i];
        follow_samples(p, entity->shown.prim.id);
        if (entity->tracked)
            sc_projection_queue(p, entity->shown.prim.id, SC_JOB_POSE);
    }
    if (sc_mark(p->world->context) != mark) {
        p->restart = true;
        p->info.state = SCRIM_PROJECTION_LOADING;
    }
}
