#include "scene/motion.h"

#include <math.h>

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Takes from `v` all that lies along the first `count` of the unit vectors `axes`, and normalises the rest.
 * False if next to nothing is left. */
static bool straighten(double v[3], double (*axes)[3], const int *order, int count)
{
    double before = dot(v, v);
    for (int i = 0; i < count; i++) {
        double along = dot(v, axes[order[i]]);
        for (int k = 0; k < 3; k++)
            v[k] -= along * axes[order[i]][k];
    }
    double after = dot(v, v);
    if (!(after > 1e-12 * before))
        return false;
    for (int k = 0; k < 3; k++)
        v[k] /= sqrt(after);
    return true;
}

/* Unit axes along the matrix's rows, made up where it is flat. They may mirror. */
static void find_axes(const sc_matrix *matrix, double axes[3][3])
{
    int order[3], count = 0;
    bool found[3];
    for (int row = 0; row < 3; row++) {
        memcpy(axes[row], matrix->m[row], sizeof axes[row]);
        if ((found[row] = straighten(axes[row], axes, order, count)))
            order[count++] = row;
    }
    for (int row = 0; row < 3; row++) {
        for (int guess = 0; !found[row] && guess < 3; guess++) {
            for (int k = 0; k < 3; k++)
                axes[row][k] = k == (row + guess) % 3;
            if ((found[row] = straighten(axes[row], axes, order, count)))
                order[count++] = row;
        }
    }
}

/* Divides by the largest component, which is the accurate way. */
static sc_quat quat_from_axes(double r[3][3])
{
    double trace = r[0][0] + r[1][1] + r[2][2], q[4];
    int i = r[0][0] >= r[1][1] && r[0][0] >= r[2][2] ? 0 : r[1][1] >= r[2][2] ? 1 : 2;
    int j = (i + 1) % 3, k = (i + 2) % 3;
    bool real = trace >= r[i][i];
    q[3] = real ? 1 + trace : r[j][k] - r[k][j];
    q[i] = real ? r[j][k] - r[k][j] : 1 + r[i][i] - r[j][j] - r[k][k];
    q[j] = real ? r[k][i] - r[i][k] : r[i][j] + r[j][i];
    q[k] = real ? r[i][j] - r[j][i] : r[i][k] + r[k][i];
    double length = copysign(sqrt(dot(q, q) + q[3] * q[3]), q[3]);
    return (sc_quat){q[0] / length, q[1] / length, q[2] / length, q[3] / length};
}

bool sc_trs_from_matrix(const sc_matrix *matrix, sc_trs *trs)
{
    double axes[3][3];
    find_axes(matrix, axes);
    sc_matrix turn = sc_matrix_identity();
    int most_turned = 0;
    for (int row = 0; row < 3; row++) {
        memcpy(turn.m[row], axes[row], sizeof axes[row]);
        most_turned = axes[row][row] < axes[most_turned][most_turned] ? row : most_turned;
    }
    for (int k = 0; k < 3 && sc_matrix_determinant3(&turn) < 0; k++)
        axes[most_turned][k] = -axes[most_turned][k];
    trs->rotation = quat_from_axes(axes);

    bool exact = matrix->m[3][3] == 1;
    for (int row = 0; row < 3; row++) {
        trs->translation[row] = matrix->m[3][row];
        trs->scale[row] = dot(matrix->m[row], axes[row]);
        exact &= matrix->m[row][3] == 0;
        for (int k = 0; k < 3; k++)
            exact &= fabs(matrix->m[row][k] - trs->scale[row] * axes[row][k]) <= 1e-5 * fabs(trs->scale[row]);
    }
    return exact;
}

sc_matrix sc_trs_matrix(const sc_trs *trs)
{
    sc_matrix matrix = sc_matrix_from_quat(trs->rotation);
    for (int row = 0; row < 3; row++) {
        for (int k = 0; k < 3; k++)
            matrix.m[row][k] *= trs->scale[row];
        matrix.m[3][row] = trs->translation[row];
    }
    return matrix;
}

void sc_keys_value(const sc_keys *keys, sc_property property, double time, float *value)
{
    size_t width = sc_property_width(property), low = 0, high = keys->count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(keys->times[middle] <= time ? &low : &high) = middle;
    }
    const float *a = keys->values + low * width, *b = a + width;
    if (high == keys->count || time <= keys->times[low] || property == SC_PROPERTY_VISIBILITY) {
        memcpy(value, a, width * sizeof *a);
        return;
    }
    double t = (time - keys->times[low]) / (keys->times[high] - keys->times[low]);
    if (property == SC_PROPERTY_ROTATION) {
        sc_quat q = sc_quat_slerp((sc_quat){a[0], a[1], a[2], a[3]}, (sc_quat){b[0], b[1], b[2], b[3]}, t);
        memcpy(value, (const float[]){(float)q.x, (float)q.y, (float)q.z, (float)q.w}, 4 * sizeof *value);
        return;
    }
    for (size_t k = 0; k < width; k++)
        value[k] = (float)((double)a[k] * (1 - t) + (double)b[k] * t);
}
