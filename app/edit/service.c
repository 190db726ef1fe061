#include "service.h"

#include "base/os.h"
#include "method.h"

enum { POLL_EVERY_MS = 250 };

/* Empties it, forgets any failure and frees what a large message took. */
static void renew(sc_text *text)
{
    scrim_context *context = text->context;
    sc_text_release(text);
    sc_text_init(text, context);
}

static sc_json begin_notice(edit_client *client, const char *method)
{
    sc_text_format(&client->notices, "{\"jsonrpc\":\"2.0\",\"method\":\"%s\",\"params\":", method);
    sc_json json = SC_JSON(&client->notices);
    sc_json_begin_object(&json);
    return json;
}

static void end_notice(sc_json *json)
{
    sc_json_end_object(json);
    sc_text_add(json->out, SC_STR("}\n"));
}

static void document_changed(void *user, scrim_document *document, const scrim_change *change)
{
    sc_json json = begin_notice(user, change->closed ? "document.closed" : "document.changed");
    edit_put_count(&json, "doc", scrim_document_describe(document)->id);
    edit_put_count(&json, "generation", change->generation);
    if (!change->closed) {
        edit_put_strings(&json, "resynced", change->resynced, change->resynced_count);
        edit_put_strings(&json, "changed", change->changed, change->changed_count);
    }
    end_notice(&json);
}

scrim_status edit_client_subscribe(edit_client *client, scrim_document *document, scrim_error *error)
{
    edit_client_unsubscribe(client, document);
    return scrim_document_subscribe(document, document_changed, client, error);
}

void edit_client_unsubscribe(edit_client *client, scrim_document *document)
{
    scrim_document_unsubscribe(document, document_changed, client);
}

static void note_event(edit_service *service, const char *event, const scrim_entity *entity,
                       uint32_t components)
{
    const edit_client *watcher = service->clients;
    while (watcher && !watcher->watches_world)
        watcher = watcher->next;
    if (!watcher)
        return;
    if (service->events.size)
        sc_text_add_char(&service->events, ',');
    sc_json json = SC_JSON(&service->events);
    sc_json_begin_object(&json);
    edit_put_string(&json, "event", event);
    edit_put_count(&json, "entity", entity->id);
    if (entity->preview)
        edit_put_count(&json, "preview", scrim_projection_describe(entity->projection)->id);
    if (components) {
        edit_put_string(&json, "path", scrim_prim_path(entity->prim));
        edit_put_components(&json, components);
    }
    sc_json_end_object(&json);
}

static uint64_t spawned(void *user, const scrim_entity *entity)
{
    edit_service *service = user;
    for (edit_client *client = service->clients; client; client = client->next)
        for (size_t i = 0; i < client->feeds.count; i++)
            sc_feed_spawn(&client->feeds.data[i], entity);
    note_event(service, "spawn", entity, entity->components);
    return 0;
}

static void changed(void *user, const scrim_entity *entity, uint32_t components)
{
    edit_service *service = user;
    for (edit_client *client = service->clients; client; client = client->next)
        for (size_t i = 0; i < client->feeds.count; i++)
            sc_feed_change(&client->feeds.data[i], entity, components);
    note_event(service, "change", entity, components);
}

static void despawned(void *user, const scrim_entity *entity)
{
    edit_service *service = user;
    for (edit_client *client = service->clients; client; client = client->next)
        for (size_t i = 0; i < client->feeds.count; i++)
            sc_feed_despawn(&client->feeds.data[i], entity);
    note_event(service, "despawn", entity, 0);
}

static void released(void *user, uint64_t id)
{
    const edit_service *service = user;
    for (edit_client *client = service->clients; client; client = client->next)
        for (size_t i = 0; i < client->feeds.count; i++)
            sc_feed_release(&client->feeds.data[i], id);
}

scrim_status edit_service_add(edit_service *service, edit_group group, scrim_error *error)
{
    return SC_PUSH(service->context, &service->groups, group)
               ? SCRIM_OK
               : sc_fail(error, SCRIM_ERROR_MEMORY, "out of memory");
}

