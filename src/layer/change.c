#include "layer/change.h"

#include "layer/blocks.h"
#include "layer/members.h"

#define EXCHANGE(type, a, b) \
    do {                     \
        type held_ = (a);    \
        (a) = (b);           \
        (b) = held_;         \
    } while (0)

/* A sample that is still in its file has no type yet. */
static bool is_something(const sc_value *value)
{
    return value->type || value->flags;
}

static void open_gap(void *items, size_t at, size_t count, size_t size)
{
    memmove((char *)items + (at + 1) * size, (char *)items + at * size, (count - at) * size);
}

static void close_gap(void *items, size_t at, size_t count, size_t size)
{
    memmove((char *)items + at * size, (char *)items + (at + 1) * size, (count - at - 1) * size);
}

static void exchange_field(sc_step *step)
{
    sc_field *fields = (sc_field *)step->spec->fields;
    uint32_t count = step->spec->field_count, at = step->position;
    sc_value coming = step->value;
    bool present = at < count && fields[at].name == step->name;
    step->value = present ? fields[at].value : (sc_value){0};
    if (!present)
        open_gap(fields, at, count++, sizeof *fields);
    fields[at] = (sc_field){step->name, coming};
    if (!is_something(&coming))
        close_gap(fields, at, count--, sizeof *fields);
    sc_spec_set_fields(step->spec, fields, count);
}

static void exchange_sample(sc_step *step)
{
    sc_samples *samples = (sc_samples *)sc_spec_field(step->spec, SC_T_timeSamples)->data;
    double *times = (double *)samples->times;
    sc_value *values = (sc_value *)samples->values, coming = step->value;
    uint32_t at = sc_times_up_to(times, samples->count, step->time);
    bool present = at && times[at - 1] == step->time;
    at -= present;
    step->value = present ? values[at] : (sc_value){0};
    if (!present) {
        open_gap(times, at, samples->count, sizeof *times);
        open_gap(values, at, samples->count++, sizeof *values);
        times[at] = step->time;
    }
    step->time = times[at]; /* 0 and -0 are one time, and the layer keeps its spelling */
    values[at] = coming;
    if (!is_something(&coming)) {
        close_gap(times, at, samples->count, sizeof *times);
        close_gap(values, at, samples->count--, sizeof *values);
    }
    bool had_edits = samples->has_edits; /* the step keeps the other side's in `position` */
    samples->has_edits = step->position;
    step->position = had_edits;
}

static void exchange_member(sc_step *step)
{
    sc_spec *spec = step->spec, *left = spec->parent;
    sc_member_forget(step->layer, spec);
    uint32_t position = left ? sc_member_unlink(spec) : 0;
    EXCHANGE(sc_token, spec->name, step->name);
    if (step->parent)
        sc_member_link(spec, step->parent, step->position);
    sc_member_index(step->layer, spec);
    step->parent = left;
    step->position = position;
}

/* Gives `layer` all that `from` held, but for what names it and who holds it. */
static void take_content(sc_layer *layer, const sc_layer *from)
{
    layer->root = from->root;
    layer->spec_count = from->spec_count;
    layer->arena = from->arena;
    layer->long_lists = from->long_lists;
    layer->capacities = from->capacities;
    layer->blocks = from->blocks;
    layer->content = from->content;
    layer->arc_lines = from->arc_lines;
    layer->store = from->store;
    layer->release_source = from->release_source;
    layer->evict_source = from->evict_source;
    layer->source = from->source;
}

static void claim_content(sc_layer *layer)
{
    layer->content->holder = layer;
    for (int kind = 0; kind < SC_MEMBER_KINDS; kind++) {
        sc_spec_list members = sc_spec_members(&layer->root, (sc_member_kind)kind);
        for (uint32_t i = 0; i < members.count; i++)
            members.items[i]->parent = &layer->root;
    }
}

static void exchange_content(sc_step *step)
{
    sc_layer *spare = step->other_content->holder, held;
    take_content(&held, step->layer);
    take_content(step->layer, spare);
    take_content(spare, &held);
    claim_content(step->layer);
    claim_content(spare);
    EXCHANGE(sc_content *, step->content, step->other_content);
}

static void exchange(sc_step *step)
{
    static void (*const by_kind[])(sc_step *) = {exchange_field, exchange_sample, exchange_member,
                                                 exchange_content};
    by_kind[step->kind](step);
}

static bool has_content(sc_layer *layer)
{
    if (!layer->content && (layer->content = sc_alloc_zeroed(layer->context, sizeof *layer->content)))
        layer->content->holder = layer;
    return layer->content != NULL;
}

static bool prepare(sc_changes *changes, sc_layer *layer, const sc_spec *spec)
{
    assert(!changes->rolled_back);
    return spec && SC_RESERVE(changes->context, &changes->steps, 1) && has_content(layer);
}

/* Nothing can fail any more. */
static bool make(sc_changes *changes, sc_layer *layer, sc_step step)
{
    step.layer = sc_layer_retain(layer);
    step.content = layer->content;
    step.content->steps++;
    sc_step *kept = &changes->steps.data[changes->steps.count++];
    *kept = step;
    exchange(kept);
    return true;
}

