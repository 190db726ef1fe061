/* Reading the files that the commands are given. */
#include "grid/llsd/scalars.h"
#include "grid_commands.h"

scrim_status grid_with_file(app_run *run, const char *name,
                            scrim_status (*use)(app_run *run, scrim_bytes bytes, void *user), void *user)
{
    sc_os_file file;
    SC_TRY(sc_os_open(run->context, name, &file, &run->error));
    scrim_status status = use(run, file.bytes, user);
    sc_os_close(run->context, &file);
    return sc_grid_within(&run->error, status, "%s", name);
}

void grid_warn_of_rest(app_run *run, scrim_bytes bytes, size_t consumed)
{
    const char *text = bytes.data;
    while (consumed < bytes.size && (!text[consumed] || sc_llsd_is_space(text[consumed])))
        consumed++;
    if (consumed < bytes.size)
        app_warn(run, run->options.file, "byte %zu: what follows the value is left out", consumed);
}

static scrim_status add_message(app_run *run, scrim_bytes bytes, grid_messages *messages)
{
    if (!SC_RESERVE(run->context, messages, 1))
        return SCRIM_ERROR_MEMORY;
    scrim_status status =
        scrim_grid_overrides_read(run->context, bytes, &messages->data[messages->count], &run->error);
    messages->count += status == SCRIM_OK;
    if (status != SCRIM_ERROR_NOT_FOUND)
        return status;
    app_warn(run, run->options.file, "%s, so it is ignored", run->error.message);
    return SCRIM_OK;
}

static scrim_status add_events(app_run *run, const scrim_llsd *events, grid_messages *messages)
{
    const scrim_llsd *message;
    for (uint32_t i = 0; i < events->count; i++)
        for (size_t k = 0; (message = scrim_grid_event_message(&events->items[i], k)); k++)
            SC_TRY(sc_grid_within_part(&run->error, add_message(run, sc_llsd_bytes(message), messages),
                                       message->offset ? message->offset : events->items[i].offset,
                                       "in Parameter"));
    if (!messages->count)
        app_warn(run, run->options.file, "no event holds overrides");
    return SCRIM_OK;
}

scrim_status grid_read_messages(app_run *run, scrim_bytes bytes, grid_messages *messages, bool *compact)
{
    scrim_llsd *root;
    size_t consumed;
    SC_TRY(scrim_llsd_read(run->context, bytes, SCRIM_LLSD_AS_DETECTED, &root, &consumed, &run->error));
    grid_warn_of_rest(run, bytes, consumed);
    const scrim_llsd *events = sc_llsd_get(root, "events", SCRIM_LLSD_ARRAY);
    *compact = !events && scrim_llsd_find(root, "te");
    scrim_status status = events ? add_events(run, events, messages) : add_message(run, bytes, messages);
    scrim_llsd_release(root);
    return status;
}
