/* Turning ops into changes to one layer. An op checks what it needs, then makes its changes; a lack of memory
 * among those is left for the batch to find, which rolls everything back. */
#ifndef SC_EDITOR_H
#define SC_EDITOR_H

#include "document/document.h"

typedef struct sc_editor {
    sc_document *document;
    scrim_context *context;
    scrim_edit_layer target;
    sc_layer *layer;
    sc_changes *changes;
    size_t seen; /* how many of the changes the stage has been shown */
    sc_arena *scratch;
    scrim_error *error;

    scrim_proposal_scope scope; /* or 0 */
    sc_path instance;           /* the one that an instance override is over, once an op has shown it */
    bool leans_on_view;         /* a replica, which has no view layer, might treat these ops differently */
} sc_editor;

/* editor.c */

/* Checks and makes one op. The ordinary ops that it comes to are added to the registry's `ops`. */
SCRIM_NODISCARD scrim_status sc_editor_run(sc_editor *e, const scrim_op *op);

SC_PRINTF(2, 3) SCRIM_NODISCARD scrim_status sc_editor_refuse(const sc_editor *e, const char *format, ...);

/* An absolute path to a prim, or "/" if that is allowed. */
SCRIM_NODISCARD scrim_status sc_parse_prim_path(scrim_context *context, const char *text, bool root_too,
                                                sc_path *path, scrim_error *error);

/* The prim, or NULL, once the stage has caught up. */
SCRIM_NODISCARD scrim_status sc_editor_find(sc_editor *e, sc_path path, const sc_prim **prim);

bool sc_document_authors(const sc_document *document, sc_path path);

/* Whether a layer of the document or the stage has the prim. */
SCRIM_NODISCARD scrim_status sc_editor_exists(sc_editor *e, sc_path path, bool *exists);

/* Fails unless the prim exists and opinions on it count. */
SCRIM_NODISCARD scrim_status sc_editor_require(sc_editor *e, sc_path path);

/* Fails unless a subtree of that height fits under the nesting limit at `path`. */
SCRIM_NODISCARD scrim_status sc_editor_check_depth(const sc_editor *e, sc_path path, uint32_t height);

SCRIM_NODISCARD scrim_status sc_editor_units(sc_editor *e, sc_units *units);

void sc_editor_set(sc_editor *e, sc_spec *spec, sc_token field, sc_value value);

/* Sets a list op, less any item that one of its parts repeats. */
void sc_editor_set_list(sc_editor *e, sc_spec *spec, sc_token field, sc_type type, sc_list_op list);

static inline sc_list_op sc_explicit_list(const void *items, size_t count)
{
    return (sc_list_op){.is_explicit = true, .counts = {(uint32_t)count}, .items = {items}};
}

/* The ops, each given the op's `path`. */
typedef scrim_status sc_op_function(sc_editor *e, const scrim_op *op, sc_path path);

/* ops_prim.c */
sc_op_function sc_op_add_prim, sc_op_remove_prim, sc_op_set_api_schemas, sc_op_set_variant_selection,
    sc_op_set_payload, sc_op_set_active;

/* A plain asset path, or as USDA writes an arc: `@asset@`, `@asset@</Prim>` or `</Prim>`. False if neither.
 */
bool sc_arc_from_text(scrim_context *context, const char *text, sc_reference *arc);

/* The path of the child that the op names. */
SCRIM_NODISCARD scrim_status sc_editor_child(const sc_editor *e, const scrim_op *op, sc_path parent,
                                             sc_path *child);

/* The prim's spec in the edited layer, or a refusal that says why there is none. */
SCRIM_NODISCARD scrim_status sc_editor_own_prim(sc_editor *e, sc_path path, sc_spec **spec);

/* ops_move.c */
sc_op_function sc_op_move_prim;

/* ops_property.c */
sc_op_function sc_op_set_transform, sc_op_set_value, sc_op_remove_time_sample, sc_op_set_targets;

/* ops_attach.c */
sc_op_function sc_op_attach, sc_op_detach;

/* read_ahead.c: gives the stage the layers that the batch's arcs will need, read in parallel. */
SCRIM_NODISCARD scrim_status sc_editor_read_ahead(const sc_editor *e, const scrim_batch *batch);

/* scope.c: fails if the op lies outside the editor's scope. `path` is 0 for one on the whole layer. */
sc_op_function sc_editor_check_scope;

#endif
