/* A collider's shape. One that its transform leaves a box, sphere, cylinder or capsule stays that; any other
 * becomes a hull or a mesh. */
#include "extract/extract.h"
#include "physics/hull.h"
#include "physics/physics.h"

static bool is_near(double a, double b)
{
    return fabs(a - b) <= 1e-4 * fmax(fabs(a), fabs(b));
}

static bool fit_shape(const sc_shape *shape, const sc_matrix *place, scrim_physics_collider *c)
{
    sc_matrix turned = *place; /* so that the shape's axis is Z */
    double scale[3];
    for (size_t k = 0; k < 3; k++) {
        memcpy(turned.m[k], place->m[(shape->axis + 1 + k) % 3], sizeof turned.m[k]);
        scale[k] = sc_vec3_length(sc_vec3_of(turned.m[k]));
        c->size[k] = shape->size * scale[k];
    }
    for (size_t k = 0; k < 3; k++)
        if (!(fabs(sc_vec3_dot(sc_vec3_of(turned.m[k]), sc_vec3_of(turned.m[(k + 1) % 3]))) <
              1e-4 * scale[k] * scale[(k + 1) % 3]))
            return false;
    if (sc_matrix_determinant3(&turned) < 0) /* each is its own mirror image in X */
        sc_vec3_put(sc_vec3_scale(sc_vec3_of(turned.m[0]), -1), turned.m[0]);
    c->pose = sc_rigid_public(sc_rigid_from_matrix(&turned));
    c->radius = shape->radius * scale[0];
    c->length = shape->height * scale[2];
    bool is_round = is_near(scale[0], scale[1]), is_even = is_round && is_near(scale[0], scale[2]);
    c->kind = (scrim_physics_collider_kind)shape->kind;
    switch (shape->kind) {
    case SC_SHAPE_CUBE:
        return true;
    case SC_SHAPE_SPHERE:
        return is_even;
    case SC_SHAPE_CYLINDER:
        return is_round && shape->radius == shape->top_radius && c->length > 0;
    case SC_SHAPE_CAPSULE:
        return is_even && shape->radius == shape->top_radius;
    default:
        return !c->body;
    }
}

/* A prim's triangles in its body's frame, in the reader's arena. */
typedef struct surface {
    sc_arena *arena;
    const sc_matrix *place;
    sc_vec3 *points;
    uint32_t *indices;
    size_t point_count, index_count;
} surface;

static scrim_status take_triangles(void *user, sc_triangles *t, scrim_error *error)
{
    surface *s = user;
    (void)error;
    s->points = SC_ARRAY(s->arena, sc_vec3, t->vertex_count);
    s->indices = SC_ARRAY(s->arena, uint32_t, t->index_count);
    if (!s->points || !s->indices)
        return SCRIM_ERROR_MEMORY;
    for (size_t i = 0; i < t->vertex_count; i++) {
        const float *p = t->positions + 3 * i;
        s->points[i] = sc_vec3_through(s->place, (sc_vec3){p[0], p[1], p[2]});
    }
    bool flips = t->left_handed != (sc_matrix_determinant3(s->place) < 0);
    for (size_t i = 0; i < t->index_count; i++)
        s->indices[i] = t->indices[flips ? t->index_count - 1 - i : i];
    s->point_count = t->vertex_count;
    s->index_count = t->index_count;
    return SCRIM_OK;
}

static scrim_status skip_image(void *user, scrim_bytes file, scrim_error *error)
{
    (void)user, (void)file, (void)error;
    return SCRIM_OK;
}

static scrim_status read_surface(const sc_reader *reader, sc_prim_at at, const sc_collider *authored,
                                 surface *s)
{
    sc_polygons polygons;
    sc_triangles triangles;
    if (authored->is_shape) {
        SC_TRY(sc_shape_polygons(&authored->shape, s->arena, &polygons, NULL));
        SC_TRY(sc_mesh_build(&polygons, 0, s->arena, s->arena, &triangles, NULL));
        return take_triangles(s, &triangles, NULL);
    }
    scrim_context *context = reader->stage->context;
    sc_diagnostics of_drawing = SC_DIAGNOSTICS(context);
    sc_extract_notes notes = {.diagnostics = &of_drawing};
    sc_scene scene = SC_SCENE(context);
    scrim_status status = sc_extract_prims(
        reader->stage, &SCRIM_EXTRACT_OPTIONS(.purposes = UINT8_MAX, .time = &reader->time),
        (sc_prim_run){&at, 1}, (sc_sink){.image = skip_image, .geometry = take_triangles, .user = s}, &scene,
        &notes, NULL);
    sc_scene_release(&scene);
    SC_VEC_FREE(context, &notes.missing_assets);
    sc_diagnostics_release(&of_drawing);
    return status;
}

