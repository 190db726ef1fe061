/* Changing live layers in steps that can be taken back exactly, and made again.
 *
 * A step exchanges one thing in a layer with the one that it holds, so it is its own inverse, and holds only
 * what it displaced. All memory is found when a step is first made: rolling back and reapplying cannot fail.
 * Releasing a list frees what it holds, so a layer's memory follows its content and not its history.
 *
 * The lists on one layer form a stack: roll back only the latest applied, and reapply only the latest rolled
 * back. They may be released in any order, but not before every stage that composes the layer has seen their
 * latest effect through sc_stage_update(). Do not use layer/edit.h on a layer once it has had a change. */
#ifndef SC_CHANGE_H
#define SC_CHANGE_H

#include "layer/layer.h"

typedef enum sc_step_kind {
    SC_STEP_FIELD,  /* `name` of the spec at `path` */
    SC_STEP_SAMPLE, /* at `time` of the attribute at `path` */
    SC_STEP_MEMBER, /* a subtree leaves `path` and comes to `to`; either is 0 for outside the layer */
    SC_STEP_CONTENT /* all of the layer */
} sc_step_kind;

typedef struct sc_step {
    sc_layer *layer; /* retained */
    uint8_t kind;    /* sc_step_kind */
    bool bare;       /* it only brings or takes an `over` that says nothing */
    sc_path path, to;
    sc_token name;
    double time;

    /* The side of the exchange that is not in the layer now. */
    sc_spec *spec, *parent;
    uint32_t position;
    sc_value value;
    struct sc_content *content, *other_content;
} sc_step;

/* Start with SC_CHANGES(context). One list may change several layers. */
typedef struct sc_changes {
    scrim_context *context;
    SC_VEC(sc_step) steps;
    bool rolled_back;
} sc_changes;

#define SC_CHANGES(owner) ((sc_changes){.context = (owner)})

/* Each of these changes the layer at once. They fail only for lack of memory, with false or NULL, which
 * sc_check() reports; the list can then still be rolled back. They accept a NULL spec, as an earlier one
 * gives on failure. Values must be loaded, and are copied. The caller has checked that new names are free,
 * that a member suits its parent, and that nesting stays within its limit. */

/* A NULL `value` clears the field. */
bool sc_change_field(sc_changes *changes, sc_layer *layer, sc_spec *spec, sc_token name,
                     const sc_value *value);

/* The same, for a caller that has the spec's path, which is the dearest part to find. */
bool sc_change_field_at(sc_changes *changes, sc_layer *layer, sc_spec *spec, sc_path path, sc_token name,
                        const sc_value *value);

/* A NULL `value` removes the sample, and the field with the last one. `time` is not NaN. */
bool sc_change_sample(sc_changes *changes, sc_layer *layer, sc_spec *attribute, double time,
                      const sc_value *value);

/* Appends a member with no fields. */
sc_spec *sc_change_add(sc_changes *changes, sc_layer *layer, sc_spec *parent, sc_spec_type type,
                       sc_token name);

/* The spec at the absolute path of a prim or variant, made with its ancestors as `over`s where missing. */
sc_spec *sc_change_over(sc_changes *changes, sc_layer *layer, sc_path path);

/* Takes out a spec with all under it. */
bool sc_change_remove(sc_changes *changes, sc_layer *layer, sc_spec *spec);

/* Renames or reparents a spec, though not to under itself. It becomes member number `position`, or the last
 * if there are fewer. For SC_NONE, it keeps its place under the same parent and goes last under another.
 * Paths in fields are left as they are. */
bool sc_change_move(sc_changes *changes, sc_layer *layer, sc_spec *spec, sc_spec *parent, sc_token name,
                    uint32_t position);

/* Gives `layer` the specs and the backing file of `source`, which nothing else uses; `layer` keeps its
 * identifier and location. It takes over the caller's reference to `source`, even on failure. */
bool sc_change_content(sc_changes *changes, sc_layer *layer, sc_layer *source);

/* Each does nothing if the list is in that state already. */
void sc_changes_roll_back(sc_changes *changes);
void sc_changes_reapply(sc_changes *changes);

/* Leaves the layers as they are now, and the list empty. Clearing keeps its room for the next steps. */
void sc_changes_clear(sc_changes *changes);
void sc_changes_release(sc_changes *changes);

#endif
