#include "base/math.h"

#include <math.h>

/* The Taylor series of sin(x) / x when `first` is 2, and of cos(x) when it is 1, for |x| up to pi / 4. C
 * libraries differ in the last bit of their own. */
static double series(double x, int first)
{
    double sum = 1;
    for (int k = first + 16; k >= first; k -= 2)
        sum = 1 - sum * (x * x / (k * (k + 1)));
    return sum;
}

void sc_sin_cos_degrees(double degrees, double *sine, double *cosine)
{
    if (!isfinite(degrees)) {
        *sine = *cosine = NAN;
        return;
    }
    degrees = fmod(degrees, 360);
    double quarters = floor(degrees / 90 + 0.5);
    double x = (degrees - 90 * quarters) * (SC_PI / 180);
    double s = x * series(x, 2), c = series(x, 1);
    const double cycle[4] = {s + 0, c, 0 - s, -c}; /* written so that no zero is negative */
    unsigned quarter = (unsigned)(quarters + 4);
    *sine = cycle[quarter % 4];
    *cosine = cycle[(quarter + 1) % 4];
}

#define LN_2 0.69314718055994530942

/* From ln(m) = 2 atanh((m - 1) / (m + 1)), with m brought near 1. */
static double logarithm_2(double x)
{
    int exponent;
    double m = frexp(x, &exponent);
    if (m < 0.75) {
        m *= 2;
        exponent--;
    }
    double z = (m - 1) / (m + 1), sum = 0;
    for (int k = 21; k > 0; k -= 2)
        sum = sum * (z * z) + 1.0 / k;
    return exponent + sum * z * (2 / LN_2);
}

static double power_of_2(double x)
{
    const double beyond_doubles = 1100;
    if (!(fabs(x) < beyond_doubles))
        return x < 0 ? 0 : x * INFINITY;
    double whole = floor(x + 0.5), rest = (x - whole) * LN_2, sum = 1;
    for (int k = 13; k > 0; k--)
        sum = 1 + sum * (rest * (1.0 / k));
    return ldexp(sum, (int)whole);
}

double sc_power(double base, double exponent)
{
    if (exponent == 0 || base == 1)
        return 1;
    return power_of_2(exponent * (base == 0 ? -INFINITY : isfinite(base) ? logarithm_2(base) : base));
}

sc_matrix sc_matrix_identity(void)
{
    return (sc_matrix){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
}

sc_matrix sc_matrix_translation(const double offset[3])
{
    sc_matrix result = sc_matrix_identity();
    memcpy(result.m[3], offset, 3 * sizeof *offset);
    return result;
}

sc_matrix sc_matrix_scale(const double factors[3])
{
    sc_matrix result = sc_matrix_identity();
    for (int i = 0; i < 3; i++)
        result.m[i][i] = factors[i];
    return result;
}

sc_matrix sc_matrix_rotation(sc_axis axis, double degrees)
{
    double sine, cosine;
    sc_sin_cos_degrees(degrees, &sine, &cosine);
    size_t u = ((size_t)axis + 1) % 3, v = ((size_t)axis + 2) % 3;
    sc_matrix result = sc_matrix_identity();
    result.m[u][u] = result.m[v][v] = cosine;
    result.m[u][v] = sine;
    result.m[v][u] = 0 - sine;
    return result;
}

static double quat_dot(sc_quat a, sc_quat b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

sc_matrix sc_matrix_from_quat(sc_quat rotation)
{
    double s = 2 / quat_dot(rotation, rotation);
    if (isinf(s))
        return sc_matrix_identity();
    double x = rotation.x, y = rotation.y, z = rotation.z, w = rotation.w;
    return (sc_matrix){{{1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w), 0},
                        {s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w), 0},
                        {s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y), 0},
                        {0, 0, 0, 1}}};
}

sc_matrix sc_matrix_multiply(const sc_matrix *a, const sc_matrix *b)
{
    sc_matrix result;
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            result.m[i][j] = a->m[i][0] * b->m[0][j] + a->m[i][1] * b->m[1][j] + a->m[i][2] * b->m[2][j] +
                             a->m[i][3] * b->m[3][j];
    return result;
}

