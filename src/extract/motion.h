/* What the steps of an extraction share about things that move:
 *
 *   motion.c  the tracks of nodes: transforms, visibility and the sizes of shapes
 *   crowd.c   point instancers whose instances or prototypes move, and so must become nodes
 *   rig.c     what deforms each gprim, and the scene's skeletons
 *   skin.c    joints and weights for built vertices
 *   morph.c   blend shapes and animated points as morph targets, and their weights
 */
#ifndef SC_EXTRACT_MOTION_H
#define SC_EXTRACT_MOTION_H

#include "extract/extractor.h"
#include "extract/keyer.h"
#include "schema/skel.h"

typedef struct sc_prim_motion {
    sc_movement transform, visibility;
    const sc_facts *size; /* of a node of its own that scales a basic shape, or NULL */
    double shape_time;    /* at which a shape has the dimensions that `size` scales */
    sc_times frames;      /* at which points move, or the dimensions of any other shape change */
} sc_prim_motion;

/* A skeleton with one animation. */
typedef struct sc_rig {
    sc_skel_binding binding; /* of the first gprim to use it */
    sc_skel_joints joints;
    bool valid;
    bool anchored;     /* it needs one more joint, which never moves */
    double bind_scale; /* of the space that vertices are bound in */
    sc_matrix *skin;   /* for each joint and the anchor, from that space to the pose */
    uint32_t skeleton; /* in the scene, once a model needs it */
} sc_rig;

/* All that changes a gprim's vertices, whichever animation drives them. */
typedef struct sc_deformer {
    sc_skel_binding binding;
    sc_subshapes subshapes;
    sc_times frames;
    bool skinned;
    bool frozen; /* it is in a batch, which cannot be skinned, so the pose is baked */
} sc_deformer;

/* The morph targets that a recipe's geometry got: the subshapes, all or none, and then frames. */
typedef struct sc_morph_plan {
    uint32_t subshape_count, frame_count;
    uint32_t *frames; /* positions in the deformer's */
} sc_morph_plan;

/* A point instance that is a node. */
typedef struct sc_member {
    uint32_t prototype; /* a position among the instancer's targets */
    uint32_t instance;  /* its place in the arrays when it first appears */
    uint64_t id;
    sc_facts facts;
    sc_prim_motion motion;
} sc_member;

typedef struct sc_crowd {
    sc_member *members;
    uint32_t count;
    const sc_path *prototypes;
    bool tinted; /* the instancer has primvars */
} sc_crowd;

/* The placements below one member, for its instancer's primvars to colour. */
typedef struct sc_member_run {
    const sc_prim *instancer;
    uint32_t instance;
    size_t first, end;
} sc_member_run;

/* A skinned placement or part that waits for the walk to reach its skeleton. */
typedef struct sc_space_request {
    uint32_t scope, index;
    sc_prim_at skeleton;
} sc_space_request;

/* A walk's scope is SC_NONE, the node of a moving instance, or this bit with the index of a prototype. */
#define SC_PROTOTYPE_SCOPE UINT32_C(0x80000000)

typedef struct sc_animator {
    sc_time_range range;
    sc_key_budget budget;
    uint64_t nodes_left;
    SC_VEC(sc_rig) rigs;
    SC_VEC(sc_deformer) deformers;
    SC_VEC(sc_crowd) crowds;
    SC_VEC(sc_member_run) member_runs;
    SC_VEC(sc_space_request) requests;
    sc_map spaces;  /* from a scope and a Skeleton's path to its node, or in a prototype its transform */
    sc_map surveys; /* by the path of a prototype */
} sc_animator;

/* These enclose the other steps. */
void sc_start_motion(sc_extractor *x);
void sc_finish_motion(sc_extractor *x);
void sc_release_motion(sc_extractor *x);

static inline sc_timeline sc_timeline_of(const sc_extractor *x)
{
    return (sc_timeline){.reader = &x->reader, .range = x->animator->range};
}

/* What sc_key_signal() gives, in the scratch arena; NULL on failure. */
typedef struct sc_keyed {
    sc_matrix *poses;
    sc_movement *movements;
} sc_keyed;

/* Warns at `path` if the budget is spent. */
sc_keyed sc_key(sc_extractor *x, sc_path path, const sc_signal *signal);
void sc_warn_of_budget(sc_extractor *x, sc_path path, scrim_limit limit);

void sc_add_tracks(sc_extractor *x, sc_target target, uint32_t index, const sc_movement *movement);

/* Sets `facts->motion` if anything about the prim moves. */
void sc_read_motion(sc_extractor *x, sc_prim_at at, sc_facts *facts);

/* The instancer's members; none if batches will draw it. */
sc_crowd sc_crowd_of(sc_extractor *x, sc_prim_at at, const sc_facts *facts);

/* Such as "Tree 12". */
sc_token sc_member_name(sc_extractor *x, const sc_member *member, const sc_prim *prototype);

/* Sets the subject's deformer and rig, if it has them, and gives its Skeleton if it is skinned. It is
 * `rooted` if it lies within a SkelRoot. */
sc_prim_at sc_find_deformer(sc_extractor *x, const sc_facts *facts, bool rooted, bool frozen,
                            sc_subject *subject);

/* The walk notes where each Skeleton is. Each skinned placement and part is then given its skeleton's space.
 */
void sc_note_space(sc_extractor *x, uint32_t scope, sc_path skeleton, uint32_t space);
void sc_resolve_spaces(sc_extractor *x);

/* The scene's skeleton for a rig. */
uint32_t sc_skeleton_of(sc_extractor *x, uint32_t rig_index);

/* The vertices of a recipe, and where they came from. */
typedef struct sc_deforming {
    sc_extractor *x;
    const sc_subject *subject;
    const sc_deformer *deformer;
    const sc_stencils *stencils; /* NULL if the polygons' points are the prim's own */
    sc_floats points;            /* the prim's own, at the pose */
    sc_triangles *triangles;
} sc_deforming;

/* Adds the morph targets and the skin, in the scratch arena, and gives the bounds of the pose. */
sc_box sc_deform(sc_extractor *x, sc_recipe *recipe, sc_triangles *triangles);
const sc_morph_plan *sc_add_morph_targets(const sc_deforming *d);

/* The first of the scene's morphs for a subject's model. */
uint32_t sc_morphs_of(sc_extractor *x, const sc_subject *subject);

#endif
