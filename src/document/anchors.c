#include "document/anchors.h"

#include "asset/address.h"
#include "base/error.h"
#include "document/patch.h"
#include "format/format.h"
#include "format/usdz/rewrite.h"

static sc_str text_of(const sc_anchoring *a, sc_token token)
{
    return sc_token_str(a->document->context, token);
}

static sc_token restate(const sc_anchoring *a, sc_str path)
{
    return sc_assets_restate(a->document->stage->assets, a->from, path, a->to, NULL);
}

static bool is_anchored(sc_str path)
{
    return sc_str_starts(path, SC_STR("./")) || sc_str_starts(path, SC_STR("../"));
}

static bool is_relative(sc_str path)
{
    return !sc_address_is_absolute(path) && !sc_address_scheme(path).size;
}

static bool reaches(const sc_anchoring *a, sc_str path, sc_token file)
{
    return sc_assets_resolve(a->assets, a->to, path, NULL) == file;
}

/* The `twin://` address of a file, or 0. */
static sc_token twin_address(const sc_anchoring *a, sc_token file)
{
    const scrim_twin *twin = sc_twin_holding(a->document->registry, file);
    if (!twin)
        return 0;
    sc_text out;
    sc_text_init(&out, a->document->context);
    sc_text_format(&out, "twin://%s%s", twin->name, text_of(a, file).data + strlen(twin->folder));
    return sc_text_finish_token(&out);
}

/* No relative path leads out of a Twin, but another Twin's address does. */
static sc_token path_to(const sc_anchoring *a, sc_str path, sc_token file, bool *strands)
{
    if (reaches(a, path, file))
        return 0;
    sc_token relative = restate(a, path);
    if (reaches(a, text_of(a, relative), file))
        return relative;
    sc_token address = twin_address(a, file);
    *strands = !address || !reaches(a, text_of(a, address), file);
    return *strands ? relative : address;
}

/* A string that starts with `./` or `../` gets the way back to the old folder in front. What any other
 * expression gives is known only on a stage. */
static sc_token restate_expression(const sc_anchoring *a, sc_str expression, bool *strands)
{
    scrim_context *context = a->document->context;
    bool is_string = sc_str_starts(expression, SC_STR("`\"")) || sc_str_starts(expression, SC_STR("`'"));
    sc_str path = is_string ? sc_str_slice(expression, 2, expression.size) : SC_STR("");
    sc_str probe = text_of(a, restate(a, SC_STR("./_")));
    *strands = !is_anchored(path) || !sc_str_ends(probe, SC_STR("/_")) || strpbrk(probe.data, "\"'`$\\");
    if (*strands)
        return 0;
    sc_token head = sc_token_join(context, sc_str_slice(expression, 0, 2), sc_address_folder(probe));
    head = sc_token_join(context, text_of(a, head), SC_STR("/"));
    return sc_token_join(context, text_of(a, head),
                         sc_str_slice(path, path.data[1] == '/' ? 2 : 0, path.size));
}

static sc_token new_path(const sc_anchoring *a, const sc_asset_use *use, bool *strands)
{
    if (use->path.data[0] == '`')
        return restate_expression(a, use->path, strands);
    sc_token file = sc_assets_resolve(a->document->stage->assets, a->from, use->path, NULL);
    /* What stands in for a file of another machine is a guess, and must not replace its path. */
    if (file && sc_address_is_absolute(use->path) &&
        file != sc_assets_anchor(a->document->stage->assets, a->from, use->path)) {
        *strands = !reaches(a, use->path, file);
        return 0;
    }
    if (file)
        return path_to(a, use->path, file, strands);
    if (!is_relative(use->path))
        return 0;
    /* A template names no one file, and would be taken for a missing one that a search path may supply. */
    if (use->clip_set)
        return restate(a, text_of(a, sc_token_join(a->document->context, SC_STR("./"), use->path)));
    return restate(a, use->path);
}

typedef struct changed_field {
    const sc_spec *spec;
    sc_token name;
} changed_field;

