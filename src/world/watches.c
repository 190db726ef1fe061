#include "world/watches.h"

/* How a watch depends on one path. */
typedef enum reach {
    REACH_SUBTREE, /* on all at or below it */
    REACH_ABOVE,   /* on what it hands down, as an ancestor of such a path */
    REACH_COUNT
} reach;

struct sc_watch_slot {
    sc_watch *watch; /* whose target this is */
    sc_tie *watchers[REACH_COUNT];
    uint32_t holds;
};

struct sc_watch {
    sc_path target; /* a prim, or a collection or relationship */
    bool traced;
    sc_tie *users;
    sc_ties ties; /* to slots; each `user` is the slot's path */
};

typedef SC_VEC(sc_path) path_list;

static void link_tie(sc_tie **head, sc_tie *tie)
{
    tie->next = *head;
    tie->back = head;
    if (*head)
        (*head)->back = &tie->next;
    *head = tie;
}

static void unlink_tie(const sc_tie *tie)
{
    *tie->back = tie->next;
    if (tie->next)
        tie->next->back = tie->back;
}

static sc_watch_slot *slot_at(const sc_watches *w, sc_path path)
{
    return path < w->slots.count ? w->slots.data[path] : NULL;
}

static sc_watch_slot *hold_slot(sc_watches *w, sc_path path)
{
    while (w->slots.count <= path)
        if (!SC_PUSH(w->context, &w->slots, NULL))
            return NULL;
    if (!w->slots.data[path])
        w->slots.data[path] = sc_alloc_zeroed(w->context, sizeof(sc_watch_slot));
    if (w->slots.data[path])
        w->slots.data[path]->holds++;
    return w->slots.data[path];
}

static void drop_slot(sc_watches *w, sc_path path)
{
    if (--w->slots.data[path]->holds)
        return;
    sc_free(w->context, w->slots.data[path], sizeof(sc_watch_slot));
    w->slots.data[path] = NULL;
}

static bool make_ties(scrim_context *context, sc_ties *ties, size_t count)
{
    ties->items = count ? sc_alloc_zeroed(context, count * sizeof(sc_tie)) : NULL;
    ties->count = ties->items ? (uint32_t)count : 0;
    return ties->items;
}

static void free_ties(scrim_context *context, sc_ties *ties)
{
    sc_free(context, ties->items, ties->count * sizeof(sc_tie));
    *ties = (sc_ties){0};
}

static bool starts(const scrim_context *context, sc_token name, const char *prefix)
{
    return sc_str_starts(sc_token_str(context, name), sc_str_from(prefix));
}

static bool is_shading(const scrim_context *context, const sc_prim *prim)
{
    return sc_prim_is_a(prim, SC_T_NodeGraph) ||
           sc_str_equal(sc_token_str(context, prim->type), SC_STR("Shader"));
}

bool sc_is_inherited(const scrim_context *context, sc_token property)
{
    return property == SC_T_visibility || property == SC_T_purpose ||
           starts(context, property, "primvars:") || starts(context, property, "material:binding") ||
           starts(context, property, "skel:");
}

/* Whether a prim's drawing, or that of its descendants, follows the property's targets. */
static bool leads_on(const scrim_context *context, const sc_prim *prim, sc_token name)
{
    if (starts(context, name, "inputs:") || starts(context, name, "outputs:"))
        return is_shading(context, prim);
    return name == SC_T_prototypes || starts(context, name, "material:binding") ||
           starts(context, name, "skel:");
}

static void add_list(scrim_context *context, path_list *paths, sc_list list, bool connections)
{
    for (uint32_t i = 0; i < list.count; i++) {
        sc_path path = (sc_path)list.items[i].key;
        (void)SC_PUSH(context, paths, connections ? sc_path_prim(context, path) : path);
    }
}

static void add_targets(const sc_reader *reader, sc_prim_at at, path_list *paths)
{
    scrim_context *context = reader->stage->context;
    sc_list names = sc_prim_properties(reader, at.prim);
    for (uint32_t i = 0; i < names.count; i++) {
        sc_token name = (sc_token)names.items[i].key;
        if (leads_on(context, at.prim, name))
            add_list(context, paths, sc_property_targets(reader, at, name),
                     starts(context, name, "inputs:") || starts(context, name, "outputs:"));
    }
}

