#include "schema/surface.h"

bool sc_is_curves(const sc_prim *prim)
{
    return prim->type == SC_T_BasisCurves || prim->type == SC_T_NurbsCurves ||
           prim->type == SC_T_HermiteCurves;
}

bool sc_is_tessellated(const sc_prim *prim)
{
    return sc_is_curves(prim) || prim->type == SC_T_Points || prim->type == SC_T_NurbsPatch;
}

const sc_token *sc_surface_attributes(const sc_prim *prim)
{
    static const sc_token mesh[] = {SC_T_subdivisionScheme,
                                    SC_T_interpolateBoundary,
                                    SC_T_faceVaryingLinearInterpolation,
                                    SC_T_triangleSubdivisionRule,
                                    SC_T_creaseIndices,
                                    SC_T_creaseLengths,
                                    SC_T_creaseSharpnesses,
                                    SC_T_cornerIndices,
                                    SC_T_cornerSharpnesses,
                                    0};
    static const sc_token curves[] = {
        SC_T_curveVertexCounts, SC_T_type,     SC_T_basis, SC_T_wrap, SC_T_order, SC_T_knots, SC_T_ranges,
        SC_T_pointWeights,      SC_T_tangents, 0};
    static const sc_token patch[] = {SC_T_uVertexCount,
                                     SC_T_vVertexCount,
                                     SC_T_uOrder,
                                     SC_T_vOrder,
                                     SC_T_uKnots,
                                     SC_T_vKnots,
                                     SC_T_uRange,
                                     SC_T_vRange,
                                     SC_T_pointWeights,
                                     SC_T_trimCurve_counts,
                                     SC_T_trimCurve_vertexCounts,
                                     SC_T_trimCurve_orders,
                                     SC_T_trimCurve_knots,
                                     SC_T_trimCurve_ranges,
                                     SC_T_trimCurve_points,
                                     0};
    static const sc_token tets[] = {SC_T_tetVertexIndices, SC_T_surfaceFaceVertexIndices, 0}, none[] = {0};
    switch (prim->type) {
    case SC_T_Mesh:
        return mesh;
    case SC_T_NurbsPatch:
        return patch;
    case SC_T_TetMesh:
        return tets;
    default:
        return sc_is_curves(prim) ? curves : none;
    }
}

static sc_double_list read_doubles(const sc_reader *reader, const sc_prim *prim, sc_token name)
{
    sc_value value = sc_read_value(reader, prim, name);
    const sc_type_info *type = sc_type_describe(value.type);
    size_t count = type->scalar ? (size_t)value.count * type->components : 0;
    double *numbers = SC_ARRAY(reader->arena, double, count);
    for (size_t i = 0; numbers && i < count; i++)
        numbers[i] = sc_value_component(&value, i);
    return (sc_double_list){numbers, numbers ? count : 0};
}

/* -1, which no count or index may be, if it does not fit. */
static int32_t narrow(double number)
{
    return fabs(number) <= INT32_MAX ? (int32_t)number : -1;
}

sc_int_list sc_read_int_list(const sc_reader *reader, const sc_prim *prim, sc_token name)
{
    sc_double_list numbers = read_doubles(reader, prim, name);
    int32_t *ints = SC_ARRAY(reader->arena, int32_t, numbers.count);
    for (size_t i = 0; ints && i < numbers.count; i++)
        ints[i] = narrow(numbers.data[i]);
    return (sc_int_list){ints, ints ? numbers.count : 0};
}

/* The place of an attribute's token among the choices, or `otherwise`. */
static int choose(sc_token token, const sc_token *choices, size_t count, int otherwise)
{
    for (size_t i = 0; i < count; i++)
        if (choices[i] == token)
            return (int)i;
    return otherwise;
}

static sc_curve_basis read_basis(const sc_reader *reader, const sc_prim *prim)
{
    if (sc_read_uniform_token(reader, prim, SC_T_type) == SC_T_linear)
        return SC_CURVE_LINEAR;
    sc_token basis = sc_read_uniform_token(reader, prim, SC_T_basis);
    return basis == SC_T_bspline      ? SC_CURVE_BSPLINE
           : basis == SC_T_catmullRom ? SC_CURVE_CATMULL_ROM
                                      : SC_CURVE_BEZIER;
}