/* A spec's fields may be shared or in an arena until it is first changed. There is always room for one more.
 */
static bool own_fields(sc_layer *layer, sc_spec *spec)
{
    const sc_field *fields = sc_block_reserve(layer, spec->fields, spec->field_count,
                                              (size_t)spec->field_count + 1, sizeof *fields);
    if (fields)
        spec->fields = fields;
    return fields != NULL;
}

static bool says_nothing(sc_token name, const sc_value *value)
{
    return !value || (name == SC_T_specifier && sc_value_is(value, SC_TYPE_SPECIFIER) &&
                      value->u32 == SC_SPECIFIER_OVER);
}

bool sc_change_field(sc_changes *changes, sc_layer *layer, sc_spec *spec, sc_token name,
                     const sc_value *value)
{
    return spec && sc_change_field_at(changes, layer, spec, sc_spec_path(layer->context, spec), name, value);
}

bool sc_change_field_at(sc_changes *changes, sc_layer *layer, sc_spec *spec, sc_path path, sc_token name,
                        const sc_value *value)
{
    const sc_value *old = spec ? sc_spec_field(spec, name) : NULL;
    if (!spec || (!old && !value))
        return spec != NULL;
    sc_step step = {.kind = SC_STEP_FIELD, .name = name, .spec = spec};
    step.bare = says_nothing(name, old) && says_nothing(name, value);
    while (step.position < spec->field_count && spec->fields[step.position].name != name)
        step.position++;
    return prepare(changes, layer, spec) && (step.path = path) && own_fields(layer, spec) &&
           (!value || sc_block_value(layer, value, &step.value)) && make(changes, layer, step);
}

bool sc_change_sample(sc_changes *changes, sc_layer *layer, sc_spec *attribute, double time,
                      const sc_value *value)
{
    if (!attribute)
        return false;
    const sc_value *field = sc_spec_typed_field(attribute, SC_T_timeSamples, SC_TYPE_TIME_SAMPLES);
    sc_samples old = field ? *(const sc_samples *)field->data : (sc_samples){0};
    uint32_t before = field ? sc_times_up_to(old.times, old.count, time) : 0;
    bool is_edit = value && (value->flags & SC_VALUE_EDIT);
    if (!value && !(before && old.times[before - 1] == time))
        return true;
    if (!field || (!value && old.count == 1)) {
        sc_samples one = {1, is_edit, &time, value, NULL};
        sc_value first = sc_value_pointing(SC_TYPE_TIME_SAMPLES, &one, 1);
        return sc_change_field(changes, layer, attribute, SC_T_timeSamples, value ? &first : NULL);
    }
    sc_step step = {
        .kind = SC_STEP_SAMPLE, .time = time, .spec = attribute, .position = old.has_edits || is_edit};
    return prepare(changes, layer, attribute) && (step.path = sc_spec_path(layer->context, attribute)) &&
           own_fields(layer, attribute) &&
           sc_block_reserve_samples(layer, (sc_value *)sc_spec_field(attribute, SC_T_timeSamples),
                                    (size_t)old.count + 1) &&
           (!value || sc_block_value(layer, value, &step.value)) && make(changes, layer, step);
}

/* Makes room for one more member. */
static bool own_members(sc_layer *layer, sc_spec *parent, sc_member_kind kind)
{
    if (!parent->members) {
        if (!(parent->members = sc_block_alloc(layer, sizeof *parent->members)))
            return false;
        *parent->members = (sc_members){0};
    }
    sc_spec_list *list = &parent->members->lists[kind];
    if (list->count == list->capacity) {
        sc_spec **items = (sc_spec **)sc_block_reserve(layer, (const void *)list->items, list->count,
                                                       (size_t)list->count + 1, sizeof(sc_spec *));
        if (!items)
            return false;
        list->items = items;
        list->capacity = (uint32_t)(sc_block_size(layer, (const void *)items) / sizeof(sc_spec *));
    }
    return sc_members_index_if_full(layer, list);
}

static bool is_bare(const sc_spec *spec)
{
    for (int kind = 0; kind < SC_MEMBER_KINDS; kind++)
        if (sc_spec_members(spec, (sc_member_kind)kind).count)
            return false;
    return spec->type == SC_SPEC_PRIM &&
           (!spec->field_count ||
            (spec->field_count == 1 && says_nothing(spec->fields[0].name, &spec->fields[0].value)));
}

/* Either the spec or `parent` may be outside the layer. */
static bool put_member(sc_changes *changes, sc_layer *layer, sc_spec *spec, sc_spec *parent, sc_token name,
                       uint32_t position)
{
    sc_step step = {
        .kind = SC_STEP_MEMBER, .bare = is_bare(spec), .name = name, .spec = spec, .parent = parent};
    if (spec->parent && !(step.path = sc_spec_path(layer->context, spec)))
        return false;
    if (parent) {
        sc_member_kind kind = sc_member_kind_of(spec->type);
        bool stays = parent == spec->parent;
        step.to =
            sc_spec_path(layer->context, &(sc_spec){.parent = parent, .name = name, .type = spec->type});
        if (!step.to || (!stays && !own_members(layer, parent, kind)))
            return false;
        step.position = stays && position == SC_NONE
                            ? sc_member_position(spec)
                            : SC_MIN(position, sc_spec_members(parent, kind).count - stays);
    }
    return prepare(changes, layer, spec) && sc_member_index(layer, spec) && make(changes, layer, step);
}