/* The determinant of what is left without one row and one column. */
static double minor_of(const sc_matrix *matrix, int row, int column)
{
    const double *a = matrix->m[row < 1], *b = matrix->m[1 + (row < 2)], *c = matrix->m[2 + (row < 3)];
    int x = column < 1, y = 1 + (column < 2), z = 2 + (column < 3);
    return a[x] * (b[y] * c[z] - b[z] * c[y]) - a[y] * (b[x] * c[z] - b[z] * c[x]) +
           a[z] * (b[x] * c[y] - b[y] * c[x]);
}

bool sc_matrix_invert(const sc_matrix *matrix, sc_matrix *inverse)
{
    sc_matrix result;
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            result.m[j][i] = ((i + j) % 2 ? -1 : 1) * minor_of(matrix, i, j);
    /* Along the last column, so that an affine matrix's translation adds no rounding. */
    double determinant = 0;
    for (int i = 0; i < 4; i++)
        determinant += matrix->m[i][3] * result.m[3][i];
    if (determinant == 0 || !isfinite(determinant))
        return false;
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) {
            result.m[i][j] = result.m[i][j] / determinant + 0;
            if (!isfinite(result.m[i][j]))
                return false;
        }
    *inverse = result;
    return true;
}

double sc_matrix_determinant3(const sc_matrix *matrix)
{
    return minor_of(matrix, 3, 3);
}

void sc_matrix_transform_point(const sc_matrix *matrix, const double point[3], double out[3])
{
    double x = point[0], y = point[1], z = point[2];
    for (int j = 0; j < 3; j++)
        out[j] = x * matrix->m[0][j] + y * matrix->m[1][j] + z * matrix->m[2][j] + matrix->m[3][j];
}

/* The angle up to 90 degrees that has this cosine. Halving it three times lets the arctangent's series
 * converge quickly. */
static double degrees_from_cosine(double cosine)
{
    double tangent = sqrt((1 - cosine) / (1 + cosine));
    for (int i = 0; i < 2; i++)
        tangent /= 1 + sqrt(1 + tangent * tangent);
    double sum = 0;
    for (int k = 23; k > 0; k -= 2)
        sum = 1.0 / k - sum * tangent * tangent;
    return 8 * tangent * sum * (180 / SC_PI);
}

static double sine_of(double degrees)
{
    double sine, cosine;
    sc_sin_cos_degrees(degrees, &sine, &cosine);
    return sine;
}

sc_quat sc_quat_slerp(sc_quat a, sc_quat b, double t)
{
    double cosine = quat_dot(a, b), from = 1 - t, to = t;
    if (fabs(cosine) < 1 - 1e-9) {
        double angle = degrees_from_cosine(fabs(cosine)), sine = sine_of(angle);
        from = sine_of(from * angle) / sine;
        to = sine_of(to * angle) / sine;
    }
    if (cosine < 0)
        to = -to;
    return (sc_quat){from * a.x + to * b.x, from * a.y + to * b.y, from * a.z + to * b.z,
                     from * a.w + to * b.w};
}

sc_box sc_box_empty(void)
{
    return (sc_box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

bool sc_box_is_empty(const sc_box *box)
{
    return box->min[0] > box->max[0] || box->min[1] > box->max[1] || box->min[2] > box->max[2];
}

void sc_box_add_point(sc_box *box, const double point[3])
{
    for (int i = 0; i < 3; i++) {
        box->min[i] = SC_MIN(point[i], box->min[i]);
        box->max[i] = SC_MAX(point[i], box->max[i]);
    }
}

void sc_box_add_box(sc_box *box, const sc_box *other)
{
    if (sc_box_is_empty(other))
        return;
    sc_box_add_point(box, other->min);
    sc_box_add_point(box, other->max);
}

sc_box sc_box_transform(const sc_box *box, const sc_matrix *matrix)
{
    if (sc_box_is_empty(box))
        return *box;
    sc_box result;
    for (int j = 0; j < 3; j++) {
        result.min[j] = result.max[j] = matrix->m[3][j];
        for (int i = 0; i < 3; i++) {
            double a = box->min[i] * matrix->m[i][j], b = box->max[i] * matrix->m[i][j];
            result.min[j] += SC_MIN(a, b);
            result.max[j] += SC_MAX(a, b);
        }
    }
    return result;
}
