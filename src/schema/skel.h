/* UsdSkel: what binds a gprim to a skeleton, the skeleton's joints, its animation, and blend shapes. Results
 * lie in the reader's arena or in a layer. */
#ifndef SC_SKEL_H
#define SC_SKEL_H

#include "base/math.h"
#include "schema/read.h"

/* The attributes that a gprim inherits from within its SkelRoot. */
typedef enum sc_skel_attribute {
    SC_SKEL_INDICES,
    SC_SKEL_WEIGHTS,
    SC_SKEL_BIND,
    SC_SKEL_JOINTS,
    SC_SKEL_METHOD,
    SC_SKEL_ATTRIBUTES
} sc_skel_attribute;

typedef struct sc_skel_binding {
    sc_prim_at skeleton, animation;        /* the second may be absent */
    sc_prim_at owners[SC_SKEL_ATTRIBUTES]; /* the prim that gives each, if any does */
} sc_skel_binding;

/* False unless the gprim is within a SkelRoot and names a skeleton. */
bool sc_skel_binding_read(const sc_reader *reader, sc_prim_at gprim, sc_skel_binding *binding);

typedef struct sc_names {
    const sc_token *data;
    uint32_t count;
} sc_names;

/* A uniform array of tokens. */
sc_names sc_read_names(const sc_reader *reader, const sc_prim *prim, sc_token attribute);

/* The position of each of `names` in `among`, or SC_NONE. NULL on failure. */
uint32_t *sc_names_find(const sc_reader *reader, sc_names names, sc_names among);

typedef struct sc_skel_joints {
    sc_names names;
    uint32_t *parents;        /* earlier positions, or SC_NONE */
    sc_matrix *bind, *unbind; /* in the skeleton's space, and its inverse */
    sc_matrix *rest;          /* relative to the parent */
    sc_prim_at animation;
    uint32_t *channels; /* the joint that each of the animation's moves, or SC_NONE */
    uint32_t channel_count;
} sc_skel_joints;

/* False, with a warning, if the skeleton cannot skin anything. */
bool sc_skel_joints_read(const sc_reader *reader, const sc_skel_binding *binding, sc_skel_joints *joints);

/* Each joint's transform at the reader's time, relative to its parent. */
void sc_skel_pose(const sc_reader *reader, const sc_skel_joints *joints, sc_matrix *locals);

/* `width` joints and weights for each point, or for all of them if `rigid`. Joints are not checked. */
typedef struct sc_skel_influences {
    const int32_t *joints;
    const float *weights;
    size_t width;
    bool rigid;
    sc_matrix bind; /* geomBindTransform */
} sc_skel_influences;

/* False, with a warning, if they do not fit the points. */
bool sc_skel_influences_read(const sc_reader *reader, sc_path gprim, const sc_skel_binding *binding,
                             size_t point_count, sc_skel_influences *influences);

/* A blend shape, or one of its in-betweens. */
typedef struct sc_subshape {
    double weight; /* at which the blend shape is exactly this */
    sc_prim_at at;
    sc_token name;
    sc_token offsets, normal_offsets; /* attributes */
    uint32_t shape;                   /* its position in the gprim's `skel:blendShapes` */
} sc_subshape;

/* Those of one shape are next to each other, by increasing weight. */
typedef struct sc_subshapes {
    sc_subshape *data;
    uint32_t count;
} sc_subshapes;

sc_subshapes sc_subshapes_read(const sc_reader *reader, sc_prim_at gprim);

/* The share of `subshapes.data[index]` in its blend shape at a weight. */
double sc_subshape_share(sc_subshapes subshapes, uint32_t index, double weight);

/* Spreads an attribute of offsets over `point_count` zeroed vectors. False if it has no values, and, with a
 * warning, if they do not fit. */
bool sc_subshape_offsets(const sc_reader *reader, sc_prim_at shape, sc_token attribute, size_t point_count,
                         float *offsets);

#endif
