/* What a path is to a document: its own prim, or one that it can only override. */
#include "base/error.h"
#include "document/editor.h"

/* Whether some opinion of the prim comes through a reference or a payload. */
static bool is_referenced(const sc_prim *prim)
{
    for (uint32_t i = 0; prim && i < prim->index.count; i++) {
        const sc_graph_node *nodes = prim->index.graph->nodes;
        for (uint32_t node = prim->index.opinions[i].node; node != SC_NONE; node = nodes[node].parent)
            if (nodes[node].site.arc == SC_ARC_REFERENCE || nodes[node].site.arc == SC_ARC_PAYLOAD)
                return true;
    }
    return false;
}

/* The outermost referenced prim at or above the path, or 0. */
static sc_path instance_holding(const sc_stage *stage, sc_path path)
{
    sc_path outermost = 0;
    for (; path; path = sc_path_parent(stage->context, path))
        if (is_referenced(sc_stage_find(stage, path).prim))
            outermost = path;
    return outermost;
}

scrim_status sc_editor_check_scope(sc_editor *e, const scrim_op *op, sc_path path)
{
    if (e->scope == SCRIM_PROPOSAL_SOURCE_ASSET && e->target != SCRIM_LAYER_ROOT)
        return sc_editor_refuse(e, "a proposal for the source asset must edit @root@");
    if (!path && e->scope != SCRIM_PROPOSAL_SOURCE_ASSET)
        return sc_editor_refuse(e, "only a proposal for the source asset may replace specs wholesale");
    const sc_prim *prim;
    SC_TRY(sc_editor_find(e, path, &prim));
    sc_path instance = instance_holding(e->document->stage, path);
    if (e->scope != SCRIM_PROPOSAL_INSTANCE_OVERRIDE) {
        bool own = prim ? !is_referenced(prim) : sc_document_authors(e->document, path);
        if (!instance || instance == path || own)
            return SCRIM_OK;
        return sc_editor_refuse(e,
                                "%s belongs to what %s references, which only an instance override may edit",
                                sc_path_text(e->context, path), sc_path_text(e->context, instance));
    }
    if (op->kind == SCRIM_OP_REMOVE_PRIM || op->kind == SCRIM_OP_MOVE_PRIM)
        return sc_editor_refuse(e, "an instance override cannot remove or move prims");
    if (!instance)
        return sc_editor_refuse(e, "%s is no part of a referenced instance", sc_path_text(e->context, path));
    if (e->instance && e->instance != instance)
        return sc_editor_refuse(e, "the proposal already overrides %s, and may not override another instance",
                                sc_path_text(e->context, e->instance));
    e->instance = instance;
    return SCRIM_OK;
}

static bool is_edit_layer(scrim_edit_layer layer)
{
    return layer >= SCRIM_LAYER_ROOT && layer <= SCRIM_LAYER_VIEW;
}

scrim_status scrim_document_resolve(const scrim_document *document, scrim_edit_layer layer, const char *path,
                                    scrim_edit_scope *scope, scrim_error *error)
{
    if (!document || !scope || !is_edit_layer(layer))
        return sc_fail(error, SCRIM_ERROR_ARGUMENT,
                       "resolving a target needs a document, a result, and @root@, @runtime@ or @view@");
    scrim_context *context = document->context;
    unsigned mark = sc_mark(context);
    sc_path prim;
    SC_TRY(sc_check(context, mark, sc_parse_prim_path(context, path, true, &prim, error), error));
    const sc_spec *spec = sc_layer_find(document->layers[layer], prim);
    const sc_value *specifier = spec ? sc_spec_typed_field(spec, SC_T_specifier, SC_TYPE_SPECIFIER) : NULL;
    if (prim == SC_PATH_ROOT || (specifier && specifier->u32 != SC_SPECIFIER_OVER))
        *scope = SCRIM_SCOPE_LOCAL;
    else if (sc_document_authors(document, prim) || sc_stage_find(document->stage, prim).prim)
        *scope = SCRIM_SCOPE_OVERRIDE_ONLY;
    else
        *scope = SCRIM_SCOPE_MISSING;
    return sc_check(context, mark, SCRIM_OK, error);
}

const char *scrim_document_authored_child(const scrim_document *document, scrim_edit_layer layer,
                                          const char *path, size_t index)
{
    sc_path prim;
    if (!document || !is_edit_layer(layer) ||
        sc_parse_prim_path(document->context, path, true, &prim, NULL) != SCRIM_OK)
        return NULL;
    const sc_spec *spec = sc_layer_find(document->layers[layer], prim);
    sc_spec_list children = spec ? sc_spec_members(spec, SC_CHILDREN) : (sc_spec_list){0};
    return index < children.count ? sc_token_text(document->context, children.items[index]->name) : NULL;
}
