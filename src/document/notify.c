/* Telling listeners and subscribers of changes. One that leaves during a call is only blanked, and is swept
 * out afterwards. */
#include "base/error.h"
#include "document/document.h"

static void sweep(sc_document *document)
{
    size_t kept = 0;
    for (size_t i = 0; i < document->subscribers.count; i++) {
        sc_subscriber each = document->subscribers.data[i];
        if (each.handler || each.listener.changed || each.listener.closed)
            document->subscribers.data[kept++] = each;
    }
    document->subscribers.count = kept;
}

static void leave(sc_document *document, scrim_change_handler handler, const void *user)
{
    for (size_t i = 0; i < document->subscribers.count; i++) {
        sc_subscriber *each = &document->subscribers.data[i];
        if (each->handler == handler && each->listener.user == user)
            *each = (sc_subscriber){0};
    }
    if (!document->registry->busy)
        sweep(document);
}

bool sc_document_listen(sc_document *document, sc_listener listener)
{
    return SC_PUSH(document->context, &document->subscribers, (sc_subscriber){listener, NULL});
}

void sc_document_unlisten(sc_document *document, const void *user)
{
    leave(document, NULL, user);
}

scrim_status scrim_document_subscribe(scrim_document *document, scrim_change_handler handler, void *user,
                                      scrim_error *error)
{
    if (!document || !handler)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT,
                       "scrim_document_subscribe needs a document and a handler");
    unsigned mark = sc_mark(document->context);
    if (SC_PUSH(document->context, &document->subscribers, (sc_subscriber){{.user = user}, handler}))
        return SCRIM_OK;
    return sc_check(document->context, mark, SCRIM_ERROR_MEMORY, error);
}

void scrim_document_unsubscribe(scrim_document *document, scrim_change_handler handler, void *user)
{
    if (document && handler)
        leave(document, handler, user);
}

/* Without the memory for its paths, a change is one of the whole stage. */
static scrim_change describe(const sc_document *document, sc_arena *arena)
{
    static const char *const everything[] = {"/"};
    scrim_context *context = document->context;
    const sc_notice *notice = &document->notice;
    unsigned mark = sc_mark(context);
    size_t resynced = notice->resynced.count, changed = notice->info.count;
    const char **paths = SC_ARRAY(arena, const char *, resynced + changed);
    for (size_t i = 0; paths && i < resynced; i++)
        paths[i] = sc_path_text(context, notice->resynced.data[i]);
    for (size_t i = 0; paths && i < changed; i++) {
        sc_info_change info = notice->info.data[i];
        paths[resynced + i] = sc_path_text(
            context, info.property ? sc_path_property(context, info.prim, info.property) : info.prim);
    }
    if (!paths || notice->everything || sc_mark(context) != mark)
        return (scrim_change){
            .generation = document->generation, .resynced = everything, .resynced_count = 1};
    return (scrim_change){document->generation, false, paths, resynced, paths + resynced, changed};
}

static void call_handlers(sc_document *document, const scrim_change *change, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        sc_subscriber each = document->subscribers.data[i];
        if (each.handler)
            each.handler(each.listener.user, document, change);
    }
}

static void notify(sc_document *document, bool rolled_back)
{
    size_t count = document->subscribers.count;
    bool has_handlers = false;
    sc_notice_settle(document->context, &document->notice);
    for (size_t i = 0; i < count; i++) {
        sc_subscriber each = document->subscribers.data[i];
        has_handlers |= each.handler != NULL;
        if (each.listener.changed)
            each.listener.changed(each.listener.user, document->notice.everything ? NULL : &document->notice);
    }
    if (has_handlers && !rolled_back) {
        sc_arena *arena = &document->registry->scratch->arena;
        sc_arena_reset(arena);
        scrim_change change = describe(document, arena);
        call_handlers(document, &change, count);
    }
    sweep(document);
}

void sc_registry_notify(sc_registry *registry, const sc_document *edited, bool rolled_back)
{
    registry->busy = true;
    for (size_t i = 0; i < registry->documents.count; i++) {
        sc_document *document = registry->documents.data[i];
        sc_notice *notice = &document->notice;
        if (document->subscribers.count &&
            (document == edited || notice->everything || notice->resynced.count || notice->info.count))
            notify(document, rolled_back);
        sc_notice_clear(notice);
    }
    registry->busy = false;
}

void sc_document_notify_closed(sc_document *document)
{
    size_t count = document->subscribers.count;
    document->registry->busy = true;
    for (size_t i = 0; i < count; i++) {
        sc_listener listener = document->subscribers.data[i].listener;
        if (listener.closed)
            listener.closed(listener.user);
    }
    call_handlers(document, &(scrim_change){.generation = document->generation, .closed = true}, count);
    document->registry->busy = false;
}
