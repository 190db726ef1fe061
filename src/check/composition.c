/* What composing found, with a guess at each name that was not there; and the root layer's own settings. */
#include "asset/address.h"
#include "check/checker.h"

static const sc_layer *layer_named(const sc_checker *c, sc_token identifier)
{
    const sc_map_value *found = sc_map_find(&c->stage->layers.entries, identifier);
    return found && found->pointer ? ((const sc_layer_entry *)found->pointer)->layer : NULL;
}

static void improve_mend(sc_checker *c, sc_finding *finding)
{
    const scrim_diagnostic *about = &finding->about;
    const sc_layer *author = layer_named(c, sc_token_find(c->context, sc_str_from(about->file)));
    if (!author)
        return;
    if (strcmp(about->code, "missing-asset") == 0) {
        sc_str asset = sc_quoted(about->message, '@', '@');
        if (sc_address_scheme(asset).size)
            finding->about.mend = "Keep a copy in a folder, and name it with --scheme name=DIR.";
        sc_checker_suggest(c, finding, "@", sc_guess_asset_path(c, author, asset), "@");
    } else if (strcmp(about->code, "missing-prim") == 0) {
        const sc_layer *target =
            layer_named(c, sc_token_find(c->context, sc_quoted(about->message, '@', '@')));
        sc_path wrong = sc_path_parse(c->context, sc_quoted(about->message, '<', '>'));
        sc_checker_suggest(c, finding, "<", target ? sc_guess_layer_path(c, target, wrong) : "", ">");
    }
}

static void check_default_prim(sc_checker *c, const sc_layer *root)
{
    sc_str name = sc_value_str(c->context, sc_spec_field(&root->root, SC_T_defaultPrim));
    sc_path path = sc_path_absolute(c->context, sc_path_parse(c->context, name), SC_PATH_ROOT);
    if (!name.size || (path && sc_stage_find(c->stage, path).prim) || sc_checker_leaves_out(c, path))
        return;
    sc_finding *finding = sc_checker_report(
        c, SC_WARNING("bad-default-prim", "Name a root prim of this file."), (sc_blame){root, NULL, 0},
        "defaultPrim is \"%s\", but there is no such prim", name.data);
    const char *guess = path ? sc_guess_stage_path(c, path) : "";
    sc_checker_suggest(c, finding, "\"", guess + (*guess == '/'), "\"");
}

static void check_units(sc_checker *c, const sc_layer *root)
{
    sc_token up = sc_value_token(c->context, sc_spec_field(&root->root, SC_T_upAxis));
    if (up && up != SC_T_Y && up != SC_T_Z)
        sc_checker_report(c, SC_WARNING("bad-units", "Set upAxis to \"Y\" or \"Z\"."),
                          (sc_blame){root, NULL, 0}, "upAxis is \"%s\"", sc_checker_text(c, up));
    if (!(sc_value_number(sc_spec_field(&root->root, SC_T_framesPerSecond), 24) > 0))
        sc_checker_report(c, SC_ERROR("bad-rate", NULL), (sc_blame){root, NULL, 0},
                          "framesPerSecond is ignored: it must be above zero");
    double metres = sc_value_number(sc_spec_field(&root->root, SC_T_metersPerUnit), 1);
    if (!(metres > 0 && isfinite(metres)))
        sc_checker_report(c, SC_WARNING("bad-units", NULL), (sc_blame){root, NULL, 0},
                          "metersPerUnit is not a positive number");
}

/* What such an arc should have brought is missing, and is not reported a second time. */
static void note_broken_arc(sc_checker *c, const scrim_diagnostic *item)
{
    const sc_layer *layer = layer_named(c, sc_token_find(c->context, sc_str_from(item->file)));
    const sc_spec *spec =
        layer ? sc_layer_find(layer, sc_path_parse(c->context, sc_str_from(item->path))) : NULL;
    uint64_t *broken = spec ? sc_checker_recall(c, SC_TOPIC_BROKEN_ARC, (uintptr_t)spec) : NULL;
    if (broken)
        *broken |= item->severity == SCRIM_SEVERITY_ERROR;
}

void sc_check_composition(sc_checker *c)
{
    const sc_stage *stage = c->stage;
    for (size_t i = 0; i < stage->diagnostics.items.count; i++) {
        const scrim_diagnostic *item = &stage->diagnostics.items.data[i];
        note_broken_arc(c, item);
        /* The fault of a layer that cannot be read is its own, not that of each arc to it. */
        sc_finding *finding =
            strcmp(item->code, "bad-layer") == 0 ? NULL : sc_checker_add(c, *item, item->path);
        if (finding)
            improve_mend(c, finding);
    }
    for (size_t i = 0; i < stage->layers.all.count; i++) {
        const sc_layer_entry *entry = stage->layers.all.data[i];
        const sc_map_value *muted = sc_map_find(&stage->muted, entry->identifier);
        if (entry->error && !(muted && muted->number))
            sc_checker_add_unreadable(c, entry->identifier, entry->error, SCRIM_SEVERITY_ERROR);
    }
    check_default_prim(c, stage->root_layer->layer);
    check_units(c, stage->root_layer->layer);
}
