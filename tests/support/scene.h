/* Extracts a stage through the public API, and reads the two buffers back as a Babylon client would. Whatever
 * a client rejects fails the test. */
#ifndef TEST_SCENE_H
#define TEST_SCENE_H

#include "base/math.h"
#include "protocol/records.h"
#include "scrim/extract.h"
#include "support/test.h"

enum { TEST_BASE, TEST_OPACITY, TEST_NORMAL, TEST_METALLIC, TEST_ROUGHNESS, TEST_OCCLUSION, TEST_EMISSIVE };

typedef struct test_corner {
    double point[3];                       /* in the stage's space */
    double st[2];                          /* flipped back; NaN without UVs */
    const float *normal, *tangent, *color; /* as in the buffer; the last two may be NULL */
} test_corner;

typedef struct test_triangle {
    test_corner corners[3];
    double front[3]; /* the side that clients do not cull; its length is the area */
    const sc_material_record *material;
    sc_span name;
} test_triangle;

/* One drawing of an analytic shape. */
typedef struct test_shape {
    const sc_analytic_record *record;
    sc_matrix world;
} test_shape;

typedef struct test_scene {
    scrim_context *context;
    scrim_extract_options options;
    scrim_extraction *extraction;
    const void **records[SC_OP_MORPH_TARGET + 1]; /* by opcode */
    size_t counts[SC_OP_MORPH_TARGET + 1];
    test_triangle *triangles; /* by source, then by instance */
    size_t triangle_count;
    test_shape *shapes;
    size_t shape_count;
    bool playing;
    bool holds_matrices; /* between their keys, as Babylon.js does; Lite blends them */
    double time;
} test_scene;

/* A test whose `*state` is a test_scene. */
#define SCENE_TEST(function) cmocka_unit_test_setup_teardown(function, test_scene_setup, test_scene_teardown)

int test_scene_setup(void **state);
int test_scene_teardown(void **state);

/* Extracts `usda`, which lacks its first line. Beside it lie the images rgb.png, its twin copy.png, rgba.png,
 * grey.png, tile.1001.png, tile.1002.png, grey.tga, bright.hdr, and the unusable corrupt.png and float.exr.
 */
scrim_status test_extract(scrim_context *context, const char *usda, const scrim_extract_options *options,
                          scrim_extraction **extraction, scrim_error *error);

/* Replace the scene's content, and return it. A file is named from tests/data. */
test_scene *test_scene_load(test_scene *scene, const char *usda);
test_scene *test_scene_load_file(test_scene *scene, const char *file);

/* Draws it again, as playback shows it at a time code. What is scaled to nothing is left out. */
test_scene *test_scene_at(test_scene *scene, double time);

#define TEST_RECORD(scene, type, opcode, index) ((const type *)test_record(scene, opcode, index))
const void *test_record(const test_scene *scene, sc_opcode opcode, size_t index);

const void *test_data(const test_scene *scene, uint32_t at, size_t size);
const float *test_floats(const test_scene *scene, uint32_t at, size_t count);
bool test_is_named(const test_scene *scene, sc_span name, const char *text);

/* The first triangle drawn under that name. */
const test_triangle *test_triangle_of(const test_scene *scene, const char *name);
const float *test_base_color(const test_scene *scene, const test_triangle *triangle);
const sc_texture_record *test_texture(const test_scene *scene, const test_triangle *triangle, int slot);

/* Where a slot's texture is sampled at a corner. */
void test_sample_point(const test_scene *scene, const test_triangle *triangle, int slot, int corner,
                       double st[2]);

/* The first corner drawn at a point, or NULL. */
const test_corner *test_corner_at(const test_scene *scene, double x, double y, double z);

size_t test_warning_count(const test_scene *scene);

/* There is exactly one diagnostic, with that code and with `part` in its message. */
void assert_one_warning(const test_scene *scene, const char *code, const char *part);

/* An array of floats or doubles starts with these numbers. */
#define assert_near(array, ...)                                                                  \
    do {                                                                                         \
        const double wanted_[] = {__VA_ARGS__};                                                  \
        for (size_t i_ = 0; i_ < SC_COUNT(wanted_); i_++)                                        \
            if (!((array)[i_] - wanted_[i_] < 1e-4 && wanted_[i_] - (array)[i_] < 1e-4))         \
                fail_msg("%s[%zu] is %g, not %g", #array, i_, (double)(array)[i_], wanted_[i_]); \
    } while (0)

/* Pieces of USDA. */
#define TRIANGLE_BODY                                        \
    "point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]\n" \
    "int[] faceVertexCounts = [3]\n"                         \
    "int[] faceVertexIndices = [0, 1, 2]\n"
#define PRIM(type, name, body) "def " type " \"" name "\" {\n" body "\n}\n"
#define TRIANGLE(name, body) PRIM("Mesh", name, TRIANGLE_BODY body)
#define MOVE(offset) \
    "double3 xformOp:translate = " offset "\nuniform token[] xformOpOrder = [\"xformOp:translate\"]\n"
#define BIND(material) "rel material:binding = <" material ">\n"
#define SHADER(name, id, body) PRIM("Shader", name, "uniform token info:id = \"" id "\"\n" body)

/* A material at the root, whose surface shader is S. */
#define MATERIAL(name, inputs, more)               \
    PRIM("Material", name,                         \
         "token outputs:surface.connect = </" name \
         "/S.outputs:surface>\n" SHADER("S", "UsdPreviewSurface", "token outputs:surface\n" inputs) more)
#define PAINT(name, color) MATERIAL(name, "color3f inputs:diffuseColor = " color, "")

#endif
