/* Curves, points, patches, tetrahedra and subdivision, against closed forms. */
#include <math.h>
#include <stdio.h>

#include "support/scene.h"

#define COLORS(values, interpolation) \
    "color3f[] primvars:displayColor = [" values "] (interpolation = \"" interpolation "\")\n"
#define WIDTH(width) "float[] widths = [" width "] (interpolation = \"constant\")\n"
#define WORD(name, word) "token " name " = \"" word "\"\n"
#define CURVES(type, counts, points, body) \
    PRIM(type, "C", "int[] curveVertexCounts = [" counts "]\npoint3f[] points = [" points "]\n" body)
#define FLAT "normal3f[] normals = [(0, 0, 1)] (interpolation = \"constant\")\n"
#define HAIR(basis, wrap, count, points) \
    CURVES("BasisCurves", count, points, WORD("basis", basis) WORD("wrap", wrap) WIDTH("0.00002"))
#define ARCH "(0, 0, 0), (0, 6, 0), (6, 6, 0), (6, 0, 0)"
#define ROD(body) CURVES("BasisCurves", "2", "(0, 0, 0), (4, 0, 0)", WORD("type", "linear") body)
#define CIRCLE_KNOTS "[0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4]\n"
#define RING(r, z)                                                                                        \
    "(" r ", 0, " z "), (" r ", " r ", " z "), (0, " r ", " z "), (-" r ", " r ", " z "), (-" r ", 0, " z \
    "), "                                                                                                 \
    "(-" r ", -" r ", " z "), (0, -" r ", " z "), (" r ", -" r ", " z "), (" r ", 0, " z ")"
#define WEIGHTS(even, odd) even ", " odd ", " even ", " odd ", " even ", " odd ", " even ", " odd ", " even
#define ROOT_HALF "0.70710678"
#define DOME(body)                                                                       \
    PRIM("NurbsPatch", "P",                                                              \
         "int uVertexCount = 9\nint vVertexCount = 3\nint uOrder = 3\nint vOrder = 3\n"  \
         "double[] uKnots = " CIRCLE_KNOTS "double[] vKnots = [0, 0, 0, 1, 1, 1]\n"      \
         "point3f[] points = [" RING("1", "0") ", " RING("1", "1") ", " RING(            \
             "0", "1") "]\n"                                                             \
                       "double[] pointWeights = [" WEIGHTS("1", ROOT_HALF) ", " WEIGHTS( \
                           ROOT_HALF, "0.5") ", " WEIGHTS("1", ROOT_HALF) "]\n" body)
#define SHEET(body)                                                                     \
    PRIM("NurbsPatch", "P",                                                             \
         "int uVertexCount = 2\nint vVertexCount = 2\nint uOrder = 2\nint vOrder = 2\n" \
         "double[] uKnots = [-2, -2, 2, 2]\ndouble[] vKnots = [-2, -2, 2, 2]\n"         \
         "point3f[] points = [(-2, -2, 0), (2, -2, 0), (-2, 2, 0), (2, 2, 0)]\n" body)
/* A square of side 3, around a circle of radius 1. */
#define TRIMS(counts)                                                                                       \
    "int[] trimCurve:counts = [" counts                                                                     \
    "]\nint[] trimCurve:orders = [2, 3]\nint[] trimCurve:vertexCounts = [5, 7]\n"                           \
    "double[] trimCurve:knots = [0, 0, 1, 2, 3, 4, 4, 0, 0, 0, 1, 1, 2, 2, 3, 3, 3]\n"                      \
    "double3[] trimCurve:points = [(-1.5, -1.5, 1), (1.5, -1.5, 1), (1.5, 1.5, 1), (-1.5, 1.5, 1), (-1.5, " \
    "-1.5, 1), "                                                                                            \
    "(1, 0, 1), (0.5, 0.8660254, 0.5), (-0.5, 0.8660254, 1), (-1, 0, 0.5), (-0.5, -0.8660254, 1), (0.5, "   \
    "-0.8660254, 0.5), (1, 0, 1)]\n"
