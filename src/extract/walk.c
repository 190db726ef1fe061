/* Walks the stage, through instances, and then each prototype that a point instancer uses. The stage's prims
 * become nodes and placements; a prototype's become parts. */
#include "base/error.h"
#include "extract/motion.h"

enum { PRIMS_PER_REPORT = 16384 };

/* Numbered, so that it can be part of a subject's key. */
typedef struct primvar_scope {
    sc_primvar_scope scope;
    uint32_t id; /* from 1 */
} primvar_scope;

/* What a prim hands down to its children. */
typedef struct heritage {
    const sc_binding_scope *bindings;
    const primvar_scope *primvars;
    uint32_t node;      /* SC_NONE in a prototype */
    uint32_t transform; /* in a prototype: to the space of an instance */
    uint8_t purpose;
    bool hidden, gone; /* at the pose; at all times */
    bool rooted;       /* within a SkelRoot */
} heritage;

#define ROOT_HERITAGE \
    ((heritage){.node = SC_NONE, .transform = SC_IDENTITY, .purpose = SCRIM_PURPOSE_DEFAULT})

/* A prim whose children are being visited. */
typedef struct frame {
    sc_prim_at at;
    const sc_prim *next;
    heritage heritage;
} frame;

typedef struct walker {
    sc_extractor *x;
    bool in_prototype;
    uint32_t scope; /* see SC_PROTOTYPE_SCOPE */
    uint64_t visits;
    SC_VEC(frame) stack;
    sc_map scopes;             /* by the ids of the outer scope and of the facts */
    sc_map heritages;          /* by the path of a prim that a walk started below */
    SC_VEC(sc_region) regions; /* of the gprim at hand */
    SC_VEC(uint32_t) key;      /* of its subject */
    sc_map sizes;              /* from a native prototype to the number of prims seen through it */
    sc_path last_material;     /* neighbours usually share one */
    uint32_t last_look;
} walker;

static sc_prim_at child_at(scrim_context *context, sc_prim_at parent, const sc_prim *child)
{
    bool own_path = !parent.prim->prototype && parent.path == parent.prim->index.path;
    return (sc_prim_at){child,
                        own_path ? child->index.path : sc_path_child(context, parent.path, child->name)};
}

static const primvar_scope *enter_primvar_scope(walker *w, const primvar_scope *outer, const sc_facts *facts)
{
    sc_map_value *known =
        sc_map_insert(w->x->context, &w->scopes, sc_map_key(outer ? outer->id : 0, facts->id));
    if (known && !known->pointer) {
        primvar_scope scope = {{outer ? &outer->scope : NULL, facts->prim}, (uint32_t)w->scopes.count};
        known->pointer = sc_arena_copy(&w->x->arena, &scope, 1, sizeof scope);
    }
    return known ? known->pointer : NULL;
}

/* Adds what follows the namespace, whether or not the prim is drawn there: bindings and purpose. */
static void inherit(walker *w, sc_prim_at at, const sc_facts *facts, heritage *h)
{
    sc_extractor *x = w->x;
    if (facts->bindings.count)
        h->bindings = sc_binding_scope_enter(&x->reader, &x->collections, h->bindings, at, facts->bindings,
                                             sc_prim_first_child(at.prim) ? &x->arena : &x->scratch);
    if (facts->imageable.purpose)
        h->purpose = facts->imageable.purpose;
    h->rooted |= at.prim->type == SC_T_SkelRoot;
}

/* What the ancestors of a prim hand down to it, when a walk starts there. */
static heritage heritage_above(walker *w, sc_path path)
{
    sc_extractor *x = w->x;
    sc_path parent = sc_path_parent(x->context, path);
    if (parent <= SC_PATH_ROOT)
        return ROOT_HERITAGE;
    const sc_map_value *known = sc_map_find(&w->heritages, parent);
    if (known && known->pointer)
        return *(const heritage *)known->pointer;
    heritage h = heritage_above(w, parent);
    sc_prim_at at = sc_stage_find(x->reader.stage, parent);
    const sc_facts *facts = at.prim ? sc_facts_of(x, at) : NULL;
    if (!facts)
        return h;
    inherit(w, at, facts, &h);
    if (facts->has_primvars)
        h.primvars = enter_primvar_scope(w, h.primvars, facts);
    sc_map_value *slot = sc_map_insert(x->context, &w->heritages, parent);
    if (slot)
        slot->pointer = sc_arena_copy(&x->arena, &h, 1, sizeof h);
    return h;
}

