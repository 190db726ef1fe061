/* What the parts of the check room share.
 *
 * A finding belongs to the spec that holds the faulty opinion, so a fault in an asset is reported once
 * however often the asset is used. Work on large arrays is likewise done once for each distinct source. */
#ifndef SC_CHECKER_H
#define SC_CHECKER_H

#include "base/hash.h"
#include "check/check.h"
#include "schema/read.h"

/* A layer that the stage names but did not compose. */
typedef struct sc_pending_layer {
    sc_token file;
    bool in_use;
} sc_pending_layer;

typedef struct sc_checker {
    scrim_context *context;
    const sc_stage *stage;
    sc_findings *findings;
    unsigned mark;

    sc_prim_at at;         /* the prim in hand */
    sc_arena lasting;      /* reset for each prim */
    sc_reader reader;      /* its arena is reset for each time */
    sc_diagnostics heard;  /* from the reader, until sc_checker_absorb() */
    sc_diagnostics placed; /* those that name a file, whose lines are found all at once */
    bool one_time;         /* the caller chose the time */
    bool at_sample;        /* the reader's time is that of one sample among several */
    bool found_bad_value;  /* in the sweep of a layer, which knows its spec as a reader does not */
    uint64_t faults;       /* met so far, repeats included */

    sc_map memory;    /* see sc_checker_recall() */
    sc_map namesakes; /* a name to the first prim that has it; filled when first needed */
    SC_VEC(sc_pending_layer) more_layers;
    size_t comparisons; /* of names, so far */
} sc_checker;

/* Where a fault is authored, and where on the stage it shows. `path` may be 0. */
typedef struct sc_blame {
    const sc_layer *layer;
    const sc_spec *spec;
    sc_path path;
} sc_blame;

typedef struct sc_fault {
    const char *code;
    scrim_severity severity;
    const char *mend; /* NULL for the usual one */
} sc_fault;

#define SC_ERROR(code, mend) ((sc_fault){code, SCRIM_SEVERITY_ERROR, mend})
#define SC_WARNING(code, mend) ((sc_fault){code, SCRIM_SEVERITY_WARNING, mend})

/* findings.c */

typedef enum sc_topic {
    SC_TOPIC_FINDING,
    SC_TOPIC_PROTOTYPE,
    SC_TOPIC_LIKENESS,
    SC_TOPIC_TEST,
    SC_TOPIC_FAMILY,
    SC_TOPIC_TARGETS,
    SC_TOPIC_ASSET_PATH,
    SC_TOPIC_TYPE,
    SC_TOPIC_BROKEN_ARC,
    SC_TOPIC_FILE,
    SC_TOPIC_LAYER
} sc_topic;

/* A number kept about `subject`, 0 at first. The pointer lasts until the next call. NULL on failure. */
uint64_t *sc_checker_recall(sc_checker *c, sc_topic topic, uint64_t subject);
bool sc_checker_is_new(sc_checker *c, sc_topic topic, uint64_t subject);

/* The opinion that gives an attribute of the prim in hand its value, or else the strongest; for 0, the prim.
 */
sc_blame sc_checker_blame(const sc_checker *c, sc_token property);

/* These give NULL for a repeat. The finding can be changed until the next one is added. */
sc_finding *sc_checker_add(sc_checker *c, scrim_diagnostic about, const char *spec);
SC_PRINTF(4, 5)
sc_finding *sc_checker_report(sc_checker *c, sc_fault fault, sc_blame blame, const char *format, ...);

/* Makes the mend "Did you mean X?". Does nothing if the finding is NULL or the guess is empty. */
void sc_checker_suggest(sc_checker *c, sc_finding *finding, const char *opener, const char *guess,
                        const char *closer);

/* Turns what the reader heard into findings. Those that name no file are blamed on the prim in hand. */
void sc_checker_absorb(sc_checker *c, scrim_severity severity);

/* For a layer that could not be read, whether or not it was found. */
void sc_checker_add_unreadable(sc_checker *c, sc_token file, const scrim_error *cause,
                               scrim_severity severity);

static inline const char *sc_checker_text(const sc_checker *c, sc_token token)
{
    return sc_token_text(c->context, token);
}

/* times.c */

/* A test of the prim in hand, which reads only those attributes and what `variety` stands for. */
typedef struct sc_test {
    void (*run)(sc_checker *c, const struct sc_test *test);
    const sc_token *attributes; /* 0 stands for none */
    size_t count;
    uint64_t variety;
} sc_test;

/* Runs it at each time at which an attribute has a sample, up to the first fault. Returns whether it passed.
 */
bool sc_checker_run(sc_checker *c, const sc_test *test);

uint64_t sc_checker_hash_source(const sc_checker *c, uint64_t hash, const sc_prim *prim, sc_token attribute);

/* near.c: guessing what a misspelt name was meant to be. */

/* Start it with the first two fields. */
typedef struct sc_guess {
    sc_checker *checker;
    sc_str wrong;
    sc_token best; /* 0 while nothing is near */
    size_t distance;
} sc_guess;

/* False once the check has spent all that it may on guessing. */
bool sc_guess_consider(sc_guess *guess, sc_token candidate);

sc_token sc_guess_property(sc_checker *c, const sc_prim *prim, sc_str wrong);

/* These give "" where they have no guess. */
const char *sc_guess_stage_path(sc_checker *c, sc_path wrong);
const char *sc_guess_layer_path(sc_checker *c, const sc_layer *layer, sc_path wrong);
const char *sc_guess_asset_path(sc_checker *c, const sc_layer *author, sc_str wrong);

/* The checks themselves. All but the first three are of the prim in hand. */

void sc_check_composition(sc_checker *c);
void sc_check_dependencies(sc_checker *c); /* after all prims, to know which opinions are in use */

void sc_check_simulation(sc_checker *c);

void sc_check_declarations(sc_checker *c);
void sc_check_asset_attribute(sc_checker *c, sc_token name);
void sc_check_targets(sc_checker *c, const sc_spec *strongest);
void sc_check_transform(sc_checker *c);
void sc_check_geometry(sc_checker *c);
void sc_check_primvars(sc_checker *c);
void sc_check_subsets(sc_checker *c);

/* Whether a mask, an unloaded payload or an arc that is reported already may hide part of the prim at that
 * path. */
bool sc_checker_leaves_out(sc_checker *c, sc_path prim);

/* arrays.c. Each reports the first faulty element of an attribute, and returns whether there is none. */

bool sc_check_finite(sc_checker *c, sc_fault fault, sc_token attribute, const sc_value *value);
bool sc_check_indices(sc_checker *c, sc_fault fault, sc_token attribute, sc_ints indices, size_t limit,
                      const char *things);

static inline sc_value sc_checker_value(const sc_checker *c, sc_token attribute)
{
    return sc_read_value(&c->reader, c->at.prim, attribute);
}

static inline sc_ints sc_checker_ints(const sc_checker *c, sc_token attribute)
{
    sc_value value = sc_checker_value(c, attribute);
    return sc_value_ints(&value, c->reader.arena);
}

#endif
