/* From values to the reps of a crate file. What a value holds is written before the value itself, so its own
 * bytes do not depend on where they lie, and equal values of any kind are found by comparing bytes. */
#include <float.h>
#include <math.h>

#include "base/half.h"
#include "base/hash.h"
#include "format/usdc/writer.h"
#include "layer/list_op.h"
#include "layer/spline.h"
#include "layer/type_names.h"

static uint32_t index_in(scrim_context *context, sc_crate_table *table, uint32_t id)
{
    sc_map_value *entry = sc_map_insert(context, &table->indices, id);
    if (entry && !entry->number && SC_PUSH(context, &table->ids, id))
        entry->number = table->ids.count;
    return entry && entry->number ? (uint32_t)entry->number - 1 : 0;
}

uint32_t sc_crate_token_index(sc_crate_writer *w, sc_token token)
{
    return index_in(w->context, &w->tokens, token);
}

static uint32_t string_index(sc_crate_writer *w, sc_token text)
{
    return index_in(w->context, &w->strings, sc_crate_token_index(w, text));
}

uint32_t sc_crate_path_index(sc_crate_writer *w, sc_path path)
{
    sc_path parent = sc_path_parent(w->context, path);
    if (parent && !sc_map_find(&w->paths.indices, parent))
        sc_crate_path_index(w, parent);
    return index_in(w->context, &w->paths, path);
}

static void require(sc_crate_writer *w, unsigned version)
{
    w->version = SC_MAX(w->version, version);
}

typedef struct content {
    const sc_text *file;
    sc_str head, body;
    size_t alignment;
} content;

static bool lies_at(sc_map_value offset, const void *wanted)
{
    const content *c = wanted;
    sc_str rest = {c->file->data + offset.number, c->file->size - (size_t)offset.number};
    return offset.number % c->alignment == 0 && sc_str_starts(rest, c->head) &&
           sc_str_starts(sc_str_slice(rest, c->head.size, rest.size), c->body);
}

/* Gives the offset of `head` followed by `body`, and releases `head`. A body is aligned, for borrowing. */
static uint64_t place(sc_crate_writer *w, sc_text *head, sc_str body)
{
    content c = {&w->out, sc_text_str(head), body, body.size ? 8 : 1};
    uint64_t hash = sc_hash_bytes(sc_hash_bytes(0, c.head.data, c.head.size), body.data, body.size);
    sc_map_value *entry = sc_map_insert_hashed(w->context, &w->placed, hash, lies_at, &c);
    if (entry && !entry->number) {
        sc_crate_put(&w->out, 0, (0 - w->out.size) % c.alignment);
        entry->number = w->out.size;
        sc_text_add(&w->out, c.head);
        sc_text_add(&w->out, body);
    }
    sc_text_release(head);
    return entry ? entry->number : 0;
}

static void put_double(sc_text *out, double number)
{
    sc_text_add(out, (sc_str){(const char *)&number, sizeof number});
}

static void put_string(sc_crate_writer *w, sc_text *out, sc_token text)
{
    sc_crate_put(out, string_index(w, text), 4);
}

/* The format has no relative paths. */
static void put_path(sc_crate_writer *w, sc_text *out, sc_path path)
{
    scrim_context *context = w->context;
    if (sc_path_get(context, path)->flags & SC_PATH_IS_RELATIVE) {
        sc_path prim = sc_path_prim(context, sc_spec_path(context, w->spec));
        path = sc_path_absolute(context, path, sc_path_strip_variants(context, prim));
    }
    sc_crate_put(out, sc_crate_path_index(w, path), 4);
}

/* A jump of 8 bytes, over itself, and then the rep. */
static void put_nested(sc_crate_writer *w, sc_text *out, const sc_value *value)
{
    sc_crate_put(out, 8, 8);
    sc_crate_put(out, sc_crate_pack(w, value), 8);
}

static void put_dictionary(sc_crate_writer *w, sc_text *out, const sc_value *dictionary)
{
    const sc_field *entries = dictionary->data;
    uint32_t count = sc_value_is(dictionary, SC_TYPE_DICTIONARY) ? dictionary->count : 0;
    sc_crate_put(out, count, 8);
    for (uint32_t i = 0; i < count; i++) {
        put_string(w, out, entries[i].name);
        put_nested(w, out, &entries[i].value);
    }
}

static void put_reference(sc_crate_writer *w, sc_text *out, const sc_reference *reference, bool is_payload)
{
    put_string(w, out, reference->asset);
    put_path(w, out, reference->prim);
    put_double(out, reference->time.offset);
    put_double(out, reference->time.scale);
    if (!is_payload)
        put_dictionary(w, out, &reference->custom_data);
}