/* The box is aligned with the prim's own axes, and is never flat. */
static void fit_bounds(const surface *s, bool as_sphere, scrim_physics_collider *c)
{
    const double thinnest = 1e-3;
    sc_rigid frame = sc_rigid_from_matrix(s->place), back = sc_rigid_back(frame);
    sc_box box = sc_box_empty();
    for (size_t i = 0; i < s->point_count; i++) {
        sc_vec3 p = sc_rigid_point(back, s->points[i]);
        sc_box_add_point(&box, (const double[]){p.x, p.y, p.z});
    }
    frame.p =
        sc_rigid_point(frame, sc_vec3_scale(sc_vec3_add(sc_vec3_of(box.min), sc_vec3_of(box.max)), 0.5));
    c->pose = sc_rigid_public(frame);
    c->kind = as_sphere ? SCRIM_PHYSICS_COLLIDER_SPHERE : SCRIM_PHYSICS_COLLIDER_BOX;
    for (size_t k = 0; k < 3; k++)
        c->size[k] = fmax(box.max[k] - box.min[k], thinnest);
    c->radius = thinnest;
    for (size_t i = 0; i < s->point_count; i++)
        c->radius = fmax(c->radius, sc_vec3_length(sc_vec3_sub(s->points[i], frame.p)));
}

static bool keep_mesh(const surface *s, sc_arena *arena, scrim_physics_collider *c)
{
    c->kind = SCRIM_PHYSICS_COLLIDER_MESH;
    c->points = sc_arena_copy(arena, s->points, s->point_count, sizeof(sc_vec3));
    c->triangles = sc_arena_copy(arena, s->indices, s->index_count, sizeof(uint32_t));
    c->point_count = s->point_count;
    c->triangle_count = s->index_count / 3;
    return c->points && c->triangles;
}

static bool fit_surface(sc_physics_reader *r, sc_prim_at at, const sc_collider *authored,
                        const sc_matrix *place, scrim_physics_collider *c)
{
    surface s = {.arena = r->reader.arena, .place = place};
    if (read_surface(&r->reader, at, authored, &s) != SCRIM_OK || !s.index_count)
        return false;
    const char *how = sc_token_text(r->physics->context, authored->approximation);
    bool is_convex = authored->is_shape || strcmp(how, "convexHull") == 0,
         is_dynamic = c->body && !c->body->kinematic;
    *c = (scrim_physics_collider){
        .body = c->body, .kind = SCRIM_PHYSICS_COLLIDER_CONVEX, .pose = sc_rigid_public(SC_RIGID_IDENTITY)};
    if (strncmp(how, "bounding", 8) == 0) {
        fit_bounds(&s, strcmp(how, "boundingSphere") == 0, c);
        return true;
    }
    if (!is_convex && !is_dynamic)
        return keep_mesh(&s, &r->physics->arena, c);
    if (!is_convex)
        sc_warn(r->reader.diagnostics, "bad-physics", sc_place_at(at.path),
                "a mesh on a dynamic body collides as its convex hull");
    if (!sc_hull(s.points, s.point_count, &r->physics->arena, c))
        fit_bounds(&s, false, c);
    return true;
}

static void read_material(sc_physics_reader *r, sc_path path, scrim_physics_collider *c)
{
    const double most_friction = 1e3;
    sc_path bound = sc_physics_material_of(&r->reader, &r->materials, path);
    sc_physics_material material = {.static_friction = 0.5, .dynamic_friction = 0.5};
    if (bound)
        material = sc_physics_material_read(&r->reader, sc_stage_find(r->reader.stage, bound));
    c->dynamic_friction = fmin(fmax(material.dynamic_friction, 0), most_friction);
    c->static_friction = fmin(fmax(material.static_friction, c->dynamic_friction), most_friction);
    c->restitution = fmin(fmax(material.restitution, 0), 1);
}

