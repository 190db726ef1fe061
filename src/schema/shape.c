#include "schema/shape.h"

bool sc_is_basic_shape(const sc_prim *prim)
{
    return prim->type == SC_T_Cube || prim->type == SC_T_Sphere || prim->type == SC_T_Cylinder ||
           prim->type == SC_T_Cone;
}

bool sc_is_shape(const sc_prim *prim)
{
    return sc_is_basic_shape(prim) || prim->type == SC_T_Capsule || prim->type == SC_T_Plane ||
           prim->type == SC_T_Capsule_1 || prim->type == SC_T_Cylinder_1;
}

static sc_axis read_axis(const sc_reader *reader, const sc_prim *prim)
{
    sc_token axis = sc_read_token(reader, prim, SC_T_axis);
    return axis == SC_T_X ? SC_AXIS_X : axis == SC_T_Y ? SC_AXIS_Y : SC_AXIS_Z;
}

/* NaN, which fails every test, if it is negative or too large; 0 if it is too small for a float. */
static double read_length(const sc_reader *reader, const sc_prim *prim, sc_token name)
{
    double length = sc_read_number(reader, prim, name, -1);
    return length < 0 || !sc_fits_float(length) ? (double)NAN : length < (double)FLT_MIN ? 0 : length;
}

static bool read_round_shape(const sc_reader *reader, const sc_prim *prim, sc_shape *shape)
{
    bool two_radii = prim->type == SC_T_Capsule_1 || prim->type == SC_T_Cylinder_1;
    bool capsule = prim->type == SC_T_Capsule_1 || prim->type == SC_T_Capsule;
    shape->kind = capsule ? SC_SHAPE_CAPSULE : SC_SHAPE_CYLINDER;
    shape->axis = read_axis(reader, prim);
    shape->height = read_length(reader, prim, SC_T_height);
    shape->radius = read_length(reader, prim, two_radii ? SC_T_radiusBottom : SC_T_radius);
    if (prim->type != SC_T_Cone)
        shape->top_radius = two_radii ? read_length(reader, prim, SC_T_radiusTop) : shape->radius;
    return shape->radius + shape->top_radius > 0 && (capsule ? shape->height >= 0 : shape->height > 0);
}

static bool read_dimensions(const sc_reader *reader, const sc_prim *prim, sc_shape *shape)
{
    switch (prim->type) {
    case SC_T_Cube:
        shape->kind = SC_SHAPE_CUBE;
        shape->size = read_length(reader, prim, SC_T_size);
        return shape->size > 0;
    case SC_T_Sphere:
        shape->kind = SC_SHAPE_SPHERE;
        shape->radius = read_length(reader, prim, SC_T_radius);
        return shape->radius > 0;
    case SC_T_Plane:
        shape->kind = SC_SHAPE_PLANE;
        shape->axis = read_axis(reader, prim);
        shape->width = read_length(reader, prim, SC_T_width);
        shape->length = read_length(reader, prim, SC_T_length);
        return shape->width > 0 && shape->length > 0;
    default:
        return read_round_shape(reader, prim, shape);
    }
}

bool sc_shape_read(const sc_reader *reader, sc_prim_at at, sc_shape *shape)
{
    *shape = (sc_shape){.axis = SC_AXIS_Y};
    if (read_dimensions(reader, at.prim, shape))
        return true;
    sc_warn(reader->diagnostics, "bad-shape", sc_place_at(at.path),
            "a dimension of the %s is zero, negative or not finite, so it is not drawn",
            sc_token_text(reader->stage->context, at.prim->type));
    return false;
}
