/* What moves in a scene: skeletons, morphs, and the tracks that drive them and the nodes.
 *
 * The scene as it stands is the pose before playback. A track replaces one part of that pose. */
#ifndef SC_MOTION_H
#define SC_MOTION_H

#include <float.h>

#include "base/math.h"

/* The nearest finite float; 0 for NaN and for -0. */
static inline float sc_nearest_float(double number)
{
    const double most = FLT_MAX;
    return number > 0 ? (float)SC_MIN(number, most) : number < 0 ? (float)SC_MAX(number, -most) + 0.0F : 0;
}

/* Both matrices are relative to the parent, or for a root to the skeleton's space. */
typedef struct sc_joint {
    uint32_t parent; /* an earlier position in the same skeleton, or SC_NONE */
    sc_token name;   /* its whole path, such as "Hip/Knee" */
    sc_matrix pose;
    sc_matrix bind; /* can be inverted */
} sc_joint;

/* A run of the scene's joints; vertices name them by position in the run. A vertex goes through the inverse
 * of the accumulated bind, the accumulated pose, and then the world transform of its placement's `space`.
 * Characters that move alike share one skeleton. */
typedef struct sc_skeleton {
    sc_token name;
    uint32_t first_joint, joint_count;
} sc_skeleton;

/* How far one model takes one of its geometry's morph targets. A target is a blend shape, one of its
 * in-betweens, or a frame of animated points; in every case the result is base + sum(weight * offsets). */
typedef struct sc_morph {
    sc_token name;
    float weight;
} sc_morph;

typedef enum sc_target { SC_TARGET_NODE, SC_TARGET_JOINT, SC_TARGET_MORPH } sc_target;

/* A node or joint that moves has the first three, in this order, or else a matrix because it shears. */
typedef enum sc_property {
    SC_PROPERTY_TRANSLATION,
    SC_PROPERTY_ROTATION, /* a unit quaternion: x, y, z, w */
    SC_PROPERTY_SCALE,
    SC_PROPERTY_MATRIX,
    SC_PROPERTY_WEIGHT,    /* of a morph */
    SC_PROPERTY_VISIBILITY /* of a node and all below it: 0 or 1, held until the next key */
} sc_property;

/* Floats in a key. */
static inline size_t sc_property_width(sc_property property)
{
    return (size_t)(const uint8_t[]){3, 4, 3, 16, 1, 1}[property];
}

/* Values are blended linearly between keys, and rotations along the shorter arc; beyond the keys they are
 * held. A jump is two keys close together. There is at least one key, and times stay strictly increasing when
 * they are rounded to floats. */
typedef struct sc_keys {
    uint32_t count;
    const double *times; /* time codes; tracks may share either array */
    const float *values;
} sc_keys;

/* The tracks of one target are next to each other. */
typedef struct sc_track {
    sc_target target;
    uint32_t index; /* in the scene's nodes, joints or morphs */
    sc_property property;
    sc_keys keys;
} sc_track;

/* Scale, then turn, then move. */
typedef struct sc_trs {
    double translation[3];
    sc_quat rotation;
    double scale[3];
} sc_trs;

/* False if the matrix shears or projects; `trs` is then near it. A mirror becomes a negative scale. */
bool sc_trs_from_matrix(const sc_matrix *matrix, sc_trs *trs);
sc_matrix sc_trs_matrix(const sc_trs *trs);

/* Sets sc_property_width() floats. */
void sc_keys_value(const sc_keys *keys, sc_property property, double time, float *value);

#endif
