/* Everything is rings of points about a sample, joined by bands of quads. A ring repeats its first point, so
 * that UVs can differ there. A tube's frame is carried along it with the least turning. */
#include "geometry/sweep.h"

#include "geometry/build.h"

/* Without widths, these fractions of the whole's size stand in for the one pixel that USD's viewer draws. */
static const double fine_curve = 0.002, fine_point = 0.005;

typedef struct sweeper {
    const sc_spine *spine;
    sc_stream widths, facing; /* resampled; `facing` is absent except for ribbons */
    double fine_width;
    uint32_t sides; /* 1 for ribbons */
    double sines[SC_MOST_SIDES + 1], cosines[SC_MOST_SIDES + 1];
    float *points, *normals, *uvs;
    int32_t *samples, *sizes, *corners;
    size_t point_count, face_count, corner_count;
    size_t spare_rings; /* that the limit leaves for bevels */
} sweeper;

typedef struct ring {
    size_t sample;
    sc_vec3 centre, axis, across; /* the last two are unit vectors at right angles */
    double radius, t;
    double outward, forward; /* the normal's parts */
    sc_vec3 mitre;           /* stretches the ring across a bend, as a direction times the root of the gain */
} ring;

uint64_t sc_sweep_faces(uint64_t samples, uint32_t sides)
{
    return samples == 1 ? sides * (sides / 2) : !samples ? 0 : (samples - 1) * sides + 2;
}

static sc_vec3 combine(sc_vec3 a, double of_a, sc_vec3 b, double of_b)
{
    return sc_vec3_add(sc_vec3_scale(a, of_a), sc_vec3_scale(b, of_b));
}

static double radius_at(const sweeper *s, size_t sample)
{
    double width = s->widths.count ? s->widths.values[s->widths.count > 1 ? sample : 0] : s->fine_width;
    return width > 0 && isfinite(width) ? width / 2 : 0;
}

static void add_point(sweeper *s, const ring *r, sc_vec3 direction, sc_vec3 normal, double across)
{
    size_t point = s->point_count++;
    direction = combine(direction, 1, r->mitre, sc_vec3_dot(direction, r->mitre));
    sc_vec3_store(s->points + 3 * point, combine(r->centre, 1, direction, r->radius));
    sc_vec3_store(s->normals + 3 * point, normal);
    s->uvs[2 * point] = (float)across;
    s->uvs[2 * point + 1] = (float)r->t;
    s->samples[point] = (int32_t)r->sample;
}

static void add_ring(sweeper *s, const ring *r)
{
    sc_vec3 other = sc_vec3_cross(r->axis, r->across);
    for (uint32_t i = 0; i <= s->sides; i++) {
        sc_vec3 out = combine(r->across, s->cosines[i], other, s->sines[i]);
        if (s->facing.count)
            add_point(s, r, sc_vec3_scale(other, i ? 1 : -1), r->across, i);
        else
            add_point(s, r, out, combine(out, r->outward, r->axis, r->forward), (double)i / s->sides);
    }
}

static void add_corner(sweeper *s, size_t point)
{
    s->corners[s->corner_count++] = (int32_t)point;
    s->sizes[s->face_count]++;
}

/* Joins the last two rings, with triangles where one has no radius. */
static void add_band(sweeper *s, double low_radius, double high_radius)
{
    size_t high = s->point_count - s->sides - 1, low = high - s->sides - 1;
    for (uint32_t i = 0; i < s->sides && low_radius + high_radius > 0; i++, s->face_count++) {
        add_corner(s, low + i);
        if (low_radius > 0)
            add_corner(s, low + i + 1);
        if (high_radius > 0)
            add_corner(s, high + i + 1);
        add_corner(s, high + i);
    }
}

