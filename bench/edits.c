/* The edits of `openusd_baseline --edit`, on the same city. It prints the median microseconds of each.
 *
 * usage: edits CITY stage|document|world
 *
 * `stage` changes the layer and updates the stage, which is what the baseline does. `document` applies typed
 * ops, with undo and without a journal, and `world` also brings the entities up to date. */
#include <stdio.h>
#include <stdlib.h>

#include "base/os.h"
#include "format/format.h"
#include "layer/list_op.h"
#include "scrim/world.h"
#include "stage/live.h"

enum { EDITS = 1000, LONGEST_PATH = 64 };

static const char spawned_asset[] = "./building3.usda";

typedef struct bench {
    scrim_context *context;
    scrim_error error;
    const sc_stage *stage;

    sc_stage *own_stage;
    sc_layer *layer;
    sc_changes changes;
    sc_notice notice;

    scrim_document *document;
    scrim_world *world; /* NULL unless it is projected */
} bench;

static void need(const bench *b, scrim_status status)
{
    if (status == SCRIM_OK)
        return;
    (void)fprintf(stderr, "edits: %s\n", b->error.message);
    exit(1);
}

static void expect(bool held, const char *what)
{
    if (held)
        return;
    (void)fprintf(stderr, "edits: %s\n", what);
    exit(1);
}

static sc_token token(const bench *b, const char *text)
{
    return sc_token_from(b->context, sc_str_from(text));
}

static sc_path parse(const bench *b, const char *path)
{
    return sc_path_parse(b->context, sc_str_from(path));
}

static const char *building(char path[LONGEST_PATH], int i)
{
    (void)snprintf(path, LONGEST_PATH, "/Root/Block%d/Building%d", i / 100, i);
    return path;
}

static const char *other_look(const bench *b, const char *path)
{
    const sc_prim *prim = sc_stage_find(b->stage, parse(b, path)).prim;
    expect(prim, "the scene is not a city of at least 1000 buildings");
    sc_token look = 0;
    for (uint32_t i = 0; i < prim->index.count && !look; i++)
        sc_spec_selection(b->context, prim->index.opinions[i].spec, token(b, "look"), &look);
    return look == token(b, "a") ? "b" : "a";
}

static void set(bench *b, sc_spec *spec, sc_token field, sc_value value)
{
    expect(sc_change_field(&b->changes, b->layer, spec, field, &value), "a change failed");
}

static void update(bench *b)
{
    need(b, sc_stage_update(b->own_stage, &b->changes, 0, &b->notice, &b->error));
    sc_notice_settle(b->context, &b->notice);
    expect(b->notice.resynced.count + b->notice.info.count == 1, "an edit was not noticed once");
    sc_notice_clear(&b->notice);
    sc_changes_clear(&b->changes);
}

static void translate_spec(bench *b, int i)
{
    const sc_spec *prim = sc_layer_find(b->layer, parse(b, building((char[LONGEST_PATH]){0}, i)));
    set(b, sc_spec_find(b->layer, prim, SC_PROPERTIES, token(b, "xformOp:translate")), SC_T_default,
        sc_value_of(SC_TYPE_VEC3D, (double[]){i, 1, 2}));
    update(b);
}

static void switch_spec(bench *b, int i)
{
    char path[LONGEST_PATH];
    sc_variant_selection look = {token(b, "look"), token(b, other_look(b, building(path, i)))};
    set(b, sc_layer_find(b->layer, parse(b, path)), SC_T_variantSelection,
        sc_value_pointing(SC_TYPE_VARIANT_SELECTIONS, &look, 1));
    update(b);
}

static void spawn_spec(bench *b, int i)
{
    char path[LONGEST_PATH];
    (void)snprintf(path, sizeof path, "/Root/Block%d/New%d", i % 100, i);
    sc_reference reference = {token(b, spawned_asset), 0, SC_TIME_IDENTITY, {0}};
    sc_list_op op = {.counts[SC_LIST_PREPENDED] = 1, .items[SC_LIST_PREPENDED] = &reference};
    sc_spec *spec = sc_change_over(&b->changes, b->layer, parse(b, path));
    set(b, spec, SC_T_specifier, sc_value_u32(SC_TYPE_SPECIFIER, SC_SPECIFIER_DEF));
    set(b, spec, SC_T_references, sc_value_pointing(SC_TYPE_REFERENCE_LIST_OP, &op, 1));
    update(b);
}