#define CUBE(name, body)                                                                                     \
    PRIM("Mesh", name,                                                                                       \
         "point3f[] points = [(-1, -1, -1), (1, -1, -1), (1, 1, -1), (-1, 1, -1), (-1, -1, 1), (1, -1, 1), " \
         "(1, 1, 1), (-1, 1, 1)]\n"                                                                          \
         "int[] faceVertexCounts = [4, 4, 4, 4, 4, 4]\n"                                                     \
         "int[] faceVertexIndices = [4, 5, 6, 7, 3, 2, 1, 0, 0, 1, 5, 4, 1, 2, 6, 5, 2, 3, 7, 6, 3, 0, 4, "  \
         "7]\n" body)
#define CREASED_TOP(sharpness)                                                                       \
    "int[] creaseIndices = [4, 5, 6, 7, 4]\nint[] creaseLengths = [5]\nfloat[] creaseSharpnesses = " \
    "[" sharpness "]\n"
#define SQUARE(body)                                                                                       \
    PRIM("Mesh", "M",                                                                                      \
         "point3f[] points = [(0, 0, 0), (8, 0, 0), (8, 8, 0), (0, 8, 0)]\nint[] faceVertexCounts = [4]\n" \
         "int[] faceVertexIndices = [0, 1, 2, 3]\n" body)
#define SQUARE_UVS \
    "texCoord2f[] primvars:st = [(0, 0), (1, 0), (1, 1), (0, 1)] (interpolation = \"faceVarying\")\n"
#define TWO_TETS(body)                                                                   \
    PRIM("TetMesh", "T",                                                                 \
         "point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0, -1)]\n" \
         "int4[] tetVertexIndices = [(0, 1, 2, 3), (0, 2, 1, 4)]\n" body)
#define TEXTURED                                                                  \
    MATERIAL("Mat", "color3f inputs:diffuseColor.connect = </Mat/T.outputs:rgb>", \
             SHADER("T", "UsdUVTexture", "asset inputs:file = @rgb.png@\nfloat3 outputs:rgb"))

#define assert_about(number, wanted, error) \
    assert_float_equal((float)(number), (float)(wanted), (float)(error))

static double dot(const double *a, const double *b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static double area(const test_scene *s)
{
    double sum = 0;
    for (size_t i = 0; i < s->triangle_count; i++)
        sum += sqrt(dot(s->triangles[i].front, s->triangles[i].front));
    return sum;
}

/* Positive if the front faces are outside. */
static double volume(const test_scene *s)
{
    double sum = 0;
    for (size_t i = 0; i < s->triangle_count; i++)
        sum += dot(s->triangles[i].front, s->triangles[i].corners[0].point) / 3;
    return sum;
}

static const test_corner *corner(const test_scene *s, size_t index)
{
    return &s->triangles[index / 3].corners[index % 3];
}

static test_scene *load_soundly(test_scene *s, const char *usda)
{
    test_scene_load(s, usda);
    assert_int_equal(test_warning_count(s), 0);
    assert_true(s->triangle_count > 0);
    for (size_t i = 0; i < 3 * s->triangle_count; i++) {
        const float *n = corner(s, i)->normal;
        assert_true(dot(s->triangles[i / 3].front, (double[]){n[0], n[1], n[2]}) >= -1e-9);
    }
    return s;
}

static test_scene *subdivided(test_scene *s, uint32_t levels, const char *usda)
{
    s->options.subdivide = levels;
    return load_soundly(s, usda);
}

static void each_basis_passes_through_its_closed_form(void **state)
{
    static const struct {
        const char *usda;
        double on[2], off[2];
    } cases[] = {
        {HAIR("bezier", "nonperiodic", "4", ARCH), {3, 4.5}, {0, 6}},
        {HAIR("bezier", "periodic", "3", "(0, 0, 0), (0, 8, 0), (8, 8, 0)"), {3, 6}, {8, 8}},
        {HAIR("bspline", "nonperiodic", "4", ARCH), {1, 5}, {0, 0}},
        {HAIR("bspline", "periodic", "4", ARCH), {3, 0.25}, {0, 0}},
        {HAIR("bspline", "pinned", "4", ARCH), {6, 0}, {6, 6}},
        {HAIR("bspline", "pinned", "2", "(0, 0, 0), (6, 0, 0)"), {1.5, 0}, {7, 0}},
        {HAIR("catmullRom", "nonperiodic", "4", ARCH), {3, 6.75}, {0, 0}},
        {HAIR("catmullRom", "pinned", "4", ARCH), {-0.375, 3.375}, {3, -0.75}},
        {HAIR("catmullRom", "periodic", "4", ARCH), {3, -0.75}, {-0.375, 3.375}},
        {CURVES("HermiteCurves", "2", "(0, 0, 0), (6, 0, 0)",
                "vector3f[] tangents = [(0, 8, 0), (0, -8, 0)]\n" WIDTH("0.00002")),
         {3, 2},
         {3, 0}},
        {CURVES(
             "NurbsCurves", "4", ARCH,
             "int[] order = [4]\ndouble[] knots = [0, 0, 0, 1, 1, 1]\ndouble2[] ranges = [(0, 0.5)]\n" WIDTH(
                 "0.00002")),
         {3, 4.5},
         {6, 0}},
    };
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        test_scene *s = test_scene_load(*state, cases[i].usda);
        if (test_warning_count(s) || !test_corner_at(s, cases[i].on[0], cases[i].on[1], 0) ||
            test_corner_at(s, cases[i].off[0], cases[i].off[1], 0))
            fail_msg("case %zu", i);
    }
}

