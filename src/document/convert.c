#include "document/convert.h"

#include <math.h>

#include "base/half.h"

/* Each list has a space on both sides of every word. No prim types means any. */
static const struct {
    const char *prim_types, *names;
    sc_quantity quantity;
} known[] = {
    {" Cube ", " size ", SC_QUANTITY_LENGTH},
    {" Sphere Cylinder Cylinder_1 Capsule Capsule_1 Cone ", " radius radiusTop radiusBottom height ",
     SC_QUANTITY_LENGTH},
    {" Plane ", " width length ", SC_QUANTITY_LENGTH},
    {" Points BasisCurves HermiteCurves NurbsCurves ", " widths primvars:widths ", SC_QUANTITY_LENGTH},
    {" Camera ", " clippingRange focusDistance ", SC_QUANTITY_LENGTH},
    {" Camera ",
     " focalLength horizontalAperture verticalAperture horizontalApertureOffset verticalApertureOffset ",
     SC_QUANTITY_LENS},
    {" SphereLight DiskLight CylinderLight RectLight PortalLight ",
     " inputs:radius inputs:length inputs:width inputs:height ", SC_QUANTITY_LENGTH},
    {" PhysicsDistanceJoint ", " physics:minDistance physics:maxDistance ", SC_QUANTITY_LENGTH},
    {" PhysicsPrismaticJoint ", " physics:lowerLimit physics:upperLimit ", SC_QUANTITY_LENGTH},
    {" PhysicsScene ", " physics:gravityMagnitude ", SC_QUANTITY_LENGTH},
    {" PointInstancer ", " scales ", SC_QUANTITY_SCALE},
    {NULL, " extent extentsHint ", SC_QUANTITY_EXTENT},
    {NULL, " physics:gravityDirection physics:angularVelocity angularVelocities ", SC_QUANTITY_DIRECTION}};

static bool has_word(const char *words, sc_str word)
{
    for (const char *at = words + 1, *end; (end = strchr(at, ' ')); at = end + 1)
        if (sc_str_equal((sc_str){at, (size_t)(end - at)}, word))
            return true;
    return false;
}

/* `kind` is what follows "xformOp:". */
static sc_quantity quantity_of_op(sc_str kind)
{
    const char *colon = memchr(kind.data, ':', kind.size);
    kind.size = colon ? (size_t)(colon - kind.data) : kind.size;
    if (sc_str_starts(kind, SC_STR("translate")))
        return kind.size == strlen("translate") ? SC_QUANTITY_POSITION : SC_QUANTITY_LENGTH;
    if (sc_str_equal(kind, SC_STR("scale")))
        return SC_QUANTITY_SCALE;
    return sc_str_equal(kind, SC_STR("rotateXYZ")) ? SC_QUANTITY_EULER : SC_QUANTITY_NONE;
}

static sc_quantity quantity_by_name(sc_str prim_type, sc_str name)
{
    if (sc_str_starts(name, SC_STR("xformOp:")))
        return quantity_of_op(sc_str_slice(name, strlen("xformOp:"), name.size));
    for (size_t i = 0; i < SC_COUNT(known); i++)
        if (has_word(known[i].names, name) &&
            (!known[i].prim_types || has_word(known[i].prim_types, prim_type)))
            return known[i].quantity;
    return SC_QUANTITY_NONE;
}

sc_quantity sc_quantity_of(sc_str prim_type, sc_str name, sc_attribute_type type)
{
    const sc_type_info *info = sc_type_describe(type.type);
    if (info->scalar < SC_TYPE_HALF || info->scalar > SC_TYPE_DOUBLE)
        return SC_QUANTITY_NONE;
    sc_quantity named = quantity_by_name(prim_type, name);
    if (named)
        return named <= SC_QUANTITY_LENS || info->components == 3 ? named : SC_QUANTITY_NONE;
    /* A shader's normals and vectors are in spaces of its own. */
    if (sc_str_starts(name, SC_STR("inputs:")) || sc_str_starts(name, SC_STR("outputs:")))
        return SC_QUANTITY_NONE;
    if (type.role == SC_ROLE_POINT || type.role == SC_ROLE_VECTOR)
        return SC_QUANTITY_POSITION;
    if (type.role == SC_ROLE_NORMAL)
        return SC_QUANTITY_DIRECTION;
    if (type.type >= SC_TYPE_QUATD && type.type <= SC_TYPE_QUATH)
        return SC_QUANTITY_QUATERNION;
    return type.type == SC_TYPE_MATRIX4D ? SC_QUANTITY_MATRIX : SC_QUANTITY_NONE;
}

/* From Y up to Z up, for three numbers that lie `step` apart. Subtracting from 0 makes no -0. */
static void turn(double *v, size_t step)
{
    double y = v[step];
    v[step] = 0 - v[2 * step];
    v[2 * step] = y;
}

static void swap(double *a, double *b)
{
    double first = *a;
    *a = *b;
    *b = first;
}