static void put_item(sc_crate_writer *w, sc_text *out, sc_type type, const void *item, size_t size)
{
    switch (type) {
    case SC_TYPE_TOKEN:
    case SC_TYPE_TOKEN_VECTOR:
    case SC_TYPE_TOKEN_LIST_OP:
        sc_crate_put(out, sc_crate_token_index(w, *(const sc_token *)item), 4);
        break;
    case SC_TYPE_STRING:
    case SC_TYPE_ASSET:
    case SC_TYPE_PATH_EXPRESSION:
    case SC_TYPE_STRING_VECTOR:
        put_string(w, out, sc_token_from(w->context, *(const sc_str *)item));
        break;
    case SC_TYPE_STRING_LIST_OP:
        put_string(w, out, *(const sc_token *)item);
        break;
    case SC_TYPE_PATH_VECTOR:
    case SC_TYPE_PATH_LIST_OP:
        put_path(w, out, *(const sc_path *)item);
        break;
    case SC_TYPE_REFERENCE_LIST_OP:
    case SC_TYPE_PAYLOAD_LIST_OP:
        put_reference(w, out, item, type == SC_TYPE_PAYLOAD_LIST_OP);
        break;
    case SC_TYPE_UNREGISTERED_LIST_OP:
        put_nested(w, out, item);
        break;
    case SC_TYPE_VARIANT_SELECTIONS:
        put_string(w, out, ((const sc_variant_selection *)item)->set);
        put_string(w, out, ((const sc_variant_selection *)item)->choice);
        break;
    case SC_TYPE_RELOCATES:
        put_path(w, out, ((const sc_relocate *)item)->source);
        put_path(w, out, ((const sc_relocate *)item)->target);
        break;
    default:
        sc_text_add(out, (sc_str){item, size});
        break;
    }
}

static void put_items(sc_crate_writer *w, sc_text *out, sc_type type, const void *items, uint32_t count)
{
    size_t size = sc_type_describe(type)->size + sc_list_op_item_size(type); /* one of them is 0 */
    sc_crate_put(out, count, 8);
    for (size_t i = 0; i < count; i++)
        put_item(w, out, type, (const char *)items + i * size, size);
}

static void put_list_op(sc_crate_writer *w, sc_text *out, sc_type type, const sc_list_op *op)
{
    unsigned bits = op->is_explicit;
    for (unsigned part = 0; part < SC_LIST_PART_COUNT; part++)
        if (op->counts[part] && op->is_explicit == (part == SC_LIST_EXPLICIT))
            bits |= sc_crate_list_bit(part);
    sc_crate_put(out, bits, 1);
    for (unsigned part = 0; part < SC_LIST_PART_COUNT; part++)
        if (bits & sc_crate_list_bit(part))
            put_items(w, out, type, op->items[part], op->counts[part]);
}

static void put_samples(sc_crate_writer *w, sc_text *out, const sc_samples *samples)
{
    sc_value times = sc_value_pointing(SC_TYPE_DOUBLE_VECTOR, samples->times, samples->count);
    put_nested(w, out, &times);
    sc_crate_put(out, 8, 8);
    sc_crate_put(out, samples->count, 8);
    for (uint32_t i = 0; i < samples->count; i++) {
        sc_value value = sc_samples_value(samples, i);
        sc_crate_put(out, sc_crate_pack(w, &value), 8);
    }
}

static void put_real(sc_text *out, sc_type type, double number)
{
    if (type == SC_TYPE_HALF)
        sc_crate_put(out, sc_half_from_float((float)number), 2);
    else if (type == SC_TYPE_FLOAT)
        sc_text_add(out, (sc_str){(const char *)&(float){(float)number}, sizeof(float)});
    else
        put_double(out, number);
}

static void put_knot(sc_text *out, const sc_spline *spline, const sc_knot *knot, bool has_rules)
{
    sc_crate_put(out, knot->dual | (unsigned)knot->next << 1 | (unsigned)spline->hermite << 3, 1);
    put_double(out, knot->time);
    put_real(out, spline->type, knot->value);
    if (knot->dual)
        put_real(out, spline->type, knot->pre_value);
    if (!spline->hermite) {
        put_double(out, knot->pre.width);
        put_double(out, knot->post.width);
    }
    put_real(out, spline->type, knot->pre.slope);
    put_real(out, spline->type, knot->post.slope);
    sc_crate_put(out, knot->pre.rule | (unsigned)knot->post.rule << 4, has_rules);
}