/* A polygon of twelve sides has 3 times the square of its radius as its area. */
static void a_tube_is_closed_and_as_wide_as_stated(void **state)
{
    test_scene *s = *state;
    assert_about(volume(load_soundly(s, ROD(WIDTH("2")))), 3 * 4, 1e-4);
    assert_about(volume(load_soundly(s, ROD(WIDTH("2") WORD("orientation", "leftHanded")))), 3 * 4, 1e-4);
    assert_about(volume(load_soundly(s, ROD("float[] widths = [2, 0]"))), 4, 1e-4);
    assert_about(
        volume(load_soundly(
            s, ROD(WIDTH("2") "float[] primvars:widths = [9, 4]\nint[] primvars:widths:indices = [1]"))),
        3 * 16, 1e-3);
    assert_about(volume(load_soundly(s, ROD(""))), 3 * 0.004 * 0.004 * 4, 1e-6);
    assert_about(volume(load_soundly(s, CURVES("BasisCurves", "4", ARCH,
                                               WORD("type", "linear") WORD("wrap", "periodic") WIDTH("2")))),
                 3 * 24, 1e-3);
}

static void a_sharp_bend_does_not_pinch_a_tube(void **state)
{
    test_scene *s = test_scene_load(*state, CURVES("BasisCurves", "3", "(0, 0, 0), (9, 0, 0), (0, 1, 0)",
                                                   WORD("type", "linear") WIDTH("2")));
    assert_true(test_corner_at(s, 9, 1, 0) && test_corner_at(s, 9, -1, 0) && test_corner_at(s, 9, 0, 1));
}

static void a_rational_circle_makes_a_torus(void **state)
{
    test_scene *s =
        load_soundly(*state, CURVES("NurbsCurves", "9", RING("2", "0"),
                                    "int[] order = [3]\ndouble[] knots = " CIRCLE_KNOTS
                                    "double[] pointWeights = [" WEIGHTS("1", ROOT_HALF) "]\n" WIDTH("1")));
    for (size_t i = 0; i < 3 * s->triangle_count; i++) {
        const double *p = corner(s, i)->point;
        assert_about(hypot(hypot(p[0], p[1]) - 2, p[2]), 0.5, 0.002);
    }
    assert_int_equal(s->triangle_count, 4 * 12 * 12 * 2);
}

static void a_closed_tube_that_twists_meets_itself(void **state)
{
    test_scene *s = load_soundly(
        *state, CURVES("BasisCurves", "6", "(0, 0, 0), (9, 0, 0), (9, 9, 0), (9, 9, 9), (0, 7, 5), (0, 0, 9)",
                       WORD("basis", "bspline") WORD("wrap", "periodic") WIDTH("0.5")));
    assert_int_equal(scrim_extraction_statistics(s->extraction)->vertices, 6 * 12 * 12);
}

