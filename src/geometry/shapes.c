/* Every shape is made about the Z axis and then turned onto its own. The round ones are a profile swept
 * around that axis; s runs around it from +X, and t along the profile from the bottom. Flat ends, and each
 * side of a cube, show the whole texture, unmirrored from outside. */
#include "geometry/shapes.h"

#include <float.h>

#include "base/error.h"
#include "base/vec3.h"

enum { CLIENT_SEGMENTS = 32 }; /* as the clients draw their own shapes */

/* Each corner has a point of its own: welding joins them later. */
typedef struct maker {
    sc_axis axis;
    int segments, arc_steps; /* around the axis, and in a quarter circle of the profile */
    float *points, *normals, *uvs;
    int32_t *sizes, *corners;
    size_t face_count, corner_count;
    double sines[2 * SC_MOST_SEGMENTS + 1], cosines[2 * SC_MOST_SEGMENTS + 1]; /* at each half segment */
} maker;

/* A circle about the axis, with the normal's outward and upward parts there. */
typedef struct ring {
    double radius, z, outward, upward, t;
} ring;

/* A rotation that takes Z to the axis, and keeps a plane's width and length where USD has them. */
static sc_vec3 onto_axis(sc_axis axis, sc_vec3 v)
{
    return axis == SC_AXIS_X ? (sc_vec3){v.z, v.y, -v.x} : axis == SC_AXIS_Y ? (sc_vec3){v.x, v.z, -v.y} : v;
}

static void add_corner(maker *make, sc_vec3 point, sc_vec3 normal, double s, double t)
{
    size_t corner = make->corner_count++;
    sc_vec3_store(make->points + 3 * corner, onto_axis(make->axis, point));
    sc_vec3_store(make->normals + 3 * corner, onto_axis(make->axis, normal));
    make->uvs[2 * corner] = (float)s;
    make->uvs[2 * corner + 1] = (float)t;
    make->corners[corner] = (int32_t)corner;
    make->sizes[make->face_count]++;
}

/* `right` and `up` reach from the centre to the edges. */
static void add_rectangle(maker *make, sc_vec3 centre, sc_vec3 right, sc_vec3 up)
{
    sc_vec3 normal = sc_vec3_unit(sc_vec3_cross(right, up));
    if (!sc_vec3_has_direction(normal))
        return;
    for (int i = 0; i < 4; i++) {
        double s = i == 1 || i == 2, t = i >= 2;
        sc_vec3 offset = sc_vec3_add(sc_vec3_scale(right, 2 * s - 1), sc_vec3_scale(up, 2 * t - 1));
        add_corner(make, sc_vec3_add(centre, offset), normal, s, t);
    }
    make->face_count++;
}

static void add_cube(maker *make, double half)
{
    static const sc_vec3 sides[6][2] = {{{1, 0, 0}, {0, 0, 1}}, {{-1, 0, 0}, {0, 0, 1}},
                                        {{0, 1, 0}, {0, 0, 1}}, {{0, -1, 0}, {0, 0, 1}},
                                        {{1, 0, 0}, {0, 1, 0}}, {{1, 0, 0}, {0, -1, 0}}};
    for (size_t i = 0; i < SC_COUNT(sides); i++)
        add_rectangle(make, sc_vec3_scale(sc_vec3_cross(sides[i][0], sides[i][1]), half),
                      sc_vec3_scale(sides[i][0], half), sc_vec3_scale(sides[i][1], half));
}

static void add_on_ring(maker *make, ring on, int half_segments)
{
    double x = make->cosines[half_segments], y = make->sines[half_segments];
    add_corner(make, (sc_vec3){on.radius * x, on.radius * y, on.z},
               (sc_vec3){on.outward * x, on.outward * y, on.upward}, half_segments / (2.0 * make->segments),
               on.t);
}

/* Quads from one ring up to the next, or triangles where either is a point. */
static void add_band(maker *make, ring low, ring high)
{
    if ((low.radius == 0 && high.radius == 0) || (low.radius == high.radius && low.z == high.z))
        return;
    for (int left = 0; left < 2 * make->segments; left += 2) {
        if (low.radius > 0)
            add_on_ring(make, low, left);
        add_on_ring(make, low, left + (low.radius > 0 ? 2 : 1));
        if (high.radius > 0)
            add_on_ring(make, high, left + 2);
        add_on_ring(make, high, left + (high.radius > 0 ? 0 : 1));
        make->face_count++;
    }
}

/* `side` is 1 for a disc that faces up and -1 for one that faces down. */
static void add_disc(maker *make, double radius, double z, double side)
{
    if (radius == 0)
        return;
    for (int i = 0; i < 2 * make->segments; i += 2) {
        double x = make->cosines[i], y = make->sines[i];
        add_corner(make, (sc_vec3){radius * x, side * radius * y, z}, (sc_vec3){0, 0, side}, (1 + x) / 2,
                   (1 + y) / 2);
    }
    make->face_count++;
}

/* The straight part of a cylinder, cone or capsule. */
static void add_side(maker *make, const sc_shape *shape, double low_t, double high_t)
{
    sc_vec3 normal = sc_vec3_unit((sc_vec3){shape->height, 0, shape->radius - shape->top_radius});
    add_band(make, (ring){shape->radius, -shape->height / 2, normal.x, normal.z, low_t},
             (ring){shape->top_radius, shape->height / 2, normal.x, normal.z, high_t});
}