static void add_region(walker *w, sc_prim_at at, const sc_facts *facts, const sc_binding_scope *bindings)
{
    sc_extractor *x = w->x;
    sc_path material = sc_bound_material(&x->reader, &x->collections, bindings, at.path);
    if (material != w->last_material) {
        w->last_material = material;
        w->last_look = sc_look_of(x, material);
    }
    (void)SC_PUSH(x->context, &w->regions,
                  (sc_region){w->regions.count ? at.prim : NULL, .look = w->last_look});
    (void)SC_PUSH(x->context, &w->key, facts->id);
    (void)SC_PUSH(x->context, &w->key, w->last_look);
}

static void add_subsets(walker *w, sc_prim_at mesh, const heritage *h)
{
    for (const sc_prim *child = sc_prim_first_child(mesh.prim); child; child = child->next_sibling) {
        if (child->type != SC_T_GeomSubset || !sc_is_present(child))
            continue;
        sc_prim_at at = child_at(w->x->context, mesh, child);
        const sc_facts *facts = sc_facts_of(w->x, at);
        if (facts && facts->is_material_subset) {
            heritage own = *h;
            inherit(w, at, facts, &own);
            add_region(w, at, facts, own.bindings);
        }
    }
}

/* Sets `skeleton` if the gprim is skinned. */
static uint32_t subject_of(walker *w, sc_prim_at at, const sc_facts *facts, const heritage *h,
                           sc_prim_at *skeleton)
{
    sc_extractor *x = w->x;
    sc_subject subject = {.at = at,
                          .primvars = h->primvars ? &h->primvars->scope : NULL,
                          .recipe = SC_NONE,
                          .model = SC_NONE,
                          .deformer = SC_NONE,
                          .rig = SC_NONE,
                          .shape_time = facts->motion ? facts->motion->shape_time : x->reader.time};
    if (h->rooted || facts->motion)
        *skeleton = sc_find_deformer(x, facts, h->rooted, w->in_prototype, &subject);
    w->regions.count = w->key.count = 0;
    (void)SC_PUSH(x->context, &w->key, h->primvars ? h->primvars->id : 0);
    add_region(w, at, facts, h->bindings);
    if (facts->role == SC_ROLE_MESH)
        add_subsets(w, at, h);
    if (subject.deformer != SC_NONE) {
        (void)SC_PUSH(x->context, &w->key, subject.deformer);
        (void)SC_PUSH(x->context, &w->key, subject.rig);
        (void)SC_PUSH(x->context, &w->key, SC_NONE); /* so that they cannot be taken for a region */
    }
    uint32_t *known =
        w->key.count ? sc_filed(x, SC_KEY_SUBJECT, w->key.data, w->key.count * sizeof(uint32_t)) : NULL;
    if (known && *known == SC_NONE) {
        subject.regions = sc_arena_copy(&x->arena, w->regions.data, w->regions.count, sizeof(sc_region));
        subject.region_count = (uint32_t)w->regions.count;
        *known = SC_APPEND(x, &x->subjects, subject);
    }
    return known ? *known : SC_NONE;
}

/* None if it is not to be drawn. */
static sc_prim_at usable_prototype(sc_extractor *x, sc_path instancer, sc_path path)
{
    sc_prim_at at = sc_find_prototype(x, path);
    if (!at.prim)
        sc_warn(x->reader.diagnostics, "bad-instancer", sc_place_at(instancer),
                "the prototype <%s> does not exist, so its instances are not drawn",
                sc_path_text(x->context, path));
    return at.prim && at.prim->flags & SC_PRIM_ACTIVE ? at : (sc_prim_at){0};
}

/* Queues the prototype for a walk of its own. */
static uint32_t prototype_at(sc_extractor *x, sc_path instancer, sc_path path)
{
    sc_prim_at at = usable_prototype(x, instancer, path);
    uint32_t *known = at.prim ? sc_filed(x, SC_KEY_PROTOTYPE, &path, sizeof path) : NULL;
    if (known && *known == SC_NONE)
        *known = SC_APPEND(x, &x->prototypes, (sc_prototype){.at = at});
    return known ? *known : SC_NONE;
}

