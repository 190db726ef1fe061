/* What the extraction API promises whatever the scene: threads, streaming, limits, failure and the report. */
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "support/scene.h"

/* A little of everything. */
static const char medley[] =
    "def Material \"M\" {\n"
    "  token outputs:surface.connect = </M/S.outputs:surface>\n"
    "  def Shader \"S\" {\n"
    "    uniform token info:id = \"UsdPreviewSurface\"\n"
    "    color3f inputs:diffuseColor.connect = </M/T.outputs:rgb>\n"
    "    float inputs:metallic.connect = </M/X.outputs:r>\n"
    "    token outputs:surface\n"
    "  }\n"
    "  def Shader \"T\" {\n"
    "    uniform token info:id = \"UsdUVTexture\"\n"
    "    asset inputs:file = @rgb.png@\n"
    "    float3 outputs:rgb\n"
    "  }\n"
    "  def Shader \"X\" {\n"
    "    uniform token info:id = \"UsdUVTexture\"\n"
    "    asset inputs:file = @absent.png@\n"
    "    float outputs:r\n"
    "  }\n"
    "}\n"
    "class \"Part\" {\n"
    "  def Capsule \"C\" {}\n"
    "}\n"
    "def Xform \"A\" (apiSchemas = [\"CollectionAPI:x\", \"CollectionAPI:e\"]\n"
    "               references = </Part>; instanceable = true) {\n"
    "  rel collection:x:includes = </A>\n"
    "  uniform pathExpression collection:e:membershipExpression = \"//C{kind:group} - %:x\"\n"
    "  rel material:binding:collection:e = [</A.collection:e>, </M>]\n"
    "  rel material:binding:collection:x = [</A.collection:x>, </A.to>]\n"
    "  rel to = </M>\n"
    "  color3f[] primvars:displayColor = [(1, 0, 0)]\n"
    "}\n"
    "def Mesh \"Two\" {\n"
    "  point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]\n"
    "  int[] faceVertexCounts = [3, 3]\n"
    "  int[] faceVertexIndices = [0, 1, 2, 2, 1, 0]\n"
    "  float2[] primvars:map = [(0, 0)]\n"
    "  color3f[] primvars:displayColor = [(1, 0, 0), (0, 1, 0)] (interpolation = \"uniform\")\n"
    "  double3 xformOp:translate = (1, 0, 0)\n"
    "  uniform token[] xformOpOrder = [\"xformOp:translate\"]\n"
    "  def GeomSubset \"S\" {\n"
    "    uniform token familyName = \"materialBind\"\n"
    "    int[] indices = [1]\n"
    "    rel material:binding = </M>\n"
    "  }\n"
    "}\n"
    "def PointInstancer \"I\" {\n"
    "  rel prototypes = </I/P>\n"
    "  int[] protoIndices = [0, 0, 0]\n"
    "  int64[] invisibleIds = [2]\n"
    "  point3f[] positions = [(0, 0, 0), (1, 0, 0), (2, 0, 0)]\n"
    "  float3[] scales = [(1, 1, 1), (-1, 1, 1), (1, 1, 1)]\n"
    "  def Xform \"P\" {\n"
    "    double3 xformOp:translate = (0, 1, 0)\n"
    "    uniform token[] xformOpOrder = [\"xformOp:translate\"]\n"
    "    def Cone \"C\" {\n"
    "      double3 xformOp:translate = (0, 1, 0)\n"
    "      uniform token[] xformOpOrder = [\"xformOp:translate\"]\n"
    "    }\n"
    "  }\n"
    "}\n";

/* Enough meshes and instances, some faulty, for many jobs. The caller frees it. */
static char *crowd(void)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fputs(medley, out);
    for (int i = 0; i < 600; i++)
        fprintf(out,
                PRIM("Mesh", "M%d",
                     "point3f[] points = [(0, 0, 0), (%d, 0, 0), (0, 1, 0)]\n"
                     "int[] faceVertexCounts = [3]\nint[] faceVertexIndices = [0, 1, %d]"),
                i, 1 + i % 400, i % 50 ? 2 : 3);
    fputs("def PointInstancer \"Many\" {\nrel prototypes = [</M1>, </I>]\nint[] protoIndices = [", out);
    for (int i = 0; i < 20000; i++)
        fprintf(out, "%d, ", i % 2);
    fputs("]\npoint3f[] positions = [", out);
    for (int i = 0; i < 20000; i++)
        fprintf(out, "(%d, 0, 0), ", i);
    fputs("]\n}", out);
    fclose(out);
    return text;
}