static double degrees_of(double sine, double cosine)
{
    /* Rounded, so that right angles come out whole and every C library agrees. */
    return round(atan2(sine, cosine) * (180 / SC_PI) * 1e10) / 1e10 + 0;
}

/* With Z up the same turns are about X, then Z, then -Y, and only two of them can be restated directly. */
static void turn_euler(double angles[3])
{
    if (angles[1] == 0 || angles[2] == 0) {
        turn(angles, 1);
        return;
    }
    sc_matrix x = sc_matrix_rotation(SC_AXIS_X, angles[0]), z = sc_matrix_rotation(SC_AXIS_Z, angles[1]);
    sc_matrix y = sc_matrix_rotation(SC_AXIS_Y, -angles[2]), r = sc_matrix_multiply(&x, &z);
    r = sc_matrix_multiply(&r, &y);
    double cosine = hypot(r.m[0][0], r.m[0][1]);
    bool locked = cosine < 1e-9;
    angles[0] = locked ? degrees_of(-r.m[2][1], r.m[1][1]) : degrees_of(r.m[1][2], r.m[2][2]);
    angles[1] = degrees_of(-r.m[0][2], cosine);
    angles[2] = locked ? 0 : degrees_of(r.m[0][1], r.m[0][0]);
}

static void convert_element(sc_units units, sc_quantity quantity, double *numbers, size_t count)
{
    if (quantity == SC_QUANTITY_MATRIX) {
        for (size_t i = 0; i < 3; i++) {
            numbers[12 + i] /= units.meters;
            numbers[4 * i + 3] *= units.meters;
        }
        for (size_t i = 0; units.z_up && i < 4; i++)
            turn(numbers + 4 * i, 1);
        for (size_t i = 0; units.z_up && i < 4; i++)
            turn(numbers + i, 4);
        return;
    }
    bool has_length = quantity <= SC_QUANTITY_POSITION || quantity == SC_QUANTITY_EXTENT;
    for (size_t i = 0; has_length && i < count; i++)
        numbers[i] = numbers[i] * (quantity == SC_QUANTITY_LENS ? 10 : 1) / units.meters;
    if (!units.z_up || quantity <= SC_QUANTITY_LENS)
        return;
    if (quantity == SC_QUANTITY_SCALE)
        swap(&numbers[1], &numbers[2]);
    else if (quantity == SC_QUANTITY_EULER)
        turn_euler(numbers);
    else
        turn(numbers, 1);
}

bool sc_store_real(sc_type scalar, void *components, size_t index, double number)
{
    bool fits = !isfinite(number) || fabs(number) <= (scalar == SC_TYPE_HALF ? 65504 : 3.4028234e38);
    if (scalar == SC_TYPE_DOUBLE)
        ((double *)components)[index] = number;
    else if (fits && scalar == SC_TYPE_FLOAT)
        memcpy((float *)components + index, &(float){(float)number}, sizeof(float));
    else if (fits)
        memcpy((uint16_t *)components + index, &(uint16_t){sc_half_from_float((float)number)}, 2);
    return fits || scalar == SC_TYPE_DOUBLE;
}

bool sc_convert_to_stage(sc_units units, sc_quantity quantity, sc_value *value)
{
    const sc_type_info *info = sc_type_describe((sc_type)value->type);
    if (!quantity || !info->scalar || (units.meters == 1 && !units.z_up && quantity != SC_QUANTITY_LENS))
        return true;
    void *out = (void *)sc_value_data(value);
    size_t width = info->components;
    bool fits = true;
    for (size_t element = 0; element < value->count; element++) {
        double numbers[16] = {0};
        bool was_finite = true;
        for (size_t i = 0; i < width; i++)
            was_finite &= isfinite(numbers[i] = sc_value_component(value, element * width + i)) != 0;
        convert_element(units, quantity, numbers, width);
        for (size_t i = 0; i < width; i++)
            fits &= sc_store_real((sc_type)info->scalar, out, element * width + i, numbers[i]) &&
                    (isfinite(numbers[i]) || !was_finite);
    }
    /* The turn made the greatest Z the least Y. */
    for (size_t y = 1; quantity == SC_QUANTITY_EXTENT && units.z_up && y + 3 < value->count * width; y += 6) {
        double first = sc_value_component(value, y);
        sc_store_real((sc_type)info->scalar, out, y, sc_value_component(value, y + 3));
        sc_store_real((sc_type)info->scalar, out, y + 3, first);
    }
    return fits;
}

sc_quat sc_quat_from_euler(const double degrees[3])
{
    double s[3], c[3];
    for (size_t i = 0; i < 3; i++)
        sc_sin_cos_degrees(degrees[i] / 2, &s[i], &c[i]);
    return (sc_quat){s[0] * c[1] * c[2] - c[0] * s[1] * s[2], c[0] * s[1] * c[2] + s[0] * c[1] * s[2],
                     c[0] * c[1] * s[2] - s[0] * s[1] * c[2], c[0] * c[1] * c[2] + s[0] * s[1] * s[2]};
}
