/* The tree of a flattened layer. Each prototype becomes a root `over` that its instances refer to. */
#include "stage/flatten.h"

static sc_path unused_root_path(sc_flattener *f)
{
    for (;;) {
        sc_text name;
        sc_text_init(&name, f->context);
        sc_text_format(&name, "Flattened_Prototype_%u", (unsigned)++f->last_number);
        sc_path path = sc_path_child(f->context, SC_PATH_ROOT, sc_text_finish_token(&name));
        if (!path || !sc_stage_find(f->stage, path).prim)
            return path;
    }
}

/* Prototypes are numbered, and queued to be written, as they are met. */
static sc_path prototype_path(sc_flattener *f, const sc_prim *prototype)
{
    sc_map_value *known = sc_map_insert(f->context, &f->prototype_paths, (uintptr_t)prototype);
    if (known && !known->number && SC_PUSH(f->context, &f->prototypes, prototype))
        known->number = unused_root_path(f);
    return known ? (sc_path)known->number : 0;
}

/* The prototype that holds the instance which this one was composed from, or NULL. */
static const sc_prim *enclosing(const sc_flattener *f, const sc_prim *prototype)
{
    const sc_prim *prim = sc_stage_find(f->stage, prototype->index.path).prim;
    while (prim && !(prim->flags & SC_PRIM_PROTOTYPE))
        prim = prim->parent;
    return prim;
}

sc_path sc_flatten_path(sc_flattener *f, sc_path path)
{
    for (const sc_prim *prototype = f->prototype; prototype; prototype = enclosing(f, prototype))
        if (sc_path_has_prefix(f->context, path, prototype->index.path))
            return sc_path_replace_prefix(f->context, path, prototype->index.path,
                                          prototype_path(f, prototype));
    return path;
}

static void add_descendants(sc_flattener *f, const sc_prim *top, sc_spec *parent)
{
    const sc_prim *prim = top->first_child;
    while (prim && !sc_stopped(f->context, f->mark)) {
        sc_spec *spec =
            prim->flags & SC_PRIM_ACTIVE ? sc_spec_add(f->layer, parent, SC_SPEC_PRIM, prim->name) : NULL;
        if (spec) {
            sc_flatten_prim_fields(f, prim, prim->prototype ? prototype_path(f, prim->prototype) : 0, spec);
            sc_flatten_properties(f, prim, spec);
        }
        if (spec && prim->first_child) {
            parent = spec;
            prim = prim->first_child;
            continue;
        }
        for (; !prim->next_sibling && prim->parent != top; prim = prim->parent)
            parent = parent->parent;
        prim = prim->next_sibling;
    }
}

static void add_all(sc_flattener *f)
{
    sc_spec *root = &f->layer->root;
    sc_flatten_prim_fields(f, f->stage->root, 0, root);
    add_descendants(f, f->stage->root, root);
    for (size_t i = 0; i < f->prototypes.count && !sc_stopped(f->context, f->mark); i++) {
        f->prototype = f->prototypes.data[i];
        sc_spec *spec = sc_spec_add(f->layer, root, SC_SPEC_PRIM,
                                    sc_path_name(f->context, prototype_path(f, f->prototype)));
        if (spec) {
            sc_flatten_prim_fields(f, NULL, 0, spec);
            add_descendants(f, f->prototype, spec);
        }
    }
    sc_flat_borrow_layers(f->layer, f->stage);
}

/* A tree in memory has no absolute paths, so there the layer stands beside the root layer's file by default.
 */
static sc_token home_for(const sc_stage *stage, const char *output)
{
    sc_str root =
        sc_token_str(stage->context, sc_assets_absolute(stage->assets, stage->root_layer->identifier));
    if (output)
        return sc_assets_absolute(stage->assets, sc_assets_anchor(stage->assets, 0, sc_str_from(output)));
    return root.data[0] == '/' ? 0
                               : sc_token_from(stage->context, (sc_str){root.data, strcspn(root.data, "[")});
}

static sc_token restate(void *flattener, const sc_layer *author, sc_str path)
{
    const sc_flattener *f = flattener;
    return sc_assets_restate(f->stage->assets, author->location, path, f->home, f->reader.diagnostics);
}

scrim_status sc_stage_flatten(const sc_stage *stage, const char *output, sc_diagnostics *diagnostics,
                              sc_layer **layer, scrim_error *error)
{
    scrim_context *context = stage->context;
    sc_flattener f = {
        .stage = stage, .context = context, .mark = sc_mark(context), .scratch = SC_ARENA(context)};
    f.home = home_for(stage, output);
    f.assets = (sc_asset_rewriter){restate, &f};
    f.layer = sc_layer_create(context, stage->root_layer->identifier);
    if (f.layer && sc_flat_borrow_begin(f.layer)) {
        f.layer->location = f.home ? f.home : stage->root_layer->layer->location;
        f.reader = (sc_reader){stage, 0, &f.layer->arena, diagnostics};
        add_all(&f);
    }
    sc_arena_release(&f.scratch);
    SC_VEC_FREE(context, &f.fields);
    SC_VEC_FREE(context, &f.prototypes);
    sc_map_release(context, &f.field_names);
    sc_map_release(context, &f.prototype_paths);
    scrim_status status = sc_check(context, f.mark, sc_first_loss(diagnostics, error), error);
    if (status != SCRIM_OK)
        sc_layer_release(f.layer);
    *layer = status == SCRIM_OK ? f.layer : NULL;
    return status;
}
