/* Prototypes refer to each other, so the tree as seen through instances must be checked to be a tree at all.
 */
#include "stage/stage.h"

typedef struct extent {
    uint64_t prims;  /* descendants; it stops growing long before it could wrap */
    uint32_t height; /* levels of them */
} extent;

static extent measure(sc_composer *composer, sc_prim *parent, uint32_t depth);

static extent measure_instance(sc_composer *composer, sc_prim *instance, uint32_t depth)
{
    sc_stage_prototype *prototype = (sc_stage_prototype *)instance->prototype;
    if (prototype->state == SC_PROTOTYPE_OPEN) {
        sc_report(composer->diagnostics, "cycle",
                  (sc_place){composer->root_stack->root->identifier, instance->index.path},
                  "the instance is left empty: it would contain itself");
        instance->prototype = NULL;
        return (extent){0};
    }
    if (prototype->state == SC_PROTOTYPE_UNSEEN) {
        prototype->state = SC_PROTOTYPE_OPEN;
        extent inside = measure(composer, &prototype->prim, depth);
        prototype->prims = inside.prims;
        prototype->height = inside.height;
        prototype->state = SC_PROTOTYPE_MEASURED;
    }
    return (extent){prototype->prims, prototype->height};
}

static extent measure(sc_composer *composer, sc_prim *parent, uint32_t depth)
{
    extent all = {0};
    uint64_t deepest = composer->context->limits[SCRIM_LIMIT_NESTING];
    for (sc_prim *prim = parent->first_child; prim && composer->status == SCRIM_OK;
         prim = prim->next_sibling) {
        extent below = {0};
        if (depth < deepest)
            below = prim->prototype ? measure_instance(composer, prim, depth + 1)
                                    : measure(composer, prim, depth + 1);
        if (depth + below.height >= deepest)
            sc_composer_refuse(composer, SCRIM_LIMIT_NESTING,
                               (sc_place){composer->root_stack->root->identifier, prim->index.path},
                               "instances are nested too deeply");
        all.prims = SC_MIN(all.prims + below.prims + 1, UINT64_MAX / 4);
        all.height = SC_MAX(all.height, below.height + 1);
    }
    return all;
}

void sc_composition_check_prototypes(sc_composition *composition, sc_prim *root)
{
    composition->expanded_count = composition->prototypes.count
                                      ? measure(&composition->composer, root, 0).prims
                                      : composition->prim_count - 1;
}