static void assert_same_bytes(scrim_bytes a, scrim_bytes b)
{
    assert_int_equal(a.size, b.size);
    assert_true(memcmp(a.data, b.data, a.size) == 0);
}

static void output_is_the_same_at_any_thread_count(void **state)
{
    char *usda = crowd();
    test_scene *s = test_scene_load(*state, usda);
    assert_int_equal(s->shape_count, 2 + 2 * 10000);
    for (uint32_t threads = 1; threads < 8; threads += 3) {
        scrim_context *context = scrim_context_create(&SCRIM_CONTEXT_OPTIONS(.threads = threads));
        scrim_extraction *other;
        assert_int_equal(test_extract(context, usda, NULL, &other, NULL), SCRIM_OK);
        assert_same_bytes(scrim_extraction_commands(other), scrim_extraction_commands(s->extraction));
        assert_same_bytes(scrim_extraction_data(other), scrim_extraction_data(s->extraction));
        for (size_t i = 0; i < test_warning_count(s); i++)
            assert_string_equal(scrim_extraction_diagnostic(other, i)->path,
                                scrim_extraction_diagnostic(s->extraction, i)->path);
        scrim_extraction_release(other);
        scrim_context_release(context);
    }
    free(usda);
}

static void a_scene_of_many_nodes_is_measured_while_it_is_packed(void **state)
{
    char *usda;
    size_t size;
    FILE *out = open_memstream(&usda, &size);
    fputs("(metersPerUnit = 1)\n", out);
    for (int i = 0; i < 10000; i++)
        fprintf(out,
                "def Cube \"C%d\" {\ndouble3 xformOp:translate = (%d, 0, 0)\n"
                "uniform token[] xformOpOrder = [\"xformOp:translate\"]\n}\n",
                i, i);
    fclose(out);
    const scrim_extract_statistics *statistics =
        scrim_extraction_statistics(test_scene_load(*state, usda)->extraction);
    assert_true(statistics->bounds_min[0] == -1 && statistics->bounds_max[0] == 10000);
    free(usda);
}

static bool write_to_file(void *file, const void *data, size_t size)
{
    return fwrite(data, 1, size, file) == size;
}

static void streamed_data_equals_kept_data(void **state)
{
    char *usda = crowd(), *streamed;
    size_t size;
    test_scene *s = test_scene_load(*state, usda);
    FILE *out = open_memstream(&streamed, &size);
    scrim_extraction *other;
    assert_int_equal(test_extract(s->context, usda,
                                  &SCRIM_EXTRACT_OPTIONS(.data_writer = {write_to_file, out}), &other, NULL),
                     SCRIM_OK);
    fclose(out);
    assert_same_bytes((scrim_bytes){streamed, size}, scrim_extraction_data(s->extraction));
    assert_int_equal(scrim_extraction_data(other).size, 0);
    assert_int_equal(scrim_extraction_statistics(other)->data_bytes, size);
    scrim_extraction_release(other);
    free(streamed);
    free(usda);
}

static void assert_fails(scrim_context *context, const scrim_extract_options *options, scrim_status status,
                         const char *message)
{
    scrim_extraction *extraction;
    scrim_error error;
    assert_int_equal(test_extract(context, medley, options, &extraction, &error), status);
    assert_null(extraction);
    assert_contains(error.message, message);
}

static void a_writer_that_refuses_fails_the_extraction(void **state)
{
    assert_fails(((test_scene *)*state)->context, &SCRIM_EXTRACT_OPTIONS(.data_writer = {test_refuse}),
                 SCRIM_ERROR_IO, "written");
}

