#include "dispatch.h"

#include "method.h"

static scrim_status find_method(edit_call *call, const char *name)
{
    for (size_t i = 0; i < call->service->groups.count; i++) {
        call->state = call->service->groups.data[i].state;
        for (call->method = call->service->groups.data[i].methods; call->method->name; call->method++)
            if (strcmp(call->method->name, name) == 0)
                return SCRIM_OK;
    }
    return sc_fail(&call->error, SCRIM_ERROR_NOT_FOUND, "there is no method \"%s\"; rpc.discover lists them",
                   name);
}

/* Returns a code of 0 once the call's result is whole. */
static edit_fault run(edit_call *call, const char *name)
{
    if (find_method(call, name) != SCRIM_OK)
        return EDIT_UNKNOWN_METHOD;
    scrim_status status = edit_check_parameters(call);
    if (status != SCRIM_OK)
        return status == SCRIM_ERROR_ARGUMENT ? EDIT_INVALID_PARAMETERS : edit_fault_of(status);
    sc_json_begin_object(&call->result);
    const edit_service *service = call->service;
    status = service->around ? service->around(service->around_user, call) : call->method->run(call);
    sc_json_end_object(&call->result);
    if (status == SCRIM_OK && call->result.out->status != SCRIM_OK)
        status = sc_fail(&call->error, SCRIM_ERROR_MEMORY,
                         "the call was made, but its result does not fit in memory");
    return edit_fault_of(status);
}

edit_fault edit_invoke(edit_client *client, const char *method, const sc_json_value *parameters,
                       sc_text *result, scrim_error *error)
{
    edit_call call = {client,
                      client->service,
                      .parameters = parameters,
                      .batch = SCRIM_BATCH(.op_count = 0),
                      .arena = SC_ARENA(client->service->context),
                      .result = SC_JSON(result)};
    edit_fault outcome = run(&call, method);
    sc_arena_release(&call.arena);
    if (outcome.code)
        *error = call.error;
    return outcome;
}

static edit_fault invoke_and_settle(void *user, const char *method, const sc_json_value *parameters,
                                    sc_text *result, scrim_error *error)
{
    edit_client *client = user;
    edit_fault outcome = edit_invoke(client, method, parameters, result, error);
    edit_service_settle(client->service);
    return outcome;
}

static bool send_reply(void *user, const void *data, size_t size)
{
    edit_client *client = user;
    if (!client->postponed)
        edit_client_send(client, (sc_str){data, size});
    return !client->broken;
}

static void notify(void *client)
{
    edit_service_notify(((edit_client *)client)->service);
}

edit_responder edit_client_responder(edit_client *client)
{
    return (edit_responder){
        client->service->context, invoke_and_settle, client, {send_reply, client}, notify};
}

void edit_dispatch(edit_client *client, sc_str message)
{
    edit_responder responder = edit_client_responder(client);
    edit_respond(&responder, message);
}
