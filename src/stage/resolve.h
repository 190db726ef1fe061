/* Value resolution: from a prim's opinions to one answer. */
#ifndef SC_RESOLVE_H
#define SC_RESOLVE_H

#include <math.h>

#include "layer/list_op.h"
#include "stage/stage.h"

#define SC_TIME_DEFAULT ((double)NAN)        /* only defaults count */
#define SC_TIME_EARLIEST (-(double)INFINITY) /* each attribute's first sample */

/* One thread's way into a stage. Results borrow from the layers and from `arena`. */
typedef struct sc_reader {
    const sc_stage *stage;
    double time;
    sc_arena *arena;
    sc_diagnostics *diagnostics; /* hears of values that cannot be decoded; may be NULL */
} sc_reader;

typedef enum sc_source_kind {
    SC_SOURCE_NONE,
    SC_SOURCE_FALLBACK, /* the schema's; this and NONE mean "no authored value" */
    SC_SOURCE_DEFAULT,
    SC_SOURCE_SAMPLES,
    SC_SOURCE_SPLINE,
    SC_SOURCE_CLIPS
} sc_source_kind;

/* Where an attribute's value comes from. Finding it decodes no array, though it may read clip files. */
typedef struct sc_source {
    sc_source_kind kind;
    sc_token name;
    const sc_prim *prim;
    const sc_opinion *opinion; /* NULL for a fallback and for clips */
    const sc_layer *layer;     /* for clips of asset paths, the one in force at the reader's time */
    const sc_value *field;
    sc_time_map time; /* from the layer's time to the stage's */
    const sc_clip_use *clips;
    sc_path clip_path; /* the attribute's, in the clips */
    bool layered;      /* an array edit or a path expression, which weaker opinions feed */
    bool blocked;      /* a default of None ended the search */
} sc_source;

/* The answer is the same for every time other than SC_TIME_DEFAULT. */
sc_source sc_attribute_source(const sc_reader *reader, const sc_prim *prim, sc_token name);

/* Sources with equal keys give equal values, so a key can stand for a large array that has not been decoded.
 * Hash or compare it as bytes. */
typedef struct sc_source_key {
    uint64_t words[4];
} sc_source_key;

sc_source_key sc_source_identity(const sc_source *source);

/* The loaded value at the reader's time; false if there is none. It has the type that was authored, which
 * need not be the schema's. */
bool sc_source_value(const sc_reader *reader, const sc_source *source, sc_value *value);

/* Changes each asset path, given with its expression evaluated and with the layer that holds it. */
typedef struct sc_asset_rewriter {
    sc_token (*rewrite)(void *user, const sc_layer *layer, sc_str path);
    void *user;
} sc_asset_rewriter;

/* As sc_source_value(). `assets` may be NULL. */
bool sc_source_rewrite(const sc_reader *reader, const sc_source *source, const sc_asset_rewriter *assets,
                       sc_value *value);

/* The stage times of the samples, increasing; 0 for any other kind of source. */
size_t sc_source_times(const sc_reader *reader, const sc_source *source, const double **times);

/* The two steps above in one. */
bool sc_attribute_get(const sc_reader *reader, const sc_prim *prim, sc_token name, sc_value *value);

/* The text of an asset path that `source` gave, with any expression evaluated. Resolve it at
 * `source->layer->location`. */
sc_str sc_source_asset_path(const sc_reader *reader, const sc_source *source, sc_str authored);

/* The strongest opinion of a field, or else the schema's; NULL if there is none. */
const sc_value *sc_prim_metadata(const sc_prim *prim, sc_token field);
const sc_value *sc_property_metadata(const sc_prim *prim, sc_token name, sc_token field);

/* A field of a prim, or of a property unless that is 0, in the stage's terms. Dictionaries are merged, and
 * list ops come out explicit. For the root it is the stage's metadata. `assets` may be NULL. */
bool sc_compose_metadata(const sc_reader *reader, const sc_prim *prim, sc_token property, sc_token field,
                         const sc_asset_rewriter *assets, sc_value *value);

/* The spec by which one opinion speaks for the prim, or for a property unless that is 0; or NULL. */
const sc_spec *sc_object_spec(const sc_stage *stage, const sc_prim *prim, sc_token property,
                              uint32_t opinion);

/* The strongest authored spec of a property, or NULL. */
const sc_spec *sc_property_spec(const sc_prim *prim, sc_token name);

typedef struct sc_authored {
    const sc_layer *layer;
    const sc_spec *spec;
} sc_authored;

/* The same with its layer; for a property that is 0 or not authored, the spec that gives the prim its type.
 */
sc_authored sc_strongest_spec(const sc_prim *prim, sc_token property);

static inline bool sc_prim_has_property(const sc_prim *prim, sc_token name)
{
    return sc_definition_property(prim->definition, name) || sc_property_spec(prim, name);
}

/* The authored properties in dictionary order, then by `propertyOrder`. Keys are tokens. */
sc_list sc_prim_properties(const sc_reader *reader, const sc_prim *prim);

/* A list-op field such as `apiSchemas`, composed across all opinions. Keys are tokens or integers. */
sc_list sc_prim_list(const sc_reader *reader, const sc_prim *prim, sc_token field);

typedef struct sc_variant_set {
    sc_token name;
    sc_token selection; /* the variant composed, or asked for and not found; 0 if none */
    sc_list choices;    /* keys are tokens, in byte order */
} sc_variant_set;

/* A seeded hash of all that the sets and selections come from. Most references to one asset share it. */
uint64_t sc_variant_likeness(const scrim_context *context, const sc_prim *prim);

/* Returns how many sets the prim has. */
size_t sc_prim_variant_sets(const sc_reader *reader, const sc_prim *prim, const sc_variant_set **sets);

/* A relationship's targets or an attribute's connections. Keys are stage paths; inside an instance, they stay
 * inside the one that `at` is seen through. */
sc_list sc_property_targets(const sc_reader *reader, sc_prim_at at, sc_token name);

/* Takes a path that was composed for the prim to where it is seen through the instances above `at`. */
sc_path sc_path_seen_from(const sc_stage *stage, sc_prim_at at, sc_path target);

#endif
