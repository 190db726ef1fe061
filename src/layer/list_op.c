#include "layer/list_op.h"

#include "base/map.h"

size_t sc_list_op_item_size(sc_type type)
{
    switch (type) {
    case SC_TYPE_TOKEN_LIST_OP:
    case SC_TYPE_STRING_LIST_OP:
    case SC_TYPE_PATH_LIST_OP:
    case SC_TYPE_INT_LIST_OP:
    case SC_TYPE_UINT_LIST_OP:
        return sizeof(uint32_t);
    case SC_TYPE_INT64_LIST_OP:
    case SC_TYPE_UINT64_LIST_OP:
        return sizeof(uint64_t);
    case SC_TYPE_REFERENCE_LIST_OP:
    case SC_TYPE_PAYLOAD_LIST_OP:
        return sizeof(sc_reference);
    case SC_TYPE_UNREGISTERED_LIST_OP:
        return sizeof(sc_value);
    default:
        return 0;
    }
}

bool sc_list_op_items_equal(sc_type type, const void *a, const void *b)
{
    if (type == SC_TYPE_UNREGISTERED_LIST_OP)
        return sc_value_equal(a, b);
    if (type != SC_TYPE_REFERENCE_LIST_OP && type != SC_TYPE_PAYLOAD_LIST_OP)
        return memcmp(a, b, sc_list_op_item_size(type)) == 0;
    const sc_reference *x = a, *y = b;
    return x->asset == y->asset && x->prim == y->prim && x->time.offset == y->time.offset &&
           x->time.scale == y->time.scale && x->custom_data.count == y->custom_data.count &&
           (!x->custom_data.count || sc_value_equal(&x->custom_data, &y->custom_data));
}

/* Finds keys in a list: by scanning while it is short, through a table once it is long. */
typedef struct finder {
    sc_list list;
    uint32_t indexed;
    sc_map_value largest; /* stands in for the one key that a table cannot hold */
    sc_map table;
    scrim_context *context;
} finder;

enum { SCAN_LIMIT = 16 };

static uint32_t find(finder *f, uint64_t key)
{
    if (f->list.count <= SCAN_LIMIT) {
        for (uint32_t i = 0; i < f->list.count; i++)
            if (f->list.items[i].key == key)
                return i;
        return SC_NONE;
    }
    for (; f->indexed < f->list.count; f->indexed++) {
        uint64_t next = f->list.items[f->indexed].key;
        sc_map_value *place = next == UINT64_MAX ? &f->largest : sc_map_insert(f->context, &f->table, next);
        if (place)
            place->number = f->indexed + 1;
    }
    const sc_map_value *place = key == UINT64_MAX ? &f->largest : sc_map_find(&f->table, key);
    return place && place->number ? (uint32_t)place->number - 1 : SC_NONE;
}

static void add_new(finder *f, sc_list_item item)
{
    if (find(f, item.key) == SC_NONE)
        f->list.items[f->list.count++] = item;
}

static void finder_release(finder *f)
{
    sc_map_release(f->context, &f->table);
}

typedef struct editor {
    const sc_list_op *op;
    size_t item_size;
    sc_list_convert convert;
    void *user;
    sc_arena *arena;
} editor;

/* One part of the op, converted and without repeats. */
static finder read_part(const editor *e, sc_list_part part)
{
    finder f = {.context = e->arena->context};
    uint32_t count = e->op->counts[part];
    if (!count || !(f.list.items = SC_ARRAY(e->arena, sc_list_item, count)))
        return f;
    for (uint32_t i = 0; i < count; i++) {
        const char *authored = (const char *)e->op->items[part] + i * e->item_size;
        sc_list_item item = {0, authored};
        if (!e->convert)
            memcpy(&item.key, authored, SC_MIN(e->item_size, sizeof item.key));
        if (!e->convert || e->convert(e->user, authored, part, &item))
            add_new(&f, item);
    }
    return f;
}

