/* The tree of arcs while it is being built. It lives in the composer's scratch memory. Children are kept in
 * order of strength, so a preorder walk goes from the strongest opinion to the weakest. */
#ifndef SC_NODE_H
#define SC_NODE_H

#include "compose/index.h"
#include "compose/tracker.h"

typedef struct sc_node sc_node;

struct sc_node {
    sc_site site;
    sc_time_map time; /* from the stack's time to the stage's */
    sc_node *parent, *origin;
    sc_node *first_child, *last_child, *next_sibling;
    sc_opinion *specs; /* at the site, strongest first; none once it is inert */
    uint32_t spec_count;
    uint32_t fields; /* the union of their sc_spec.present */
    uint32_t serial; /* the order of creation */
    uint32_t level;  /* arcs between it and the prim being composed */
    uint32_t slot;   /* scratch for sc_graph_store() */
};

#define SC_EACH_CHILD(child, node) \
    for (sc_node * (child) = (node)->first_child; (child); (child) = (child)->next_sibling)

/* `top` and all below it, strongest first. */
#define SC_EACH_NODE(node, top) for (sc_node * (node) = (top); (node); (node) = sc_node_next(node, top))

/* The next node of the walk, leaving out the children of this one. */
static inline sc_node *sc_node_skip(const sc_node *node, const sc_node *top)
{
    for (; node != top; node = node->parent)
        if (node->next_sibling)
            return node->next_sibling;
    return NULL;
}

static inline sc_node *sc_node_next(const sc_node *node, const sc_node *top)
{
    return node->first_child ? node->first_child : sc_node_skip(node, top);
}

static inline bool sc_arc_is_class(uint8_t arc)
{
    return arc == SC_ARC_INHERIT || arc == SC_ARC_SPECIALIZE;
}

static inline bool sc_node_is_live(const sc_node *node)
{
    return !(node->site.flags & SC_SITE_INERT);
}

static inline bool sc_node_is_at(const sc_node *node, const sc_stack *stack, sc_path path)
{
    return node->site.path == path && node->site.stack == stack;
}

/* Whether the node's specs at `path`, its own or an ancestor's, count. */
bool sc_node_speaks_at(const scrim_context *context, const sc_node *node, sc_path path);

/* Prim elements in a path: variant selections are no level of namespace. */
uint16_t sc_namespace_depth(const scrim_context *context, sc_path path);

/* How many levels of namespace lie between the prim that the arc was added to and the one being composed. */
int sc_node_levels_below_arc(const scrim_context *context, const sc_node *node);

/* The path that the arc itself points to. */
sc_path sc_node_arc_target(const scrim_context *context, const sc_node *node);

/* Composes the maps of a chain of arcs, given from the outermost to the innermost. */
sc_path_map sc_sites_map(sc_arena *arena, const sc_site *const *sites, size_t count);

/* The maps on the way to the root, composed. That can map a path which, taken a step at a time, stops on the
 * way. */
sc_path_map sc_node_map_to_root(sc_arena *arena, const sc_node *node);

/* The specs at a path, in `arena`; the same as a live node's own if it is the node's path. */
sc_opinion *sc_node_specs_at(sc_arena *arena, const sc_node *node, sc_path path, uint32_t *count);
void sc_node_set_specs(sc_node *node, sc_opinion *specs, uint32_t count);

void sc_node_make_inert(const scrim_context *context, sc_node *node);

/* Takes a subtree out of the prim, with all that its ancestors' variants would add. */
void sc_node_elide(sc_node *top);

/* Moves a whole tree one level down the namespace, to the child called `name`. */
void sc_node_descend(scrim_context *context, sc_node *root, sc_token name);

/* Whether the node has specs, even inert ones, and comes through an arc on the prim itself. */
bool sc_node_is_shared(const sc_node *node);

/* Whether the tree makes an instance; and leaving live only what an instance's descendants may hear. */
bool sc_node_is_instance(sc_node *root);
void sc_node_enter_instance(const scrim_context *context, sc_node *root);

/* strength.c */

/* Links a node, whose `parent` is set, among its siblings. */
void sc_node_insert(const scrim_context *context, sc_node *node);

bool sc_node_is_stronger(const scrim_context *context, const sc_node *a, const sc_node *b);

bool sc_node_is_under(const sc_node *node, const sc_node *top);

/* A specializes arc stays where it is authored as an inert marker, and a copy under the root does its work.
 */
bool sc_node_is_specializes_copy(const sc_node *node);

/* Follows a chain of class arcs, all added at one level of namespace, up from `node`. Returns the node that
 * starts the chain, and gives the first class in it. */
sc_node *sc_node_class_user(const scrim_context *context, sc_node *node, sc_node **first_class);

/* graph.c */

/* Rebuilds the tree of an index, less the nodes that can matter to no descendant. The result is also an array
 * parallel to the graph's nodes, in which those left out are culled. NULL on failure. */
sc_node *sc_graph_load(sc_composer *composer, const sc_index *index);

/* Makes a tree permanent. NULL on failure. */
sc_graph *sc_graph_store(sc_composer *composer, sc_node *root, sc_index *index);

#endif