/* Its `order` is NULL if there is nothing to draw. */
static uint32_t instances_of(sc_extractor *x, sc_prim_at at, const sc_facts *facts, uint32_t prototype_count)
{
    uint32_t key[] = {facts->id, prototype_count};
    uint32_t *known = sc_filed(x, SC_KEY_INSTANCES, key, sizeof key);
    if (known && *known == SC_NONE) {
        sc_reader keeping = x->reader;
        keeping.arena = &x->arena;
        sc_instances instances;
        if (!sc_instances_read(&keeping, at, prototype_count, &instances))
            instances.order = NULL;
        *known = SC_APPEND(x, &x->instances, instances);
    }
    return known ? *known : SC_NONE;
}

static uint32_t add_instancer(walker *w, sc_prim_at at, const sc_facts *facts, uint32_t node)
{
    sc_extractor *x = w->x;
    sc_list targets = sc_forwarded_targets(&x->reader, at, SC_T_prototypes);
    w->visits += targets.count;
    sc_instancer instancer = {at.path, node, instances_of(x, at, facts, targets.count),
                              SC_ARRAY(&x->arena, uint32_t, targets.count), .prototype_count = targets.count};
    if (instancer.instances == SC_NONE || !instancer.prototypes ||
        !x->instances.data[instancer.instances].order)
        return SC_NONE;
    const uint32_t *starts = x->instances.data[instancer.instances].starts;
    for (uint32_t i = 0; i < targets.count; i++)
        instancer.prototypes[i] =
            starts[i] < starts[i + 1] ? prototype_at(x, at.path, (sc_path)targets.items[i].key) : SC_NONE;
    return SC_APPEND(x, &x->instancers, instancer);
}

static void warn_of_unsupported_type(sc_extractor *x, sc_prim_at at)
{
    uint32_t *warned = sc_filed(x, SC_KEY_UNSUPPORTED_TYPE, &at.prim->type, sizeof(sc_token));
    if (!warned || *warned != SC_NONE)
        return;
    *warned = 1;
    sc_warn(x->reader.diagnostics, "unsupported-prim", sc_place_at(at.path),
            "%s prims, such as this one, are not drawn", sc_token_text(x->context, at.prim->type));
}

static sc_token label(sc_prim_at at, const sc_facts *facts)
{
    return facts->display_name ? facts->display_name : at.prim->name;
}

static void add_node(walker *w, sc_node node, const sc_facts *facts, heritage *h)
{
    sc_extractor *x = w->x;
    node.parent = h->node;
    node.transform = facts->transform;
    node.hidden = h->hidden;
    h->node = SC_APPEND(x, &x->scene->nodes, node);
    if (facts->motion) {
        sc_add_tracks(x, SC_TARGET_NODE, h->node, &facts->motion->transform);
        sc_add_tracks(x, SC_TARGET_NODE, h->node, &facts->motion->visibility);
    }
}

static void place(walker *w, sc_prim_at at, const sc_facts *facts, heritage *h)
{
    sc_scene *scene = w->x->scene;
    if (!w->in_prototype) {
        /* Within a moving instance, only the prototype itself may reset, and that changes nothing. */
        add_node(w,
                 (sc_node){.name = label(at, facts),
                           .path = at.path,
                           .resets = facts->resets && w->scope == SC_NONE,
                           .extra = !facts->prim},
                 facts, h);
    } else if (facts->resets || h->transform == SC_IDENTITY) {
        h->transform = facts->transform;
    } else if (facts->transform != SC_IDENTITY) {
        sc_matrix both = sc_matrix_multiply(&scene->transforms.data[facts->transform],
                                            &scene->transforms.data[h->transform]);
        if (SC_PUSH(scene->context, &scene->transforms, both))
            h->transform = (uint32_t)scene->transforms.count - 1;
    }
}

