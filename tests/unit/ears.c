/* Triangulation of single faces: the triangles must tile the outline, and none may face backwards. */
#include "support/test.h"

#include <math.h>
#include <stdlib.h>

#include "geometry/mesh.h"

typedef struct xy {
    double x, y;
} xy;

typedef struct tiling {
    double outline_area, covered_area; /* the second counts backward triangles as positive too */
    double least_area;
} tiling;

static double area_of(xy a, xy b, xy c)
{
    return ((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)) / 2;
}

/* Triangulates an outline after `place` has put it in space, and measures the result back in the plane. */
static tiling tile(scrim_context *context, const xy *outline, size_t count, const sc_matrix *place)
{
    sc_arena arena = SC_ARENA(context);
    float *points = SC_ARRAY(&arena, float, 3 * count);
    int32_t *corners = SC_ARRAY(&arena, int32_t, count), size = (int32_t)count;
    tiling result = {.least_area = INFINITY};
    for (size_t i = 0; i < count; i++) {
        double point[3] = {outline[i].x, outline[i].y, 0};
        if (place)
            sc_matrix_transform_point(place, point, point);
        for (size_t k = 0; k < 3; k++)
            points[3 * i + k] = (float)point[k];
        corners[i] = (int32_t)i;
        result.outline_area += area_of(outline[0], outline[i], outline[(i + 1) % count]);
    }
    sc_polygons mesh = {points, count, &size, 1, corners, .corner_count = count};
    sc_triangles out;
    assert_int_equal(sc_mesh_build(&mesh, SC_MESH_KEEP_POINTS, &arena, &arena, &out, NULL), SCRIM_OK);
    assert_int_equal(out.index_count, 3 * (count - 2));
    double total = 0;
    for (const uint32_t *t = out.indices; t < out.indices + out.index_count; t += 3) {
        double area =
            area_of(outline[out.points[t[0]]], outline[out.points[t[1]]], outline[out.points[t[2]]]);
        total += area;
        result.covered_area += fabs(area);
        result.least_area = fmin(result.least_area, fabs(area));
    }
    assert_true(fabs(total - result.outline_area) <= 1e-9 * result.covered_area); /* wound as the face is */
    sc_arena_release(&arena);
    return result;
}

static tiling assert_tiled(scrim_context *context, const xy *outline, size_t count, const sc_matrix *place)
{
    tiling result = tile(context, outline, count, place);
    if (result.covered_area > fabs(result.outline_area) * (1 + 1e-5))
        fail_msg("%zu corners: area %.9g, not %.9g", count, result.covered_area, fabs(result.outline_area));
    return result;
}

static double random_unit(uint64_t *seed)
{
    return (double)(test_random(seed) % 65536) / 65536;
}

static sc_matrix random_rotation(uint64_t *seed)
{
    double parts[4];
    for (size_t i = 0; i < 4; i++)
        parts[i] = random_unit(seed) - 0.5;
    return sc_matrix_from_quat((sc_quat){parts[0], parts[1], parts[2], parts[3]});
}

/* From every start, in both directions, flat and tilted. Returns the area of the least triangle. */
static double assert_always_tiled(scrim_context *context, const xy *outline, size_t count)
{
    uint64_t seed = count;
    double least = INFINITY;
    xy *moved = malloc(count * sizeof *moved);
    for (size_t variant = 0; variant < 2 * count; variant++) {
        for (size_t i = 0; i < count; i++)
            moved[i] = outline[(variant + (variant < count ? i : count - i)) % count];
        sc_matrix tilt = random_rotation(&seed);
        least = fmin(least, assert_tiled(context, moved, count, NULL).least_area);
        least = fmin(least, assert_tiled(context, moved, count, &tilt).least_area);
    }
    free(moved);
    return least;
}

#define ALWAYS_TILED(...) \
    assert_always_tiled(*state, (const xy[]){__VA_ARGS__}, SC_COUNT(((const xy[]){__VA_ARGS__})))

static void a_concave_quad_takes_its_inner_diagonal(void **state)
{
    assert_true(ALWAYS_TILED({0, 0}, {2, 1}, {4, 0}, {2, 3}) == 2);
}

static void straight_corners_make_no_slivers(void **state)
{
    assert_true(ALWAYS_TILED({0, 0}, {1, 0}, {2, 0}, {1, 1}) == 0.5);
    assert_true(ALWAYS_TILED({0, 0}, {1, 0}, {2, 0}, {3, 0}, {3, 1}, {0, 1}) >= 0.5);
    assert_true(ALWAYS_TILED({0, 0}, {1, 0}, {2, 0}, {2, 1}, {2, 2}, {1, 2}, {0, 2}, {0, 1}) >= 0.5);
    assert_true(ALWAYS_TILED({0, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 2}, {0, 2}) >= 0.5);
}

static void repeated_points_and_spikes_add_no_area(void **state)
{
    ALWAYS_TILED({0, 0}, {0, 0}, {4, 0}, {4, 4}, {2, 1}, {2, 1}, {2, 1}, {0, 4}, {0, 0});
    ALWAYS_TILED({0, 0}, {4, 0}, {4, 2}, {7, 2}, {4, 2}, {4, 4}, {2, 4}, {2, 1}, {2, 4}, {0, 4});
    assert_true(tile(*state, (const xy[]){{0, 0}, {1, 1}, {3, 3}, {2, 2}, {1, 1}}, 5, NULL).covered_area ==
                0);
}

