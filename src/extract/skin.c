/* Gives built vertices their joints and weights, and takes them to the space that they are bound in. */
#include "base/vec3.h"
#include "extract/motion.h"

enum { MAX_INFLUENCES = 8 };

typedef struct skinner {
    const sc_deforming *d;
    sc_rig *rig;
    sc_skel_influences given;
    const uint32_t *order; /* from the gprim's joints to the skeleton's; NULL if they are the same */
    uint32_t order_count;
    double *sums; /* for each joint and the anchor, of the vertex at hand; otherwise 0 */
    uint32_t *touched, touched_count;
    bool stray, unweighted, crowded;
} skinner;

static void add_influence(skinner *s, uint32_t joint, double weight)
{
    if (s->sums[joint] == 0)
        s->touched[s->touched_count++] = joint;
    s->sums[joint] += weight;
}

/* A joint that the skeleton lacks holds its points where they were bound. */
static void add_point(skinner *s, size_t point, double share)
{
    size_t first = s->given.rigid ? 0 : point * s->given.width;
    for (size_t i = first; i < first + s->given.width; i++) {
        uint32_t joint = (uint32_t)s->given.joints[i];
        double weight = share * (double)s->given.weights[i];
        if (share <= 0 || weight == 0)
            continue;
        if (joint >= s->order_count || !(weight > 0 && isfinite(weight))) {
            s->stray = true;
            continue;
        }
        joint = s->order ? s->order[joint] : joint;
        add_influence(s, joint == SC_NONE ? s->rig->joints.names.count : joint, weight);
    }
}

static void gather_influences(skinner *s, uint32_t point)
{
    const sc_stencils *stencils = s->d->stencils;
    if (!stencils)
        add_point(s, point, 1);
    else
        for (uint32_t k = stencils->starts[point]; k < stencils->starts[point + 1]; k++)
            add_point(s, stencils->sources[k], stencils->weights[k]);
    s->unweighted |= !s->touched_count;
    if (!s->touched_count)
        add_influence(s, s->rig->joints.names.count, 1);
    s->crowded |= s->touched_count > MAX_INFLUENCES && !stencils;
}

static void keep_strongest(skinner *s, size_t vertex)
{
    sc_triangles *t = s->d->triangles;
    uint32_t *touched = s->touched, count = SC_MIN(s->touched_count, MAX_INFLUENCES);
    double total = 0;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t k = i + 1; k < s->touched_count; k++) {
            uint32_t other = touched[k];
            if (s->sums[other] > s->sums[touched[i]]) {
                touched[k] = touched[i];
                touched[i] = other;
            }
        }
        total += s->sums[touched[i]];
    }
    for (uint32_t i = 0; i < count; i++) {
        float weight = t->weights[i / 4][4 * vertex + i % 4] = (float)(s->sums[touched[i]] / total);
        t->joints[i / 4][4 * vertex + i % 4] = weight > 0 ? (uint16_t)touched[i] : 0;
        s->rig->anchored |= touched[i] == s->rig->joints.names.count;
    }
    t->influences = SC_MAX(t->influences, count);
    while (s->touched_count)
        s->sums[touched[--s->touched_count]] = 0;
}

static void store(float *to, sc_vec3 v)
{
    to[0] = sc_nearest_float(v.x);
    to[1] = sc_nearest_float(v.y);
    to[2] = sc_nearest_float(v.z);
}

static sc_vec3 through(const sc_vec3 rows[3], sc_vec3 v)
{
    return sc_vec3_add(sc_vec3_add(sc_vec3_scale(rows[0], v.x), sc_vec3_scale(rows[1], v.y)),
                       sc_vec3_scale(rows[2], v.z));
}

/* A direction that the rows flatten stays as it is. */
static sc_vec3 turned(const sc_vec3 rows[3], sc_vec3 direction)
{
    sc_vec3 result = through(rows, direction);
    return sc_vec3_has_direction(result) ? sc_vec3_unit(result) : direction;
}

static void move_vertex(sc_triangles *t, size_t vertex, const sc_matrix *matrix)
{
    sc_vec3 rows[4], across[3];
    for (int k = 0; k < 4; k++)
        rows[k] = (sc_vec3){matrix->m[k][0], matrix->m[k][1], matrix->m[k][2]};
    double hand = sc_matrix_determinant3(matrix) < 0 ? -1 : 1;
    for (int k = 0; k < 3; k++)
        across[k] = sc_vec3_scale(sc_vec3_cross(rows[(k + 1) % 3], rows[(k + 2) % 3]), hand);

    float *position = t->positions + 3 * vertex, *tangent = t->tangents ? t->tangents + 4 * vertex : NULL;
    sc_vec3 before = sc_vec3_load(t->normals + 3 * vertex), after = turned(across, before);
    store(position, sc_vec3_add(through(rows, sc_vec3_load(position)), rows[3]));
    store(t->normals + 3 * vertex, after);
    if (tangent) {
        store(tangent, turned(rows, sc_vec3_load(tangent)));
        tangent[3] *= (float)hand;
    }
    for (uint32_t i = 0; i < t->morph_count; i++) {
        float *offset = t->morphs[i].positions + 3 * vertex, *bend = t->morphs[i].normals + 3 * vertex;
        store(offset, through(rows, sc_vec3_load(offset)));
        store(bend, sc_vec3_sub(turned(across, sc_vec3_add(before, sc_vec3_load(bend))), after));
    }
}