static bool is_within_reach(const scrim_physics_collider *c)
{
    bool fits = !c->body || sc_vec3_length(sc_vec3_of(c->pose.position)) < SC_PHYSICS_MOST_SIZE;
    if (c->kind == SCRIM_PHYSICS_COLLIDER_BOX)
        fits &= sc_vec3_length(sc_vec3_of(c->size)) < SC_PHYSICS_MOST_SIZE;
    else if (c->kind < SCRIM_PHYSICS_COLLIDER_PLANE)
        fits &= c->radius + (c->kind == SCRIM_PHYSICS_COLLIDER_SPHERE ? 0 : c->length) < SC_PHYSICS_MOST_SIZE;
    sc_vec3 origin = c->body || !c->point_count ? (sc_vec3){0, 0, 0} : sc_vec3_of(c->points);
    for (size_t i = 0; i < c->point_count; i++)
        fits &= sc_vec3_length(sc_vec3_sub(sc_vec3_of(c->points + 3 * i), origin)) < SC_PHYSICS_MOST_SIZE;
    return fits;
}

/* No face or edge may be too small to have a direction. */
static void thicken(scrim_physics_collider *c)
{
    const double thinnest = 1e-6;
    for (size_t k = 0; c->kind == SCRIM_PHYSICS_COLLIDER_BOX && k < 3; k++)
        c->size[k] = fmax(c->size[k], thinnest);
    if (c->kind > SCRIM_PHYSICS_COLLIDER_BOX && c->kind < SCRIM_PHYSICS_COLLIDER_PLANE)
        c->radius = fmax(c->radius, thinnest);
    if (c->kind == SCRIM_PHYSICS_COLLIDER_CYLINDER || c->kind == SCRIM_PHYSICS_COLLIDER_CAPSULE)
        c->length = fmax(c->length, thinnest);
}

static void warn_if_moving(const sc_reader *reader, const scrim_physics_collider *c)
{
    sc_path top = c->body ? c->body->prim.id : SC_PATH_ROOT, path = c->prim.id;
    while (path != top && !sc_first_animated(reader, sc_stage_find(reader->stage, path).prim, "xformOp"))
        path = sc_path_parent(reader->stage->context, path);
    if (path != top)
        sc_warn(reader->diagnostics, "bad-physics", sc_place_at(path),
                "it is animated but is not a kinematic body, so its colliders stay where they start");
}

void sc_read_collider(sc_physics_reader *r, size_t index)
{
    sc_prim_at at = r->found[SC_FEATURE_COLLIDER].data[index];
    sc_physics *physics = r->physics;
    sc_collider authored = sc_collider_read(&r->reader, at);
    if (!authored.enabled)
        return;
    if (!sc_prim_is_a(at.prim, SC_T_Gprim)) {
        /* Colliders come in stage order, so the next is under this prim if any is. */
        const sc_found_prims *all = &r->found[SC_FEATURE_COLLIDER];
        if (index + 1 == all->count ||
            !sc_path_has_prefix(physics->context, all->data[index + 1].path, at.path))
            sc_warn(r->reader.diagnostics, "bad-physics", sc_place_at(at.path),
                    "only a mesh or a shape can collide, so apply PhysicsCollisionAPI to those under it");
        return;
    }
    scrim_physics_collider c = {.body = sc_physics_body_of(physics, r->reader.stage, at.path)};
    sc_matrix place = sc_physics_to_body(r, at.path, c.body);
    if (!(authored.is_shape && fit_shape(&authored.shape, &place, &c)) &&
        !fit_surface(r, at, &authored, &place, &c)) {
        sc_warn(r->reader.diagnostics, "bad-physics", sc_place_at(at.path),
                "the collider has no shape, so it is left out");
        return;
    }
    if (!is_within_reach(&c)) {
        sc_warn(r->reader.diagnostics, "bad-physics", sc_place_at(at.path),
                "the collider is too large, or too far from its body, so it is left out");
        return;
    }
    thicken(&c);
    c.prim = (scrim_prim){r->reader.stage, at.path};
    c.index = physics->colliders.count;
    read_material(r, at.path, &c);
    warn_if_moving(&r->reader, &c);
    scrim_physics_collider *kept = sc_arena_copy(&physics->arena, &c, 1, sizeof c);
    if (kept && SC_PUSH(physics->context, &physics->colliders, kept))
        sc_physics_file(physics, SC_FEATURE_COLLIDER, at.path, kept);
}