/* `forward` is 1 at a tube's end and -1 at its start. */
static void add_cap(sweeper *s, ring r, double forward)
{
    if (s->facing.count || r.radius == 0)
        return;
    r.outward = 0;
    r.forward = forward;
    size_t first = s->point_count;
    add_ring(s, &r);
    for (uint32_t i = 0; i < s->sides; i++)
        add_corner(s, first + (forward > 0 ? i : s->sides - i));
    s->face_count++;
}

static void add_ball(sweeper *s, size_t sample)
{
    double radius = radius_at(s, sample);
    ring r = {sample, .axis = {0, 0, 1}, .across = {1, 0, 0}};
    for (uint32_t i = 0; radius > 0 && i <= s->sides / 2; i++) {
        double below = r.radius;
        r.outward = s->sines[i];
        r.forward = -s->cosines[i];
        r.centre = combine(sc_point_at(s->spine->places, sample), 1, r.axis, radius * r.forward);
        r.radius = radius * r.outward;
        r.t = 2.0 * i / s->sides;
        add_ring(s, &r);
        if (i)
            add_band(s, below, r.radius);
    }
}

static double distance(sc_vec3 a, sc_vec3 b)
{
    sc_vec3 gap = sc_vec3_sub(a, b);
    return sqrt(sc_vec3_dot(gap, gap));
}

/* The part of `v` at right angles to the axis, as a unit vector. */
static sc_vec3 across_axis(sc_vec3 v, sc_vec3 axis)
{
    v = sc_vec3_unit(v);
    v = combine(v, 1, axis, -sc_vec3_dot(v, axis));
    return sc_vec3_dot(v, v) > 1e-12 ? sc_vec3_unit(v) : sc_vec3_perpendicular(axis);
}

/* Where a ring's `across` goes when it turns, by the shortest way, onto another axis. */
static sc_vec3 carried_to(const ring *r, sc_vec3 axis)
{
    sc_vec3 halfway = sc_vec3_unit(sc_vec3_add(r->axis, axis));
    return combine(r->across, 1, halfway, -2 * sc_vec3_dot(r->across, halfway));
}

/* Sets a ring's axis, mitre and slope from its neighbours, either of which may be itself. */
static void aim(ring *r, const ring *before, const ring *after)
{
    sc_vec3 in = sc_vec3_unit(sc_vec3_sub(r->centre, before->centre));
    sc_vec3 out = sc_vec3_unit(sc_vec3_sub(after->centre, r->centre));
    sc_vec3 axis = sc_vec3_unit(sc_vec3_add(in, out));
    r->axis = sc_vec3_has_direction(axis) ? axis : sc_vec3_has_direction(in) ? in : (sc_vec3){0, 0, 1};
    /* Past a right angle the stretch would make a spike. */
    if (sc_vec3_has_direction(in) && sc_vec3_has_direction(out))
        r->mitre = sc_vec3_scale(sc_vec3_unit(sc_vec3_sub(out, in)),
                                 sqrt(1 / SC_MIN(SC_MAX(sc_vec3_dot(in, r->axis), 0.7), 1) - 1));
    sc_vec3 slope =
        sc_vec3_unit((sc_vec3){distance(before->centre, r->centre) + distance(r->centre, after->centre),
                               before->radius - after->radius, 0});
    r->outward = sc_vec3_has_direction(slope) ? slope.x : 1;
    r->forward = slope.y;
}

/* Samples in one place make one ring. Gives their number. */
static size_t place_rings(const sweeper *s, size_t first, size_t count, ring *rings)
{
    size_t kept = 0;
    for (size_t sample = first; sample < first + count; sample++) {
        ring r = {sample, sc_point_at(s->spine->places, sample), .radius = radius_at(s, sample)};
        double step = kept ? distance(rings[kept - 1].centre, r.centre) : 0;
        r.t = kept ? rings[kept - 1].t + (isfinite(step) ? step : 0) : 0;
        if (!kept || step != 0)
            rings[kept++] = r;
    }
    return kept;
}

/* Shares out the turn by which a closed tube's frame would miss itself. The angle is found by
 * bisection, because the C library's arctangent differs between platforms. */
