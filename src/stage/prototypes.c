/* Prototypes refer to each other, so the tree as seen through instances must be checked to be a tree at all.
 */
#include "stage/live_prims.h"

typedef struct extent {
    uint64_t prims;  /* descendants; it stops growing long before it could wrap */
    uint32_t height; /* levels of them */
} extent;

static extent measure(sc_composition *made, sc_prim *parent, uint32_t depth);

static extent measure_instance(sc_composition *made, sc_prim *instance, uint32_t depth)
{
    sc_composer *composer = &made->composer;
    sc_stage_prototype *prototype = (sc_stage_prototype *)instance->prototype;
    if (prototype->state == SC_PROTOTYPE_OPEN) {
        sc_report(composer->diagnostics, "cycle",
                  (sc_place){composer->root_stack->root->identifier, instance->index.path},
                  "the instance is left empty: it would contain itself");
        instance->prototype = NULL;
        made->has_cycle = true;
        return (extent){0};
    }
    if (prototype->state == SC_PROTOTYPE_UNSEEN) {
        prototype->state = SC_PROTOTYPE_OPEN;
        extent inside = measure(made, &prototype->prim, depth);
        prototype->prims = inside.prims;
        prototype->height = inside.height;
        prototype->state = SC_PROTOTYPE_MEASURED;
    }
    return (extent){prototype->prims, prototype->height};
}

static extent measure_prim(sc_composition *made, sc_prim *prim, uint32_t depth)
{
    sc_composer *composer = &made->composer;
    uint64_t deepest = composer->context->limits[SCRIM_LIMIT_NESTING];
    extent below = {0};
    if (depth <= deepest)
        below = prim->prototype ? measure_instance(made, prim, depth) : measure(made, prim, depth);
    if (depth + below.height > deepest)
        sc_composer_refuse(composer, SCRIM_LIMIT_NESTING,
                           (sc_place){composer->root_stack->root->identifier, prim->index.path},
                           "instances are nested too deeply");
    return below;
}

static extent measure(sc_composition *made, sc_prim *parent, uint32_t depth)
{
    extent all = {0};
    for (sc_prim *prim = parent->first_child; prim && made->composer.status == SCRIM_OK;
         prim = prim->next_sibling) {
        extent below = measure_prim(made, prim, depth + 1);
        all.prims = SC_MIN(all.prims + below.prims + 1, UINT64_MAX / 4);
        all.height = SC_MAX(all.height, below.height + 1);
    }
    return all;
}

/* On a live stage what the checks report is the root's. */
static extent check(sc_composition *made, sc_prim *prim, uint32_t depth)
{
    sc_composer_hold(&made->composer, made->composer.tracker ? &sc_live(made->root)->holding : NULL);
    extent below = measure_prim(made, prim, depth);
    sc_composer_hold(&made->composer, NULL);
    return below;
}

void sc_composition_check_prototypes(sc_composition *composition)
{
    composition->expanded_count = composition->prototypes.count
                                      ? check(composition, composition->root, 0).prims
                                      : composition->prim_count - 1;
}

void sc_composition_check_prim(sc_composition *composition, sc_prim *prim, uint32_t depth)
{
    check(composition, prim, depth);
}
