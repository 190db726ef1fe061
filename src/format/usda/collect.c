/* Gathering what the text reader finds: the items of lists, and the fields of specs. Both wait in the reader
 * until they are complete, so the layer gets arrays of the exact size. */
#include "base/hash.h"
#include "format/usda/reader.h"

/* Enough to keep all threads busy, and little enough to keep in memory. */
enum { SETTLE_BYTES = 4 << 20 };

static bool carry_on(sc_usda_reader *r)
{
    if ((size_t)(r->at - r->text.data) - r->settled >= SETTLE_BYTES)
        sc_usda_settle(r);
    if (r->misjudged || sc_stopped(r->context, r->mark))
        sc_usda_fail(r, r->text.data, "stopped"); /* sc_usda_read() knows why */
    return r->status == SCRIM_OK;
}

bool sc_usda_next_statement(sc_usda_reader *r, char closer)
{
    while (sc_usda_accept(r, ';'))
        continue;
    if (r->at == r->end && closer)
        sc_usda_expect(r, closer);
    return r->at < r->end && !(closer && sc_usda_accept(r, closer)) && carry_on(r);
}

bool sc_usda_next_item(sc_usda_reader *r, char closer, size_t index)
{
    if (index && !sc_usda_accept(r, ',') && sc_usda_peek(r) != closer) {
        char what[] = "`,` or `?`";
        what[sizeof what - 3] = closer;
        sc_usda_expected(r, what);
    }
    return !sc_usda_accept(r, closer) && carry_on(r);
}

bool sc_usda_enter(sc_usda_reader *r, char opener)
{
    if (r->depth >= r->context->limits[SCRIM_LIMIT_NESTING])
        sc_usda_fail_nesting(r, r->at);
    sc_usda_expect(r, opener);
    r->depth += r->status == SCRIM_OK;
    return r->status == SCRIM_OK;
}

void sc_usda_push(sc_usda_reader *r, const void *item, size_t size)
{
    if (SC_RESERVE(r->context, &r->stack, size)) {
        memcpy(r->stack.data + r->stack.count, item, size);
        r->stack.count += size;
    }
}

void sc_usda_sort(sc_usda_reader *r, size_t base, size_t size,
                  int (*compare)(const void *, const void *, void *), bool keep_last)
{
    size_t count = (r->stack.count - base) / size;
    if (count < 2)
        return;
    char *items = r->stack.data + base, *last = items;
    sc_sort(items, count, size, compare, r->context);
    for (char *item = items + size; item < items + count * size; item += size) {
        bool repeat = compare(last, item, r->context) == 0;
        last += repeat ? 0 : size;
        if (!repeat || keep_last)
            memmove(last, item, size);
    }
    r->stack.count = (size_t)(last - r->stack.data) + size;
}

sc_value sc_usda_pop(sc_usda_reader *r, size_t base, size_t size, sc_type type)
{
    size_t count = (r->stack.count - base) / size;
    r->stack.count = base;
    if (count > INT32_MAX)
        sc_usda_fail(r, r->at, "the list that ends here is too long");
    const void *items = count ? sc_arena_copy(&r->layer->arena, r->stack.data + base, count, size) : NULL;
    return sc_value_pointing(type, items, items ? (uint32_t)count : 0);
}

sc_value sc_usda_keep(sc_usda_reader *r, sc_type type, const void *item, size_t size)
{
    const void *copy = sc_arena_copy(&r->layer->arena, item, 1, size);
    return copy ? sc_value_pointing(type, copy, 1) : (sc_value){0};
}

void sc_usda_close_spec(sc_usda_reader *r)
{
    sc_spec *spec = r->open;
    r->open = NULL;
    if (spec && spec->fields == r->fields) {
        spec->fields = sc_arena_copy(&r->layer->arena, r->fields, spec->field_count, sizeof(sc_field));
        if (!spec->fields)
            sc_spec_set_fields(spec, NULL, 0);
    }
}

static void open_spec(sc_usda_reader *r, sc_spec *spec)
{
    sc_usda_close_spec(r);
    for (uint32_t i = 0; i < spec->field_count; i++)
        r->fields[i] = spec->fields[i];
    spec->fields = r->fields;
    r->open = spec;
}

/* For fields past the first few, which a scan would take too long to find. */
static uint64_t place_key(const sc_spec *spec, sc_token name)
{
    return sc_hash_mix(sc_hash_mix(0, (uintptr_t)spec), name) >> 1;
}

static sc_field *find_field(const sc_usda_reader *r, const sc_spec *spec, sc_token name)
{
    sc_field *fields = (sc_field *)spec->fields;
    for (uint32_t i = 0; i < SC_MIN(spec->field_count, SC_USDA_FEW_FIELDS); i++)
        if (fields[i].name == name)
            return &fields[i];
    if (spec->field_count <= SC_USDA_FEW_FIELDS)
        return NULL;
    for (uint64_t key = place_key(spec, name);; key++) {
        const sc_map_value *place = sc_map_find(&r->field_places, key);
        if (!place)
            return NULL;
        if (place->number < spec->field_count && fields[place->number].name == name)
            return &fields[place->number];
    }
}

/* Past the first few, a spec's fields are in the layer, with room up to the next power of two. */
static bool make_room_among_many(sc_usda_reader *r, sc_spec *spec, sc_token name)
{
    size_t count = spec->field_count;
    if (!(count & (count - 1))) {
        sc_field *fields = SC_ARRAY(&r->layer->arena, sc_field, 2 * count);
        if (!fields)
            return false;
        spec->fields = memcpy(fields, spec->fields, count * sizeof *fields);
    }
    uint64_t key = place_key(spec, name);
    while (sc_map_find(&r->field_places, key))
        key++;
    sc_map_value *place = sc_map_insert(r->context, &r->field_places, key);
    if (place)
        place->number = count;
    return place != NULL;
}

sc_value *sc_usda_field(sc_usda_reader *r, sc_spec *spec, sc_token name)
{
    sc_field *field = find_field(r, spec, name);
    if (field)
        return &field->value;
    if (spec->field_count >= SC_USDA_FEW_FIELDS) {
        if (!make_room_among_many(r, spec, name))
            return NULL;
    } else if (spec != r->open) {
        open_spec(r, spec);
    }
    field = (sc_field *)&spec->fields[spec->field_count++];
    *field = (sc_field){.name = name};
    spec->present |= SC_FIELD_BIT(name);
    return &field->value;
}

void sc_usda_set(sc_usda_reader *r, sc_spec *spec, sc_token name, sc_value value)
{
    sc_value *field = sc_usda_field(r, spec, name);
    if (field)
        *field = value;
}