static void close_frames(ring *rings, size_t count)
{
    const ring *last = &rings[count - 1];
    double cosine = sc_vec3_dot(last->across, rings[0].across);
    double sine = sc_vec3_dot(sc_vec3_cross(last->axis, last->across), rings[0].across);
    double degrees = 0;
    for (int i = 0; i < 24; i++) {
        double s, c;
        sc_sin_cos_degrees(degrees, &s, &c);
        degrees += (sine * c > cosine * s ? 90.0 : -90.0) / (1 << i);
    }
    for (ring *r = rings; r < rings + count; r++) {
        sc_sin_cos_degrees(degrees * r->t, &sine, &cosine);
        r->across = combine(r->across, cosine, sc_vec3_cross(r->axis, r->across), sine);
    }
    rings[count - 1].across = rings[0].across;
}

static void add_next_ring(sweeper *s, const ring *r, const ring *before)
{
    add_ring(s, r);
    if (before)
        add_band(s, before->radius, r->radius);
}

/* A bend past a right angle is bevelled, with a ring square to each side of it. False if it is not. */
static bool add_bevel(sweeper *s, const ring *r)
{
    sc_vec3 axes[] = {sc_vec3_unit(sc_vec3_sub(r->centre, r[-1].centre)),
                      sc_vec3_unit(sc_vec3_sub(r[1].centre, r->centre))};
    if (!(sc_vec3_dot(axes[0], axes[1]) < -0.02) || !s->spare_rings)
        return false;
    s->spare_rings--;
    for (size_t i = 0; i < 2; i++) {
        ring side = *r;
        side.axis = axes[i];
        side.across = across_axis(carried_to(r, axes[i]), axes[i]);
        side.mitre = (sc_vec3){0, 0, 0};
        add_next_ring(s, &side, i ? r : r - 1);
    }
    return true;
}

static void add_run(sweeper *s, size_t first, size_t count, ring *rings)
{
    count = place_rings(s, first, count, rings);
    if (count < 2)
        return;
    double length = rings[count - 1].t;
    bool closed = count > 3 && distance(rings[0].centre, rings[count - 1].centre) <= 1e-6 * length;
    for (size_t i = 0; i < count; i++) {
        ring *r = &rings[i];
        aim(r, i ? r - 1 : closed ? &rings[count - 2] : r, i + 1 < count ? r + 1 : closed ? &rings[1] : r);
        sc_vec3 carried = i ? carried_to(r - 1, r->axis) : (sc_vec3){0, 0, 0};
        if (s->facing.count)
            carried = sc_point_at(s->facing.values, s->facing.count > 1 ? r->sample : 0);
        r->across = across_axis(carried, r->axis);
        r->t = length > 0 ? r->t / length : 0;
    }
    if (closed && !s->facing.count)
        close_frames(rings, count);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || i + 1 == count || !add_bevel(s, &rings[i]))
            add_next_ring(s, &rings[i], i ? &rings[i - 1] : NULL);
    if (!closed) {
        add_cap(s, rings[0], -1);
        add_cap(s, rings[count - 1], 1);
    }
}

static double size_of(const float *points, size_t count)
{
    sc_box box = sc_box_empty();
    for (size_t i = 0; i < count; i++) {
        sc_vec3 p = sc_point_at(points, i);
        if (isfinite(p.x + p.y + p.z))
            sc_box_add_point(&box, (const double[]){p.x, p.y, p.z});
    }
    return distance((sc_vec3){box.min[0], box.min[1], box.min[2]},
                    (sc_vec3){box.max[0], box.max[1], box.max[2]});
}

