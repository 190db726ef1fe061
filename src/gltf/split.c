/* glTF has no shear, but any matrix is a turn, a scale along the axes, and another turn. Jacobi's method
 * finds the first turn: it rotates pairs of rows until all are at right angles. */
#include <math.h>

#include "gltf/builder.h"

enum { MOST_SWEEPS = 24 };
#define NEGLIGIBLE 1e-24 /* of one squared length beside another */

static double dot(const double a[4], const double b[4])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void rotate(double a[4], double b[4], double cosine, double sine)
{
    for (int k = 0; k < 3; k++) {
        double first = cosine * a[k] - sine * b[k];
        b[k] = sine * a[k] + cosine * b[k];
        a[k] = first;
    }
}

/* By the least angle that does it. Does the same to `turns`. False if they are square already. */
static bool square_rows(sc_matrix *rows, sc_matrix *turns, int i, int j)
{
    double a = dot(rows->m[i], rows->m[i]), b = dot(rows->m[j], rows->m[j]), c = dot(rows->m[i], rows->m[j]);
    if (!(fabs(c) > 1e-7 * sqrt(a * b)) || SC_MIN(a, b) < NEGLIGIBLE * SC_MAX(a, b))
        return false;
    double ratio = (b - a) / (2 * c), tangent = copysign(1, ratio) / (fabs(ratio) + sqrt(1 + ratio * ratio));
    double cosine = 1 / sqrt(1 + tangent * tangent);
    rotate(rows->m[i], rows->m[j], cosine, cosine * tangent);
    rotate(turns->m[i], turns->m[j], cosine, cosine * tangent);
    return true;
}

/* What rounding leaves of them would point anywhere. */
static void drop_flat_rows(sc_matrix *rows)
{
    double sum = 0;
    for (int i = 0; i < 3; i++)
        sum += dot(rows->m[i], rows->m[i]);
    for (int i = 0; i < 3; i++)
        if (dot(rows->m[i], rows->m[i]) < NEGLIGIBLE * sum)
            memset(rows->m[i], 0, sizeof rows->m[i]);
}

static sc_quat inverse(sc_quat turn)
{
    return (sc_quat){-turn.x, -turn.y, -turn.z, turn.w};
}

sc_gltf_split sc_gltf_split_matrix(const sc_matrix *matrix, sc_quat near)
{
    sc_matrix turns = sc_matrix_from_quat(inverse(near)), rows = sc_matrix_multiply(&turns, matrix);
    bool moved = true;
    for (int sweep = 0; moved && sweep < MOST_SWEEPS; sweep++) {
        moved = false;
        for (int i = 0; i < 3; i++)
            moved |= square_rows(&rows, &turns, i, (i + 1) % 3);
    }
    drop_flat_rows(&rows);
    double hand = sc_matrix_determinant3(&rows) < 0 ? -1 : 1;
    for (int k = 0; k < 3; k++)
        rows.m[0][k] *= hand;

    sc_gltf_split split;
    sc_trs_from_matrix(&turns, &split.trs);
    split.turn = inverse(split.trs.rotation);
    sc_trs_from_matrix(&rows, &split.trs);
    split.trs.scale[0] *= hand;
    return split;
}

sc_matrix sc_gltf_widen(const float matrix[16])
{
    sc_matrix wide;
    for (int i = 0; i < 16; i++)
        wide.m[i / 4][i % 4] = matrix[i];
    return wide;
}
