/* Transforms, and the arrays that give meshes, curves, points and point instancers their form. */
#include "check/checker.h"
#include "schema/shape.h"
#include "schema/transform.h"

#define NOT_FINITE SC_ERROR("not-finite", "Replace the NaN or infinity with a number.")

static void test_transform(sc_checker *c, const sc_test *test)
{
    (void)test;
    sc_transform_read(&c->reader, c->at);
}

/* The attribute that an entry of xformOpOrder names; 0, with a finding, if the prim has none. */
static sc_token find_op(sc_checker *c, sc_token entry)
{
    sc_str name = sc_token_str(c->context, entry), mark = SC_STR("!invert!");
    name = sc_str_slice(name, sc_str_starts(name, mark) ? mark.size : 0, name.size);
    sc_token op = sc_token_find(c->context, name);
    if (sc_property_spec(c->at.prim, op))
        return op;
    sc_finding *finding =
        sc_checker_report(c, SC_ERROR("bad-transform", "Add the attribute, or take it out of xformOpOrder."),
                          sc_checker_blame(c, SC_T_xformOpOrder),
                          "%s is not an attribute of the prim, so it is ignored", name.data);
    if (finding)
        sc_checker_suggest(c, finding, "\"", sc_checker_text(c, sc_guess_property(c, c->at.prim, name)),
                           "\"");
    return 0;
}

void sc_check_transform(sc_checker *c)
{
    if (!sc_prim_is_a(c->at.prim, SC_T_Xformable))
        return;
    if (!sc_property_spec(c->at.prim, SC_T_xformOpOrder) &&
        sc_has_property_in(c->context, c->at.prim, SC_STR("xformOp:")))
        sc_checker_report(
            c, SC_WARNING("unused-transform", "List the ops in `uniform token[] xformOpOrder`."),
            sc_checker_blame(c, 0), "the prim has transform ops but no xformOpOrder, so they do nothing");
    sc_value order = sc_checker_value(c, SC_T_xformOpOrder);
    sc_token *ops =
        order.type == SC_TYPE_TOKEN ? SC_ARRAY(&c->lasting, sc_token, (size_t)order.count + 1) : NULL;
    if (!ops)
        return;
    bool complete = true;
    for (uint32_t i = 0; i < order.count; i++) {
        sc_token entry = ((const sc_token *)sc_value_data(&order))[i];
        ops[i] = entry == SC_T_resetXformStack ? 0 : find_op(c, entry);
        complete &= ops[i] || entry == SC_T_resetXformStack;
    }
    ops[order.count] = SC_T_xformOpOrder;
    if (complete)
        sc_checker_run(c, &(sc_test){test_transform, ops, (size_t)order.count + 1, 0});
}

static void test_finite(sc_checker *c, const sc_test *test)
{
    sc_value value = sc_checker_value(c, test->attributes[0]);
    sc_check_finite(c, NOT_FINITE, test->attributes[0], &value);
}

/* Whether the sizes, of faces or of curves, add up to the length of another array. */
static bool check_sizes(sc_checker *c, sc_fault fault, sc_token attribute, sc_ints sizes, sc_token other,
                        size_t length)
{
    uint64_t total = 0;
    for (size_t i = 0; i < sizes.count; i++) {
        if (sizes.data[i] < 0) {
            sc_checker_report(c, fault, sc_checker_blame(c, attribute), "element %zu is negative: %d", i,
                              (int)sizes.data[i]);
            return false;
        }
        total += (uint64_t)sizes.data[i];
    }
    if (total != length)
        sc_checker_report(c, fault, sc_checker_blame(c, attribute),
                          "%s adds up to %llu, but the length of %s is %zu", sc_checker_text(c, attribute),
                          (unsigned long long)total, sc_checker_text(c, other), length);
    return total == length;
}

static void test_topology(sc_checker *c, const sc_test *test)
{
    (void)test;
    sc_ints sizes = sc_checker_ints(c, SC_T_faceVertexCounts),
            corners = sc_checker_ints(c, SC_T_faceVertexIndices);
    size_t points = sc_checker_value(c, SC_T_points).count;
    if (c->heard.items.count || !check_sizes(c, SC_ERROR("bad-mesh", NULL), SC_T_faceVertexCounts, sizes,
                                             SC_T_faceVertexIndices, corners.count))
        return;
    if (corners.count && !points)
        sc_checker_report(c, SC_ERROR("bad-mesh", "Give the mesh its points."),
                          sc_checker_blame(c, SC_T_points), "the mesh has faces but no points");
    else
        sc_check_indices(c, SC_ERROR("bad-mesh", "Keep each index below the number of points."),
                         SC_T_faceVertexIndices, corners, points, "points");
}

