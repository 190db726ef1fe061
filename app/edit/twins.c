/* Methods for Twins: the project folders that `twin://` addresses name. */
#include "method.h"

static void put_twin(sc_json *json, const scrim_twin *twin)
{
    edit_put_string(json, "name", twin->name);
    edit_put_string(json, "folder", twin->folder);
    edit_put_string(json, "default_scene", twin->default_scene);
}

static scrim_status open_twin(edit_call *call)
{
    const scrim_twin *twin;
    SC_TRY(scrim_twin_open(call->service->registry, edit_string(call, "folder"), &twin, &call->error));
    put_twin(&call->result, twin);
    return SCRIM_OK;
}

static scrim_status close_twin(edit_call *call)
{
    return scrim_twin_close(call->service->registry, edit_string(call, "name"), &call->error);
}

static scrim_status list(edit_call *call)
{
    const scrim_twin *twin;
    sc_json_begin_array(sc_json_key(&call->result, "twins"));
    for (size_t i = 0; (twin = scrim_registry_twin(call->service->registry, i)); i++) {
        sc_json_begin_object(&call->result);
        put_twin(&call->result, twin);
        sc_json_end_object(&call->result);
    }
    sc_json_end_array(&call->result);
    return SCRIM_OK;
}

/* clang-format off */
const edit_method edit_twin_methods[] = {
    {"twin.open", open_twin, EDIT_WRITES, "Opens a project folder, whose files are then twin://name/path.",
     "name, folder, default_scene.", {EDIT_NEEDS("folder", STRING, "It may hold a twin.toml.")}},
    {"twin.close", close_twin, EDIT_WRITES, "Closes a Twin and its clean documents. Dirty ones stay open.",
     "Nothing.", {EDIT_NEEDS("name", STRING, "As twin.open gave it.")}},
    {"twin.list", list, EDIT_READS, "Describes the open Twins.", "twins.", {{0}}},
    {0}};
/* clang-format on */