static sc_matrix blended_skin(const sc_rig *rig, const sc_triangles *t, size_t vertex)
{
    sc_matrix sum = {0};
    for (uint32_t i = 0; i < t->influences; i++) {
        const sc_matrix *skin = &rig->skin[t->joints[i / 4][4 * vertex + i % 4]];
        double weight = t->weights[i / 4][4 * vertex + i % 4];
        for (int n = 0; weight > 0 && n < 16; n++)
            sum.m[n / 4][n % 4] += weight * skin->m[n / 4][n % 4];
    }
    return sum;
}

static bool prepare(skinner *s)
{
    sc_extractor *x = s->d->x;
    sc_triangles *t = s->d->triangles;
    const sc_prim *own = s->d->deformer->binding.owners[SC_SKEL_JOINTS].prim;
    sc_names all = s->rig->joints.names, names = own ? sc_read_names(&x->reader, own, SC_T_skel_joints) : all;
    s->order = own ? sc_names_find(&x->reader, names, all) : NULL;
    s->order_count = names.count;
    for (uint32_t i = 0; s->order && i < names.count; i++)
        if (s->order[i] == SC_NONE)
            sc_warn(x->reader.diagnostics, "bad-skin", sc_place_at(s->d->subject->at.path),
                    "the skeleton has no joint %s, so its points stay where they were bound",
                    sc_token_text(x->context, names.data[i]));
    s->sums = sc_arena_zeroed(&x->scratch, all.count + 1, sizeof *s->sums);
    s->touched = SC_ARRAY(&x->scratch, uint32_t, all.count + 1);
    for (int set = 0; set < 2; set++) {
        t->joints[set] = sc_arena_zeroed(&x->scratch, t->vertex_count, 4 * sizeof(uint16_t));
        t->weights[set] = sc_arena_zeroed(&x->scratch, t->vertex_count, 4 * sizeof(float));
    }
    return !sc_stopped(x->context, x->mark);
}

static void report(const skinner *s)
{
    sc_diagnostics *diagnostics = s->d->x->reader.diagnostics;
    sc_place place = sc_place_at(s->d->subject->at.path);
    if (s->stray)
        sc_warn(diagnostics, "bad-skin", place,
                "joint indices out of range and weights below zero are ignored");
    else if (s->unweighted)
        sc_warn(diagnostics, "bad-skin", place,
                "some points have no weight, so they stay where they were bound");
    if (s->crowded)
        sc_warn(diagnostics, "approximate-motion", place, "only the %d strongest joints of a point are kept",
                MAX_INFLUENCES);
}

static void add_to_box(sc_box *box, const float *position, const sc_matrix *matrix)
{
    double point[3] = {position[0], position[1], position[2]};
    if (matrix)
        sc_matrix_transform_point(matrix, point, point);
    for (int k = 0; k < 3; k++)
        point[k] = sc_nearest_float(point[k]);
    sc_box_add_point(box, point);
}

static void add_skin(const sc_deforming *d, sc_box *posed)
{
    sc_extractor *x = d->x;
    sc_triangles *t = d->triangles;
    skinner s = {.d = d, .rig = &x->animator->rigs.data[d->subject->rig]};
    if (!sc_skel_influences_read(&x->reader, d->subject->at.path, &d->deformer->binding, d->points.count,
                                 &s.given) ||
        !prepare(&s))
        return;
    double scale = s.rig->bind_scale;
    sc_matrix enlarge = sc_matrix_scale((const double[]){scale, scale, scale});
    sc_matrix bind = sc_matrix_multiply(&s.given.bind, &enlarge);
    t->bounds = *posed = sc_box_empty();
    for (size_t vertex = 0; vertex < t->vertex_count; vertex++) {
        gather_influences(&s, t->points[vertex]);
        keep_strongest(&s, vertex);
        move_vertex(t, vertex, &bind);
        sc_matrix skin = blended_skin(s.rig, t, vertex);
        add_to_box(posed, t->positions + 3 * vertex, &skin);
        if (d->deformer->frozen)
            move_vertex(t, vertex, &skin);
        add_to_box(&t->bounds, t->positions + 3 * vertex, NULL);
    }
    report(&s);
    if (d->deformer->frozen)
        t->influences = 0;
}

sc_box sc_deform(sc_extractor *x, sc_recipe *recipe, sc_triangles *triangles)
{
    const sc_subject *subject = &x->subjects.data[recipe->subject];
    const sc_loans *loans = NULL;
    sc_reader quiet = x->reader;
    quiet.diagnostics = NULL;
    sc_polygons mesh;
    if (sc_recipe_polygons(&quiet, subject, recipe, &mesh, &loans, NULL) != SCRIM_OK)
        return triangles->bounds;
    sc_deforming d = {x,
                      subject,
                      &x->animator->deformers.data[subject->deformer],
                      mesh.stencils,
                      {mesh.points, mesh.point_count},
                      triangles};
    if (mesh.stencils) {
        sc_value points = sc_read_value(&quiet, subject->at.prim, SC_T_points);
        d.points = sc_value_floats(&points, 3, &x->scratch);
        if (d.points.count < mesh.stencils->source_count)
            return triangles->bounds;
    }
    recipe->morphs = sc_add_morph_targets(&d);
    sc_box posed = triangles->bounds;
    if (d.deformer->skinned)
        add_skin(&d, &posed);
    for (uint32_t set = (triangles->influences + 3) / 4; set < 2; set++) {
        triangles->joints[set] = NULL;
        triangles->weights[set] = NULL;
    }
    return posed;
}