static void normals_make_a_ribbon_with_two_sides(void **state)
{
    test_scene *s = load_soundly(*state, ROD(WIDTH("2") FLAT));
    assert_about(area(s), 8, 1e-5);
    assert_near(test_corner_at(s, 4, 1, 0)->normal, 0, 0, 1);
    assert_int_equal(TEST_RECORD(s, sc_mesh_record, SC_OP_MESH, 0)->flags, 1);
}

static void primvars_follow_curves_by_their_interpolation(void **state)
{
#define ARCHES(colors)                                                                 \
    CURVES("BasisCurves", "4, 4", "(0, 0, 9), (1, 0, 9), (2, 0, 9), (3, 0, 9), " ARCH, \
           WIDTH("0.00002") colors)
#define TWO "(0, 0, 0), (0, 0, 0), "
    static const char *const cases[] = {
        ARCHES(COLORS("(0, 0, 0), (0.75, 0, 0)", "uniform")),
        ARCHES(COLORS(TWO "(0.5, 0, 0), (1, 0, 0)", "varying")),
        ARCHES(COLORS(TWO TWO "(0, 0, 0), (1, 0, 0), (1, 0, 0), (0, 0, 0)", "vertex"))};
    for (size_t i = 0; i < SC_COUNT(cases); i++)
        assert_near(test_corner_at(test_scene_load(*state, cases[i]), 3, 4.5, 0)->color, 0.75, 0, 0, 1);
}

static void points_are_balls_with_their_own_widths_and_colours(void **state)
{
    test_scene *s = load_soundly(
        *state,
        PRIM("Points", "P",
             "point3f[] points = [(0, 0, 0), (9, 0, 0), (0, 9, 0)]\nfloat[] widths = [2, 4, 0]\n" COLORS(
                 "(1, 0, 0), (0, 1, 0), (0, 0, 1)", "vertex")));
    assert_near(test_corner_at(s, 0, 0, 1)->color, 1, 0, 0);
    assert_near(test_corner_at(s, 11, 0, 0)->color, 0, 1, 0);
    assert_about(volume(s) / (4 * SC_PI / 3 * (1 + 8)), 0.95, 0.02);
}

static void a_rational_patch_is_a_true_dome(void **state)
{
    for (int left = 0; left < 2; left++) {
        test_scene *s = load_soundly(*state, left ? DOME(WORD("orientation", "leftHanded")) : DOME(""));
        double side = left ? -1 : 1;
        for (size_t i = 0; i < 3 * s->triangle_count; i++) {
            const test_corner *c = corner(s, i);
            assert_about(dot(c->point, c->point), 1, 1e-5);
            assert_about(dot(c->point, (double[]){c->normal[0], c->normal[1], c->normal[2]}), side, 1e-5);
        }
        assert_about(volume(s), side * 2 * SC_PI / 3, 0.01);
    }
    assert_about(area(load_soundly(*state, DOME("double2 uRange = (0.5, 1.5)"))), SC_PI / 2, 0.01);
}

static void trims_keep_what_an_odd_number_of_loops_enclose(void **state)
{
    test_scene *s = load_soundly(
        *state, SHEET(TRIMS("1, 1") COLORS("(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)", "varying")));
    assert_about(area(s), 9 - SC_PI, 0.012);
    for (size_t i = 0; i < 3 * s->triangle_count; i++) {
        const double *p = corner(s, i)->point;
        assert_true(hypot(p[0], p[1]) > 0.995 && fmax(fabs(p[0]), fabs(p[1])) < 1.50001);
        assert_near(corner(s, i)->color, (p[0] + 2) / 4, (p[1] + 2) / 4);
    }
}

