#include "extract/surfaces.h"

#include "geometry/tets.h"

bool sc_has_own_faces(const sc_reader *reader, const sc_prim *prim)
{
    return prim->type == SC_T_Mesh ||
           (prim->type == SC_T_TetMesh && sc_read_value(reader, prim, SC_T_surfaceFaceVertexIndices).count);
}

void sc_load_tet_faces(const sc_reader *reader, const sc_prim *prim, sc_polygons *mesh)
{
    sc_int_list corners = sc_read_int_list(reader, prim, SC_T_surfaceFaceVertexIndices);
    mesh->face_sizes = sc_repeated(3, corners.count / 3, reader->arena);
    mesh->face_count = mesh->face_sizes ? corners.count / 3 : 0;
    mesh->corners = corners.data;
    mesh->corner_count = corners.count;
}

/* A uniform primvar has a value for each tetrahedron. */
static scrim_status make_tet_surface(sc_int_list tets, sc_making *making, sc_polygons *mesh)
{
    const int32_t *owners = sc_tet_surface(tets, making->arena, mesh);
    const sc_stencils *uniform =
        owners ? sc_picking(owners, mesh->face_count, tets.count / 4, making->arena) : NULL;
    const sc_stencils *vertex = sc_picking(NULL, mesh->point_count, mesh->point_count, making->arena);
    return uniform && vertex && sc_resample_streams(making, &(sc_sampling){uniform, vertex, vertex}, mesh)
               ? SCRIM_OK
               : SCRIM_ERROR_MEMORY;
}

static sc_widths load_widths(const sc_reader *reader, const sc_subject *subject)
{
    sc_primvar primvar = sc_primvar_widths(reader, subject->at.prim, subject->primvars);
    const sc_loans *loans = NULL;
    sc_value value = sc_borrow_value(reader, sc_primvar_values(reader, primvar), &loans);
    sc_floats values = sc_value_floats(&value, 1, reader->arena);
    value = sc_borrow_value(reader, sc_primvar_indices(reader, primvar), &loans);
    sc_ints indices = sc_value_ints(&value, reader->arena);
    return (sc_widths){{values.data, values.count, indices.data, indices.count, primvar.interpolation},
                       sc_primvar_is_varying(reader, primvar)};
}

static scrim_status run_kernel(const sc_reader *reader, const sc_subject *subject, const sc_recipe *recipe,
                               sc_making *making, sc_polygons *mesh)
{
    const sc_prim *prim = subject->at.prim;
    if (prim->type == SC_T_Mesh) {
        sc_subdivision rules = sc_subdivision_read(reader, prim, recipe->levels);
        return sc_subdivide(&rules, making, mesh);
    }
    if (prim->type == SC_T_TetMesh)
        return make_tet_surface(sc_read_int_list(reader, prim, SC_T_tetVertexIndices), making, mesh);
    if (prim->type == SC_T_NurbsPatch) {
        sc_patch patch = sc_patch_read(reader, prim);
        return sc_patch_polygons(&patch, making, mesh);
    }
    sc_widths widths = load_widths(reader, subject);
    if (prim->type == SC_T_Points)
        return sc_point_polygons(&widths, making, mesh);
    sc_curves curves = sc_curves_read(reader, prim, mesh->point_count);
    curves.widths = widths;
    return sc_curve_polygons(&curves, making, mesh);
}

scrim_status sc_make_surface(const sc_reader *reader, const sc_subject *subject, const sc_recipe *recipe,
                             sc_polygons *mesh, scrim_error *error)
{
    sc_making making = {.arena = reader->arena,
                        .most_faces = (size_t)reader->stage->context->limits[SCRIM_LIMIT_FACES],
                        .wants_stencils = recipe->options & SC_MESH_KEEP_POINTS,
                        .wants_uvs = !recipe->feeds[0].streams[SC_STREAM_UV].optional,
                        .error = error};
    for (uint32_t region = 0; region < subject->region_count; region++)
        for (size_t kind = 0; kind < SC_STREAM_COUNT; kind++)
            making.varying |=
                (uint32_t)sc_primvar_is_varying(reader, recipe->feeds[region].streams[kind].primvar) << kind;
    SC_TRY(run_kernel(reader, subject, recipe, &making, mesh));
    sc_report_mesh_faults(reader->diagnostics, subject->at.path, making.faults);
    for (uint32_t notes = making.notes; notes; notes &= notes - 1)
        sc_warn(reader->diagnostics,
                notes & (SC_NOTE_FEWER_LEVELS | SC_NOTE_THINNED) ? "coarse-mesh" : "repaired-mesh",
                sc_place_at(subject->at.path), "%s", sc_making_note_text(notes));
    return SCRIM_OK;
}
