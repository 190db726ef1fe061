/* The algorithm that adds a prim's arcs to the tree it takes from its parent.
 *
 * Each new node queues tasks for the arcs that its specs author, and tasks run by priority until none is
 * left. An arc to a prim that is not a root prim must also bring that prim's ancestral arcs, so its subtree
 * is built from the root of its layer stack down, in a frame of its own, and then grafted. Variants and
 * specializes depend on the whole tree, and wait for the outermost frame. */
#ifndef SC_BUILDER_H
#define SC_BUILDER_H

#include "compose/node.h"
#include "layer/list_op.h"

/* In order of priority. Choosing a variant is not among them: see arc_variant.c. */
typedef enum sc_task_kind {
    SC_TASK_RELOCATION,
    SC_TASK_IMPLIED_RELOCATION,
    SC_TASK_REFERENCES,
    SC_TASK_PAYLOADS,
    SC_TASK_INHERITS,
    SC_TASK_SPECIALIZES,
    SC_TASK_GRAFTED_SPECIALIZES,
    SC_TASK_IMPLIED_CLASSES,
    SC_TASK_ANCESTRAL_VARIANT_SETS,
    SC_TASK_VARIANT_SETS,
    SC_TASK_KINDS
} sc_task_kind;

typedef struct sc_task {
    struct sc_task *next;
    sc_node *node;
} sc_task;

typedef struct sc_new_arc {
    sc_node *parent, *origin;
    sc_site site; /* its `flags` may be SC_SITE_INERT, for a marker */
    sc_time_map time;
    bool with_ancestors; /* build it in a frame of its own */
    bool unless_present; /* skip it, and likewise the arcs in its frame, if the site is live elsewhere */
    bool no_tasks;
    sc_token file; /* the layer that authors it, where that is known, for reports */
} sc_new_arc;

typedef struct sc_frame {
    struct sc_frame *outer;
    const sc_new_arc *arc; /* the one this frame is built for; NULL in the outermost */
    uint16_t depth;
    sc_node *root;
    sc_task *first[SC_TASK_KINDS], *last[SC_TASK_KINDS];
} sc_frame;

typedef struct sc_builder {
    sc_composer *composer;
    scrim_context *context;
    sc_arena *scratch;
    sc_frame *frame; /* the innermost */
    sc_path path;    /* of the prim being composed */
    uint32_t serial; /* nodes made so far */
    uint64_t work;
    struct sc_open_variant_set *variant_sets;
    struct sc_arc_check *checks;
    sc_payload_state payload;
} sc_builder;

/* Returns the new node; NULL if the arc is a cycle or a duplicate, or on failure. */
sc_node *sc_builder_add(sc_builder *builder, sc_new_arc arc);

/* An arc authored on `parent`, with the identity for its maps. */
sc_new_arc sc_builder_arc(const sc_builder *builder, sc_node *parent, sc_arc kind, sc_path path,
                          uint32_t position);

/* The map of an arc from `node` to `target`, with the relocations that the node's stack makes under it. */
sc_path_map sc_builder_arc_map(sc_builder *builder, const sc_node *node, sc_path target);

/* Counts work in visits to a node. Most steps may search the whole tree, and arcs that imply each other can
 * take many steps for each node they add, so the count of nodes alone does not bound the time. False once it
 * is too much. */
bool sc_builder_spend(sc_builder *builder, uint64_t visits);

void sc_builder_queue(sc_builder *builder, sc_task_kind kind, sc_node *node);

/* One step towards the outermost root, across frames: the arc that leads to `*node`, and then its parent. */
typedef struct sc_ascent {
    const sc_frame *frame;
    const sc_node *node;
} sc_ascent;

static inline const sc_site *sc_ascent_arc(sc_ascent at)
{
    return at.node->parent || !at.frame->arc ? &at.node->site : &at.frame->arc->site;
}

static inline sc_ascent sc_ascent_up(sc_ascent at)
{
    if (at.node->parent || !at.frame->arc)
        return (sc_ascent){at.frame, at.node->parent};
    return (sc_ascent){at.frame->outer, at.frame->arc->parent};
}

/* A list-op field of paths or tokens, composed over the specs of one site. */
sc_list sc_builder_list(sc_builder *builder, const sc_opinion *specs, uint32_t count, sc_token field);

/* The strongest spec at a node that has `field`, as a place for reports. */
sc_place sc_builder_place(const sc_node *node, sc_token field);

/* arc_reference.c */
void sc_add_references(sc_builder *builder, sc_node *node);
void sc_add_payloads(sc_builder *builder, sc_node *node);
void sc_check_arc_targets(sc_builder *builder);

/* arc_class.c */
void sc_add_inherits(sc_builder *builder, sc_node *node);
void sc_add_specializes(sc_builder *builder, sc_node *node);
void sc_copy_grafted_specializes(sc_builder *builder, sc_node *top);
void sc_imply_classes(sc_builder *builder, sc_node *node);
void sc_queue_implied_classes(sc_builder *builder, sc_node *added);

/* arc_relocate.c */
void sc_add_relocation(sc_builder *builder, sc_node *node);
void sc_imply_relocation(sc_builder *builder, sc_node *node);
bool sc_elide_if_moved_away(sc_builder *builder);

/* arc_variant.c */
void sc_open_variant_sets(sc_builder *builder, sc_node *node);
void sc_open_ancestral_variant_sets(sc_builder *builder, sc_node *node);
bool sc_choose_variant(sc_builder *builder, bool ancestral); /* false if no such set is open */

#endif
