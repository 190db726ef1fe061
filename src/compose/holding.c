/* Holdings, and the problems that they keep for their owners. */
#include "compose/tracker.h"

typedef struct sc_held {
    struct sc_held *next;
    size_t size;
    sc_drop drop;
    _Alignas(8) char memory[];
} sc_held;

/* A diagnostic, or else a missing file. */
typedef struct sc_finding {
    struct sc_finding *next, *previous;
    scrim_diagnostic item;
    sc_token missing;
    bool listed;
    char text[]; /* the path and the message */
} sc_finding;

void *sc_held_alloc(sc_composer *composer, size_t size, sc_drop drop)
{
    sc_holding *owner = composer->tracker->owner;
    sc_held *held = sc_alloc(composer->context, sizeof *held + size);
    if (!held)
        return NULL;
    *held = (sc_held){owner->first, size, drop};
    owner->first = held;
    return held->memory;
}

void *sc_held_array(sc_composer *composer, size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || total > SIZE_MAX / 2)
        return sc_refuse(composer->context);
    return sc_held_alloc(composer, total, NULL);
}

void *sc_composer_keep_copy(sc_composer *composer, const void *items, size_t count, size_t size)
{
    void *memory = sc_composer_keep(composer, count, size);
    return memory && count ? memcpy(memory, items, count * size) : memory;
}

static void free_next(sc_composer *composer, sc_held **link)
{
    sc_held *held = *link;
    *link = held->next;
    if (held->drop)
        held->drop(composer, held->memory, held->size);
    sc_free(composer->context, held, sizeof *held + held->size);
}

void sc_holding_free(sc_composer *composer, sc_holding *holding, const void *memory)
{
    sc_held **link = &holding->first;
    while (*link && (*link)->memory != memory)
        link = &(*link)->next;
    if (*link)
        free_next(composer, link);
}

void sc_holding_clear(sc_composer *composer, sc_holding *holding)
{
    while (holding->first)
        free_next(composer, &holding->first);
}

static void drop_finding(sc_composer *composer, void *memory, size_t size)
{
    (void)size;
    sc_tracker *tracker = composer->tracker;
    const sc_finding *finding = memory;
    *(finding->previous ? &finding->previous->next : &tracker->first_finding) = finding->next;
    *(finding->next ? &finding->next->previous : &tracker->last_finding) = finding->previous;
    tracker->lost_findings |= finding->listed;
}

static sc_finding *add_finding(sc_composer *composer, size_t text_size)
{
    sc_tracker *tracker = composer->tracker;
    sc_finding *finding = sc_held_alloc(composer, sizeof *finding + text_size, drop_finding);
    if (!finding)
        return NULL;
    *finding = (sc_finding){.previous = tracker->last_finding};
    *(finding->previous ? &finding->previous->next : &tracker->first_finding) = finding;
    return tracker->last_finding = finding;
}

static void keep_report(sc_composer *composer, const scrim_diagnostic *item)
{
    size_t path = strlen(item->path) + 1, message = strlen(item->message) + 1;
    sc_finding *finding = add_finding(composer, path + message);
    if (!finding)
        return;
    finding->item = *item;
    finding->item.path = memcpy(finding->text, item->path, path);
    finding->item.message = memcpy(finding->text + path, item->message, message);
}

sc_holding *sc_composer_hold(sc_composer *composer, sc_holding *owner)
{
    sc_tracker *tracker = composer->tracker;
    if (!tracker)
        return NULL;
    if (tracker->reports.seen.count) {
        for (size_t i = 0; i < tracker->reports.items.count; i++)
            keep_report(composer, &tracker->reports.items.data[i]);
        sc_diagnostics_release(&tracker->reports);
    }
    sc_holding *before = tracker->owner;
    tracker->owner = owner;
    return before;
}

void sc_composer_note_missing(sc_composer *composer, sc_token authored)
{
    sc_finding *finding = composer->tracker ? add_finding(composer, 0) : NULL;
    if (finding)
        finding->missing = authored;
    else
        sc_layer_set_note_missing(composer->layers, authored);
}

bool sc_tracker_list_findings(sc_composer *composer, sc_diagnostics *list)
{
    sc_tracker *tracker = composer->tracker;
    bool afresh = tracker->lost_findings;
    sc_finding *first = afresh ? tracker->first_finding : NULL;
    for (sc_finding *finding = tracker->last_finding; !afresh && finding && !finding->listed;
         finding = finding->previous)
        first = finding;
    if (afresh) {
        sc_diagnostics_release(list);
        composer->layers->needs.missing.count = 0;
        sc_map_clear(composer->context, &composer->layers->needs.missing_seen);
        tracker->lost_findings = false;
    }
    for (sc_finding *finding = first; finding; finding = finding->next) {
        finding->listed = true;
        if (finding->item.code)
            sc_diagnostics_add(list, finding->item);
        else
            sc_layer_set_note_missing(composer->layers, finding->missing);
    }
    return afresh || first;
}