/* The rewriting of one layer. */
typedef struct rewriting {
    sc_anchoring *anchoring;
    bool is_live; /* it is the document's, and not a patch */
    SC_VEC(changed_field) fields;
} rewriting;

static void note_field(rewriting *r, const sc_asset_use *use)
{
    changed_field last = r->fields.count ? r->fields.data[r->fields.count - 1] : (changed_field){0};
    if (last.spec != use->spec || last.name != use->field)
        (void)SC_PUSH(r->anchoring->document->context, &r->fields, (changed_field){use->spec, use->field});
}

static sc_token map_path(void *user, const sc_asset_use *use)
{
    rewriting *r = user;
    sc_anchoring *a = r->anchoring;
    bool strands = false;
    sc_token path = new_path(a, use, &strands);
    if (strands && r->is_live && !use->is_label && !a->stranded)
        a->stranded = sc_token_from(a->document->context, use->path);
    if (!path || sc_str_equal(text_of(a, path), use->path))
        return 0;
    a->restated++;
    if (r->is_live)
        note_field(r, use);
    return path;
}

static scrim_status restate_layer(sc_anchoring *a, sc_layer *layer, scrim_error *error)
{
    scrim_context *context = layer->context;
    rewriting r = {a, .is_live = true};
    sc_layer *copy;
    scrim_status status = sc_layer_rewrite(layer, map_path, &r, &copy, error);
    for (size_t i = 0; status == SCRIM_OK && i < r.fields.count; i++) {
        changed_field field = r.fields.data[i];
        const sc_spec *copied = sc_layer_find(copy, sc_spec_path(context, field.spec));
        if (!copied || !sc_change_field(&a->document->working, layer, (sc_spec *)field.spec, field.name,
                                        sc_spec_field(copied, field.name)))
            status = SCRIM_ERROR_MEMORY;
    }
    sc_layer_release(copy);
    SC_VEC_FREE(context, &r.fields);
    return status;
}

/* A patch is a list of lines, and then a layer. */
static scrim_status restate_patch(sc_anchoring *a, sc_str patch, sc_kept *kept, scrim_error *error)
{
    scrim_context *context = a->document->context;
    const char *start = strstr(patch.data, "\n#");
    size_t list = start ? (size_t)(start - patch.data) + 1 : patch.size;
    sc_layer *excerpt, *copy;
    SC_TRY(sc_layer_from_bytes(context, sc_token_from(context, SC_STR("patch")),
                               sc_str_slice(patch, list, patch.size), &excerpt, error));
    sc_text out;
    sc_text_init(&out, context);
    sc_text_add(&out, sc_str_slice(patch, 0, list));
    scrim_status status =
        sc_layer_rewrite(excerpt, map_path, &(rewriting){a, .is_live = false}, &copy, error);
    if (status == SCRIM_OK)
        status = sc_usda_write(copy, sc_text_writer(&out), error);
    if (status == SCRIM_OK && !sc_keep(context, kept, sc_text_str(&out)))
        status = SCRIM_ERROR_MEMORY;
    sc_text_release(&out);
    sc_layer_release(copy);
    sc_layer_release(excerpt);
    return status;
}

/* The patch of the side of a step that its layer is on now, unless the journal has given it `known`. */
static scrim_status restate_side(sc_anchoring *a, const sc_history_step *step, sc_kept known, sc_kept *kept,
                                 scrim_error *error)
{
    if (known.data)
        return restate_patch(a, sc_kept_str(known), kept, error);
    sc_text patch;
    sc_text_init(&patch, a->document->context);
    scrim_status status = sc_patch_write(&step->changes, a->document->layers[step->layer], &patch, error);
    if (status == SCRIM_OK)
        status = restate_patch(a, sc_text_str(&patch), kept, error);
    sc_text_release(&patch);
    return status;
}

/* Takes the layers back or forth through the steps from the present outwards, and then home again. A step
 * that has only patches need not be taken, since all beyond it have theirs. */
