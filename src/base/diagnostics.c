#include "base/diagnostics.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/path.h"

enum { MAX_DIAGNOSTICS = 10000 };

static bool is_repeat(sc_diagnostics *list, const scrim_diagnostic *item)
{
    const char *parts[] = {item->file, item->path, item->message};
    uint64_t hash = 0;
    for (size_t i = 0; i < SC_COUNT(parts); i++)
        hash = sc_hash_bytes(hash, parts[i], strlen(parts[i]));
    sc_map_value *seen = sc_map_insert(list->arena.context, &list->seen, hash >> 1);
    return !seen || seen->number++;
}

void sc_diagnostics_add(sc_diagnostics *list, scrim_diagnostic item)
{
    if (list->items.count > MAX_DIAGNOSTICS || is_repeat(list, &item))
        return;
    if (list->items.count == MAX_DIAGNOSTICS)
        item = (scrim_diagnostic){SCRIM_SEVERITY_WARNING, "too-many", "", "",
                                  .message = "further problems are not listed"};
    item.mend = sc_usual_mend(item.code);
    item.path = sc_arena_str(&list->arena, sc_str_from(item.path)).data;
    item.message = sc_arena_str(&list->arena, sc_str_from(item.message)).data;
    if (item.path && item.message)
        (void)SC_PUSH(list->arena.context, &list->items, item);
}

void sc_vreport(sc_diagnostics *list, scrim_severity severity, const char *code, sc_place place,
                const char *format, va_list arguments)
{
    if (list)
        list->offered++;
    if (!list || list->items.count > MAX_DIAGNOSTICS)
        return;
    scrim_context *context = list->arena.context;
    sc_text path, message;
    sc_text_init(&path, context);
    sc_text_init(&message, context);
    sc_path_write(&path, place.path);
    sc_text_vformat(&message, format, arguments);
    sc_diagnostics_add(list,
                       (scrim_diagnostic){severity, code, sc_token_text(context, place.file),
                                          sc_text_str(&path).data, .message = sc_text_str(&message).data});
    sc_text_release(&path);
    sc_text_release(&message);
}

void sc_warn(sc_diagnostics *list, const char *code, sc_place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sc_vreport(list, SCRIM_SEVERITY_WARNING, code, place, format, arguments);
    va_end(arguments);
}

void sc_report(sc_diagnostics *list, const char *code, sc_place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sc_vreport(list, SCRIM_SEVERITY_ERROR, code, place, format, arguments);
    va_end(arguments);
}

static void note_loss(sc_diagnostics *list, scrim_status status, const char *message)
{
    if (list && list->loss == SCRIM_OK && status != SCRIM_OK &&
        (list->loss_message = sc_arena_str(&list->arena, sc_str_from(message)).data))
        list->loss = status;
}

void sc_report_loss(sc_diagnostics *list, const scrim_error *cause)
{
    note_loss(list, cause->status, cause->message);
    sc_report(list, "bad-value", (sc_place){0}, "%s", cause->message);
}

scrim_status sc_first_loss(const sc_diagnostics *list, scrim_error *error)
{
    return list->loss == SCRIM_OK ? SCRIM_OK : sc_fail(error, list->loss, "%s", list->loss_message);
}

sc_str sc_quoted(const char *message, char opener, char closer)
{
    const char *begin = strchr(message, opener), *end = begin ? strchr(begin + 1, closer) : NULL;
    return end ? (sc_str){begin + 1, (size_t)(end - begin - 1)} : SC_STR("");
}

void sc_diagnostics_take(sc_diagnostics *list, sc_diagnostics *from)
{
    for (size_t i = 0; list && i < from->items.count; i++)
        sc_diagnostics_add(list, from->items.data[i]);
    note_loss(list, from->loss, from->loss_message);
    sc_diagnostics_release(from);
}

void sc_diagnostics_release(sc_diagnostics *list)
{
    SC_VEC_FREE(list->arena.context, &list->items);
    sc_map_release(list->arena.context, &list->seen);
    sc_arena_release(&list->arena);
    list->loss = SCRIM_OK;
}