/* A collection leads to the collections that it includes, and a relationship to its targets. */
static void follow_property(const sc_reader *reader, sc_prim_at at, sc_token name, path_list *found)
{
    scrim_context *context = reader->stage->context;
    if (!starts(context, name, "collection:")) {
        add_list(context, found, sc_property_targets(reader, at, name), false);
        return;
    }
    sc_token includes = sc_token_join(context, sc_token_str(context, name), SC_STR(":includes"));
    sc_list members = sc_property_targets(reader, at, includes);
    for (uint32_t i = 0; i < members.count; i++)
        if (sc_path_is(context, (sc_path)members.items[i].key, SC_PATH_PROPERTY))
            (void)SC_PUSH(context, found, (sc_path)members.items[i].key);
}

static void follow_subtree(const sc_reader *reader, sc_prim_at top, path_list *found)
{
    const sc_stage *stage = reader->stage;
    for (sc_prim_at at = top; at.prim && sc_path_has_prefix(stage->context, at.path, top.path);
         at = sc_stage_next(stage, at, true))
        add_targets(reader, at, found);
    if (is_shading(stage->context, top.prim))
        return;
    for (sc_path up = sc_path_parent(stage->context, top.path); up > SC_PATH_ROOT;
         up = sc_path_parent(stage->context, up)) {
        sc_prim_at above = sc_stage_find(stage, up);
        if (above.prim)
            add_targets(reader, above, found);
    }
}

static bool is_covered(const scrim_context *context, const sc_map *seen, sc_path path)
{
    if (sc_path_is(context, path, SC_PATH_PROPERTY))
        return sc_map_find(seen, sc_map_key(REACH_SUBTREE, path));
    for (; path; path = sc_path_parent(context, path))
        if (sc_map_find(seen, sc_map_key(REACH_SUBTREE, path)))
            return true;
    return false;
}

/* Fills `seen` with a key of (reach, path) for all that the target leads to. */
static void explore(const sc_reader *reader, sc_path target, sc_map *seen)
{
    scrim_context *context = reader->stage->context;
    path_list found = {0};
    (void)SC_PUSH(context, &found, target);
    while (found.count) {
        sc_path path = found.data[--found.count];
        if (!path || is_covered(context, seen, path) ||
            !sc_map_insert(context, seen, sc_map_key(REACH_SUBTREE, path)))
            continue;
        for (sc_path up = sc_path_parent(context, path); up; up = sc_path_parent(context, up))
            (void)sc_map_insert(context, seen, sc_map_key(REACH_ABOVE, up));
        sc_prim_at at = sc_stage_find(reader->stage, sc_path_prim(context, path));
        if (at.prim && at.path == path)
            follow_subtree(reader, at, &found);
        else if (at.prim)
            follow_property(reader, at, sc_path_name(context, path), &found);
    }
    SC_VEC_FREE(context, &found);
}

static void forget_trace(sc_watches *w, sc_watch *watch)
{
    for (const sc_tie *tie = watch->ties.items; tie && tie < watch->ties.items + watch->ties.count; tie++)
        if (tie->back) {
            unlink_tie(tie);
            drop_slot(w, tie->user);
        }
    free_ties(w->context, &watch->ties);
}

static void trace(sc_watches *w, const sc_reader *reader, sc_watch *watch)
{
    sc_map seen = {0};
    forget_trace(w, watch);
    explore(reader, watch->target, &seen);
    watch->traced = make_ties(w->context, &watch->ties, seen.count);
    sc_tie *tie = watch->ties.items;
    for (size_t i = 0; tie && i < seen.capacity; i++) {
        uint64_t key = seen.entries[i].key - 1;
        sc_watch_slot *slot = seen.entries[i].key ? hold_slot(w, (sc_path)key) : NULL;
        if (!slot)
            continue;
        *tie = (sc_tie){.watch = watch, .user = (sc_path)key};
        link_tie(&slot->watchers[key >> 32], tie++);
    }
    sc_map_release(w->context, &seen);
}