static scrim_status restate_steps(sc_anchoring *a, bool back, scrim_error *error)
{
    const sc_history *history = &a->document->history;
    size_t count = back ? history->next - history->first : history->steps.count - history->next, taken = 0;
    scrim_status status = SCRIM_OK;
    for (; status == SCRIM_OK && taken < count; taken++) {
        size_t at = back ? history->next - 1 - taken : history->next + taken;
        sc_history_step *step = &history->steps.data[at];
        sc_step_patches *made = &a->history.data[at - history->first];
        for (int side = 0; side < 2; side++) {
            bool forward = back == !side;
            if (side && step->has_changes)
                sc_history_turn_over(step);
            if (status == SCRIM_OK)
                status = restate_side(a, step, forward ? step->forward : step->inverse,
                                      forward ? &made->forward : &made->inverse, error);
        }
    }
    while (taken--) {
        sc_history_step *step =
            &history->steps.data[back ? history->next - 1 - taken : history->next + taken];
        if (step->has_changes)
            sc_history_turn_over(step);
    }
    return status;
}

static scrim_status restate_all(sc_anchoring *a, scrim_error *error)
{
    sc_document *document = a->document;
    for (size_t i = document->history.first; i < document->history.steps.count; i++)
        if (!SC_PUSH(document->context, &a->history, (sc_step_patches){0}))
            return SCRIM_ERROR_MEMORY;
    SC_TRY(restate_steps(a, true, error));
    SC_TRY(restate_steps(a, false, error));
    for (int layer = SCRIM_LAYER_ROOT; layer < SC_EDIT_LAYERS; layer++)
        SC_TRY(restate_layer(a, document->layers[layer], error));
    return SCRIM_OK;
}

static void locate_layers(sc_document *document, sc_token location)
{
    for (int layer = SCRIM_LAYER_ROOT; layer < SC_EDIT_LAYERS; layer++)
        document->layers[layer]->location = location;
}

scrim_status sc_anchoring_begin(sc_anchoring *a, sc_document *document, sc_token to, scrim_error *error)
{
    unsigned mark = sc_mark(document->context);
    *a = (sc_anchoring){document, document->layers[SCRIM_LAYER_ROOT]->location, .to = to};
    SC_TRY(sc_registry_assets(document->registry, to, &a->assets, error));
    SC_TRY(sc_check(document->context, mark, restate_all(a, error), error));
    locate_layers(document, to);
    return sc_stages_update(document, &document->working, 0, error);
}

static void take_history(sc_anchoring *a)
{
    sc_history *history = &a->document->history;
    for (size_t i = 0; i < a->history.count; i++) {
        sc_history_step *step = &history->steps.data[history->first + i];
        sc_step_patches before = {step->forward, step->inverse};
        step->forward = a->history.data[i].forward;
        step->inverse = a->history.data[i].inverse;
        a->history.data[i] = before;
        sc_changes_release(&step->changes);
        step->changes = SC_CHANGES(a->document->context);
        step->has_changes = false;
    }
}

static void warn_of_stranded(const sc_anchoring *a)
{
    scrim_error cause;
    sc_fail(&cause, SCRIM_ERROR_NOT_FOUND, "%s: @%s@ may not reach its file from this folder",
            text_of(a, a->to).data, text_of(a, a->stranded).data);
    sc_document_warn(a->document, &cause);
}

void sc_anchoring_end(sc_anchoring *a, bool keep)
{
    sc_document *document = a->document;
    if (!document)
        return;
    if (!keep) {
        sc_changes_roll_back(&document->working);
        locate_layers(document, a->from);
        scrim_status followed = sc_stages_update(document, &document->working, 0, NULL);
        (void)followed;
    } else if (a->restated) {
        take_history(a);
        document->generation++;
        sc_sync_break(document);
    }
    if (keep && a->stranded)
        warn_of_stranded(a);
    sc_changes_clear(&document->working);
    for (size_t i = 0; i < a->history.count; i++) {
        sc_kept_release(document->context, &a->history.data[i].forward);
        sc_kept_release(document->context, &a->history.data[i].inverse);
    }
    SC_VEC_FREE(document->context, &a->history);
    sc_assets_release(a->assets);
}