/* What can be drawn all the same. */
static void test_faces(sc_checker *c, const sc_test *test)
{
    (void)test;
    sc_ints sizes = sc_checker_ints(c, SC_T_faceVertexCounts);
    size_t at = 0;
    while (at < sizes.count && sizes.data[at] >= 3)
        at++;
    if (at < sizes.count)
        sc_checker_report(
            c, SC_WARNING("degenerate-face", "Remove the faces that have fewer than three corners."),
            sc_checker_blame(c, SC_T_faceVertexCounts), "face %zu has fewer than three corners", at);
    sc_check_indices(c, SC_ERROR("bad-mesh", "Keep each index below the number of faces."), SC_T_holeIndices,
                     sc_checker_ints(c, SC_T_holeIndices), sizes.count, "faces");
}

static bool check_mesh(sc_checker *c)
{
    static const sc_token topology[] = {SC_T_faceVertexCounts, SC_T_faceVertexIndices, SC_T_points};
    static const sc_token faces[] = {SC_T_faceVertexCounts, SC_T_holeIndices};
    if (!sc_checker_run(c, &(sc_test){test_topology, topology, SC_COUNT(topology), 0}))
        return false;
    if (!sc_has_authored_value(&c->reader, c->at.prim, SC_T_faceVertexCounts)) {
        if (!sc_checker_leaves_out(c, c->at.path))
            sc_checker_report(
                c,
                SC_WARNING("empty-mesh",
                           "Give the mesh points, faceVertexCounts and faceVertexIndices, or remove it."),
                sc_checker_blame(c, 0), "the mesh has no faces");
        return false;
    }
    sc_checker_run(c, &(sc_test){test_faces, faces, SC_COUNT(faces), 0});
    return true;
}

static void test_curves(sc_checker *c, const sc_test *test)
{
    (void)test;
    check_sizes(c, SC_ERROR("bad-curves", "Make curveVertexCounts add up to the number of points."),
                SC_T_curveVertexCounts, sc_checker_ints(c, SC_T_curveVertexCounts), SC_T_points,
                sc_checker_value(c, SC_T_points).count);
}

static void test_prototype_indices(sc_checker *c, const sc_test *test)
{
    sc_check_indices(
        c, SC_ERROR("bad-instancer", "Keep each index below the number of targets of `prototypes`."),
        SC_T_protoIndices, sc_checker_ints(c, SC_T_protoIndices), (size_t)test->variety, "prototypes");
}

static void test_instance_array(sc_checker *c, const sc_test *test)
{
    sc_token name = test->attributes[0];
    sc_value value = sc_checker_value(c, name);
    uint32_t instances = sc_checker_value(c, SC_T_protoIndices).count;
    if (value.count == instances || (!value.count && name != SC_T_positions))
        sc_check_finite(c, NOT_FINITE, name, &value);
    else
        sc_checker_report(c, SC_ERROR("bad-instancer", "Give it one value for each entry of protoIndices."),
                          sc_checker_blame(c, name), "its length is %u, but that of protoIndices is %u",
                          value.count, instances);
}

static void check_instancer(sc_checker *c)
{
    static const sc_token arrays[] = {
        SC_T_positions, SC_T_orientations, SC_T_orientationsf, SC_T_scales,
        SC_T_ids,       SC_T_velocities,   SC_T_accelerations, SC_T_angularVelocities};
    uint32_t prototypes = sc_forwarded_targets(&c->reader, c->at, SC_T_prototypes).count;
    sc_checker_run(c, &(sc_test){test_prototype_indices, &(sc_token){SC_T_protoIndices}, 1, prototypes});
    for (size_t i = 0; i < SC_COUNT(arrays); i++)
        if (arrays[i] == SC_T_positions || sc_property_spec(c->at.prim, arrays[i]))
            sc_checker_run(c,
                           &(sc_test){test_instance_array, (sc_token[]){arrays[i], SC_T_protoIndices}, 2, 0});
}

void sc_check_geometry(sc_checker *c)
{
    const sc_prim *prim = c->at.prim;
    bool sound = true;
    if (sc_is_shape(prim)) {
        sc_shape_read(&c->reader, c->at, &(sc_shape){0});
        sc_checker_absorb(c, SCRIM_SEVERITY_WARNING);
    } else if (prim->type == SC_T_PointInstancer) {
        check_instancer(c);
    } else if (prim->type == SC_T_Mesh) {
        sound = check_mesh(c);
    } else if (sc_prim_is_a(prim, SC_T_Curves)) {
        sound = sc_checker_run(
            c, &(sc_test){test_curves, (sc_token[]){SC_T_curveVertexCounts, SC_T_points}, 2, 0});
    }
    if (sc_prim_is_a(prim, SC_T_PointBased))
        sc_checker_run(c, &(sc_test){test_finite, &(sc_token){SC_T_points}, 1, 0});
    if (sound) /* otherwise nothing says how long a primvar should be */
        sc_check_primvars(c);
}
