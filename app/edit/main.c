/* scrim-edit: the remote methods on standard input and output, a message a line, until the input ends. */
#include "dispatch.h"
#include "sim/lines.h"

static scrim_status converse(app_run *run, app_simulator *simulator)
{
    edit_client client;
    app_output replies = {.open = true, .descriptor = app_claim_standard_output()};
    edit_client_join(&client, simulator->service, app_output_writer(&replies));
    edit_responder responder = edit_client_responder(&client);
    scrim_status status = app_answer_lines(&responder, &replies, simulator, &run->error);
    edit_client_leave(&client);
    return status;
}

static scrim_status edit(app_run *run)
{
    return app_with_service(run, converse);
}

int main(int argc, char **argv)
{
    static const app_usage usage = {"edit", "",
                                    "Edit live documents by JSON-RPC on standard input and output",
                                    FLAGS_STAGE | FLAGS_POSE | FLAGS_EDIT | FLAGS_SIM, false};
    return app_main(&usage, edit, argc - 1, argv + 1);
}