static void textured_things_without_uvs_get_some(void **state)
{
    test_scene *s = *state;
    assert_near(test_corner_at(load_soundly(s, SHEET(BIND("/Mat")) TEXTURED), 1, -2, 0)->st, 0.75, 0);
    assert_near(test_corner_at(load_soundly(s, ROD(WIDTH("2") FLAT BIND("/Mat")) TEXTURED), 4, 1, 0)->st, 0,
                1);
#define GLOBE PRIM("Sphere", "S", BIND("/Mat")) TEXTURED
    assert_near(test_corner_at(load_soundly(s, GLOBE), 0, 1, 0)->st + 1, 1);
    assert_near(test_corner_at(load_soundly(s, "(upAxis = \"Z\")\n" GLOBE), 0, 0, 1)->st + 1, 1);
    load_soundly(s, "(upAxis = \"Z\")\n" PRIM("Cube", "C", BIND("/Mat")) TEXTURED);
    for (size_t i = 0; i < 3 * s->triangle_count; i++)
        if (corner(s, i)->normal[2] == 0)
            assert_near(corner(s, i)->st + 1, (corner(s, i)->point[2] + 1) / 2);
}

static void tetrahedra_show_only_their_outer_faces(void **state)
{
    test_scene *s = load_soundly(*state, TWO_TETS(COLORS("(1, 0, 0), (0, 1, 0)", "uniform")));
    assert_int_equal(s->triangle_count, 6);
    assert_about(volume(s), 1.0 / 3, 1e-6);
    assert_near(test_corner_at(s, 0, 0, -1)->color, 0, 1, 0);
    assert_int_equal(
        load_soundly(s, TWO_TETS("int3[] surfaceFaceVertexIndices = [(1, 2, 3)]"))->triangle_count, 1);
}

static void each_scheme_moves_points_by_its_masks(void **state)
{
    test_scene *s = subdivided(*state, 1, CUBE("M", ""));
    assert_int_equal(s->triangle_count, 48);
    assert_true(test_corner_at(s, 5.0 / 9, 5.0 / 9, 5.0 / 9) && test_corner_at(s, 0.75, 0, 0.75) &&
                test_corner_at(s, 0, 0, 1));
    assert_about(volume(subdivided(s, 2, CUBE("M", WORD("subdivisionScheme", "bilinear")))), 8, 1e-5);
    assert_int_equal(s->triangle_count, 192);
    assert_int_equal(subdivided(s, 2, CUBE("M", WORD("subdivisionScheme", "none")))->triangle_count, 12);
    subdivided(s, 1,
               PRIM("Mesh", "M",
                    "point3f[] points = [(4, 4, 4), (4, -4, -4), (-4, 4, -4), (-4, -4, 4)]\nint[] "
                    "faceVertexCounts = [3, 3, 3, 3]\n"
                    "int[] faceVertexIndices = [0, 1, 2, 0, 2, 3, 0, 3, 1, 1, 3, 2]\n" WORD(
                        "subdivisionScheme", "loop")));
    assert_true(s->triangle_count == 16 && test_corner_at(s, 1, 1, 1) && test_corner_at(s, 2, 0, 0));
}

static void creases_and_corners_hold_points_and_break_normals(void **state)
{
    test_scene *s = subdivided(*state, 1, CUBE("M", CREASED_TOP("10")));
    assert_non_null(test_corner_at(s, 0.75, 0.75, 1));
    assert_near(test_corner_at(s, 1, 0, 1)->normal, 0, 0, 1);
    assert_non_null(
        test_corner_at(subdivided(s, 1, CUBE("M", CREASED_TOP("0.5, 0, 0, 0"))), 0, -0.875, 0.875));
    subdivided(s, 1, CUBE("M", "int[] cornerIndices = [6, 0]\nfloat[] cornerSharpnesses = [1, 0.5]"));
    assert_true(test_corner_at(s, 1, 1, 1) && test_corner_at(s, -7.0 / 9, -7.0 / 9, -7.0 / 9));
    subdivided(s, 1, CUBE("A", "") CUBE("B", CREASED_TOP("10")) CUBE("C", ""));
    assert_true(s->counts[SC_OP_MESH] == 2 && s->counts[SC_OP_INSTANCE] == 1);
}

