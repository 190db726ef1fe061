/* The composed stage: a tree of prims. Reading changes nothing, so many threads may read at once.
 *
 * An instance has no children of its own. It shows those of its prototype, which is composed once, under the
 * path of the first instance. Where a prim is reached through an instance, the path it is seen at therefore
 * differs from `index.path`, and travels beside it as an sc_prim_at. */
#ifndef SC_STAGE_H
#define SC_STAGE_H

#include "asset/assets.h"
#include "compose/index.h"
#include "scrim/stage.h"
#include "stage/clips.h"
#include "stage/definitions.h"
#include "stage/scope.h"

typedef struct scrim_stage sc_stage;
typedef struct sc_prim sc_prim;

enum {
    SC_PRIM_ACTIVE = 1,   /* an inactive prim has no children */
    SC_PRIM_DEFINED = 2,  /* neither it nor an ancestor is a mere `over` */
    SC_PRIM_ABSTRACT = 4, /* it or an ancestor is a `class` */
    SC_PRIM_UNLOADED = 8, /* it has a payload that was left out */
    SC_PRIM_HAS_PAYLOAD = 16,
    SC_PRIM_PROTOTYPE = 32
};

struct sc_prim {
    sc_prim *parent; /* NULL for the root and for a prototype */
    sc_prim *first_child, *next_sibling;
    sc_prim *prototype;              /* set on an instance */
    const sc_definition *definition; /* NULL if it has no type and no API schema */
    const sc_clips *clips;           /* NULL unless it or an ancestor has value clips */
    sc_index index;
    sc_token name, type;
    uint8_t specifier; /* sc_specifier */
    uint8_t flags;     /* inside a prototype, DEFINED and ABSTRACT look no higher than the prototype */
};

/* What an instance's `prototype` points into. */
typedef struct sc_stage_prototype {
    sc_prim prim;
    sc_digest key;
    uint64_t prims;  /* its descendants, with those of the instances among them */
    uint32_t height; /* levels of them */
    enum { SC_PROTOTYPE_UNSEEN, SC_PROTOTYPE_OPEN, SC_PROTOTYPE_MEASURED } state;
} sc_stage_prototype;

typedef struct sc_prim_at {
    const sc_prim *prim; /* NULL if there is none */
    sc_path path;
} sc_prim_at;

/* All that composing makes. Composing again makes a new one, so that a failure changes nothing. */
typedef struct sc_composition {
    sc_composer composer; /* first, so that a composer with a tracker is its composition */
    sc_prim *root;
    SC_VEC(sc_prim *) by_path; /* indexed by `index.path`; prototypes themselves are not in it */
    sc_map prototypes;         /* by instance key */
    struct sc_live_prototype *orphans;
    sc_clip_sets clip_sets;
    size_t prim_count;
    uint64_t expanded_count; /* prims in a walk that goes into every instance; updates leave it alone */
    bool has_cycle;          /* some instance was left empty, as it would contain itself */
    bool emptied;            /* an update failed */
} sc_composition;

enum { SC_OVERLAYS = 2 };

struct scrim_stage {
    scrim_context *context;
    sc_assets *assets;
    sc_layer_set layers;
    sc_clip_files clip_files;
    sc_definitions definitions;

    sc_layer_entry *root_layer;
    /* Strongest first: the caller's variant choices, a live stage's overlays, and the caller's file. */
    sc_layer_entry *session_layers[SC_OVERLAYS + 2];
    size_t session_count;
    sc_layer_entry choices;
    sc_scope scope;
    sc_map muted; /* identifier to 1 or 0 */
    SC_VEC(sc_variant_fallback) fallbacks;

    sc_composition composed;
    sc_prim *root;
    sc_diagnostics diagnostics;
    double open_ms;
    const sc_stage *model;      /* if set, each prototype is composed under the instance that it has there */
    struct sc_updater *updater; /* NULL unless the stage is live */
};

/* A stage with nothing in it yet, or NULL. */
sc_stage *sc_stage_create(scrim_context *context);
void sc_stage_release(sc_stage *stage); /* accepts NULL */
void sc_updater_release(struct sc_updater *updater);

/* Composes the stage, in place of any earlier composition. It fails if no prim is at `required`, nor could be
 * in an unloaded payload. */
SCRIM_NODISCARD scrim_status sc_stage_compose(sc_stage *stage, sc_path required, scrim_error *error);
void sc_stage_warn_of_mask(sc_stage *stage);
void sc_composition_release(sc_composition *composition);

/* Empties any instance that would contain itself, and holds the walk through instances to the nesting limit.
 */
void sc_composition_check_prototypes(sc_composition *composition);

/* The same under one prim, whose path has `depth` elements where it is seen. */
void sc_composition_check_prim(sc_composition *composition, sc_prim *prim, uint32_t depth);

/* It does not look into instances. */
static inline sc_prim *sc_composed_at(const sc_composition *composition, sc_path path)
{
    return path < composition->by_path.count ? composition->by_path.data[path] : NULL;
}

/* Gives each diagnostic its line. One that names only a place on the stage gets the file of the strongest
 * opinion there too. */
void sc_stage_locate(const sc_stage *stage, sc_diagnostics *diagnostics);

static inline const sc_prim *sc_prim_first_child(const sc_prim *prim)
{
    return prim->prototype ? prim->prototype->first_child : prim->first_child;
}

/* Whether the usual walk of a scene takes the prim in, given that it took its parent. */
static inline bool sc_prim_is_shown(const sc_prim *prim)
{
    return (prim->flags & (SC_PRIM_ACTIVE | SC_PRIM_DEFINED | SC_PRIM_ABSTRACT)) ==
           (SC_PRIM_ACTIVE | SC_PRIM_DEFINED);
}

/* Finds prims inside instances too. */
sc_prim_at sc_stage_find(const sc_stage *stage, sc_path path);

/* Steps through the tree, into instances too. Each gives a NULL prim where there is none. */
sc_prim_at sc_stage_first_child(const sc_stage *stage, sc_prim_at at);
sc_prim_at sc_stage_next_sibling(const sc_stage *stage, sc_prim_at at);

/* The next prim in stage order, leaving out the descendants of this one unless `descend` is set. */
sc_prim_at sc_stage_next(const sc_stage *stage, sc_prim_at at, bool descend);

/* A field of the session layer or else the root layer, such as `upAxis`; NULL if neither has it. */
const sc_value *sc_stage_metadata(const sc_stage *stage, sc_token name);

double sc_stage_time_codes_per_second(const sc_stage *stage);

/* Whether the prim's type is that schema or derives from it, such as SC_T_Xformable. */
bool sc_prim_is_a(const sc_prim *prim, sc_token schema);

/* Prims that are alike give the same metadata and attribute values at every time, though not the same
 * targets or path expressions. Most prims that come from one referenced asset are alike, so work on one can
 * serve them all. */
uint64_t sc_prim_likeness(const sc_prim *prim);      /* a hash */
uint64_t sc_prim_opinions_hash(const sc_prim *prim); /* the same, but for its clips */
bool sc_prims_alike(const sc_prim *a, const sc_prim *b);

#endif
