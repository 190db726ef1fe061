#include "support/random_ops.h"

#include <stdio.h>

#include "document/document.h"
#include "support/files.h"

#define PICK(d, ...)        \
    ((const char *const[]){ \
        __VA_ARGS__})[below(d, sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))]

typedef struct dice {
    uint64_t *seed;
    const sc_stage *stage;
    sc_arena *arena;
} dice;

/* OpenUSD reads these too, and wants a line break before the brace that closes a body. */
static const char scene[] =
    "def Xform \"A\" (inherits = </Kind>) {\n"
    "  float3 xformOp:translate = (1, 2, 3)\n"
    "  uniform token[] xformOpOrder = [\"xformOp:translate\"]\n"
    "  def Cube \"B\" {\n double size.timeSamples = {1: 2, 2: 3}\n prepend rel link = </A>\n}\n"
    "  def \"C\" (prepend references = @./part.usda@ (offset = 1)) {}\n"
    "}\n"
    "def \"B\" (instanceable = true; references = @./part.usda@) {}\n"
    "def \"C\" (instanceable = true; references = @./part.usda@) {}\n"
    "def \"D\" (payload = @./load.usda@; variants = {string v = \"x\"\n}; variantSets = \"v\") {\n"
    "  variantSet \"v\" = {\n"
    "    \"x\" { def Sphere \"A\" { rel link = </A/B>\n}\n}\n"
    "    \"y\" (references = @./part.usda@) { def Cone \"D\" {}\n}\n"
    "  }\n"
    "}\n"
    "class \"Kind\" {\n custom int count = 1\n def Sphere \"D\" {}\n}\n";

static const char part[] = "#usda 1.0\n(\ndefaultPrim = \"A\"\n)\n"
                           "def Xform \"A\" (variants = {string v = \"x\"\n}; variantSets = \"v\") {\n"
                           "  def Cube \"A\" { rel link = </A/B>\n}\n"
                           "  variantSet \"v\" = {\n\"x\" { def Sphere \"B\" {}\n}\n\"y\" { def Cylinder "
                           "\"B\" { def \"C\" {}\n}\n}\n}\n"
                           "}\n";

void test_write_random_scene(uint64_t *seed)
{
    char text[sizeof scene + 200];
    snprintf(text, sizeof text, "#usda 1.0\n(\nsubLayers = [@./under.usda@ (scale = 2)]\n%s\n)\n%s",
             test_random(seed) % 2 ? "metersPerUnit = 1" : "upAxis = \"Z\"\ntimeCodesPerSecond = 48", scene);
    test_save("scene.usda", text);
    test_save("part.usda", part);
    test_save("under.usda",
              "#usda 1.0\nover \"A\" { def Sphere \"A\" { double radius.timeSamples = {1: 4}\n}\n}\n");
    test_save("load.usda", "#usda 1.0\n(\ndefaultPrim = \"L\"\n)\n"
                           "def \"L\" { def \"C\" (references = @./part.usda@) {}\n}\n");
}

static size_t below(const dice *d, size_t count)
{
    return (size_t)(test_random(d->seed) % count);
}

SC_PRINTF(2, 3) static const char *format(const dice *d, const char *pattern, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(text, sizeof text, pattern, arguments);
    va_end(arguments);
    return sc_arena_str(d->arena, sc_str_from(text)).data;
}

static const char *name(const dice *d)
{
    return PICK(d, "A", "B", "C", "D");
}

/* A walk down from the root, of at least `least` steps if it can take them. */
static const char *prim(const dice *d, size_t least)
{
    sc_prim_at at = sc_stage_find(d->stage, SC_PATH_ROOT);
    for (size_t steps = least + below(d, 3); steps; steps--) {
        sc_prim_at child = sc_stage_first_child(d->stage, at);
        for (size_t seen = 1; child.prim; child = sc_stage_next_sibling(d->stage, child))
            at = below(d, seen++) ? at : child;
    }
    return sc_path_text(d->stage->context, at.path);
}

static const char *child_of(const dice *d, const char *parent)
{
    return format(d, "%s/%s", parent[1] ? parent : "", name(d));
}

static void set_items(const dice *d, scrim_op *op, const char *first, const char *second)
{
    op->items = sc_arena_copy(d->arena, (const void *)(const char *[]){first, second}, 2, sizeof first);
    op->item_count = below(d, 3);
}

static void set_value(const dice *d, scrim_op *op)
{
    static const char *const kinds[][3] = {{"size", "double", "%d.5"},
                                           {"radius", "double", "0.%d"},
                                           {"count", "int", "%d"},
                                           {"note", "string", "\"it's \\n%d\""},
                                           {"tag", "token", "\"t%d\""},
                                           {"spots", "point3f[]", "[(1, %d, 0.1), (2, 3, 4)]"},
                                           {"primvars:displayColor", "color3f[]", "[(0.%d, 0, 1)]"},
                                           {"xformOp:translate", "double3", "(%d, 1, 2)"}};
    const char *const *kind = kinds[below(d, op->kind == SCRIM_OP_REMOVE_TIME_SAMPLE ? 1 : SC_COUNT(kinds))];
    const char *digit = strstr(kind[2], "%d");
    op->name = kind[0];
    op->type_name = kind[1];
    op->text = below(d, 12) ? format(d, "%.*s%zu%s", (int)(digit - kind[2]), kind[2], below(d, 9), digit + 2)
                            : PICK(d, "None", "None", "(");
    op->time = (double)below(d, 3);
}