static void draw(walker *w, sc_prim_at at, const sc_facts *facts, heritage h)
{
    sc_extractor *x = w->x;
    sc_part part = {SC_NONE, SC_NONE, .name = label(at, facts), .path = at.path};
    sc_prim_at skeleton = {0};
    if (facts->role == SC_ROLE_UNSUPPORTED)
        warn_of_unsupported_type(x, at);
    else if (facts->role == SC_ROLE_INSTANCER)
        part.instancer = add_instancer(w, at, facts, h.node);
    else
        part.subject = subject_of(w, at, facts, &h, &skeleton);
    if (facts->motion && facts->motion->size && !skeleton.prim)
        place(w, at, facts->motion->size, &h);
    part.transform = h.transform;

    size_t index = w->in_prototype ? x->parts.count : x->scene->placements.count;
    if (w->in_prototype && (part.subject != SC_NONE || part.instancer != SC_NONE))
        (void)SC_PUSH(x->context, &x->parts, part);
    else if (part.subject != SC_NONE)
        (void)SC_PUSH(x->context, &x->scene->placements, (sc_placement){h.node, part.subject, h.node});
    if (skeleton.prim)
        (void)SC_PUSH(x->context, &x->animator->requests,
                      (sc_space_request){w->scope, (uint32_t)index, skeleton});
}

static void hide(const walker *w, const sc_facts *facts, heritage *h)
{
    if (w->x->only.items && !w->in_prototype) /* the caller has decided that it shows */
        return;
    bool returns = !w->in_prototype && facts->motion && facts->motion->visibility.count;
    h->hidden |= facts->imageable.invisible;
    h->gone |= facts->imageable.invisible && !returns;
}

static scrim_status walk_from(walker *w, sc_prim_at start, heritage above);

/* Makes a node of each member, with its prototype below it. */
static scrim_status walk_crowd(walker *w, sc_prim_at at, sc_crowd crowd, const heritage *h)
{
    sc_extractor *x = w->x;
    uint32_t outer = w->scope;
    for (const sc_member *member = crowd.members; member < crowd.members + crowd.count; member++) {
        sc_prim_at prototype = usable_prototype(x, at.path, crowd.prototypes[member->prototype]);
        if (!prototype.prim)
            continue;
        heritage own = heritage_above(w, prototype.path);
        own.node = h->node;
        own.hidden = h->hidden;
        hide(w, &member->facts, &own);
        add_node(w,
                 (sc_node){.name = sc_member_name(x, member, prototype.prim), .path = at.path, .extra = true},
                 &member->facts, &own);
        w->scope = own.node;
        size_t first = x->scene->placements.count;
        SC_TRY(walk_from(w, prototype, own));
        if (crowd.tinted)
            (void)SC_PUSH(x->context, &x->animator->member_runs,
                          (sc_member_run){at.prim, member->instance, first, x->scene->placements.count});
    }
    w->scope = outer;
    return SCRIM_OK;
}

/* How many prims a walk visits below `prim`, up to `most`. Native prototypes are counted once, so that
 * instances of instances are refused before they are walked. */
static uint64_t count_below(walker *w, const sc_prim *prim, uint64_t most, uint64_t depth_left)
{
    uint64_t key = (uintptr_t)prim->prototype, count = 0;
    const sc_map_value *known = key ? sc_map_find(&w->sizes, key) : NULL;
    if (known)
        return known->number;
    if (!depth_left || prim->type == SC_T_PointInstancer)
        return 0;
    for (const sc_prim *child = sc_prim_first_child(prim); child && count <= most;
         child = child->next_sibling)
        if (sc_is_present(child))
            count += 1 + count_below(w, child, most, depth_left - 1);
    sc_map_value *slot = key ? sc_map_insert(w->x->context, &w->sizes, key) : NULL;
    if (slot)
        slot->number = count;
    return key && !slot ? most + 1 : count;
}

static scrim_status check_limits(walker *w, sc_prim_at at)
{
    scrim_context *context = w->x->context;
    uint64_t most = context->limits[SCRIM_LIMIT_PRIMS], deepest = context->limits[SCRIM_LIMIT_NESTING];
    if (++w->visits % PRIMS_PER_REPORT == 0)
        sc_report_progress(context, "Reading prims", w->visits, 0);
    if (w->stack.count > deepest)
        return sc_fail_limit(context, w->x->error, SCRIM_LIMIT_NESTING,
                             "instances nest too deeply at a prim named %s",
                             sc_token_text(context, at.prim->name));
    if (w->visits + (at.prim->prototype ? count_below(w, at.prim, most, deepest) : 0) > most)
        return sc_fail_limit(context, w->x->error, SCRIM_LIMIT_PRIMS,
                             "%s: the scene has too many prims once its instances are expanded",
                             sc_path_text(context, at.path));
    return sc_extractor_check(w->x);
}