/* OpenUSD wants a type even of a spline with no knots, so that takes its attribute's. */
static sc_type spline_type(const sc_crate_writer *w, const sc_spline *spline)
{
    sc_attribute_type attribute = {.type = spline->type};
    if (!spline->type)
        (void)sc_type_from_name(sc_value_str(w->context, sc_spec_field(w->spec, SC_T_typeName)), &attribute);
    return attribute.type;
}

static void put_spline_record(sc_text *out, const sc_spline *spline, sc_type value_type, bool has_rules)
{
    unsigned type = value_type == SC_TYPE_HALF ? 3 : value_type == SC_TYPE_FLOAT ? 2 : 1;
    unsigned is_time = value_type == SC_TYPE_TIMECODE, loops = spline->loop.end > spline->loop.start;
    sc_crate_put(out, (1U + has_rules) | type << 4 | is_time << 6 | (unsigned)spline->hermite << 7, 1);
    sc_crate_put(out, spline->pre.mode | (unsigned)spline->post.mode << 3 | loops << 6, 1);
    if (spline->pre.mode == SC_EXTRAPOLATE_SLOPED)
        put_double(out, spline->pre.slope);
    if (spline->post.mode == SC_EXTRAPOLATE_SLOPED)
        put_double(out, spline->post.slope);
    if (loops) {
        put_double(out, spline->loop.start);
        put_double(out, spline->loop.end);
        sc_crate_put(out, (uint32_t)spline->loop.before, 4);
        sc_crate_put(out, (uint32_t)spline->loop.after, 4);
        put_double(out, spline->loop.value_offset);
    }
    sc_crate_put(out, spline->knot_count, 4);
    for (uint32_t i = 0; i < spline->knot_count; i++)
        put_knot(out, spline, &spline->knots[i], has_rules);
}

static void put_spline(sc_crate_writer *w, sc_text *out, const sc_spline *spline)
{
    bool has_rules = false;
    uint32_t annotated = 0;
    for (uint32_t i = 0; i < spline->knot_count; i++) {
        has_rules = has_rules || spline->knots[i].pre.rule || spline->knots[i].post.rule;
        annotated += spline->knots[i].custom_data.count != 0;
    }
    require(w, has_rules ? SC_CRATE_TANGENT_RULES : SC_CRATE_SPLINES);
    sc_crate_put(out, 0, 8);
    put_spline_record(out, spline, spline_type(w, spline), has_rules);
    memcpy(out->data, &(uint64_t){out->size - 8}, 8);
    sc_crate_put(out, annotated, 8);
    for (uint32_t i = 0; i < spline->knot_count; i++) {
        if (spline->knots[i].custom_data.count) {
            put_double(out, spline->knots[i].time);
            put_dictionary(w, out, &spline->knots[i].custom_data);
        }
    }
}

/* Vectors of small whole numbers, and diagonal matrices of them, as a byte each. */
static bool inline_components(const sc_value *value, uint32_t *bits)
{
    sc_type type = (sc_type)value->type;
    const sc_type_info *info = sc_type_describe(type);
    double back[16] = {0};
    for (size_t i = 0, shift = 0; i < info->components; i += sc_crate_diagonal_step(type), shift += 8) {
        double component = sc_value_component(value, i);
        if (!(component >= INT8_MIN && component <= INT8_MAX))
            return false;
        sc_crate_store_component(back, i, (sc_type)info->scalar, (int32_t)component);
        *bits |= (uint32_t)(uint8_t)(int32_t)component << shift;
    }
    return memcmp(back, sc_value_data(value), info->size) == 0;
}

/* Whether a single value fits in its rep with no loss. */
static bool inline_value(sc_crate_writer *w, const sc_value *value, uint32_t *bits)
{
    sc_type type = (sc_type)value->type;
    const sc_type_info *info = sc_type_describe(type);
    sc_value word = {.stored = 0};
    if (info->scalar || (type >= SC_TYPE_SPECIFIER && type <= SC_TYPE_VARIABILITY))
        memcpy(&word.stored, sc_value_data(value), SC_MIN(info->size, sizeof word.stored));
    *bits = word.u32;
    switch (type) {
    case SC_TYPE_STRING:
        *bits = string_index(w, sc_value_token(w->context, value));
        return true;
    case SC_TYPE_TOKEN:
    case SC_TYPE_ASSET:
        *bits = sc_crate_token_index(w, sc_value_token(w->context, value));
        return true;
    case SC_TYPE_INT64:
        return (int64_t)word.stored == (int32_t)word.u32;
    case SC_TYPE_UINT64:
        return word.stored == word.u32;
    case SC_TYPE_DOUBLE:
        memcpy(bits, &(float){fabs(word.f64) <= FLT_MAX ? (float)word.f64 : 0}, sizeof *bits);
        return fabs(word.f64) <= FLT_MAX && (float)word.f64 == word.f64;
    case SC_TYPE_DICTIONARY:
        return value->count == 0;
    case SC_TYPE_SPECIFIER:
    case SC_TYPE_PERMISSION:
    case SC_TYPE_VARIABILITY:
    case SC_TYPE_BLOCK:
    case SC_TYPE_ANIMATION_BLOCK:
    case SC_TYPE_NONE:
        return true;
    default:
        if (!info->scalar || type == SC_TYPE_TIMECODE || (type >= SC_TYPE_QUATD && type <= SC_TYPE_QUATH))
            return false;
        if (info->size <= sizeof *bits)
            return true;
        *bits = 0;
        return inline_components(value, bits);
    }
}