/* Deleting, adding, prepending and appending, in one pass. */
static void edit(sc_list *list, finder *parts, sc_arena *arena)
{
    finder *added = &parts[SC_LIST_ADDED], *first = &parts[SC_LIST_PREPENDED],
           *last = &parts[SC_LIST_APPENDED];
    size_t most = (size_t)list->count + added->list.count + first->list.count + last->list.count;
    finder out = {.list.items = SC_ARRAY(arena, sc_list_item, most), .context = arena->context};
    if (!out.list.items)
        return;
    for (uint32_t i = 0; i < first->list.count; i++)
        if (find(last, first->list.items[i].key) == SC_NONE)
            add_new(&out, first->list.items[i]);
    for (uint32_t i = 0; i < list->count; i++)
        if (find(&parts[SC_LIST_DELETED], list->items[i].key) == SC_NONE &&
            find(last, list->items[i].key) == SC_NONE)
            add_new(&out, list->items[i]);
    for (uint32_t i = 0; i < added->list.count; i++)
        if (find(last, added->list.items[i].key) == SC_NONE)
            add_new(&out, added->list.items[i]);
    for (uint32_t i = 0; i < last->list.count; i++)
        out.list.items[out.list.count++] = last->list.items[i];
    *list = out.list;
    finder_release(&out);
}

void sc_list_apply(sc_list *list, const sc_value *op, sc_list_convert convert, void *user, sc_arena *arena)
{
    size_t item_size = op ? sc_list_op_item_size((sc_type)op->type) : 0;
    if (!item_size)
        return;
    editor e = {op->data, item_size, convert, user, arena};
    if (e.op->is_explicit) {
        finder whole = read_part(&e, SC_LIST_EXPLICIT);
        *list = whole.list;
        finder_release(&whole);
        return;
    }
    finder parts[SC_LIST_PART_COUNT];
    for (int part = SC_LIST_ADDED; part < SC_LIST_PART_COUNT; part++)
        parts[part] = read_part(&e, (sc_list_part)part);
    edit(list, parts, arena);
    sc_list_reorder(list, parts[SC_LIST_ORDERED].list, arena);
    for (int part = SC_LIST_ADDED; part < SC_LIST_PART_COUNT; part++)
        finder_release(&parts[part]);
}

sc_list sc_list_of_tokens(const sc_value *tokens, sc_arena *arena)
{
    sc_list list = {SC_ARRAY(arena, sc_list_item, tokens->count), 0};
    for (; list.items && list.count < tokens->count; list.count++)
        list.items[list.count] = (sc_list_item){((const sc_token *)tokens->data)[list.count], NULL};
    return list;
}

static sc_str name_of(const scrim_context *context, const sc_list_item *item)
{
    return sc_token_str(context, (sc_token)item->key);
}

int sc_list_byte_order(const void *a, const void *b, void *context)
{
    return sc_str_compare(name_of(context, a), name_of(context, b));
}

int sc_list_dictionary_order(const void *a, const void *b, void *context)
{
    return sc_dictionary_order(name_of(context, a), name_of(context, b));
}

void sc_list_reorder(sc_list *list, sc_list order, sc_arena *arena)
{
    if (!order.count || list->count < 2)
        return;
    enum { UNNAMED, NAMED, PLACED };
    uint8_t *states = sc_arena_zeroed(arena, list->count, 1);
    sc_list_item *sorted = SC_ARRAY(arena, sc_list_item, list->count);
    if (!states || !sorted)
        return;
    finder items = {.list = *list, .context = arena->context};
    for (uint32_t i = 0, at; i < order.count; i++)
        if ((at = find(&items, order.items[i].key)) != SC_NONE)
            states[at] = NAMED;

    uint32_t count = 0;
    for (; count < list->count && states[count] == UNNAMED; count++)
        sorted[count] = list->items[count];
    for (uint32_t i = 0; i < order.count; i++) {
        uint32_t at = find(&items, order.items[i].key);
        if (at == SC_NONE || states[at] != NAMED)
            continue;
        states[at] = PLACED;
        do
            sorted[count++] = list->items[at++];
        while (at < list->count && states[at] == UNNAMED);
    }
    *list = (sc_list){sorted, count};
    finder_release(&items);
}
