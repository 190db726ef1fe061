/* Growing the tree of prims: all of it, or the parts that an update has cut back. */
#ifndef SC_POPULATE_H
#define SC_POPULATE_H

#include "stage/stage.h"

/* It can be used again after sc_population_begin(), and keeps its room. */
typedef struct sc_population {
    sc_stage *stage;
    sc_composition *made;
    sc_arena scratch;
    SC_VEC(sc_prim *) todo;    /* each stands for its later siblings too */
    SC_VEC(sc_prim *) waiting; /* each stands for itself */
    size_t next_forecast;      /* the count of prims at which to consider one */
} sc_population;

/* Lends the composer of `made` what it needs. */
void sc_population_begin(sc_population *p, sc_stage *stage, sc_composition *made, scrim_error *error);
void sc_population_release(sc_population *p);

static inline bool sc_stage_masks(const sc_stage *stage, sc_path prim)
{
    return stage->scope.mask.count && !sc_scope_includes(stage->context, &stage->scope, prim);
}

/* Whether the limits let `parent` have `count` more children. If not, composing has failed. */
bool sc_population_admits(sc_population *p, const sc_prim *parent, size_t count);

/* Lets the prim be found by its path. False on failure. */
bool sc_population_enrol(sc_population *p, sc_prim *prim);

/* Gives a composed prim its children, and puts them in `todo`. */
void sc_population_add_children(sc_population *p, sc_prim *parent);

/* Composes an empty prototype under the path of one of its instances, and puts its children in `todo`. */
void sc_population_fill(sc_population *p, sc_stage_prototype *prototype, sc_prim *instance);

/* Composes the prims in `todo` and `waiting`, and all under them. */
void sc_population_run(sc_population *p);

#endif