static void keyholes_stay_open(void **state)
{
    ALWAYS_TILED({0, 0}, {3, 0}, {3, 3}, {0, 3}, {0, 0}, {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1});
    ALWAYS_TILED({0, 0}, {5, 0}, {5, 3}, {0, 3}, {0, 0}, {1, 1}, {1, 2}, {2, 2}, {3, 2}, {4, 2}, {4, 1},
                 {3, 1}, {3, 2}, {2, 2}, {2, 1}, {1, 1});
}

static void outlines_that_touch_themselves_are_tiled(void **state)
{
    ALWAYS_TILED({0, 0}, {4, 1}, {4, 2}, {0, 0}, {2, 4}, {1, 4}); /* two lobes at a point */
    ALWAYS_TILED({0, 0}, {4, 0}, {4, 3}, {2, 0}, {0, 3});         /* a corner on an edge */
    ALWAYS_TILED({0, 0}, {1, 0}, {3, 0}, {4, 0}, {4, 1}, {3, 1}, {3, 0}, {1, 0}, {1, 1},
                 {0, 1}); /* islands */
}

static void outlines_that_cross_themselves_still_end(void **state)
{
    uint64_t seed = 3;
    xy outline[400];
    for (size_t count = 4; count <= SC_COUNT(outline); count += 1 + count / 8) {
        for (size_t i = 0; i < count; i++)
            outline[i] = (xy){(double)(test_random(&seed) % 9), (double)(test_random(&seed) % 9)};
        assert_true(tile(*state, outline, count, NULL).covered_area > 0);
    }
}

static bool edges_cross(xy a, xy b, xy c, xy d)
{
    return area_of(a, b, c) * area_of(a, b, d) < 0 && area_of(c, d, a) * area_of(c, d, b) < 0;
}

/* Reverses the stretch between crossing edges until none cross, which leaves any simple polygon. */
static void untangle(xy *outline, size_t count)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < count; i++)
            for (size_t j = i + 2; j < count; j++) {
                if (!edges_cross(outline[i], outline[i + 1], outline[j], outline[(j + 1) % count]))
                    continue;
                for (size_t low = i + 1, high = j; low < high; low++, high--) {
                    xy kept = outline[low];
                    outline[low] = outline[high];
                    outline[high] = kept;
                }
                changed = true;
            }
    }
}

static void random_simple_polygons_keep_their_area(void **state)
{
    uint64_t seed = 4;
    xy outline[120];
    for (int round = 0; round < 600; round++) {
        size_t count = 4 + test_random(&seed) % (round % 4 ? 12 : SC_COUNT(outline) - 4);
        for (size_t i = 0; i < count; i++)
            outline[i] = (xy){random_unit(&seed), random_unit(&seed)};
        untangle(outline, count);
        sc_matrix tilt = random_rotation(&seed);
        assert_tiled(*state, outline, count, round % 3 ? NULL : &tilt);
    }
}

/* Bars of random height, some of none: many corners line up, repeat or lie on the base. */
static void random_bar_charts_keep_their_area(void **state)
{
    uint64_t seed = 5;
    xy outline[64];
    for (int round = 0; round < 300; round++) {
        size_t bars = 2 + test_random(&seed) % 12, count = 0;
        outline[count++] = (xy){0, 0};
        for (size_t bar = 0; bar < bars; bar++) {
            double height = (double)(test_random(&seed) % 4 + (bar == 0));
            outline[count++] = (xy){(double)bar, height};
            outline[count++] = (xy){(double)bar + 1, height};
        }
        outline[count++] = (xy){(double)bars, 0};
        assert_always_tiled(*state, outline, count);
    }
}

static xy polar(double radius, double turns)
{
    return (xy){(float)(radius * cos(2 * SC_PI * turns)), (float)(radius * sin(2 * SC_PI * turns))};
}

/* Quadratic work would spend the clipper's allowance, and it would then get these wrong. */
static void huge_faces_keep_their_area(void **state)
{
    enum { COUNT = 60000, HALF = COUNT / 2 };
    uint64_t seed = 6;
    xy *outline = malloc(COUNT * sizeof *outline);
    for (int shape = 0; shape < 4; shape++) {
        for (size_t i = 0; i < COUNT; i++) {
            double along = (double)(i < HALF ? i : COUNT - 1 - i) / HALF, around = (double)i / COUNT;
            const xy circle = polar(1, around), star = polar(1 + random_unit(&seed), around),
                     spiral = polar(1 + 100 * along + (i < HALF ? 0.5 : 0), 100 * along),
                     comb = i ? (xy){(double)i, (double)(i % 2 * 1000)} : (xy){HALF, -1e8};
            outline[i] = (xy[]){circle, star, spiral, comb}[shape];
        }
        assert_tiled(*state, outline, COUNT, NULL);
    }
    free(outline);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(a_concave_quad_takes_its_inner_diagonal),
        CONTEXT_TEST(straight_corners_make_no_slivers),
        CONTEXT_TEST(repeated_points_and_spikes_add_no_area),
        CONTEXT_TEST(keyholes_stay_open),
        CONTEXT_TEST(outlines_that_touch_themselves_are_tiled),
        CONTEXT_TEST(outlines_that_cross_themselves_still_end),
        CONTEXT_TEST(random_simple_polygons_keep_their_area),
        CONTEXT_TEST(random_bar_charts_keep_their_area),
        CONTEXT_TEST(huge_faces_keep_their_area),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
