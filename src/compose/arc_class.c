/* Inherits and specializes.
 *
 * A class arc is live across references: it is implied again in every layer stack on the way to the root, so
 * that each can override the class. A specializes arc must also be weaker than everything else, so where it
 * is authored it leaves an inert marker, and a copy under the root holds its opinions and its children. */
#include "compose/builder.h"

static sc_node *child_at(const sc_node *parent, const sc_stack *stack, sc_path path)
{
    SC_EACH_CHILD (child, parent)
        if (sc_node_is_at(child, stack, path))
            return child;
    return NULL;
}

/* The node that holds the children of `node`: its copy, if it is a specializes marker. */
static sc_node *working_node(const sc_builder *builder, sc_node *node)
{
    if (node->site.arc == SC_ARC_SPECIALIZE)
        SC_EACH_CHILD (child, builder->frame->root)
            if (child->origin == node && sc_node_is_specializes_copy(child))
                return child;
    return node;
}

static bool has_class_child(const sc_builder *builder, sc_node *node)
{
    SC_EACH_CHILD (child, working_node(builder, node))
        if (sc_arc_is_class(child->site.arc))
            return true;
    return false;
}

/* A hierarchy of classes is implied as a whole, from the node that uses it. */
void sc_queue_implied_classes(sc_builder *builder, sc_node *added)
{
    if (!sc_arc_is_class(added->site.arc) && !has_class_child(builder, added))
        return;
    sc_node *user = added;
    while (sc_arc_is_class(user->site.arc)) {
        sc_node *first_class;
        user = sc_node_class_user(builder->context, user, &first_class);
        /* The user may itself come through an ancestor's class. That class's own members are implied from
         * here; classes outside it belong to the ancestor's hierarchy. */
        if (sc_arc_is_class(user->site.arc) && sc_path_has_prefix(builder->context, first_class->site.path,
                                                                  sc_node_arc_target(builder->context, user)))
            break;
    }
    if (user->parent)
        sc_builder_queue(builder, SC_TASK_IMPLIED_CLASSES, user);
}

static bool is_relocation_marker(const sc_node *node)
{
    const sc_node *parent = node->parent;
    return parent != node->origin && parent->site.arc == SC_ARC_RELOCATE &&
           sc_node_is_at(node, parent->site.stack, parent->site.path);
}

static sc_node *copy_to_root(sc_builder *builder, sc_node *marker)
{
    sc_node *root = builder->frame->root, *present = child_at(root, marker->site.stack, marker->site.path);
    if (present)
        return present;
    sc_new_arc arc =
        sc_builder_arc(builder, root, SC_ARC_SPECIALIZE, marker->site.path, marker->site.position);
    arc.origin = marker;
    arc.site.stack = marker->site.stack;
    arc.time = marker->time;
    arc.site.map = sc_node_map_to_root(builder->scratch, marker);
    arc.unless_present = true;
    arc.with_ancestors = sc_path_depth(builder->context, marker->site.path) > 1;
    sc_node *copy = sc_builder_add(builder, arc);
    if (copy)
        copy->site.flags |= marker->site.flags & SC_SITE_ANCESTRAL;
    return copy;
}

void sc_copy_grafted_specializes(sc_builder *builder, sc_node *top)
{
    for (sc_node *node = top; node;) {
        if (is_relocation_marker(node)) {
            node = sc_node_skip(node, top);
            continue;
        }
        if (node->site.arc == SC_ARC_SPECIALIZE)
            copy_to_root(builder, node);
        node = sc_node_next(node, top);
    }
}

static sc_node *add_specializes_marker(sc_builder *builder, sc_new_arc arc)
{
    arc.site.flags = SC_SITE_INERT;
    arc.no_tasks = true;
    sc_node *marker = sc_builder_add(builder, arc);
    if (!marker || builder->frame->outer || is_relocation_marker(marker))
        return marker;
    sc_node *copy = copy_to_root(builder, marker);
    if (copy && copy->origin != marker)
        sc_queue_implied_classes(builder, marker); /* a new copy would have done it */
    return copy;
}

/* The class's path, given the map from it to the node. Inside a variant, classes under the same prim are too.
 */
static sc_path class_path(scrim_context *context, sc_path user, sc_path_map map)
{
    sc_path path =
        sc_path_map_apply(context, sc_path_map_inverse(map), sc_path_strip_variants(context, user));
    if (!sc_path_has_variant(context, user))
        return path;
    while (!sc_path_is(context, user, SC_PATH_VARIANT))
        user = sc_path_parent(context, user);
    return sc_path_replace_prefix(context, path, sc_path_strip_variants(context, user), user);
}

/* Under a relocation source the paths of implied classes mean nothing, so there they are told apart by their
 * maps. */
static sc_node *find_same_arc(const sc_builder *builder, const sc_new_arc *arc)
{
    if (sc_ascent_arc((sc_ascent){builder->frame, arc->parent})->arc != SC_ARC_RELOCATE)
        return child_at(arc->parent, arc->site.stack, arc->site.path);
    int levels = sc_node_levels_below_arc(builder->context, arc->origin);
    SC_EACH_CHILD (child, arc->parent)
        if (child->site.arc == arc->site.arc &&
            sc_node_levels_below_arc(builder->context, child->origin) == levels &&
            sc_path_map_equal(child->site.map, arc->site.map))
            return child;
    return NULL;
}