static void apply(bench *b, scrim_op op)
{
    need(b, scrim_document_apply(
                b->document, &SCRIM_BATCH(.layer = SCRIM_LAYER_ROOT, .ops = &op, .op_count = 1), &b->error));
    expect(!b->world || scrim_world_update(b->world, 0), "the world has work left");
}

static void translate_op(bench *b, int i)
{
    apply(b, SCRIM_OP(.kind = SCRIM_OP_SET_TRANSLATE, .path = building((char[LONGEST_PATH]){0}, i),
                      .vector = {i, 1, 2}));
}

static void switch_op(bench *b, int i)
{
    char path[LONGEST_PATH];
    const char *look = other_look(b, building(path, i));
    apply(b, SCRIM_OP(.kind = SCRIM_OP_SET_VARIANT_SELECTION, .path = path, .name = "look", .text = look));
}

static void spawn_op(bench *b, int i)
{
    char parent[LONGEST_PATH], name[LONGEST_PATH];
    (void)snprintf(parent, sizeof parent, "/Root/Block%d", i % 100);
    (void)snprintf(name, sizeof name, "New%d", i);
    apply(b, SCRIM_OP(.kind = SCRIM_OP_ADD_PRIM, .path = parent, .name = name, .text = spawned_asset));
}

static void median(bench *b, const char *name, void (*edit)(bench *b, int i))
{
    double times[EDITS];
    for (int i = 0; i < EDITS; i++) {
        double start = sc_os_milliseconds();
        edit(b, i);
        times[i] = sc_os_milliseconds() - start;
    }
    sc_sort(times, EDITS, sizeof *times, sc_double_order, NULL);
    printf("%s %.2f\n", name, times[EDITS / 2] * 1000);
}

static void open_stage(bench *b, const char *file)
{
    sc_live_options options = {0};
    sc_token root;
    need(b, sc_assets_create(b->context, NULL, file, &options.assets, &root, &b->error));
    need(b, sc_layer_open(b->context, options.assets, root, &b->layer, &b->error));
    options.root = b->layer;
    need(b, sc_stage_open_live(&options, &b->own_stage, &b->error));
    b->stage = b->own_stage;
    b->changes = SC_CHANGES(b->context);
}

static void open_document(bench *b, const char *file)
{
    scrim_registry *registry;
    need(b, scrim_registry_create(b->context, NULL, &registry, &b->error));
    need(b, scrim_document_open(registry, file, 0, &b->document, &b->error));
    b->stage = scrim_document_stage(b->document);
}

static void project(bench *b)
{
    scrim_projection *mount;
    need(b, scrim_world_create(b->context, NULL, &b->world, &b->error));
    need(b, scrim_world_project(b->world, b->document, NULL, &mount, &b->error));
    scrim_world_update(b->world, 0);
}

int main(int argc, char **argv)
{
    const char *mode = argc == 3 ? argv[2] : "";
    bool projects = strcmp(mode, "world") == 0, ops = projects || strcmp(mode, "document") == 0;
    if (!ops && strcmp(mode, "stage") != 0) {
        (void)fputs("usage: edits CITY stage|document|world\n", stderr);
        return 2;
    }
    static bench b; /* it is never released, as the baseline's stage is not */
    expect((b.context = scrim_context_create(NULL)), "out of memory");
    (ops ? open_document : open_stage)(&b, argv[1]);
    if (projects)
        project(&b);
    median(&b, "translate", ops ? translate_op : translate_spec);
    median(&b, "variant", ops ? switch_op : switch_spec);
    median(&b, "spawn", ops ? spawn_op : spawn_spec);
    const char *last = "/Root/Block99/New999/Part7";
    expect(sc_stage_find(b.stage, parse(&b, last)).prim, "a spawned building is empty");
    expect(!projects || scrim_projection_find(scrim_world_mount(b.world), last),
           "a spawned building has no entities");
    return 0;
}