static void put_single(sc_crate_writer *w, sc_text *out, const sc_value *value)
{
    sc_type type = (sc_type)value->type;
    const sc_type_info *info = sc_type_describe(type);
    if (info->scalar || type == SC_TYPE_PATH_EXPRESSION)
        put_item(w, out, type, sc_value_data(value), info->size);
    else if (sc_list_op_item_size(type))
        put_list_op(w, out, type, value->data);
    else if (type == SC_TYPE_DICTIONARY)
        put_dictionary(w, out, value);
    else if (type == SC_TYPE_TIME_SAMPLES)
        put_samples(w, out, value->data);
    else if (type == SC_TYPE_SPLINE)
        put_spline(w, out, value->data);
    else if (type == SC_TYPE_UNREGISTERED)
        put_nested(w, out, value->data);
    else
        put_items(w, out, type, sc_value_data(value), value->count);
}

static void put_edit(sc_crate_writer *w, sc_text *out, sc_type type, const sc_array_edit *edit)
{
    sc_value literals = sc_value_array(type, edit->literals.data, edit->literals.count);
    sc_value words = sc_value_array(SC_TYPE_INT64, edit->instructions, edit->instruction_count);
    sc_crate_put(out, sc_crate_pack(w, &literals), 8);
    sc_crate_put(out, sc_crate_pack(w, &words), 8);
    sc_crate_put(out, 0, 1);
}

static sc_rep pack_loaded(sc_crate_writer *w, const sc_value *value)
{
    sc_type type = (sc_type)value->type;
    const sc_type_info *info = sc_type_describe(type);
    require(w, type == SC_TYPE_TIMECODE          ? SC_CRATE_TIMECODES
               : type == SC_TYPE_PATH_EXPRESSION ? SC_CRATE_PATH_EXPRESSIONS
               : type == SC_TYPE_RELOCATES       ? SC_CRATE_RELOCATES
               : type == SC_TYPE_ANIMATION_BLOCK ? SC_CRATE_SPLINES
                                                 : 0);
    sc_rep rep = (sc_rep)type << 48;
    sc_text head;
    sc_text_init(&head, w->context);
    sc_str body = SC_STR("");
    uint32_t bits;
    if (value->flags & SC_VALUE_EDIT) {
        require(w, SC_CRATE_ARRAY_EDITS);
        rep |= SC_REP_EDIT;
        put_edit(w, &head, type, value->data);
    } else if (!(value->flags & SC_VALUE_ARRAY)) {
        if (inline_value(w, value, &bits))
            return rep | SC_REP_INLINED | bits;
        put_single(w, &head, value);
    } else if (!value->count) {
        return rep | SC_REP_ARRAY;
    } else if (!info->scalar) {
        rep |= SC_REP_ARRAY;
        put_items(w, &head, type, value->data, value->count);
    } else {
        sc_crate_put(&head, value->count, 8);
        rep |= SC_REP_ARRAY | (sc_crate_put_elements(&head, value) ? SC_REP_COMPRESSED : 0);
        if (!(rep & SC_REP_COMPRESSED))
            body = (sc_str){value->data, (size_t)value->count * info->size};
    }
    return rep | place(w, &head, body);
}

sc_rep sc_crate_pack(sc_crate_writer *w, const sc_value *value)
{
    if (w->status != SCRIM_OK)
        return 0;
    if (!(value->flags & SC_VALUE_STORED))
        return pack_loaded(w, value);
    const sc_map_value *known = sc_map_find(&w->converted, value->stored);
    if (known)
        return known->number;
    sc_value loaded = *value;
    sc_arena_reset(&w->scratch);
    if ((w->status = sc_layer_load(w->layer, &loaded, &w->scratch, w->error)) != SCRIM_OK)
        return 0;
    sc_rep rep = pack_loaded(w, &loaded);
    sc_layer_evict(w->layer, &loaded);
    sc_map_value *entry = sc_map_insert(w->context, &w->converted, value->stored);
    if (entry)
        entry->number = rep;
    return rep;
}
