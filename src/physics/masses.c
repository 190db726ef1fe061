/* Masses, centres and inertias, by the precedence that UsdPhysics gives: an authored mass beats any density,
 * a collider's density its body's, and that its material's. */
#include "physics/physics.h"

/* The integrals of 1, x and x xT over a solid, which add up and move between frames simply. */
typedef struct moments {
    double amount;
    sc_vec3 first;
    double second[3][3];
} moments;

static void add_outer(moments *m, sc_vec3 v, double weight)
{
    for (size_t k = 0; k < 9; k++)
        m->second[k / 3][k % 3] += weight * sc_vec3_at(v, k / 3) * sc_vec3_at(v, k % 3);
}

/* Of a solid that is symmetric in a frame, given the mean square of each coordinate there. */
static moments of_symmetric(double amount, sc_rigid frame, sc_vec3 squares)
{
    moments m = {.amount = amount, .first = sc_vec3_scale(frame.p, amount)};
    add_outer(&m, frame.p, amount);
    for (size_t k = 0; k < 3; k++)
        add_outer(&m, sc_quat_turn(frame.q, sc_vec3_axis(k)), amount * sc_vec3_at(squares, k));
    return m;
}

/* The sum over the tetrahedra that join each triangle to the origin. */
static moments of_triangles(const scrim_physics_collider *c)
{
    moments m = {0};
    for (size_t i = 0; i < c->triangle_count; i++) {
        sc_vec3 v[3];
        for (size_t k = 0; k < 3; k++)
            v[k] = sc_vec3_of(c->points + 3 * c->triangles[3 * i + k]);
        sc_vec3 sum = sc_vec3_add(sc_vec3_add(v[0], v[1]), v[2]);
        double volume = sc_vec3_dot(v[0], sc_vec3_cross(v[1], v[2])) / 6;
        m.amount += volume;
        m.first = sc_vec3_add(m.first, sc_vec3_scale(sum, volume / 4));
        add_outer(&m, sum, volume / 20);
        for (size_t k = 0; k < 3; k++)
            add_outer(&m, v[k], volume / 20);
    }
    return m;
}

static moments of_volume(const scrim_physics_collider *c)
{
    sc_rigid frame = sc_rigid_of(&c->pose);
    const double *s = c->size, r = c->radius, h = c->length;
    if (c->kind == SCRIM_PHYSICS_COLLIDER_BOX)
        return of_symmetric(s[0] * s[1] * s[2], frame,
                            (sc_vec3){s[0] * s[0] / 12, s[1] * s[1] / 12, s[2] * s[2] / 12});
    if (c->kind >= SCRIM_PHYSICS_COLLIDER_PLANE)
        return of_triangles(c);
    double tube = c->kind == SCRIM_PHYSICS_COLLIDER_SPHERE ? 0 : SC_PI * r * r * h;
    double ends = c->kind == SCRIM_PHYSICS_COLLIDER_CYLINDER ? 0 : 4 * SC_PI * r * r * r / 3;
    double gap = c->kind == SCRIM_PHYSICS_COLLIDER_CAPSULE ? h : 0, volume = tube + ends;
    double across = (tube / 4 + ends / 5) * r * r / volume;
    double along = (tube * h * h / 12 + ends * (r * r / 5 + 3 * r * gap / 8 + gap * gap / 4)) / volume;
    return of_symmetric(volume, frame, (sc_vec3){across, across, along});
}

static void add_scaled(moments *sum, const moments *m, double factor)
{
    sum->amount += factor * m->amount;
    sum->first = sc_vec3_add(sum->first, sc_vec3_scale(m->first, factor));
    for (size_t k = 0; k < 9; k++)
        sum->second[k / 3][k % 3] += factor * m->second[k / 3][k % 3];
}

static bool is_given(double value)
{
    return value > 0 && isfinite(value);
}

static sc_mass authored_mass(const sc_physics_reader *r, sc_path path)
{
    sc_mass mass = sc_mass_read(&r->reader, sc_stage_find(r->reader.stage, path));
    mass.mass *= r->units.kilograms;
    return mass;
}