static void limits_are_exact(void **state)
{
    test_scene *s = test_scene_load(*state, medley);
    uint64_t bytes = scrim_extraction_data(s->extraction).size;
    scrim_context_set_limit(s->context, SCRIM_LIMIT_INSTANCES, 2);
    scrim_context_set_limit(s->context, SCRIM_LIMIT_OUTPUT_BYTES, bytes);
    test_scene_load(s, medley);
    scrim_context_set_limit(s->context, SCRIM_LIMIT_OUTPUT_BYTES, bytes - 1);
    assert_fails(s->context, NULL, SCRIM_ERROR_LIMIT, "output-bytes");
    scrim_context_set_limit(s->context, SCRIM_LIMIT_INSTANCES, 1);
    assert_fails(s->context, NULL, SCRIM_ERROR_LIMIT, "point instances");
}

typedef struct watcher {
    scrim_context *context;
    const char *activity;
} watcher;

static void cancel_during(void *user, const char *activity, uint64_t done, uint64_t total)
{
    const watcher *w = user;
    if (strcmp(activity, w->activity) == 0 && done <= total)
        scrim_context_cancel(w->context, true);
}

static void each_step_reports_progress_and_can_be_cancelled(void **state)
{
    static const char *const activities[] = {"Reading images", "Building meshes", "Placing instances"};
    for (size_t i = 0; i < SC_COUNT(activities); i++) {
        watcher w = {.activity = activities[i]};
        w.context = scrim_context_create(&SCRIM_CONTEXT_OPTIONS(.progress = {cancel_during, &w}));
        assert_fails(w.context, NULL, SCRIM_ERROR_CANCELLED, "");
        scrim_context_release(w.context);
    }
}

static scrim_status extract_and_report(scrim_context *context, const void *usda)
{
    scrim_extraction *extraction;
    SC_TRY(test_extract(context, usda, NULL, &extraction, NULL));
    scrim_status status = scrim_extraction_write_report(extraction, sc_discarding_writer(), NULL);
    scrim_extraction_release(extraction);
    return status;
}

static void extraction_fails_cleanly_at_every_allocation(void **state)
{
    test_every_allocation(extract_and_report, medley);
}

static void the_report_has_what_clients_expect(void **state)
{
    test_scene *s = test_scene_load(*state, medley);
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    assert_int_equal(scrim_extraction_write_report(s->extraction, (scrim_writer){write_to_file, out}, NULL),
                     SCRIM_OK);
    fclose(out);
    json_t *report = json_loads(text, 0, NULL);
    const char *missing, *code, *path;
    int shapes, instances, materials, bytes;
    assert_int_equal(json_unpack_ex(report, NULL, JSON_VALIDATE_ONLY,
                                    "{s:i, s:{s:F, s:F, s:F, s:F, s:F, s:F}, s:{s:i, s:i, s:i, s:i, s:i}}",
                                    "version", "timings", "totalMs", "stageOpenMs", "stageReadMs",
                                    "preparationMs", "packingMs", "heapCopyMs", "statistics", "nodes",
                                    "meshes", "vertices", "triangles", "commandBytes"),
                     0);
    assert_int_equal(json_unpack(report, "{s:{s:i, s:i, s:i, s:i}, s:[s!], s:[{s:s, s:s}!]}", "statistics",
                                 "analyticPrimitives", &shapes, "instances", &instances, "materials",
                                 &materials, "dataBytes", &bytes, "missingAssets", &missing, "warnings",
                                 "code", &code, "path", &path),
                     0);
    assert_true(shapes == 2 && instances == 2 && materials == 1);
    assert_int_equal(bytes, scrim_extraction_data(s->extraction).size);
    assert_string_equal(missing, "absent.png");
    assert_string_equal(code, "missing-asset");
    assert_string_equal(path, "/M/X");
    const json_t *warning = json_array_get(json_object_get(report, "warnings"), 0);
    assert_true(json_integer_value(json_object_get(warning, "line")) > 1);
    assert_true(json_string_length(json_object_get(warning, "mend")) > 0);
    json_decref(report);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(output_is_the_same_at_any_thread_count),
        SCENE_TEST(a_scene_of_many_nodes_is_measured_while_it_is_packed),
        SCENE_TEST(streamed_data_equals_kept_data),
        SCENE_TEST(a_writer_that_refuses_fails_the_extraction),
        SCENE_TEST(limits_are_exact),
        SCENE_TEST(each_step_reports_progress_and_can_be_cancelled),
        SCENE_TEST(extraction_fails_cleanly_at_every_allocation),
        SCENE_TEST(the_report_has_what_clients_expect),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