static bool sweep_runs(sweeper *s, const sc_making *making)
{
    sc_arena *arena = making->arena;
    const sc_spine *spine = s->spine;
    size_t rings = 0, longest = 0, faces = 0;
    for (size_t run = 0; run < spine->run_count; run++) {
        rings += spine->runs[run] > 1 ? spine->runs[run] + 2 : spine->runs[run] * (s->sides / 2 + 1);
        faces += (size_t)sc_sweep_faces(spine->runs[run], s->sides);
        longest = SC_MAX(longest, spine->runs[run]);
    }
    if (faces < sc_modest_faces(making))
        s->spare_rings = SC_MIN(rings, (making->most_faces - faces) / s->sides);
    size_t points = (rings + s->spare_rings) * (s->sides + 1);
    ring *room = SC_ARRAY(arena, ring, longest);
    s->points = sc_arena_array(arena, points, 3 * sizeof(float));
    s->normals = sc_arena_array(arena, points, 3 * sizeof(float));
    s->uvs = sc_arena_array(arena, points, 2 * sizeof(float));
    s->samples = SC_ARRAY(arena, int32_t, points);
    s->sizes = sc_arena_zeroed(arena, points, sizeof(int32_t));
    s->corners = sc_arena_array(arena, points, 4 * sizeof(int32_t));
    if (!room || !s->points || !s->normals || !s->uvs || !s->samples || !s->sizes || !s->corners)
        return false;
    for (uint32_t i = 0; i <= s->sides; i++)
        sc_sin_cos_degrees(360.0 * i / s->sides, &s->sines[i], &s->cosines[i]);
    for (size_t run = 0, first = 0; run < spine->run_count; first += spine->runs[run++])
        if (spine->runs[run] == 1)
            add_ball(s, first);
        else
            add_run(s, first, spine->runs[run], room);
    return true;
}

static bool find_widths(sweeper *s, sc_making *making, const sc_polygons *mesh)
{
    const sc_spine *spine = s->spine;
    uint32_t fault;
    s->widths = spine->widths;
    if (!sc_resample(&spine->sampling, &s->widths, 1, spine->varying_widths, making->arena, &fault))
        return false;
    making->notes |= fault ? SC_NOTE_WIDTHS : 0;
    if (!s->widths.count)
        s->fine_width =
            size_of(mesh->points, mesh->point_count) * (spine->runs[0] == 1 ? fine_point : fine_curve);
    return true;
}

bool sc_sweep(const sc_spine *spine, sc_making *making, sc_polygons *mesh)
{
    sweeper s = {.spine = spine};
    if (!find_widths(&s, making, mesh) || !sc_resample_streams(making, &spine->sampling, mesh))
        return false;
    s.facing = mesh->streams[SC_STREAM_NORMAL];
    s.sides = s.facing.count ? 1 : spine->sides;
    if (!sweep_runs(&s, making))
        return false;
    for (sc_stream *stream = mesh->streams; stream < mesh->streams + SC_STREAM_COUNT; stream++)
        if (stream->count && stream->interpolation != SC_PER_MESH)
            *stream = (sc_stream){stream->values, stream->count, s.samples, s.point_count, SC_PER_POINT};
    mesh->streams[SC_STREAM_NORMAL] = (sc_stream){s.normals, s.point_count, .interpolation = SC_PER_POINT};
    if (making->wants_uvs && !mesh->streams[SC_STREAM_UV].count)
        mesh->streams[SC_STREAM_UV] = (sc_stream){s.uvs, s.point_count, .interpolation = SC_PER_POINT};
    mesh->points = s.points;
    mesh->point_count = s.point_count;
    mesh->face_sizes = s.sizes;
    mesh->face_count = s.face_count;
    mesh->corners = s.corners;
    mesh->corner_count = s.corner_count;
    mesh->left_handed = false;
    if (!making->wants_stencils)
        return true;
    const sc_stencils *picks =
        sc_picking(s.samples, s.point_count, spine->sampling.vertex->count, making->arena);
    mesh->stencils = picks ? sc_stencils_chain(spine->sampling.vertex, picks, making->arena) : NULL;
    return mesh->stencils;
}