scrim_status edit_service_open(edit_service *service, scrim_context *context, const app_options *options,
                               scrim_error *error)
{
    static const edit_method *const groups[] = {
        edit_catalogue_methods, edit_document_methods, edit_change_methods, edit_twin_methods,
        edit_prim_methods,      edit_world_methods,    edit_entity_methods, edit_stage_methods,
        edit_patch_methods,     edit_dome_methods};
    const app_edit_options *edit = &options->edit;
    *service = (edit_service){.context = context, .options = options};
    sc_text_init(&service->events, context);
    for (size_t i = 0; i < SC_COUNT(groups); i++)
        SC_TRY(edit_service_add(service, (edit_group){groups[i], NULL}, error));
#ifndef __wasi__ /* it has no disk, and no SQLite */
    if (!edit->no_journal)
        SC_TRY(scrim_journal_create(
            context, &SCRIM_JOURNAL_OPTIONS(.folder = edit->journal, .flush_each_edit = edit->flush),
            &service->journal, error));
#endif
    scrim_registry_options registry =
        SCRIM_REGISTRY_OPTIONS(.assets = &options->assets, .library = edit->library,
                               .library_cache = edit->library_cache, .journal = service->journal,
                               .no_runtime_write = edit->no_runtime_write,
                               .restore_runtime = edit->restore_runtime, .stage = &options->stage);
    SC_TRY(scrim_registry_create(context, &registry, &service->registry, error));
    scrim_world_sink sink = SCRIM_WORLD_SINK(.user = service, .spawn = spawned, .change = changed,
                                             .despawn = despawned, .release = released);
    return scrim_world_create(context, &sink, &service->world, error);
}

void edit_service_close(edit_service *service)
{
    scrim_world_release(service->world);
    scrim_registry_release(service->registry);
#ifndef __wasi__
    scrim_journal_release(service->journal);
#endif
    sc_text_release(&service->events);
    SC_VEC_FREE(service->context, &service->groups);
}

void edit_service_settle(edit_service *service)
{
    scrim_world_update(service->world, 0);
    for (edit_client *client = service->clients; client; client = client->next)
        edit_client_send_patches(client);
    for (edit_client *client = service->clients; client && service->events.size; client = client->next) {
        if (!client->watches_world)
            continue;
        if (service->events.status != SCRIM_OK)
            client->notices.status = service->events.status;
        sc_json json = begin_notice(client, "world.changed");
        sc_json_begin_array(sc_json_key(&json, "events"));
        sc_json_raw(&json, sc_text_str(&service->events));
        sc_json_end_array(&json);
        end_notice(&json);
    }
    renew(&service->events);
}

static void send_notices(edit_client *client)
{
    sc_str rest = client->notices.status == SCRIM_OK
                      ? sc_text_str(&client->notices)
                      : SC_STR("{\"jsonrpc\":\"2.0\",\"method\":\"notices.lost\",\"params\":{}}\n");
    while (rest.size) {
        size_t size = strcspn(rest.data, "\n") + 1;
        edit_client_send(client, sc_str_slice(rest, 0, size));
        rest = sc_str_slice(rest, size, rest.size);
    }
    renew(&client->notices);
}

void edit_service_notify(edit_service *service)
{
    for (edit_client *client = service->clients; client; client = client->next)
        send_notices(client);
}

int edit_service_idle(edit_service *service)
{
    double now = sc_os_milliseconds();
    if (now < service->next_poll_ms)
        return (int)(service->next_poll_ms - now) + 1;
    scrim_error failure;
    if (scrim_registry_poll(service->registry, &failure) != SCRIM_OK)
        service->poll_failure = failure;
    edit_service_settle(service);
    edit_service_notify(service);
    service->next_poll_ms = sc_os_milliseconds() + POLL_EVERY_MS;
    return POLL_EVERY_MS;
}

void edit_client_join(edit_client *client, edit_service *service, scrim_writer writer)
{
    *client = (edit_client){service, service->clients, .writer = writer};
    sc_text_init(&client->notices, service->context);
    service->clients = client;
}

void edit_client_leave(edit_client *client)
{
    edit_client **link = &client->service->clients;
    while (*link != client)
        link = &(*link)->next;
    *link = client->next;
    scrim_document *document;
    for (size_t i = 0; (document = scrim_registry_document(client->service->registry, i)); i++)
        edit_client_unsubscribe(client, document);
    edit_client_drop_feeds(client);
    sc_text_release(&client->notices);
}

void edit_client_send(edit_client *client, sc_str line)
{
    client->broken = client->broken || !client->writer.write(client->writer.user, line.data, line.size);
}
