/* Changing a layer in steps that can be taken back.
 *
 * An edit may add one tree of specs, and change the fields of one spec that was there before. Neither
 * overwrites anything, so giving up only puts pointers back. Sorted arrays are changed in place instead, so
 * that filling one is not quadratic: that is prepared as a splice, which happens only once nothing can fail.
 */
#ifndef SC_EDIT_H
#define SC_EDIT_H

#include "layer/layer.h"
#include "layer/list_op.h"

/* Start with sc_edit_begin(), and always end with sc_edit_end(). */
typedef struct sc_edit {
    sc_layer *layer;
    unsigned mark;
    sc_spec *added;
    sc_spec *changed;
    const sc_field *old_fields;
    uint32_t old_field_count;

    struct sc_sample_store *samples; /* gets `value` at `time` */
    sc_value *dictionary;            /* gets `value` under `key`, or loses `key` if `value` has no type */
    double time;
    sc_token key;
    sc_value value;
} sc_edit;

sc_edit sc_edit_begin(sc_layer *layer);

/* Keeps the edit if `status` is SCRIM_OK and no allocation has failed; otherwise takes it back. Returns the
 * outcome. */
SCRIM_NODISCARD scrim_status sc_edit_end(sc_edit *edit, scrim_status status, scrim_error *error);

/* These accept a NULL spec, as an earlier step gives on failure. Values must live as long as the layer. */

sc_spec *sc_edit_add(sc_edit *edit, sc_spec *parent, sc_spec_type type, sc_token name);

/* A value with no type removes the field. */
void sc_edit_set(sc_edit *edit, sc_spec *spec, sc_token field, sc_value value);

/* Adds an item at the end of a field that is a vector. */
void sc_edit_append(sc_edit *edit, sc_spec *spec, sc_token field, sc_type type, const void *item);

/* Adds an item at the end of a list op's explicit or prepended items, unless it is among them. */
void sc_edit_add_to_list(sc_edit *edit, sc_spec *spec, sc_token field, sc_type type, const void *item);

/* An edit may have one of these two, as its last step. */
void sc_edit_set_sample(sc_edit *edit, sc_spec *attribute, double time, sc_value value);
void sc_edit_set_entry(sc_edit *edit, sc_spec *spec, sc_token field, const sc_token *keys, size_t key_count,
                       sc_value value);

#endif