static scrim_status visit(walker *w, sc_prim_at at, heritage h)
{
    sc_extractor *x = w->x;
    SC_TRY(check_limits(w, at));
    const sc_facts *facts = sc_facts_of(x, at);
    if (!facts)
        return SCRIM_ERROR_MEMORY;
    hide(w, facts, &h);
    if (!facts->is_material_subset)
        inherit(w, at, facts, &h);
    if (facts->role != SC_ROLE_NONE)
        place(w, at, facts, &h);
    if (facts->features && w->scope == SC_NONE && !x->only.items)
        sc_note_features(x, at, facts, h.node);
    if (at.prim->type == SC_T_Skeleton)
        sc_note_space(x, w->scope, at.path, w->in_prototype ? h.transform : h.node);
    if (facts->role > SC_ROLE_TRANSFORM && !h.gone && h.purpose & x->purposes) {
        sc_crowd crowd =
            facts->role == SC_ROLE_INSTANCER && !w->in_prototype ? sc_crowd_of(x, at, facts) : (sc_crowd){0};
        if (crowd.count)
            SC_TRY(walk_crowd(w, at, crowd, &h));
        else
            draw(w, at, facts, h);
    }

    /* What lies under a point instancer is drawn only as its prototypes. */
    const sc_prim *child = facts->role == SC_ROLE_INSTANCER ? NULL : sc_prim_first_child(at.prim);
    if (child && facts->has_primvars)
        h.primvars = enter_primvar_scope(w, h.primvars, facts);
    if (child)
        (void)SC_PUSH(x->context, &w->stack, (frame){at, child, h});
    sc_arena_reset(&x->scratch);
    return SCRIM_OK;
}

static scrim_status walk_from(walker *w, sc_prim_at start, heritage above)
{
    size_t floor = w->stack.count;
    SC_TRY(visit(w, start, above));
    while (w->stack.count > floor) {
        frame *top = &w->stack.data[w->stack.count - 1];
        const sc_prim *prim = top->next;
        if (!prim) {
            w->stack.count--;
            continue;
        }
        top->next = prim->next_sibling;
        if (sc_is_present(prim))
            SC_TRY(visit(w, child_at(w->x->context, top->at, prim), top->heritage));
    }
    return sc_extractor_check(w->x);
}

static scrim_status walk_stage(walker *w)
{
    for (const sc_prim *prim = w->x->reader.stage->root->first_child; prim; prim = prim->next_sibling)
        if (sc_is_present(prim))
            SC_TRY(walk_from(w, (sc_prim_at){prim, prim->index.path}, ROOT_HERITAGE));
    return SCRIM_OK;
}

static scrim_status visit_each(walker *w, sc_prim_run prims)
{
    for (size_t i = 0; i < prims.count; i++) {
        SC_TRY(visit(w, prims.items[i], heritage_above(w, prims.items[i].path)));
        w->stack.count = 0;
    }
    return sc_extractor_check(w->x);
}

static scrim_status walk_all(walker *w)
{
    sc_extractor *x = w->x;
    SC_TRY(x->only.items ? visit_each(w, x->only) : walk_stage(w));
    w->in_prototype = true;
    for (size_t i = 0; i < x->prototypes.count; i++) {
        uint32_t first = (uint32_t)x->parts.count;
        sc_prim_at at = x->prototypes.data[i].at;
        w->scope = SC_PROTOTYPE_SCOPE | (uint32_t)i;
        SC_TRY(walk_from(w, at, heritage_above(w, at.path)));
        x->prototypes.data[i].first_part = first;
        x->prototypes.data[i].part_count = (uint32_t)x->parts.count - first;
    }
    SC_TRY(sc_extractor_check(x));
    sc_resolve_spaces(x);
    return sc_extractor_check(x);
}

scrim_status sc_walk_stage(sc_extractor *x)
{
    walker w = {.x = x, .scope = SC_NONE, .last_look = SC_DISPLAY_LOOK};
    scrim_status status = walk_all(&w);
    SC_VEC_FREE(x->context, &w.stack);
    sc_map_release(x->context, &w.scopes);
    sc_map_release(x->context, &w.heritages);
    SC_VEC_FREE(x->context, &w.regions);
    SC_VEC_FREE(x->context, &w.key);
    sc_map_release(x->context, &w.sizes);
    return status;
}
