/* What a stage has that never reaches the scene's meshes and materials, and the report of all that is lost.
 */
#include "grid/usd/exporter.h"
#include "scene/description.h"
#include "schema/read.h"
#include "scrim/prim.h"

enum { REPORT_VERSION = 1 };

/* Whether a query found anything. Releases it. */
static bool found(scrim_status status, scrim_value **value, size_t least)
{
    bool any = status == SCRIM_OK && (*value)->count >= least;
    scrim_value_release(*value);
    return any;
}

static void report_samples(sc_grid_exporter *x, scrim_prim shader)
{
    scrim_value *names, *times;
    if (scrim_prim_properties(shader, &names, NULL) != SCRIM_OK)
        return;
    for (size_t i = 0; i < names->count; i++) {
        const char *name = ((const char *const *)names->data)[i];
        if (found(scrim_prim_times(shader, name, &times, NULL), &times, 2))
            sc_warn(&x->diagnostics, SC_GRID_LOST, sc_place_at(shader.id), "%s is held at one time", name);
    }
    scrim_value_release(names);
}

static void report_shader(sc_grid_exporter *x, sc_prim_at at, sc_arena *scratch)
{
    static const struct {
        const char *name;
        float usual;
        const char *fate;
    } inputs[] = {{"inputs:clearcoat", 0, "is left out"},
                  {"inputs:displacement", 0, "is left out"},
                  {"inputs:ior", 1.5F, "is always 1.5 on a grid"},
                  {"inputs:useSpecularWorkflow", 0, "is approximated with metalness"}};
    sc_reader reader = {x->stage, x->time, scratch, NULL};
    scrim_prim shader = {x->stage, at.path};
    report_samples(x, shader);
    sc_token id = sc_read_uniform_token(&reader, at.prim, sc_token_from(x->context, SC_STR("info:id")));
    if (!strstr(sc_token_text(x->context, id), "UsdPreviewSurface"))
        return;
    for (size_t i = 0; i < SC_COUNT(inputs); i++) {
        scrim_value *sources;
        sc_token name = sc_token_from(x->context, sc_str_from(inputs[i].name));
        if (sc_nearest_float(sc_read_number(&reader, at.prim, name, inputs[i].usual)) != inputs[i].usual ||
            found(scrim_prim_targets(shader, inputs[i].name, &sources, NULL), &sources, 1))
            sc_warn(&x->diagnostics, SC_GRID_LOST, sc_place_at(at.path), "%s %s", inputs[i].name,
                    inputs[i].fate);
    }
}

static void report_features(sc_grid_exporter *x)
{
    static const struct {
        uint32_t kind;
        const char *what;
    } kinds[] = {{SC_FEATURE_CAMERA, "cameras"},
                 {SC_FEATURE_LIGHT, "lights"},
                 {SC_FEATURE_BODY, "rigid bodies"},
                 {SC_FEATURE_COLLIDER, "colliders"},
                 {SC_FEATURE_JOINT, "joints"}};
    for (size_t i = 0; i < SC_COUNT(kinds); i++) {
        const sc_feature *first = x->scene.description->first[kinds[i].kind];
        if (first)
            sc_warn(&x->diagnostics, SC_GRID_LOST, sc_place_at(first->path), "%s, such as this, are left out",
                    kinds[i].what);
    }
}

void sc_grid_report_stage_losses(sc_grid_exporter *x)
{
    if (x->scene.tracks.count)
        sc_warn(&x->diagnostics, SC_GRID_LOST, (sc_place){0}, "animation is left out");
    report_features(x);
    sc_arena scratch = SC_ARENA(x->context);
    sc_token shader = sc_token_from(x->context, SC_STR("Shader"));
    sc_map seen = {0}; /* instances share their prims */
    sc_prim_at at = sc_stage_find(x->stage, SC_PATH_ROOT);
    while ((at = sc_stage_next(x->stage, at, true)).prim && !sc_stopped(x->context, x->mark)) {
        sc_map_value *visits = sc_prim_is_shown(at.prim) && sc_prim_is_a(at.prim, shader)
                                   ? sc_map_insert(x->context, &seen, (uintptr_t)at.prim)
                                   : NULL;
        if (visits && !visits->number++)
            report_shader(x, at, &scratch);
        sc_arena_reset(&scratch);
    }
    sc_map_release(x->context, &seen);
    sc_arena_release(&scratch);
}

/* It names no file, so that it is the same wherever the stage lies. */
void sc_grid_write_report(sc_grid_exporter *x)
{
    sc_text text;
    sc_text_init(&text, x->context);
    sc_json json = SC_JSON_INDENTED(&text);
    sc_json_begin_object(&json);
    sc_json_int(sc_json_key(&json, "version"), REPORT_VERSION);
    sc_json_begin_array(sc_json_key(&json, "warnings"));
    const scrim_diagnostic *item;
    for (size_t i = 0; (item = scrim_grid_folder_diagnostic(x->folder, i)); i++) {
        sc_json_begin_object(&json);
        sc_json_string(sc_json_key(&json, "code"), item->code);
        sc_json_string(sc_json_key(&json, "path"), item->path);
        sc_json_string(sc_json_key(&json, "message"), item->message);
        sc_json_end_object(&json);
    }
    sc_json_end_array(&json);
    sc_json_end_object(&json);
    sc_text_add_char(&text, '\n');
    sc_grid_finish_file(x, "report.json", &text);
}
