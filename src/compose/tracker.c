/* The index from sites to the prims that depend on them, and from layers to the stacks that hold them. */
#include "compose/tracker.h"

#include "compose/node.h"

bool sc_tracker_create(sc_composer *composer)
{
    scrim_context *context = composer->context;
    if (!(composer->tracker = sc_alloc(context, sizeof *composer->tracker)))
        return false;
    *composer->tracker = (sc_tracker){.reports = SC_DIAGNOSTICS(context), .use_arena = SC_ARENA(context)};
    composer->diagnostics = &composer->tracker->reports;
    return true;
}

static void free_stack(sc_composer *composer, sc_stack *stack, sc_tracked_stack *tracked)
{
    if (stack)
        sc_relocates_release(composer->context, &stack->relocates);
    sc_map_release(composer->context, &tracked->dependents);
    sc_holding_clear(composer, &tracked->holding);
    sc_free(composer->context, tracked, sizeof *tracked);
}

void sc_tracker_release(sc_composer *composer)
{
    scrim_context *context = composer->context;
    sc_tracker *tracker = composer->tracker;
    for (size_t i = 0; i < tracker->stacks.count; i++)
        free_stack(composer, tracker->stacks.data[i], tracker->stacks.data[i]->tracked);
    SC_VEC_FREE(context, &tracker->stacks);
    SC_VEC_FREE(context, &tracker->noted);
    sc_diagnostics_release(&tracker->reports);
    sc_map_release(context, &tracker->uses);
    sc_arena_release(&tracker->use_arena);
    sc_free(context, tracker, sizeof *tracker);
    composer->tracker = NULL;
}

const sc_dependent *sc_stack_dependents(const sc_stack *stack, sc_path site, sc_dependence kind)
{
    const sc_map_value *first = sc_map_find(&stack->tracked->dependents, sc_map_key(kind, site));
    return first ? first->pointer : NULL;
}

static void link_dependent(sc_composer *composer, sc_dependent *dependent)
{
    sc_map *dependents = &dependent->stack->tracked->dependents;
    bool was_idle = !dependents->count;
    sc_map_value *first =
        sc_map_insert(composer->context, dependents, sc_map_key(dependent->kind, dependent->site));
    if (!first) {
        dependent->stack = NULL;
        return;
    }
    composer->tracker->idle_stacks -= was_idle;
    if ((dependent->next = first->pointer))
        dependent->next->previous = dependent;
    first->pointer = dependent;
}

static void unlink_dependent(sc_composer *composer, const sc_dependent *dependent)
{
    sc_map *dependents = &dependent->stack->tracked->dependents;
    uint64_t key = sc_map_key(dependent->kind, dependent->site);
    if (dependent->next)
        dependent->next->previous = dependent->previous;
    if (dependent->previous)
        dependent->previous->next = dependent->next;
    else if (dependent->next)
        sc_map_find(dependents, key)->pointer = dependent->next;
    else
        sc_map_remove(dependents, key);
    composer->tracker->idle_stacks += !dependents->count;
}

static void drop_dependents(sc_composer *composer, void *memory, size_t size)
{
    const sc_dependent *all = memory;
    for (size_t i = 0; i < size / sizeof *all; i++)
        if (all[i].stack)
            unlink_dependent(composer, &all[i]);
}

/* A change at or above a node that comes from the parent reaches the prim through an ancestor. */
static bool is_covered(const sc_composer *composer, const sc_node *tree, uint32_t inherited,
                       const sc_dependent *wanted, size_t entered)
{
    for (uint32_t i = 0; i < inherited; i++)
        if (tree[i].site.stack == wanted->stack &&
            sc_path_has_prefix(composer->context, tree[i].site.path, wanted->site))
            return true;
    const sc_dependent *others = composer->tracker->noted.data + entered;
    for (; others < composer->tracker->noted.data + composer->tracker->noted.count; others++)
        if (others->stack == wanted->stack && others->site == wanted->site)
            return true;
    return false;
}