static sc_watch *watch_of(sc_watches *w, sc_path target)
{
    const sc_watch_slot *known = slot_at(w, target);
    if (known && known->watch)
        return known->watch;
    sc_watch *watch = sc_alloc_zeroed(w->context, sizeof *watch);
    sc_watch_slot *slot = watch ? hold_slot(w, target) : NULL;
    if (!slot) {
        sc_free(w->context, watch, sizeof *watch);
        return NULL;
    }
    watch->target = target;
    return slot->watch = watch;
}

void sc_watches_untie(sc_watches *watches, sc_ties *ties)
{
    for (uint32_t i = 0; i < ties->count; i++) {
        sc_watch *watch = ties->items[i].watch;
        if (!watch)
            continue;
        unlink_tie(&ties->items[i]);
        if (watch->users)
            continue;
        forget_trace(watches, watch);
        watches->slots.data[watch->target]->watch = NULL;
        drop_slot(watches, watch->target);
        sc_free(watches->context, watch, sizeof *watch);
    }
    free_ties(watches->context, ties);
}

static bool may_have_targets(const scrim_context *context, const sc_prim *prim)
{
    return prim->type == SC_T_PointInstancer ||
           sc_has_property_in(context, prim, SC_STR("material:binding")) ||
           sc_has_property_in(context, prim, SC_STR("skel:"));
}

void sc_watches_tie(sc_watches *watches, const sc_reader *reader, sc_prim_at at, uint32_t user, sc_ties *ties)
{
    path_list targets = {0};
    sc_ties made = {0};
    if (may_have_targets(watches->context, at.prim))
        add_targets(reader, at, &targets);
    make_ties(watches->context, &made, targets.count);
    for (uint32_t i = 0; i < made.count; i++) {
        sc_watch *watch = targets.data[i] ? watch_of(watches, targets.data[i]) : NULL;
        if (!watch)
            continue;
        made.items[i] = (sc_tie){.watch = watch, .user = user};
        link_tie(&watch->users, &made.items[i]);
        if (!watch->traced)
            trace(watches, reader, watch);
    }
    SC_VEC_FREE(watches->context, &targets);
    /* Last, so that a watch which is still wanted is not traced again. */
    sc_watches_untie(watches, ties);
    *ties = made;
}

typedef struct listener {
    void (*hit)(void *data, uint32_t user);
    void *data;
} listener;

static void fire_list(const sc_watches *w, sc_path path, reach how, listener l)
{
    const sc_watch_slot *slot = slot_at(w, path);
    for (const sc_tie *tie = slot ? slot->watchers[how] : NULL; tie; tie = tie->next) {
        for (const sc_tie *user = tie->watch->traced && l.hit ? tie->watch->users : NULL; user;
             user = user->next)
            l.hit(l.data, user->user);
        tie->watch->traced = false;
    }
}

/* "collection:a:includes" belongs to </Prim.collection:a>; any other property stands for itself. */
static sc_token owner_of(const scrim_context *context, sc_token property)
{
    sc_str name = sc_token_str(context, property);
    if (!starts(context, property, "collection:"))
        return property;
    while (name.data[--name.size] != ':')
        ;
    return sc_token_find(context, name);
}

void sc_watches_fire(sc_watches *watches, sc_path prim, sc_token property,
                     void (*hit)(void *data, uint32_t user), void *data)
{
    scrim_context *context = watches->context;
    listener l = {hit, data};
    for (sc_path path = prim; path; path = sc_path_parent(context, path))
        fire_list(watches, path, REACH_SUBTREE, l);
    const sc_watch_slot *slot = slot_at(watches, prim);
    if (!slot || !slot->watchers[REACH_ABOVE])
        return;
    if (!property || sc_is_inherited(context, property))
        fire_list(watches, prim, REACH_ABOVE, l);
    else if (owner_of(context, property))
        fire_list(watches, sc_path_property(context, prim, owner_of(context, property)), REACH_SUBTREE, l);
}

void sc_watches_release(sc_watches *watches)
{
    SC_VEC_FREE(watches->context, &watches->slots);
}