/* Half a sphere about `z`, rising from `start` steps past the south pole: 0 or `arc_steps`. */
static void add_dome(maker *make, double radius, double z, int start, double low_t, double high_t)
{
    ring low = {0};
    for (int step = 0; step <= make->arc_steps; step++) {
        double outward, downward;
        sc_sin_cos_degrees(90.0 * (start + step) / make->arc_steps, &outward, &downward);
        ring high = {radius * outward, z - radius * downward, outward, -downward,
                     low_t + (high_t - low_t) * step / make->arc_steps};
        if (step)
            add_band(make, low, high);
        low = high;
    }
}

static void add_capsule(maker *make, const sc_shape *shape)
{
    double taper = shape->radius - shape->top_radius;
    double bottom = shape->radius * SC_PI / 2, side = sqrt(shape->height * shape->height + taper * taper);
    double length = bottom + side + shape->top_radius * SC_PI / 2;
    if (length == 0)
        return;
    double low_t = bottom / length, high_t = (bottom + side) / length;
    add_dome(make, shape->radius, -shape->height / 2, 0, 0, low_t);
    add_side(make, shape, low_t, high_t);
    add_dome(make, shape->top_radius, shape->height / 2, make->arc_steps, high_t, 1);
}

static void add_round_shape(maker *make, const sc_shape *shape)
{
    for (int i = 0; i <= 2 * make->segments; i++)
        sc_sin_cos_degrees(180.0 * i / make->segments, &make->sines[i], &make->cosines[i]);
    if (shape->kind == SC_SHAPE_CYLINDER) {
        add_disc(make, shape->radius, -shape->height / 2, -1);
        add_side(make, shape, 0, 1);
        add_disc(make, shape->top_radius, shape->height / 2, 1);
    } else {
        add_capsule(make, shape);
    }
}

/* The shape with only the fields that its kind reads. A sphere is a capsule of no height. */
static sc_shape essentials(const sc_shape *shape)
{
    sc_shape kept = {.kind = shape->kind, .axis = shape->axis};
    if (shape->kind == SC_SHAPE_CUBE) {
        kept.size = shape->size;
    } else if (shape->kind == SC_SHAPE_PLANE) {
        kept.width = shape->width;
        kept.length = shape->length;
    } else if (shape->kind == SC_SHAPE_SPHERE) {
        kept.radius = kept.top_radius = shape->radius;
    } else {
        kept.radius = shape->radius;
        kept.top_radius = shape->top_radius;
        kept.height = shape->height;
    }
    return kept;
}

static scrim_status check_dimensions(const sc_shape *shape, scrim_error *error)
{
    static const char *const names[] = {"size", "radius", "top radius", "height", "width", "length"};
    const double values[] = {shape->size,   shape->radius, shape->top_radius,
                             shape->height, shape->width,  shape->length};
    for (size_t i = 0; i < SC_COUNT(values); i++)
        if (!(values[i] >= 0 && values[i] <= FLT_MAX / 2))
            return sc_fail(error, SCRIM_ERROR_FORMAT, "the %s is %s", names[i],
                           values[i] < 0         ? "negative"
                           : isfinite(values[i]) ? "too large"
                                                 : "not finite");
    return SCRIM_OK;
}

static bool reserve(maker *make, sc_arena *arena, size_t faces)
{
    make->sizes = sc_arena_zeroed(arena, faces, sizeof *make->sizes);
    make->corners = SC_ARRAY(arena, int32_t, 4 * faces);
    make->points = SC_ARRAY(arena, float, 4 * faces * 3);
    make->normals = SC_ARRAY(arena, float, 4 * faces * 3);
    make->uvs = SC_ARRAY(arena, float, 4 * faces * 2);
    return make->sizes && make->corners && make->points && make->normals && make->uvs;
}

scrim_status sc_shape_tessellate(const sc_shape *shape, int segments, sc_arena *arena, sc_polygons *mesh,
                                 scrim_error *error)
{
    *mesh = (sc_polygons){0};
    sc_shape kept = essentials(shape);
    SC_TRY(check_dimensions(&kept, error));
    maker make = {.axis = kept.axis, .segments = segments, .arc_steps = (segments + 3) / 4};
    bool flat_sided = kept.kind == SC_SHAPE_CUBE || kept.kind == SC_SHAPE_PLANE;
    if (!reserve(&make, arena, flat_sided ? 6 : (size_t)segments * (2 * (size_t)make.arc_steps + 1)))
        return sc_fail(error, SCRIM_ERROR_MEMORY, "out of memory");
    if (kept.kind == SC_SHAPE_CUBE)
        add_cube(&make, kept.size / 2);
    else if (kept.kind == SC_SHAPE_PLANE)
        add_rectangle(&make, (sc_vec3){0, 0, 0}, (sc_vec3){kept.width / 2, 0, 0},
                      (sc_vec3){0, kept.length / 2, 0});
    else
        add_round_shape(&make, &kept);

    size_t count = make.corner_count;
    *mesh = (sc_polygons){
        .points = make.points,
        .point_count = count,
        .face_sizes = make.sizes,
        .face_count = make.face_count,
        .corners = make.corners,
        .corner_count = count,
        .streams[SC_STREAM_NORMAL] = {.values = make.normals, .count = count, .interpolation = SC_PER_POINT},
        .streams[SC_STREAM_UV] = {.values = make.uvs, .count = count, .interpolation = SC_PER_POINT}};
    return SCRIM_OK;
}

scrim_status sc_shape_polygons(const sc_shape *shape, sc_arena *arena, sc_polygons *mesh, scrim_error *error)
{
    return sc_shape_tessellate(shape, CLIENT_SEGMENTS, arena, mesh, error);
}
