/* Turns values that the stage gives at any time into keys that give the same when they are blended. */
#ifndef SC_KEYER_H
#define SC_KEYER_H

#include "scene/motion.h"
#include "schema/timeline.h"

/* Values that are read together, one for each of `count` targets. */
typedef struct sc_signal {
    sc_property property; /* MATRIX for any transform, WEIGHT or VISIBILITY */
    size_t count;
    /* A weight or a visibility goes in m[0][0]. NaN there means that the target is absent for now. */
    void (*read)(void *user, const sc_reader *reader, sc_matrix *values);
    void *user;
    sc_times times;                 /* at which the values take a new course */
    double scale_noise, turn_noise; /* from halves; a noisy turn also makes a shear that is not kept */
    bool together;                  /* a bend in one value is a reason to key them all */
} sc_signal;

/* The tracks of one target: none, one, or translation, rotation and scale. */
typedef struct sc_movement {
    uint32_t count;
    sc_property property; /* of the first */
    sc_keys keys[3];
} sc_movement;

/* What keying may still cost. */
typedef struct sc_key_budget {
    uint64_t bytes, readings;
} sc_key_budget;

/* Sets each target's `pose` at the reader's time, or if it is absent then, its first. Sets its movement too,
 * with keys in `arena`, unless they pass the budget: then nothing moves and the result is false. */
bool sc_key_signal(const sc_reader *reader, const sc_signal *signal, sc_key_budget *budget, sc_arena *arena,
                   sc_matrix *poses, sc_movement *movements);

#endif
