/* A prim index: which specs speak for one prim, how strongly, and through which arcs. */
#ifndef SC_INDEX_H
#define SC_INDEX_H

#include "base/hash.h"
#include "compose/composer.h"

/* In order of strength. */
typedef enum sc_arc {
    SC_ARC_ROOT,
    SC_ARC_INHERIT,
    SC_ARC_VARIANT,
    SC_ARC_RELOCATE,
    SC_ARC_REFERENCE,
    SC_ARC_PAYLOAD,
    SC_ARC_SPECIALIZE
} sc_arc;

enum {
    SC_SITE_INERT = 1,    /* it only shapes the graph: its specs do not count */
    SC_SITE_CULLED = 2,   /* inert, and left out of descendants' graphs where it can be */
    SC_SITE_ANCESTRAL = 4 /* the arc was authored on an ancestor of the prim */
};

/* A place in a layer stack, and the arc that leads to it. */
typedef struct sc_site {
    const sc_stack *stack;
    sc_path_map map; /* to the parent's namespace */
    sc_path path;
    uint32_t position; /* among the arcs authored with it */
    uint16_t depth;    /* of the prim that the arc was added to, in the parent's namespace */
    uint16_t
        restricted; /* the length of `path` when it went inert, or 0; specs at shorter paths still count */
    uint16_t frame; /* how many frames deep it was added: see builder.h */
    uint8_t arc;    /* sc_arc */
    uint8_t flags;
} sc_site;

typedef struct sc_graph_node {
    sc_site site;
    sc_time_map time; /* from the stack's time to the stage's */
    uint32_t parent;  /* SC_NONE at the root */
    uint32_t origin;  /* the parent, unless the arc is implied by or copied from another node */
} sc_graph_node;

/* The tree of arcs of the prim at `path`, in order of strength. Descendants that add no arc share it. It
 * keeps the sites that have no specs, and so records every place where an edit could change the prim. */
typedef struct sc_graph {
    sc_path path;
    uint32_t count;
    bool has_relocates;
    bool is_prototype; /* see sc_index_prototype() */
    sc_graph_node nodes[];
} sc_graph;

typedef struct sc_opinion {
    const sc_spec *spec;
    uint32_t node;  /* in the graph */
    uint32_t layer; /* in that node's layer stack */
} sc_opinion;

typedef struct sc_index {
    const sc_graph *graph;
    sc_opinion *opinions; /* strongest first */
    uint32_t count;
    sc_path path;
} sc_index;

static inline bool sc_index_is_prototype(const sc_index *index)
{
    return index->graph->is_prototype && index->graph->path == index->path;
}

static inline const sc_layer *sc_opinion_layer(const sc_index *index, const sc_opinion *opinion)
{
    return index->graph->nodes[opinion->node].site.stack->layers[opinion->layer].layer;
}

/* From the opinion's time to the stage's. */
static inline sc_time_map sc_opinion_time(const sc_index *index, const sc_opinion *opinion)
{
    const sc_graph_node *node = &index->graph->nodes[opinion->node];
    return sc_time_compose(node->time, node->site.stack->layers[opinion->layer].time);
}

/* The opinion's spec for a property, or NULL. */
static inline const sc_spec *sc_opinion_property(const sc_index *index, const sc_opinion *opinion,
                                                 sc_token name)
{
    const sc_members *members = opinion->spec->members;
    if (!members || !(members->property_bits >> (name % 64) & 1))
        return NULL;
    return sc_spec_find(sc_opinion_layer(index, opinion), opinion->spec, SC_PROPERTIES, name);
}

/* The prim's path in one node's layer stack. */
sc_path sc_index_site_path(scrim_context *context, const sc_index *index, uint32_t node);

/* From one node's namespace to the stage's. What lies outside all that the arcs bring in has no image. */
sc_path_map sc_index_map(sc_arena *arena, const sc_index *index, uint32_t node);

bool sc_index_is_active(const sc_index *index);

const char *sc_arc_name(sc_arc arc);

/* Composing. Each step returns false if the composer is waiting or has failed. */

bool sc_index_root(sc_composer *composer, sc_index *index);

/* A child whose `graph` is NULL has arcs of its own: only its `path` is set, until sc_index_add_arcs(). */
typedef struct sc_children {
    sc_index *items; /* in scratch memory until the next step; with a tracker, so are their opinions */
    uint32_t count;
} sc_children;

bool sc_index_children(sc_composer *composer, const sc_index *parent, sc_children *children);

/* One of those children, with its opinions in scratch memory. It does not say whether there is such a child.
 */
sc_index sc_index_child(sc_composer *composer, const sc_index *parent, sc_path path);

/* Whether a `reorder` or a relocation has a say in the children, beside the order of their specs. */
bool sc_index_rearranges(scrim_context *context, const sc_index *parent);

/* Gives the index the specs that its sites have now. */
bool sc_index_find_opinions(sc_composer *composer, sc_index *index);

typedef struct sc_payload_state {
    bool present, left_out;
} sc_payload_state;

bool sc_index_add_arcs(sc_composer *composer, const sc_index *parent, sc_index *child,
                       sc_payload_state *payload);

/* Whether the prim is an instance. Instances with equal keys have the same descendants. */
bool sc_index_instance_key(sc_composer *composer, const sc_index *index, sc_digest *key);

/* The index that an instance's children are composed from: the instance's own, less what it may not override.
 */
bool sc_index_prototype(sc_composer *composer, const sc_index *instance, sc_index *prototype);

#endif
