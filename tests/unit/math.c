/* Matrices, quaternions and boxes. */
#include "support/test.h"

#include <math.h>

#include "base/math.h"

static void assert_near(const void *actual, const void *wanted, size_t count, double tolerance)
{
    const double *a = actual, *b = wanted;
    for (size_t i = 0; i < count; i++)
        if (!(fabs(a[i] - b[i]) <= tolerance))
            fail_msg("item %zu is %.17g, not %.17g", i, a[i], b[i]);
}

static void right_angles_are_exact(void **state)
{
    (void)state;
    const sc_matrix quarter = {{{0, 1, 0, 0}, {-1, 0, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
    const sc_matrix half = {{{1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, -1, 0}, {0, 0, 0, 1}}};
    for (int turns = -3; turns <= 3; turns++) {
        sc_matrix z = sc_matrix_rotation(SC_AXIS_Z, 90 + 360.0 * turns);
        sc_matrix x = sc_matrix_rotation(SC_AXIS_X, 180 + 360.0 * turns);
        assert_memory_equal(&z, &quarter, sizeof z);
        assert_memory_equal(&x, &half, sizeof x);
    }
}

static void sines_and_cosines_match_the_c_library(void **state)
{
    (void)state;
    double found[2];
    for (int tenths = -3600; tenths <= 3600; tenths++) {
        long double radians = tenths / 10.0 * (3.14159265358979323846264L / 180);
        sc_sin_cos_degrees(tenths / 10.0, &found[0], &found[1]);
        assert_near(found, (double[]){(double)sinl(radians), (double)cosl(radians)}, 2, 1e-15);
    }
    sc_sin_cos_degrees(INFINITY, &found[0], &found[1]);
    assert_true(isnan(found[0]) && isnan(found[1]));
}

static void products_apply_their_left_factor_first(void **state)
{
    (void)state;
    sc_matrix scale = sc_matrix_scale((double[]){2, 3, -4}), turn = sc_matrix_rotation(SC_AXIS_Y, 90);
    sc_matrix move = sc_matrix_translation((double[]){10, 20, 30}), all = sc_matrix_multiply(&scale, &turn);
    all = sc_matrix_multiply(&all, &move);
    double point[3] = {1, 1, 1};
    sc_matrix_transform_point(&all, point, point);
    assert_near(point, (double[]){6, 23, 28}, 3, 0);
    assert_true(sc_matrix_determinant3(&all) == -24);
}

static void inverses_undo_any_matrix(void **state)
{
    (void)state;
    uint64_t seed = 1;
    sc_matrix identity = sc_matrix_identity(), matrix, inverse;
    for (int round = 0; round < 100; round++) {
        for (int i = 0; i < 16; i++)
            matrix.m[i / 4][i % 4] = (double)(test_random(&seed) % 2001) / 100 - 10;
        inverse = matrix;
        assert_true(sc_matrix_invert(&inverse, &inverse));
        sc_matrix product = sc_matrix_multiply(&matrix, &inverse);
        assert_near(&product, &identity, 16, 1e-10);
    }
}

static void only_singular_matrices_have_no_inverse(void **state)
{
    (void)state;
    sc_matrix tiny = sc_matrix_scale((double[]){1e-30, 1e-30, 1e-30}), inverse;
    sc_matrix flat = sc_matrix_scale((double[]){1, 0, 1}),
              lost = sc_matrix_translation((double[]){NAN, 0, 0});
    assert_true(sc_matrix_invert(&tiny, &inverse));
    assert_false(sc_matrix_invert(&flat, &inverse));
    assert_false(sc_matrix_invert(&lost, &inverse));
    assert_near(inverse.m[1], (double[]){0, 1e30, 0, 0}, 4, 1e15);
}

static sc_quat about_z(double degrees, double length)
{
    return (sc_quat){0, 0, length * sin(degrees * SC_PI / 360), length * cos(degrees * SC_PI / 360)};
}

static void quaternions_of_any_length_make_rotations(void **state)
{
    (void)state;
    sc_matrix found = sc_matrix_from_quat(about_z(40, 3)), wanted = sc_matrix_rotation(SC_AXIS_Z, 40);
    assert_near(&found, &wanted, 16, 1e-15);
    found = sc_matrix_from_quat((sc_quat){1, 1, 1, 1}); /* takes X to Y, Y to Z and Z to X */
    assert_near(&found, (double[]){0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0}, 12, 0);
    found = sc_matrix_from_quat((sc_quat){0, 0, 0, 0});
    wanted = sc_matrix_identity();
    assert_near(&found, &wanted, 16, 0);
}

static void slerp_turns_evenly_the_short_way(void **state)
{
    (void)state;
    for (int degrees = 0; degrees < 180; degrees++)
        for (int sign = -1; sign <= 1; sign += 2) {
            sc_quat found = sc_quat_slerp(about_z(10, 1), about_z(10 + degrees, sign), 0.3);
            sc_quat wanted = about_z(10 + 0.3 * degrees, 1);
            assert_near(&found, &wanted, 4, 1e-14);
        }
}

static void boxes_grow_and_transform(void **state)
{
    (void)state;
    sc_box box = sc_box_empty(), empty = sc_box_empty();
    sc_matrix matrix = {{{0, 2, 0, 0}, {-1, 0, 0, 0}, {1, 0, 1, 0}, {10, 0, 0, 1}}};
    empty = sc_box_transform(&empty, &matrix);
    assert_true(sc_box_is_empty(&empty));
    sc_box_add_point(&box, (double[]){1, 2, 3});
    assert_false(sc_box_is_empty(&box));
    sc_box_add_box(&box, &empty);
    sc_box_add_box(&box, &(sc_box){{0, 4, 3}, {0, 5, 4}});
    assert_near(&box, (double[]){0, 2, 3, 1, 5, 4}, 6, 0);
    box = sc_box_transform(&box, &matrix);
    assert_near(&box, (double[]){8, 0, 3, 12, 2, 4}, 6, 0);
}

static void powers_match_the_c_library(void **state)
{
    (void)state;
    for (int i = -400; i <= 400; i++)
        for (int k = -30; k <= 30; k++) {
            double base = exp(i / 37.0), wanted = pow(base, k / 7.0);
            assert_near((double[]){sc_power(base, k / 7.0)}, &wanted, 1, wanted * 1e-13);
        }
    for (int k = -1074; k < 1024; k++)
        assert_true(sc_power(2, k) == ldexp(1, k));
    const double edges[] = {0, 1e-320, 0.5, 1, 2, 1e300, INFINITY},
                 exponents[] = {-INFINITY, -5000, 0, 5000, INFINITY};
    for (size_t i = 0; i < SC_COUNT(edges); i++)
        for (size_t k = 0; k < SC_COUNT(exponents); k++)
            assert_true(sc_power(edges[i], exponents[k]) == pow(edges[i], exponents[k]));
    assert_true(isnan(sc_power(NAN, 2)) && isnan(sc_power(2, NAN)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(right_angles_are_exact),
        cmocka_unit_test(sines_and_cosines_match_the_c_library),
        cmocka_unit_test(powers_match_the_c_library),
        cmocka_unit_test(products_apply_their_left_factor_first),
        cmocka_unit_test(inverses_undo_any_matrix),
        cmocka_unit_test(only_singular_matrices_have_no_inverse),
        cmocka_unit_test(quaternions_of_any_length_make_rotations),
        cmocka_unit_test(slerp_turns_evenly_the_short_way),
        cmocka_unit_test(boxes_grow_and_transform),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