static double density_of(sc_physics_reader *r, const scrim_physics_collider *c, double own)
{
    const double water = 1000, m = r->units.meters;
    double density = is_given(own) || !c->body ? own : authored_mass(r, c->body->prim.id).density;
    sc_path material = is_given(density) ? 0 : sc_physics_material_of(&r->reader, &r->materials, c->prim.id);
    if (material)
        density = sc_physics_material_read(&r->reader, sc_stage_find(r->reader.stage, material)).density;
    return is_given(density) ? density * r->units.kilograms / (m * m * m) : water;
}

/* Puts what a MassAPI says of the centre and the inertia in place of what was computed. */
static void override(const sc_physics_reader *r, sc_path path, const scrim_physics_body *body,
                     const sc_mass *given, moments *m)
{
    sc_matrix place = sc_physics_to_body(r, path, body);
    sc_vec3 center = sc_vec3_scale(m->first, 1 / m->amount);
    add_outer(m, center, -m->amount);
    if (isfinite(sc_vec3_length(sc_vec3_of(given->center))))
        center = sc_vec3_through(&place, sc_vec3_of(given->center));
    const double *i = given->inertia;
    if (is_given(i[0]) && is_given(i[1]) && is_given(i[2])) {
        sc_matrix axes = sc_matrix_from_quat(given->principal_axes);
        sc_rigid frame = {{0, 0, 0},
                          sc_quat_after(sc_rigid_from_matrix(&place).q, sc_rigid_from_matrix(&axes).q)};
        double half = (i[0] + i[1] + i[2]) / 2, unit = r->units.kilograms * r->units.meters * r->units.meters;
        *m = of_symmetric(m->amount, frame,
                          sc_vec3_scale((sc_vec3){half - i[0], half - i[1], half - i[2]}, unit / m->amount));
    }
    m->first = sc_vec3_scale(center, m->amount);
    add_outer(m, center, m->amount);
}

static void weigh_collider(sc_physics_reader *r, scrim_physics_collider *c, moments *sums)
{
    bool is_body = c->body && c->body->prim.id == c->prim.id;
    sc_mass given = authored_mass(r, c->prim.id);
    moments volume = of_volume(c), m = {0};
    if (!is_given(volume.amount))
        return;
    c->mass = is_given(given.mass) ? given.mass : volume.amount * density_of(r, c, given.density);
    add_scaled(&m, &volume, c->mass / volume.amount);
    if (c->body && !is_body)
        override(r, c->prim.id, c->body, &given, &m);
    if (c->body)
        add_scaled(&sums[c->body->index], &m, 1);
}

static void weigh_body(const sc_physics_reader *r, scrim_physics_body *body, moments sum)
{
    const double square = 0.1 * 0.1 / 5; /* of a ball that stands in where there is no collider */
    sc_mass given = authored_mass(r, body->prim.id);
    if (!is_given(sum.amount))
        sum = of_symmetric(1, SC_RIGID_IDENTITY, (sc_vec3){square, square, square});
    moments m = {0};
    add_scaled(&m, &sum, is_given(given.mass) ? given.mass / sum.amount : 1);
    override(r, body->prim.id, body, &given, &m);
    sc_vec3 center = sc_vec3_scale(m.first, 1 / m.amount);
    add_outer(&m, center, -m.amount);
    double trace = m.second[0][0] + m.second[1][1] + m.second[2][2];
    body->mass = is_given(given.mass) ? given.mass : m.amount;
    sc_vec3_put(center, body->center);
    for (size_t k = 0; k < 9; k++)
        body->inertia[k / 3][k % 3] = (k % 4 == 0) * trace - m.second[k / 3][k % 3];
}

void sc_read_masses(sc_physics_reader *r)
{
    sc_physics *physics = r->physics;
    moments *sums = sc_arena_zeroed(r->reader.arena, physics->bodies.count, sizeof *sums);
    for (size_t i = 0; sums && i < physics->colliders.count; i++)
        weigh_collider(r, physics->colliders.data[i], sums);
    for (size_t i = 0; sums && i < physics->bodies.count; i++)
        weigh_body(r, physics->bodies.data[i], sums[i]);
}
