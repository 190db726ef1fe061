/* The order of sibling arcs. */
#include "compose/node.h"

static uint32_t height(const sc_node *node)
{
    uint32_t steps = 0;
    while ((node = node->parent))
        steps++;
    return steps;
}

/* Takes two nodes up to where they are siblings. If one lies under the other they meet instead, and
 * `*a_is_higher` says which. */
static bool rise_to_siblings(const sc_node **a, const sc_node **b, bool *a_is_higher)
{
    uint32_t a_height = height(*a), b_height = height(*b);
    *a_is_higher = a_height < b_height;
    for (; a_height > b_height; a_height--)
        *a = (*a)->parent;
    for (; b_height > a_height; b_height--)
        *b = (*b)->parent;
    while ((*a)->parent != (*b)->parent) {
        *a = (*a)->parent;
        *b = (*b)->parent;
    }
    return *a != *b;
}

/* Whether `a` comes before `b` in a walk of their tree. */
static bool comes_before(const sc_node *a, const sc_node *b)
{
    bool higher;
    if (!rise_to_siblings(&a, &b, &higher))
        return higher;
    /* Walking from both ends costs only the distance between them. */
    for (const sc_node *x = a, *y = b; x && y;) {
        x = x->next_sibling;
        y = y->next_sibling;
        if (x == b || !y)
            return true;
        if (y == a)
            return false;
    }
    return false;
}

bool sc_node_is_under(const sc_node *node, const sc_node *top)
{
    while (node && node != top)
        node = node->parent;
    return node != NULL;
}

static bool is_authored(const sc_node *node)
{
    return node->origin == node->parent;
}

static bool is_copy(const sc_node *node)
{
    return sc_node_is_at(node->origin, node->site.stack, node->site.path);
}

bool sc_node_is_specializes_copy(const sc_node *node)
{
    return node->site.arc == SC_ARC_SPECIALIZE && node->parent && !node->parent->parent && is_copy(node);
}

static sc_node *as_authored(sc_node *node)
{
    return sc_node_is_specializes_copy(node) ? node->origin : node;
}

sc_node *sc_node_class_user(const scrim_context *context, sc_node *node, sc_node **first_class)
{
    node = as_authored(node);
    *first_class = node;
    int levels = sc_node_levels_below_arc(context, node);
    while (sc_arc_is_class(node->site.arc) && sc_node_levels_below_arc(context, node) == levels) {
        *first_class = node;
        node = as_authored(node->parent);
    }
    return node;
}

/* Whether `node` would lie under `top` if no specializes arc had been copied to the root. */
static bool is_authored_under(const sc_node *node, const sc_node *top)
{
    while (node && node != top)
        node = sc_node_is_specializes_copy(node) ? node->origin : node->parent;
    return node != NULL;
}

/* Where a specializes node comes from: the arc that someone wrote, and how many times it was implied or
 * copied. */
typedef struct provenance {
    const sc_node *arc;
    int steps;
} provenance;

static provenance trace(const sc_node *node)
{
    provenance from = {node, 0};
    for (; !is_authored(from.arc); from.steps++)
        from.arc = from.arc->origin;
    return from;
}

static int hierarchy_depth(const scrim_context *context, const sc_node *node)
{
    if (is_authored(node))
        return 0;
    sc_node *first_class;
    const sc_node *user = sc_node_class_user(context, node->origin, &first_class);
    while (user->site.arc == SC_ARC_RELOCATE)
        user = user->parent;
    return user->site.depth;
}

/* Two specializes nodes that stem from one authored arc. The more local one wins. */
static bool relative_goes_first(const scrim_context *context, const sc_node *a, const sc_node *b,
                                int extra_steps)
{
    int deeper = hierarchy_depth(context, a) - hierarchy_depth(context, b);
    if (deeper || extra_steps)
        return deeper ? deeper < 0 : extra_steps > 0;
    const sc_stack *local = a->parent->site.stack;
    if (a->site.stack == local && b->site.stack == local && !is_authored(a) && !is_authored(b) &&
        is_copy(a) != is_copy(b))
        return is_copy(b);
    return comes_before(a->origin, b->origin);
}

static bool is_linked(const sc_node *node)
{
    return node->next_sibling || node->parent->last_child == node;
}

static bool specializes_goes_first(const scrim_context *context, const sc_node *a, const sc_node *b)
{
    provenance x = trace(a), y = trace(b);
    /* What a specialized prim itself specializes stays weaker, however deep in namespace it is authored. */
    if (a->site.depth != b->site.depth && !is_authored_under(x.arc, y.arc) &&
        !is_authored_under(y.arc, x.arc))
        return a->site.depth > b->site.depth;
    if (a->origin == b->origin)
        return is_authored(a) ? a->site.position < b->site.position : !is_copy(a) && is_copy(b);
    if (x.arc != y.arc)
        return is_linked(x.arc) && comes_before(x.arc, y.arc);
    return relative_goes_first(context, a, b, x.steps - y.steps);
}

static bool goes_first(const scrim_context *context, const sc_node *a, const sc_node *b)
{
    if (a->site.arc != b->site.arc)
        return a->site.arc < b->site.arc;
    if (a->site.arc == SC_ARC_SPECIALIZE)
        return specializes_goes_first(context, a, b);
    if (a->site.depth != b->site.depth)
        return a->site.depth > b->site.depth;
    if (a->origin != b->origin)
        return comes_before(a->origin, b->origin);
    return a->site.position < b->site.position;
}

/* The order among specializes nodes is not transitive, so this can differ from where the two were inserted.
 */
bool sc_node_is_stronger(const scrim_context *context, const sc_node *a, const sc_node *b)
{
    bool higher;
    return rise_to_siblings(&a, &b, &higher) ? goes_first(context, a, b) : higher;
}

void sc_node_insert(const scrim_context *context, sc_node *node)
{
    sc_node *parent = node->parent, **link = &parent->first_child;
    if (*link && !goes_first(context, node, *link)) {
        if (!goes_first(context, node, parent->last_child))
            link = &parent->last_child->next_sibling;
        while (*link && !goes_first(context, node, *link))
            link = &(*link)->next_sibling;
    }
    node->next_sibling = *link;
    *link = node;
    if (!node->next_sibling)
        parent->last_child = node;
}
