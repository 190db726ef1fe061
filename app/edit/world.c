/* Methods that project documents into the world: the mount, and previews beside it. */
#include "method.h"

scrim_status edit_find_projection(edit_call *call, scrim_projection **projection)
{
    const scrim_world *world = call->service->world;
    if (!edit_has(call, "preview")) {
        *projection = scrim_world_mount(world);
        return *projection ? SCRIM_OK
                           : sc_fail(&call->error, SCRIM_ERROR_NOT_FOUND,
                                     "nothing is mounted; world.mount comes first");
    }
    unsigned long long id = edit_count(call, "preview", 0);
    for (size_t i = 0; (*projection = scrim_world_projection(world, i)); i++)
        if (scrim_projection_describe(*projection)->id == id && *projection != scrim_world_mount(world))
            return SCRIM_OK;
    return sc_fail(&call->error, SCRIM_ERROR_NOT_FOUND, "preview %llu is not open", id);
}

static void put_state(sc_json *json, const scrim_projection *projection)
{
    static const char *const states[] = {"loading", "ready", "failed"};
    const scrim_projection_info *info = scrim_projection_describe(projection);
    if (info->preview)
        edit_put_count(json, "preview", info->id);
    if (info->document)
        edit_put_count(json, "doc", scrim_document_describe(info->document)->id);
    else
        sc_json_null(sc_json_key(json, "doc"));
    edit_put_count(json, "generation", info->generation);
    edit_put_string(json, "state", states[info->state]);
    edit_put_bool(json, "projection_ready", info->state == SCRIM_PROJECTION_READY);
    edit_put_string(json, "failure", info->failure);
    edit_put_number(json, "time", info->time);
    edit_put_count(json, "entity_count", info->entity_count);
    edit_put_count(json, "prims_read", info->prims_read);
}

static scrim_status settle_and_describe(edit_call *call, const scrim_projection *projection)
{
    edit_service_settle(call->service);
    put_state(&call->result, projection);
    sc_json_begin_array(sc_json_key(&call->result, "diagnostics"));
    for (size_t i = 0; scrim_projection_diagnostic(projection, i); i++)
        edit_write_diagnostic(&call->result, scrim_projection_diagnostic(projection, i));
    sc_json_end_array(&call->result);
    sc_json_begin_array(sc_json_key(&call->result, "missing_assets"));
    for (size_t i = 0; scrim_projection_missing_asset(projection, i); i++)
        sc_json_string(&call->result, scrim_projection_missing_asset(projection, i));
    sc_json_end_array(&call->result);
    return SCRIM_OK;
}

static scrim_status project(edit_call *call, bool preview)
{
    const scrim_extract_options *pose = &call->service->options->extract;
    scrim_projection_options options =
        SCRIM_PROJECTION_OPTIONS(.preview = preview, .purposes = pose->purposes, .subdivide = pose->subdivide,
                                 .root = edit_string(call, "root"));
    scrim_projection *projection;
    SC_TRY(scrim_world_project(call->service->world, call->document, &options, &projection, &call->error));
    if (pose->time)
        scrim_projection_set_time(projection, *pose->time);
    return settle_and_describe(call, projection);
}

static scrim_status mount(edit_call *call)
{
    return project(call, false);
}

static scrim_status open_preview(edit_call *call)
{
    return project(call, true);
}

static scrim_status close_projection(edit_call *call)
{
    scrim_projection *projection;
    SC_TRY(edit_find_projection(call, &projection));
    scrim_projection_close(projection);
    return SCRIM_OK;
}

static scrim_status describe(edit_call *call)
{
    scrim_projection *projection;
    SC_TRY(edit_find_projection(call, &projection));
    return settle_and_describe(call, projection);
}

static scrim_status set_time(edit_call *call)
{
    scrim_projection *projection;
    SC_TRY(edit_find_projection(call, &projection));
    scrim_projection_set_time(projection, edit_number(call, "time", NAN));
    edit_service_settle(call->service);
    put_state(&call->result, projection);
    return SCRIM_OK;
}

static scrim_status list_previews(edit_call *call)
{
    const scrim_projection *projection;
    sc_json_begin_array(sc_json_key(&call->result, "previews"));
    for (size_t i = 0; (projection = scrim_world_projection(call->service->world, i)); i++) {
        if (!scrim_projection_describe(projection)->preview)
            continue;
        sc_json_begin_object(&call->result);
        put_state(&call->result, projection);
        sc_json_end_object(&call->result);
    }
    sc_json_end_array(&call->result);
    return SCRIM_OK;
}

static scrim_status subscribe(edit_call *call)
{
    call->client->watches_world = true;
    return SCRIM_OK;
}

static scrim_status unsubscribe(edit_call *call)
{
    call->client->watches_world = false;
    return SCRIM_OK;
}

/* clang-format off */
#define ROOT EDIT_TAKES("root", STRING, "The prim to project, with all below it. The default is the stage.")

const edit_method edit_world_methods[] = {
    {"world.mount", mount, EDIT_WRITES, "Projects a document into entities, in place of the last mount.",
     "As world.describe.", {EDIT_DOC, ROOT}},
    {"world.unmount", close_projection, EDIT_WRITES, "Despawns the mount's entities.", "Nothing.", {{0}}},
    {"world.describe", describe, EDIT_READS, "Gives the state of the mount or a preview.",
     "preview, of one; doc, generation, state, projection_ready, failure, time, entity_count, prims_read, "
     "diagnostics, missing_assets.", {EDIT_PREVIEW}},
    {"world.set_time", set_time, EDIT_WRITES, "Poses what is animated.",
     "As world.describe, without diagnostics or missing_assets.",
     {EDIT_TAKES("time", NUMBER, "A time code. The default is startTimeCode."), EDIT_PREVIEW}},
    {"world.subscribe", subscribe, EDIT_READS, "Asks for the notification world.changed.", "Nothing.", {{0}}},
    {"world.unsubscribe", unsubscribe, EDIT_READS, "Ends that subscription.", "Nothing.", {{0}}},
    {"preview.open", open_preview, EDIT_WRITES, "Projects a document beside the mount, only to be seen.",
     "As world.describe.", {EDIT_DOC, ROOT}},
    {"preview.close", close_projection, EDIT_WRITES, "Despawns a preview's entities.", "Nothing.",
     {EDIT_NEEDS("preview", COUNT, "As preview.open gave it.")}},
    {"preview.list", list_previews, EDIT_READS, "Describes the open previews.", "previews.", {{0}}},
    {0}};
/* clang-format on */
