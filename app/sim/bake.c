/* The stage as the run left it, flattened so that it needs no other layer, with each body's motion as time
 * samples. */
#include "results.h"
#include "sim/sim.h"

static app_track *track_of(app_bake *bake, sc_path path)
{
    scrim_context *context = bake->run->context;
    sc_map_value *known = sc_map_insert(context, &bake->by_path, path);
    if (known && !known->number && SC_PUSH(context, &bake->tracks, (app_track){.path = path}))
        known->number = bake->tracks.count;
    return known && known->number ? &bake->tracks.data[known->number - 1] : NULL;
}

static sc_matrix local_transform(const sc_projection *mount, const scrim_entity *entity)
{
    double parent[16];
    sc_matrix m, above;
    scrim_entity_world_transform(entity->parent, parent);
    memcpy(&above, parent, sizeof above);
    memcpy(&m, entity->transform, sizeof m);
    if (sc_matrix_invert(&above, &above))
        m = sc_matrix_multiply(&m, &above);
    m = sc_matrix_multiply(&mount->to_world, &m);
    return sc_matrix_multiply(&m, &mount->from_world);
}

void app_bake_sample(app_bake *bake, scrim_sim *sim)
{
    const scrim_physics *physics = sim->bodies->mechanism.physics;
    scrim_world_update(sim->world, 0);
    bake->first = sim->start_time;
    bake->last = sim->reader.time;
    for (size_t i = 0; i < physics->body_count; i++) {
        const sc_entity *entity = sc_entity_at(sc_sim_mount(sim), physics->bodies[i]->prim.id);
        app_track *track = entity ? track_of(bake, entity->shown.prim.id) : NULL;
        if (track)
            (void)SC_PUSH(sim->context, &track->samples,
                          (app_pose_sample){bake->last, local_transform(sc_sim_mount(sim), &entity->shown)});
    }
}

typedef struct author {
    scrim_layer *layer;
    sc_path prim;
    scrim_error *error;
} author;

static scrim_status set(const author *a, const char *name, const char *type, double time,
                        const scrim_value *value)
{
    scrim_context *context = a->layer->context;
    sc_path attribute = sc_path_property(context, a->prim, sc_token_from(context, sc_str_from(name)));
    return scrim_layer_set(a->layer, sc_path_text(context, attribute), type, time, value, a->error);
}

static scrim_status replace(const author *a, const char *name, const char *type, const scrim_value *value)
{
    sc_spec *old = sc_spec_find(a->layer, sc_layer_find(a->layer, a->prim), SC_PROPERTIES,
                                sc_token_find(a->layer->context, sc_str_from(name)));
    if (old)
        SC_TRY(scrim_layer_remove(
            a->layer, sc_path_text(a->layer->context, sc_spec_path(a->layer->context, old)), a->error));
    return set(a, name, type, SCRIM_TIME_DEFAULT, value);
}

/* The parts interpolate as a turn, where a matrix would shrink; only shear needs one. */
static scrim_status write_track(const author *a, const app_track *track)
{
    static const char *const ops[] = {"xformOp:translate:baked", "xformOp:orient:baked",
                                      "xformOp:scale:baked", "xformOp:transform:baked"};
    static const char *const types[] = {"double3", "quatd", "double3", "matrix4d"};
    sc_trs parts;
    size_t first = 0, count = 3;
    for (size_t i = 0; i < track->samples.count; i++)
        if (!sc_trs_from_matrix(&track->samples.data[i].local, &parts))
            first = 3, count = 1;
    for (size_t i = 0; i < track->samples.count; i++) {
        const app_pose_sample *s = &track->samples.data[i];
        sc_trs_from_matrix(&s->local, &parts);
        const scrim_value *values[] = {SCRIM_ONE(DOUBLE, 3, parts.translation),
                                       SCRIM_ONE(DOUBLE, 4, &parts.rotation),
                                       SCRIM_ONE(DOUBLE, 3, parts.scale), SCRIM_ONE(DOUBLE, 16, &s->local)};
        for (size_t k = first; k < first + count; k++) {
            if (i == 0)
                SC_TRY(replace(a, ops[k], types[k], values[k]));
            if (k != 2) /* a body keeps its size */
                SC_TRY(set(a, ops[k], NULL, s->time, values[k]));
        }
    }
    SC_TRY(replace(a, "xformOpOrder", "uniform token[]", SCRIM_MANY(STRING, 1, ops + first, count)));
    /* So that a tool which simulates plays the samples instead. */
    return replace(a, "physics:kinematicEnabled", "bool", SCRIM_ONE(BOOL, 1, &(bool){true}));
}

static scrim_status write_tracks(const app_bake *bake, const scrim_stage *stage, scrim_layer *layer)
{
    app_run *run = bake->run;
    for (const app_track *track = bake->tracks.data; track && track < bake->tracks.data + bake->tracks.count;
         track++) {
        if (sc_layer_find(layer, track->path))
            SC_TRY(write_track(&(author){layer, track->path, &run->error}, track));
        else if (sc_stage_find(stage, track->path).prim)
            app_warn(run, "", "%s: it is inside an instance, so its motion is not baked",
                     sc_path_text(run->context, track->path));
    }
    SC_TRY(scrim_layer_set_metadata(layer, "/", "startTimeCode", SCRIM_NUMBER(bake->first), &run->error));
    SC_TRY(scrim_layer_set_metadata(layer, "/", "timeCodesPerSecond",
                                    SCRIM_NUMBER(sc_stage_time_codes_per_second(stage)), &run->error));
    return scrim_layer_set_metadata(layer, "/", "endTimeCode", SCRIM_NUMBER(bake->last), &run->error);
}

scrim_status app_bake_write(const app_bake *bake, const scrim_stage *stage, scrim_writer writer)
{
    app_run *run = bake->run;
    sc_str name = sc_str_from(run->options.sim.bake);
    bool is_package = sc_str_ends(name, SC_STR(".usdz"));
    scrim_layer *layer;
    SC_TRY(scrim_stage_flatten(stage, &SCRIM_FLATTEN_OPTIONS(.output = is_package ? NULL : name.data), &layer,
                               &run->error));
    scrim_status status = write_tracks(bake, stage, layer);
    if (status == SCRIM_OK)
        status = is_package
                     ? scrim_layer_write_package(layer, NULL, writer, &run->error)
                     : scrim_layer_write(
                           layer, sc_str_ends(name, SC_STR(".usdc")) ? SCRIM_FORMAT_USDC : SCRIM_FORMAT_USDA,
                           writer, &run->error);
    scrim_layer_release(layer);
    return status;
}

void app_bake_release(app_bake *bake)
{
    for (size_t i = 0; i < bake->tracks.count; i++)
        SC_VEC_FREE(bake->run->context, &bake->tracks.data[i].samples);
    SC_VEC_FREE(bake->run->context, &bake->tracks);
    sc_map_release(bake->run->context, &bake->by_path);
}