static void add_with_ancestors(sc_composer *composer, const sc_node *tree, uint32_t inherited,
                               sc_dependent wanted, size_t entered)
{
    for (; wanted.site > SC_PATH_ROOT && !is_covered(composer, tree, inherited, &wanted, entered);
         wanted.site = sc_path_parent(composer->context, wanted.site))
        sc_composer_depend(composer, wanted.stack, wanted.site, SC_DEPENDS_ON_ARCS);
}

/* What is to be entered is gathered behind what was noted: first the nodes, then whatever they do not cover.
 */
void sc_tracker_enter(sc_composer *composer, sc_node *tree, uint32_t inherited)
{
    sc_tracker *tracker = composer->tracker;
    size_t entered = tracker->noted.count;
    SC_EACH_NODE (node, tree)
        if (node->serial >= inherited)
            sc_composer_depend(composer, node->site.stack, node->site.path, SC_DEPENDS_ON_NODE);
    for (size_t i = 0, end = tracker->noted.count; i < end; i++) {
        sc_dependent wanted = tracker->noted.data[i];
        if (i >= entered)
            wanted.site = sc_path_parent(composer->context, wanted.site);
        add_with_ancestors(composer, tree, inherited, wanted, entered);
    }
    size_t count = tracker->noted.count - entered;
    sc_dependent *all = count ? sc_held_alloc(composer, count * sizeof *all, drop_dependents) : NULL;
    for (size_t i = 0; all && i < count; i++) {
        all[i] = tracker->noted.data[entered + i];
        all[i].prim = tree->site.path;
        link_dependent(composer, &all[i]);
    }
}

const sc_layer_use *sc_tracker_uses(const sc_tracker *tracker, const sc_layer *layer)
{
    const sc_map_value *first = sc_map_find(&tracker->uses, (uintptr_t)layer);
    return first ? first->pointer : NULL;
}

sc_stack *sc_tracker_add_stack(sc_composer *composer, sc_stack *stack, sc_tracked_stack *tracked)
{
    sc_tracker *tracker = composer->tracker;
    if (!stack || !SC_PUSH(composer->context, &tracker->stacks, stack)) {
        free_stack(composer, stack, tracked);
        return NULL;
    }
    stack->tracked = tracked;
    tracker->idle_stacks++;
    tracker->new_stacks = true;
    return stack;
}

void sc_tracker_retire(sc_composer *composer, const sc_stack *stack)
{
    if (!stack->tracked->retired)
        sc_map_remove(&composer->stacks, stack->tracked->key);
    stack->tracked->retired = true;
}

static void list_layers(sc_composer *composer, const sc_stack *stack)
{
    sc_tracker *tracker = composer->tracker;
    for (uint32_t i = 0; i < stack->count; i++) {
        sc_layer_set_use(composer->layers, stack->layers[i].entry);
        sc_map_value *first =
            sc_map_insert(composer->context, &tracker->uses, (uintptr_t)stack->layers[i].layer);
        if (first)
            first->pointer = sc_arena_copy(&tracker->use_arena, &(sc_layer_use){first->pointer, stack, i}, 1,
                                           sizeof(sc_layer_use));
    }
}

void sc_tracker_settle(sc_composer *composer)
{
    sc_tracker *tracker = composer->tracker;
    if (!tracker->idle_stacks && !tracker->new_stacks)
        return;
    sc_map_clear(composer->context, &tracker->uses);
    sc_arena_reset(&tracker->use_arena);
    sc_layer_set_forget_used(composer->layers);
    size_t kept = 0;
    for (size_t i = 0; i < tracker->stacks.count; i++) {
        sc_stack *stack = tracker->stacks.data[i];
        if (stack->tracked->dependents.count) {
            list_layers(composer, tracker->stacks.data[kept++] = stack);
        } else {
            sc_tracker_retire(composer, stack);
            free_stack(composer, stack, stack->tracked);
        }
    }
    tracker->stacks.count = kept;
    tracker->idle_stacks = 0;
    tracker->new_stacks = false;
}