static void boundaries_and_uvs_follow_their_rules(void **state)
{
#define ROUNDED WORD("interpolateBoundary", "edgeOnly") SQUARE_UVS
    test_scene *s = *state;
    assert_about(area(subdivided(s, 2, SQUARE(""))), 64, 1e-4);
    assert_near(test_corner_at(subdivided(s, 1, SQUARE(ROUNDED)), 1, 1, 0)->st, 0, 0);
    assert_near(test_corner_at(
                    subdivided(s, 1, SQUARE(ROUNDED WORD("faceVaryingLinearInterpolation", "none"))), 1, 1, 0)
                    ->st,
                0.125, 0.125);
    assert_int_equal(test_scene_load(s, SQUARE(WORD("interpolateBoundary", "none")))->triangle_count, 0);
}

static void refined_faces_keep_their_holes_subsets_and_colours(void **state)
{
    test_scene *s = subdivided(
        *state, 2,
        CUBE("M", WORD("subdivisionScheme", "bilinear") "int[] holeIndices = [1]\n" COLORS(
                      "(0, 0, 0), (0, 0, 0), (0, 0, 0), (0, 1, 0), (0, 0, 0), (0, 0, 0)", "uniform")
                      PRIM("GeomSubset", "Top",
                           WORD("familyName", "materialBind") "int[] indices = [0]\n" BIND("/Red")))
            PAINT("Red", "(1, 0, 0)"));
    assert_about(area(s), 20, 1e-4);
    assert_null(test_corner_at(s, 0, 0, -1));
    assert_near(test_corner_at(s, 1, 0.5, 0.5)->color, 0, 1, 0);
    for (const test_triangle *t = s->triangles; t < s->triangles + s->triangle_count; t++)
        assert_near(test_base_color(s, t), 1, t->front[2] == 0);
}

static void faults_are_named_and_cost_little(void **state)
{
    static const struct {
        const char *usda, *code, *part;
        bool drawn;
    } cases[] = {
        {CURVES("BasisCurves", "5", ARCH, ""), "bad-mesh", "adds up to 5", false},
        {CURVES("BasisCurves", "-1", ARCH, ""), "bad-mesh", "negative", false},
        {CURVES("BasisCurves", "1, 4", "(0, 0, 0), " ARCH, ""), "repaired-mesh", "too few points", true},
        {CURVES("HermiteCurves", "4", ARCH, ""), "bad-mesh", "tangent", false},
        {CURVES("NurbsCurves", "4", ARCH, "int[] order = [5]"), "repaired-mesh", "straight lines", true},
        {ROD("float[] widths = [1, 1, 1]"), "repaired-mesh", "widths", true},
        {ROD(COLORS("(0, 0, 0), (1, 0, 0), (0, 1, 0)", "vertex")), "repaired-mesh", "colours", true},
        {PRIM("NurbsPatch", "P", "point3f[] points = [" ARCH "]"), "bad-mesh", "uKnots", false},
        {SHEET("double[] pointWeights = [1, 1, 0, 1]"), "repaired-mesh", "pointWeights", true},
        {SHEET(TRIMS("1, 2")), "repaired-mesh", "trim", true},
        {TWO_TETS("int3[] surfaceFaceVertexIndices = [(1, 2, 5)]"), "bad-mesh", "5 points", false},
        {CUBE("M", WORD("subdivisionScheme", "loop")), "repaired-mesh", "Loop", true},
        {CUBE("M", CREASED_TOP("1, 2")), "repaired-mesh", "creases", true},
    };
    test_scene *s = *state;
    s->options.subdivide = 1;
    for (size_t i = 0; i < SC_COUNT(cases); i++) {
        assert_int_equal(test_scene_load(s, cases[i].usda)->triangle_count > 0, cases[i].drawn);
        assert_one_warning(s, cases[i].code, cases[i].part);
    }
}