/* Adds an arc that lacks only its path, or returns the node that already stands for it. */
static sc_node *add_class(sc_builder *builder, sc_new_arc arc)
{
    sc_node *parent = arc.parent;
    bool implied = arc.origin != parent, specializes = arc.site.arc == SC_ARC_SPECIALIZE;
    if (!(arc.site.path = class_path(builder->context, parent->site.path, arc.site.map)))
        return NULL;
    sc_node *present = find_same_arc(builder, &arc);
    if (present) {
        /* Of two specializes implied to one site under the root, the one from the stronger arc stands. */
        if (!specializes || parent->parent || !implied ||
            !sc_node_is_stronger(builder->context, arc.origin, present->origin))
            return present;
        SC_EACH_NODE (node, present)
            sc_node_make_inert(builder->context, node);
    }
    if (specializes && (parent->parent || builder->frame->outer))
        return add_specializes_marker(builder, arc);

    /* An arc implied onto the site it came from adds no opinions, but must be there to be implied further. */
    if (arc.site.path == parent->site.path ||
        (implied && sc_node_is_at(arc.origin, arc.site.stack, arc.site.path))) {
        arc.site.flags = SC_SITE_INERT;
    } else {
        arc.unless_present = true;
        arc.with_ancestors = sc_path_depth(builder->context, arc.site.path) > 1;
    }
    return sc_builder_add(builder, arc);
}

static void add_authored(sc_builder *builder, sc_node *node, sc_arc kind, sc_token field)
{
    scrim_context *context = builder->context;
    sc_list list = sc_builder_list(builder, node->specs, node->spec_count, field);
    sc_place place = sc_builder_place(node, field);
    for (uint32_t i = 0; i < list.count; i++) {
        sc_path target = (sc_path)list.items[i].key;
        if (!sc_path_is(context, target, SC_PATH_PRIM) || sc_path_get(context, target)->flags) {
            sc_report(builder->composer->diagnostics, "bad-arc", place,
                      "the %s arc to <%s> is ignored: it is not an absolute prim path", sc_arc_name(kind),
                      sc_path_text(context, target));
            continue;
        }
        sc_new_arc arc = sc_builder_arc(builder, node, kind, 0, i);
        arc.site.map = sc_path_map_open(builder->scratch, sc_builder_arc_map(builder, node, target));
        arc.file = place.file;
        add_class(builder, arc);
    }
}

void sc_add_inherits(sc_builder *builder, sc_node *node)
{
    add_authored(builder, node, SC_ARC_INHERIT, SC_T_inheritPaths);
}

void sc_add_specializes(sc_builder *builder, sc_node *node)
{
    add_authored(builder, node, SC_ARC_SPECIALIZE, SC_T_specializes);
}

static sc_node *already_implied(const sc_node *onto, const sc_node *class)
{
    SC_EACH_CHILD (child, onto)
        if (child->origin == class && !sc_node_is_specializes_copy(child))
            return child;
    return NULL;
}

static void imply_children(sc_builder *builder, sc_node *from, sc_node *onto, sc_path_map transfer,
                           bool nested);

/* Repeats one class arc under `onto`. `transfer` leads from the namespace of the class's user to that of
 * `onto`. */
static void imply(sc_builder *builder, sc_node *class, sc_node *onto, sc_path_map transfer)
{
    sc_arena *scratch = builder->scratch;
    sc_new_arc arc = sc_builder_arc(builder, onto, (sc_arc) class->site.arc, 0, class->site.position);
    arc.origin = class;
    sc_path_map there = sc_path_map_compose(scratch, class->site.map, sc_path_map_inverse(transfer));
    arc.site.map = sc_path_map_open(scratch, sc_path_map_compose(scratch, transfer, there));

    sc_node *implied = already_implied(onto, class);
    if (!implied)
        implied = add_class(builder, arc);
    if (implied && has_class_child(builder, class)) {
        sc_path_map up = sc_path_map_compose(scratch, transfer, class->site.map);
        imply_children(builder, class, working_node(builder, implied),
                       sc_path_map_compose(scratch, sc_path_map_inverse(arc.site.map), up), true);
    }
}

/* The class children that a node has now; implying them may add more. */
static sc_node **class_children(sc_builder *builder, sc_node *node, size_t *count)
{
    *count = 0;
    SC_EACH_CHILD (child, node)
        ++*count;
    sc_node **children = SC_ARRAY(builder->scratch, sc_node *, *count);
    *count = 0;
    SC_EACH_CHILD (child, node)
        if (children && sc_arc_is_class(child->site.arc))
            children[(*count)++] = child;
    return children;
}

static void imply_children(sc_builder *builder, sc_node *from, sc_node *onto, sc_path_map transfer,
                           bool nested)
{
    /* A relocation source has no opinions for a class to override, so classes pass it by. */
    for (; onto->site.arc == SC_ARC_RELOCATE; onto = onto->parent)
        sc_builder_queue(builder, SC_TASK_IMPLIED_CLASSES, onto);
    size_t count;
    sc_node **classes = class_children(builder, working_node(builder, from), &count);
    int levels = sc_node_levels_below_arc(builder->context, from);
    for (size_t i = 0; i < count && sc_builder_spend(builder, builder->serial); i++)
        /* Where A inherits B and B inherits C, A does not also inherit C directly. */
        if (nested || !sc_arc_is_class(from->site.arc) ||
            sc_node_levels_below_arc(builder->context, classes[i]) != levels)
            imply(builder, classes[i], onto, transfer);
}

void sc_imply_classes(sc_builder *builder, sc_node *node)
{
    if (node->parent && has_class_child(builder, node))
        imply_children(builder, node, node->parent, sc_path_map_open(builder->scratch, node->site.map),
                       false);
}