sc_curves sc_curves_read(const sc_reader *reader, const sc_prim *prim, size_t point_count)
{
    sc_curves curves = {.list.counts = sc_read_int_list(reader, prim, SC_T_curveVertexCounts)};
    if (prim->type == SC_T_NurbsCurves) {
        curves.basis = SC_CURVE_NURBS;
        curves.list.orders = sc_read_int_list(reader, prim, SC_T_order);
        curves.list.knots = read_doubles(reader, prim, SC_T_knots);
        curves.list.ranges = read_doubles(reader, prim, SC_T_ranges);
        curves.weights = read_doubles(reader, prim, SC_T_pointWeights);
    } else if (prim->type == SC_T_HermiteCurves) {
        sc_value value = sc_read_value(reader, prim, SC_T_tangents);
        sc_floats tangents = sc_value_floats(&value, 3, reader->arena);
        curves.basis = SC_CURVE_HERMITE;
        curves.tangents = tangents.count == point_count ? tangents.data : NULL;
    } else {
        sc_token wrap = sc_read_uniform_token(reader, prim, SC_T_wrap);
        curves.basis = read_basis(reader, prim);
        curves.wrap = wrap == SC_T_periodic ? SC_CURVE_PERIODIC
                      : wrap == SC_T_pinned ? SC_CURVE_PINNED
                                            : SC_CURVE_OPEN;
    }
    return curves;
}

sc_patch sc_patch_read(const sc_reader *reader, const sc_prim *prim)
{
    static const struct {
        sc_token count, order, knots, range;
    } names[] = {{SC_T_uVertexCount, SC_T_uOrder, SC_T_uKnots, SC_T_uRange},
                 {SC_T_vVertexCount, SC_T_vOrder, SC_T_vKnots, SC_T_vRange}};
    sc_patch patch = {.weights = read_doubles(reader, prim, SC_T_pointWeights)};
    for (size_t k = 0; k < 2; k++) {
        sc_nurbs *axis = &patch.axes[k];
        axis->count = narrow(sc_read_number(reader, prim, names[k].count, 0));
        axis->order = narrow(sc_read_number(reader, prim, names[k].order, 0));
        axis->knots = read_doubles(reader, prim, names[k].knots);
        sc_double_list range = read_doubles(reader, prim, names[k].range);
        if (range.count == 2)
            memcpy(axis->range, range.data, sizeof axis->range);
    }
    patch.trims.loop_sizes = sc_read_int_list(reader, prim, SC_T_trimCurve_counts);
    patch.trims.curves.counts = sc_read_int_list(reader, prim, SC_T_trimCurve_vertexCounts);
    patch.trims.curves.orders = sc_read_int_list(reader, prim, SC_T_trimCurve_orders);
    patch.trims.curves.knots = read_doubles(reader, prim, SC_T_trimCurve_knots);
    patch.trims.curves.ranges = read_doubles(reader, prim, SC_T_trimCurve_ranges);
    patch.trims.points = read_doubles(reader, prim, SC_T_trimCurve_points);
    return patch;
}

sc_subdivision sc_subdivision_read(const sc_reader *reader, const sc_prim *prim, uint32_t levels)
{
    /* In the order of sc_seams. */
    static const sc_token seams[] = {SC_T_none,         SC_T_cornersOnly, SC_T_cornersPlus1,
                                     SC_T_cornersPlus2, SC_T_boundaries,  SC_T_all};
    sc_token scheme = sc_read_uniform_token(reader, prim, SC_T_subdivisionScheme);
    sc_token boundary = sc_read_token(reader, prim, SC_T_interpolateBoundary);
    sc_subdivision rules = {
        .levels = levels,
        .scheme = scheme == SC_T_loop       ? SC_SCHEME_LOOP
                  : scheme == SC_T_bilinear ? SC_SCHEME_BILINEAR
                                            : SC_SCHEME_CATMULL_CLARK,
        .boundary = boundary == SC_T_none       ? SC_BOUNDARY_NONE
                    : boundary == SC_T_edgeOnly ? SC_BOUNDARY_EDGE_ONLY
                                                : SC_BOUNDARY_EDGE_AND_CORNER,
        .seams = (sc_seams)choose(sc_read_token(reader, prim, SC_T_faceVaryingLinearInterpolation), seams,
                                  SC_COUNT(seams), SC_SEAMS_CORNERS_PLUS_1),
        .smooth_triangles = sc_read_token(reader, prim, SC_T_triangleSubdivisionRule) == SC_T_smooth};
    rules.crease_points = sc_read_int_list(reader, prim, SC_T_creaseIndices);
    rules.crease_lengths = sc_read_int_list(reader, prim, SC_T_creaseLengths);
    rules.crease_sharpness = read_doubles(reader, prim, SC_T_creaseSharpnesses);
    rules.corner_points = sc_read_int_list(reader, prim, SC_T_cornerIndices);
    rules.corner_sharpness = read_doubles(reader, prim, SC_T_cornerSharpnesses);
    return rules;
}
