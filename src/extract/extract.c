#include "base/os.h"
#include "extract/motion.h"

static double start_time(const sc_stage *stage)
{
    double start = sc_value_number(sc_stage_metadata(stage, SC_T_startTimeCode), NAN);
    return isfinite(start) ? start : SC_TIME_EARLIEST;
}

static double positive_or(sc_extractor *x, double number, double otherwise, const char *name)
{
    if (number >= (double)FLT_MIN && sc_fits_float(number))
        return number;
    sc_warn(x->reader.diagnostics, "bad-units", (sc_place){0},
            "%s is not a positive number, so it is ignored", name);
    return otherwise;
}

static void read_units(sc_extractor *x)
{
    const sc_stage *stage = x->reader.stage;
    const double centimetre = 0.01, usual_rate = 24;
    double unit = sc_value_number(sc_stage_metadata(stage, SC_T_metersPerUnit), centimetre);
    x->scene->z_up = sc_value_token(x->context, sc_stage_metadata(stage, SC_T_upAxis)) == SC_T_Z;
    x->scene->meters_per_unit = positive_or(x, unit, centimetre, "metersPerUnit");
    x->scene->time_codes_per_second =
        positive_or(x, sc_stage_time_codes_per_second(stage), usual_rate, "timeCodesPerSecond");
}

static scrim_status run_steps(sc_extractor *x)
{
    double start = sc_os_milliseconds();
    read_units(x);
    (void)SC_PUSH(x->context, &x->scene->transforms, sc_matrix_identity());
    sc_add_default_look(x);
    sc_add_default_material(x);
    sc_start_motion(x);
    SC_TRY(sc_extractor_check(x));
    SC_TRY(sc_begin_description(x));
    SC_TRY(sc_walk_stage(x));
    SC_TRY(sc_describe(x));
    SC_TRY(sc_limit_instancers(x));
    SC_TRY(sc_tint_instances(x));
    x->notes->read_ms = sc_os_milliseconds() - start;

    SC_TRY(sc_load_images(x));
    SC_TRY(sc_plan_subjects(x));
    SC_TRY(sc_build_geometry(x));
    SC_TRY(sc_make_models(x));
    SC_TRY(sc_make_batches(x));
    sc_finish_motion(x);
    x->notes->preparation_ms = sc_os_milliseconds() - start - x->notes->read_ms;
    return SCRIM_OK;
}

static void release(sc_extractor *x)
{
    SC_VEC_FREE(x->context, &x->looks);
    SC_VEC_FREE(x->context, &x->image_requests);
    SC_VEC_FREE(x->context, &x->subjects);
    SC_VEC_FREE(x->context, &x->recipes);
    SC_VEC_FREE(x->context, &x->instances);
    SC_VEC_FREE(x->context, &x->instancers);
    SC_VEC_FREE(x->context, &x->prototypes);
    SC_VEC_FREE(x->context, &x->parts);
    sc_release_motion(x);
    sc_collections_release(x->context, &x->collections);
    sc_map_release(x->context, &x->facts);
    sc_table_release(x->context, &x->table);
    sc_arena_release(&x->scratch);
    sc_arena_release(&x->arena);
}

scrim_status sc_extract(const sc_stage *stage, const scrim_extract_options *options, sc_sink sink,
                        sc_scene *scene, sc_extract_notes *notes, scrim_error *error)
{
    return sc_extract_prims(stage, options, (sc_prim_run){0}, sink, scene, notes, error);
}

scrim_status sc_extract_prims(const sc_stage *stage, const scrim_extract_options *options, sc_prim_run prims,
                              sc_sink sink, sc_scene *scene, sc_extract_notes *notes, scrim_error *error)
{
    sc_extractor x = {
        .context = stage->context,
        .mark = sc_mark(stage->context),
        .purposes = options->purposes ? options->purposes : SCRIM_PURPOSE_DEFAULT | SCRIM_PURPOSE_RENDER,
        .only = prims,
        .subdivide = options->subdivide,
        .sink = sink,
        .scene = scene,
        .notes = notes,
        .error = error,
        .reader = {stage, options->time ? *options->time : start_time(stage), &x.scratch, notes->diagnostics},
        .scratch = SC_ARENA(stage->context),
        .arena = SC_ARENA(stage->context),
        .collections = SC_COLLECTIONS(stage->context),
    };
    scrim_status status = run_steps(&x);
    release(&x);
    return sc_check(x.context, x.mark, status, error);
}