static void the_faces_limit_coarsens_and_then_thins(void **state)
{
    test_scene *s = *state;
    s->options.subdivide = UINT32_MAX;
    scrim_context_set_limit(s->context, SCRIM_LIMIT_FACES, 100);
    assert_int_equal(test_scene_load(s, CUBE("M", ""))->triangle_count, 2 * 96);
    assert_one_warning(s, "coarse-mesh", "fewer times");
    assert_in_range(load_soundly(s, DOME(""))->triangle_count, 1, 200);
    scrim_context_set_limit(s->context, SCRIM_LIMIT_FACES, 16);
    assert_int_equal(test_scene_load(s, PRIM("Points", "P", "point3f[] points = [" ARCH "]"))->triangle_count,
                     16);
    assert_one_warning(s, "coarse-mesh", "even share");
    assert_in_range(
        test_scene_load(s, CURVES("BasisCurves", "4, 4, 4", ARCH ", " ARCH ", " ARCH, ""))->triangle_count, 1,
        32);
    assert_one_warning(s, "coarse-mesh", "even share");
    test_scene_load(s, CURVES("NurbsCurves", "2, 9", "(0, 0, 0), (1, 0, 0), " RING("1", "0"),
                              "int[] order = [2]\ndouble[] knots = [0, 1, 0, 1, 2, 3, 4, 5, 6, 7, 8]"));
    assert_int_equal(s->triangle_count, 8);
    scrim_context_set_limit(s->context, SCRIM_LIMIT_FACES, 3);
    assert_int_equal(test_scene_load(s, DOME(""))->triangle_count, 0);
    assert_one_warning(s, "bad-mesh", "faces limit");
}

#define INSTANCER(name, prototype, body) \
    PRIM("PointInstancer", name, "rel prototypes = <" prototype ">\nint[] protoIndices = [0, 0, 0]\n" body)
#define ROW "point3f[] positions = [(0, 0, 0), (10, 0, 0), (20, 0, 0)]\n"
#define RED_GREEN_RED COLORS("(1, 0, 0), (0, 1, 0), (1, 0, 0)", "vertex")
#define NESTED                                                                                 \
    INSTANCER("O", "/O/I",                                                                     \
              ROW RED_GREEN_RED "float[] primvars:displayOpacity = [0.1]\n" INSTANCER(         \
                  "I", "/O/I/T",                                                               \
                  "point3f[] positions = [(0, 0, 0), (0, 0, 1), (0, 0, 2)]\n"                  \
                  "float[] primvars:displayOpacity = [0.5, 1] (interpolation = \"varying\")\n" \
                  "int[] primvars:displayOpacity:indices = [1, 0, 0]\n" TRIANGLE("T", "")))

static void instances_take_their_instancers_colours(void **state)
{
    test_scene *s = load_soundly(*state, INSTANCER("I", "/I/T", ROW RED_GREEN_RED TRIANGLE("T", "")));
    assert_true(s->triangle_count == 3 && s->counts[SC_OP_THIN_INSTANCES] == 2 &&
                s->counts[SC_OP_GEOMETRY] == 1);
    assert_int_equal(load_soundly(s, NESTED)->triangle_count, 9);
    for (const test_triangle *t = s->triangles; t < s->triangles + s->triangle_count; t++) {
        const double *at = t->corners[0].point;
        assert_near(test_base_color(s, t), at[0] != 10, at[0] == 10, 0, at[2] > 0 ? 0.5 : 1);
    }
    load_soundly(s, INSTANCER("I", "/I/T", ROW RED_GREEN_RED TRIANGLE("T", COLORS("(0, 0, 1)", "constant"))));
    assert_int_equal(s->counts[SC_OP_THIN_INSTANCES], 1);
    assert_near(test_base_color(s, &s->triangles[1]), 0, 0, 1);
}

static void materials_read_instance_primvars_in_any_slot(void **state)
{
    test_scene *s = load_soundly(
        *state, INSTANCER("I", "/I/T",
                          ROW "float[] primvars:wear = [0, 0.5, 1] (interpolation = \"vertex\")\n" TRIANGLE(
                              "T", BIND("/Mat")))
                    MATERIAL("Mat", "float inputs:roughness.connect = </Mat/R.outputs:result>",
                             SHADER("R", "UsdPrimvarReader_float",
                                    "string inputs:varname = \"wear\"\nfloat outputs:result")));
    assert_int_equal(s->triangle_count, 3);
    for (const test_triangle *t = s->triangles; t < s->triangles + 3; t++)
        assert_about(t->material->roughness, t->corners[0].point[0] / 20, 1e-6);
}

