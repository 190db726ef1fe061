/* Transforms and boxes in double precision. As in USD, a point is a row that multiplies a matrix from the
 * left, so a * b applies a first and the translation is in the last row. */
#ifndef SC_MATH_H
#define SC_MATH_H

#include "base/base.h"

#define SC_PI 3.14159265358979323846

typedef enum sc_axis { SC_AXIS_X, SC_AXIS_Y, SC_AXIS_Z } sc_axis;

/* Laid out as USD's matrix4d. */
typedef struct sc_matrix {
    double m[4][4];
} sc_matrix;

/* The real part is `w`. */
typedef struct sc_quat {
    double x, y, z, w;
} sc_quat;

typedef struct sc_box {
    double min[3], max[3];
} sc_box;

/* Exact at multiples of 90 degrees, and the same bits on every platform. */
void sc_sin_cos_degrees(double degrees, double *sine, double *cosine);

/* As pow() for a base that is not negative, to 13 digits, and the same bits on every platform. */
double sc_power(double base, double exponent);

sc_matrix sc_matrix_identity(void);
sc_matrix sc_matrix_translation(const double offset[3]);
sc_matrix sc_matrix_scale(const double factors[3]);

/* Counter-clockwise when the axis points at the viewer. */
sc_matrix sc_matrix_rotation(sc_axis axis, double degrees);

/* The quaternion is normalised first; one of no length gives the identity. */
sc_matrix sc_matrix_from_quat(sc_quat rotation);

/* Applies `a`, then `b`. */
sc_matrix sc_matrix_multiply(const sc_matrix *a, const sc_matrix *b);

/* False, leaving `inverse` alone, if there is no finite one. The two may be the same matrix. */
bool sc_matrix_invert(const sc_matrix *matrix, sc_matrix *inverse);

/* Of the upper left 3x3 part: negative if the matrix mirrors. */
double sc_matrix_determinant3(const sc_matrix *matrix);

/* Ignores the last column. `out` may be `point`. */
void sc_matrix_transform_point(const sc_matrix *matrix, const double point[3], double out[3]);

/* Along the shorter arc, from `a` at 0 to `b` at 1. */
sc_quat sc_quat_slerp(sc_quat a, sc_quat b, double t);

sc_box sc_box_empty(void);
bool sc_box_is_empty(const sc_box *box);
void sc_box_add_point(sc_box *box, const double point[3]);
void sc_box_add_box(sc_box *box, const sc_box *other);

/* The least box around the transformed one. An empty box stays empty. */
sc_box sc_box_transform(const sc_box *box, const sc_matrix *matrix);

#endif