static void fill(const dice *d, scrim_op *op)
{
    const char *asset = PICK(d, "./part.usda", "./load.usda", "@./part.usda@</A/B>", "./absent.usda");
    for (size_t i = 0; i < 3; i++) {
        op->vector[i] = (double)below(d, 2000) / 10 - 100;
        op->rotation[i] = (double)below(d, 4) * 45;
    }
    op->name = name(d);
    switch (op->kind) {
    case SCRIM_OP_REPLACE_SOURCE:
        op->text = format(d, "#usda 1.0\n%s", below(d, 2) ? scene : "over \"A\" { def Cube \"D\" {}\n}");
        break;
    case SCRIM_OP_ADD_PRIM:
        op->path = prim(d, 0);
        op->type_name = PICK(d, NULL, "Xform", "Cube", "Sphere", "SphereLight", "Camera");
        op->text = PICK(d, NULL, NULL, asset, asset, "</Kind>");
        break;
    case SCRIM_OP_MOVE_PRIM:
        op->text = child_of(d, prim(d, 0));
        break;
    case SCRIM_OP_SET_ATTRIBUTE:
    case SCRIM_OP_SET_TIME_SAMPLE:
    case SCRIM_OP_REMOVE_TIME_SAMPLE:
        set_value(d, op);
        break;
    case SCRIM_OP_SET_RELATIONSHIP:
    case SCRIM_OP_SET_CONNECTION:
        op->name = op->kind == SCRIM_OP_SET_CONNECTION ? "inputs:force" : PICK(d, "link", "material:binding");
        op->type_name = "float";
        set_items(d, op, prim(d, 1), format(d, "%s.size", prim(d, 1)));
        break;
    case SCRIM_OP_SET_API_SCHEMAS:
        set_items(d, op, PICK(d, "PhysicsMassAPI", "CollectionAPI:all"), "MaterialBindingAPI");
        break;
    case SCRIM_OP_SET_VARIANT_SELECTION:
        op->name = "v";
        op->text = PICK(d, "x", "y", "y", "");
        break;
    case SCRIM_OP_SET_PAYLOAD:
        set_items(d, op, asset, "./load.usda");
        break;
    default:
        op->text = asset;
        op->active = below(d, 3);
        op->joint = (scrim_attach_joint)below(d, 3);
        op->axis = (scrim_axis)below(d, 3);
    }
}

scrim_batch test_random_batch(uint64_t *seed, const scrim_document *document, sc_arena *arena)
{
    dice d = {.stage = document->stage, .arena = arena};
    d.seed = seed;
    size_t count = below(&d, 4) ? 1 : 2 + below(&d, 2), layer = below(&d, 8);
    scrim_op *ops = SC_ARRAY(arena, scrim_op, count);
    for (size_t i = 0; i < count; i++) {
        scrim_op_kind kind = (scrim_op_kind)(SCRIM_OP_ADD_PRIM + below(&d, SCRIM_OP_DETACH_COMPONENT - 1));
        ops[i] = SCRIM_OP(.kind = below(&d, 100) ? kind : SCRIM_OP_REPLACE_SOURCE, .path = prim(&d, 1));
        if (!below(&d, 10))
            ops[i].path = child_of(&d, i && ops[i - 1].path ? ops[i - 1].path : ops[i].path);
        fill(&d, &ops[i]);
    }
    return SCRIM_BATCH(.layer = layer < 4   ? SCRIM_LAYER_ROOT
                                : layer < 7 ? SCRIM_LAYER_RUNTIME
                                            : SCRIM_LAYER_VIEW,
                       .ops = ops, .op_count = count);
}

size_t test_random_edit(uint64_t *seed, scrim_document *document)
{
    uint64_t before = document->generation, choice = test_random(seed) % 10;
    sc_arena arena = SC_ARENA(document->context);
    scrim_batch batch = test_random_batch(seed, document, &arena);
    scrim_error error;
    scrim_status status = choice == 0   ? scrim_document_redo(document, NULL, &error)
                          : choice <= 2 ? scrim_document_undo(document, NULL, &error)
                                        : scrim_document_apply(document, &batch, &error);
    sc_arena_release(&arena);
    if (status != SCRIM_OK && status != SCRIM_ERROR_ARGUMENT && status != SCRIM_ERROR_NOT_FOUND &&
        status != SCRIM_ERROR_FORMAT)
        fail_msg("%s", error.message);
    assert_int_equal(status == SCRIM_OK, document->generation > before);
    return (size_t)(document->generation - before);
}