static void many_instance_colours_share_a_palette(void **state)
{
    enum { COUNT = 2000 };
    static char usda[COUNT * 40];
    static const char *const arrays[] = {"int[] protoIndices = [", "]\npoint3f[] positions = [",
                                         "]\ncolor3f[] primvars:displayColor = ["};
    int size = sprintf(usda, "def PointInstancer \"I\" {\nrel prototypes = </I/T>\n");
    for (size_t k = 0; k < SC_COUNT(arrays); k++) {
        size += sprintf(usda + size, "%s", arrays[k]);
        for (int i = 0; i < COUNT; i++)
            size +=
                k ? sprintf(usda + size, "(%d%s,0,0),", i, k == 2 ? "e-3" : "") : sprintf(usda + size, "0,");
    }
    sprintf(usda + size, "] (interpolation = \"vertex\")\n" TRIANGLE("T", "") "}");
    test_scene *s = test_scene_load(*state, usda);
    assert_one_warning(s, "approximate-instances", "merged");
    assert_true(s->triangle_count == COUNT && s->counts[SC_OP_THIN_INSTANCES] <= 512);
    for (const test_triangle *t = s->triangles; t < s->triangles + COUNT; t++)
        assert_about(test_base_color(s, t)[0], t->corners[0].point[0] / 1000, 0.005);
}

static scrim_status extract_subdivided(scrim_context *context, const void *usda)
{
    scrim_extraction *extraction;
    scrim_status status =
        test_extract(context, usda, &SCRIM_EXTRACT_OPTIONS(.subdivide = 2), &extraction, NULL);
    scrim_extraction_release(extraction);
    return status;
}

static void making_fails_cleanly_at_every_allocation(void **state)
{
    static const char *const cases[] = {CUBE("A", CREASED_TOP("10")) SQUARE(SQUARE_UVS), DOME(TRIMS("1, 1")),
                                        HAIR("bspline", "periodic", "4", ARCH) TWO_TETS("")
                                            PRIM("Points", "P", "point3f[] points = [" ARCH "]"),
                                        NESTED};
    for (size_t i = 0; i < SC_COUNT(cases); i++)
        test_every_allocation(extract_subdivided, cases[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(each_basis_passes_through_its_closed_form),
        SCENE_TEST(a_tube_is_closed_and_as_wide_as_stated),
        SCENE_TEST(a_sharp_bend_does_not_pinch_a_tube),
        SCENE_TEST(a_rational_circle_makes_a_torus),
        SCENE_TEST(a_closed_tube_that_twists_meets_itself),
        SCENE_TEST(normals_make_a_ribbon_with_two_sides),
        SCENE_TEST(primvars_follow_curves_by_their_interpolation),
        SCENE_TEST(points_are_balls_with_their_own_widths_and_colours),
        SCENE_TEST(a_rational_patch_is_a_true_dome),
        SCENE_TEST(trims_keep_what_an_odd_number_of_loops_enclose),
        SCENE_TEST(textured_things_without_uvs_get_some),
        SCENE_TEST(tetrahedra_show_only_their_outer_faces),
        SCENE_TEST(each_scheme_moves_points_by_its_masks),
        SCENE_TEST(creases_and_corners_hold_points_and_break_normals),
        SCENE_TEST(boundaries_and_uvs_follow_their_rules),
        SCENE_TEST(refined_faces_keep_their_holes_subsets_and_colours),
        SCENE_TEST(faults_are_named_and_cost_little),
        SCENE_TEST(the_faces_limit_coarsens_and_then_thins),
        SCENE_TEST(instances_take_their_instancers_colours),
        SCENE_TEST(materials_read_instance_primvars_in_any_slot),
        SCENE_TEST(many_instance_colours_share_a_palette),
        SCENE_TEST(making_fails_cleanly_at_every_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