sc_spec *sc_change_add(sc_changes *changes, sc_layer *layer, sc_spec *parent, sc_spec_type type,
                       sc_token name)
{
    sc_spec *spec = parent ? sc_block_alloc(layer, sizeof *spec) : NULL;
    if (!spec)
        return NULL;
    *spec = (sc_spec){.name = name, .type = (uint8_t)type};
    if (!put_member(changes, layer, spec, parent, name, SC_NONE)) {
        sc_block_free(layer, spec);
        return NULL;
    }
    layer->spec_count++;
    return spec;
}

static sc_spec *find_or_add(sc_changes *changes, sc_layer *layer, sc_spec *parent, sc_spec_type type,
                            sc_token name)
{
    sc_spec *spec = sc_spec_find(layer, parent, sc_member_kind_of((uint8_t)type), name);
    if (spec || !(spec = sc_change_add(changes, layer, parent, type, name)) || type != SC_SPEC_PRIM)
        return spec;
    sc_value over = sc_value_u32(SC_TYPE_SPECIFIER, SC_SPECIFIER_OVER);
    return sc_change_field(changes, layer, spec, SC_T_specifier, &over) ? spec : NULL;
}

sc_spec *sc_change_over(sc_changes *changes, sc_layer *layer, sc_path path)
{
    const sc_path_node *element = sc_path_get(layer->context, path);
    if (!element->depth)
        return path == SC_PATH_ROOT ? &layer->root : NULL;
    sc_spec *parent = sc_change_over(changes, layer, element->parent);
    if (element->kind == SC_PATH_PRIM)
        return find_or_add(changes, layer, parent, SC_SPEC_PRIM, element->name);
    sc_spec *set = find_or_add(changes, layer, parent, SC_SPEC_VARIANT_SET, element->name);
    return element->extra ? find_or_add(changes, layer, set, SC_SPEC_VARIANT, element->extra) : set;
}

bool sc_change_remove(sc_changes *changes, sc_layer *layer, sc_spec *spec)
{
    return spec && put_member(changes, layer, spec, NULL, spec->name, 0);
}

bool sc_change_move(sc_changes *changes, sc_layer *layer, sc_spec *spec, sc_spec *parent, sc_token name,
                    uint32_t position)
{
    return spec && parent && put_member(changes, layer, spec, parent, name, position);
}

bool sc_change_content(sc_changes *changes, sc_layer *layer, sc_layer *source)
{
    if (!source || !prepare(changes, layer, &layer->root) || !has_content(source)) {
        sc_layer_release(source);
        return false;
    }
    source->content->steps++;
    return make(changes, layer,
                (sc_step){.kind = SC_STEP_CONTENT, .path = SC_PATH_ROOT, .other_content = source->content});
}

void sc_changes_roll_back(sc_changes *changes)
{
    for (size_t i = changes->rolled_back ? 0 : changes->steps.count; i--;)
        exchange(&changes->steps.data[i]);
    changes->rolled_back = true;
}

void sc_changes_reapply(sc_changes *changes)
{
    for (size_t i = 0; changes->rolled_back && i < changes->steps.count; i++)
        exchange(&changes->steps.data[i]);
    changes->rolled_back = false;
}

static void free_spec(sc_layer *layer, sc_spec *spec)
{
    for (int kind = 0; spec->members && kind < SC_MEMBER_KINDS; kind++) {
        sc_spec_list members = spec->members->lists[kind];
        for (uint32_t i = 0; i < members.count; i++)
            free_spec(layer, members.items[i]);
        sc_block_free(layer, (const void *)members.items);
    }
    for (uint32_t i = 0; i < spec->field_count; i++)
        sc_block_free_value(layer, &spec->fields[i].value);
    sc_member_forget(layer, spec);
    sc_block_free(layer, spec->fields);
    sc_block_free(layer, spec->members);
    sc_block_free(layer, spec);
    layer->spec_count--;
}

static void let_go(const sc_layer *layer, sc_content *content)
{
    if (content && !--content->steps && content->holder != layer)
        sc_layer_release(content->holder);
}

void sc_changes_clear(sc_changes *changes)
{
    for (size_t i = 0; i < changes->steps.count; i++) {
        const sc_step *step = &changes->steps.data[i];
        if (step->kind == SC_STEP_MEMBER && !(changes->rolled_back ? step->path : step->to))
            free_spec(step->content->holder, step->spec);
        sc_block_free_value(step->content->holder, &step->value);
        let_go(step->layer, step->content);
        let_go(step->layer, step->other_content);
        sc_layer_release(step->layer);
    }
    changes->steps.count = 0;
    changes->rolled_back = false;
}

void sc_changes_release(sc_changes *changes)
{
    sc_changes_clear(changes);
    SC_VEC_FREE(changes->context, &changes->steps);
}
