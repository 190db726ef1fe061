/* From the reps of a crate file to values. After a failure, what these return is safe only to discard. */
#include <math.h>

#include "base/vec.h"
#include "format/usdc/reader.h"
#include "layer/array_edit.h"
#include "layer/list_op.h"

static const sc_value no_value = {0};

static bool is_text(sc_type type)
{
    return type == SC_TYPE_STRING || type == SC_TYPE_ASSET || type == SC_TYPE_PATH_EXPRESSION;
}

static sc_token read_string(sc_crate_reader *r)
{
    return sc_crate_string(r, sc_crate_number(r, 4));
}

static sc_path read_path(sc_crate_reader *r)
{
    return sc_crate_path(r, sc_crate_number(r, 4));
}

static sc_time_map read_time_map(sc_crate_reader *r)
{
    double offset = sc_crate_double(r);
    return (sc_time_map){offset, sc_crate_double(r)};
}

/* Follows a jump, which counts from its own first byte. */
static void jump(sc_crate_reader *r)
{
    size_t from = r->at;
    sc_crate_seek(r, from + sc_crate_number(r, 8));
}

static sc_rep read_nested_rep(sc_crate_reader *r)
{
    jump(r);
    return sc_crate_number(r, 8);
}

/* Decodes a rep once, however many values hold it. */
static sc_value shared_value(sc_crate_reader *r, sc_rep rep, sc_value (*decode)(sc_crate_reader *, sc_rep))
{
    const sc_map_value *known = r->tables && rep != UINT64_MAX ? sc_map_find(&r->tables->shared, rep) : NULL;
    if (known)
        return *(const sc_value *)known->pointer;
    sc_value value = decode(r, rep);
    sc_value *copy =
        r->tables && r->status == SCRIM_OK ? sc_arena_copy(&r->tables->arena, &value, 1, sizeof value) : NULL;
    sc_map_value *entry = copy ? sc_map_insert(r->context, &r->tables->shared, rep) : NULL;
    if (entry)
        entry->pointer = copy;
    return value;
}

/* Only arrays are shared: a tree of shared dictionaries would be cheap to read but endless to walk. */
static sc_value read_nested(sc_crate_reader *r)
{
    sc_rep rep = read_nested_rep(r);
    return rep & SC_REP_ARRAY ? shared_value(r, rep, sc_crate_value) : sc_crate_value(r, rep);
}

/* Sorts items that begin with a token, and keeps the last of each name. Gives how many remain. */
static uint32_t sort_by_name(sc_crate_reader *r, void *items, uint32_t count, size_t size)
{
    return (uint32_t)sc_sort_distinct(items, count, size, sc_token_byte_order, r->context);
}

sc_value sc_crate_dictionary(sc_crate_reader *r)
{
    uint32_t count = sc_crate_count(r, 12), kept = 0;
    sc_field *entries = sc_crate_alloc(r, count, sizeof *entries);
    for (uint32_t i = 0; i < count && r->status == SCRIM_OK; i++) {
        entries[kept].name = read_string(r);
        entries[kept].value = read_nested(r);
        kept += entries[kept].value.type != SC_TYPE_NONE;
    }
    if (r->status != SCRIM_OK)
        return no_value;
    return sc_value_pointing(SC_TYPE_DICTIONARY, entries, sort_by_name(r, entries, kept, sizeof *entries));
}

static sc_reference read_reference(sc_crate_reader *r, bool is_payload)
{
    sc_reference reference = {.asset = read_string(r), .time = SC_TIME_IDENTITY};
    reference.prim = read_path(r);
    if (!is_payload || r->file->version >= SC_CRATE_PAYLOAD_LISTS)
        reference.time = read_time_map(r);
    sc_value custom_data = is_payload ? no_value : sc_crate_dictionary(r);
    if (custom_data.count)
        reference.custom_data = custom_data;
    return reference;
}

/* One item of a vector, a list op or an array of text. */
static void read_item(sc_crate_reader *r, sc_type type, void *item)
{
    switch (type) {
    case SC_TYPE_TOKEN:
    case SC_TYPE_TOKEN_VECTOR:
    case SC_TYPE_TOKEN_LIST_OP:
        *(sc_token *)item = sc_crate_token(r, sc_crate_number(r, 4));
        break;
    case SC_TYPE_STRING_LIST_OP:
        *(sc_token *)item = read_string(r);
        break;
    case SC_TYPE_PATH_VECTOR:
    case SC_TYPE_PATH_LIST_OP:
        *(sc_path *)item = read_path(r);
        break;
    case SC_TYPE_REFERENCE_LIST_OP:
    case SC_TYPE_PAYLOAD_LIST_OP:
        *(sc_reference *)item = read_reference(r, type == SC_TYPE_PAYLOAD_LIST_OP);
        break;
    case SC_TYPE_INT_LIST_OP:
    case SC_TYPE_UINT_LIST_OP:
        *(uint32_t *)item = (uint32_t)sc_crate_number(r, 4);
        break;
    case SC_TYPE_INT64_LIST_OP:
    case SC_TYPE_UINT64_LIST_OP:
        *(uint64_t *)item = sc_crate_number(r, 8);
        break;
    case SC_TYPE_UNREGISTERED_LIST_OP:
        *(sc_value *)item = read_nested(r);
        if (!sc_value_is(item, SC_TYPE_STRING) && !sc_value_is(item, SC_TYPE_DICTIONARY))
            sc_crate_fail(r, "a list of unregistered values holds something else");
        break;
    case SC_TYPE_VARIANT_SELECTIONS:
        ((sc_variant_selection *)item)->set = read_string(r);
        ((sc_variant_selection *)item)->choice = read_string(r);
        break;
    case SC_TYPE_LAYER_OFFSET_VECTOR:
        *(sc_time_map *)item = read_time_map(r);
        break;
    case SC_TYPE_RELOCATES:
        ((sc_relocate *)item)->source = read_path(r);
        ((sc_relocate *)item)->target = read_path(r);
        break;
    default:
        *(sc_str *)item = sc_token_str(r->context, read_string(r));
        break;
    }
}

static void *read_items(sc_crate_reader *r, sc_type type, uint32_t count, size_t size)
{
    char *items = sc_crate_alloc(r, count, size);
    for (size_t i = 0; i < count && r->status == SCRIM_OK; i++)
        read_item(r, type, items + i * size);
    return r->status == SCRIM_OK ? items : NULL;
}

static sc_value read_vector(sc_crate_reader *r, sc_type type)
{
    size_t size = sc_type_describe(type)->size;
    uint32_t count = sc_crate_count(r, 4);
    if (type == SC_TYPE_DOUBLE_VECTOR)
        return sc_value_pointing(type, sc_crate_items(r, count, size, size), count);
    void *items = read_items(r, type, count, size);
    if (items && type == SC_TYPE_VARIANT_SELECTIONS)
        count = sort_by_name(r, items, count, size);
    return sc_value_pointing(type, items, count);
}

static sc_value keep(sc_crate_reader *r, sc_type type, const void *data, size_t size)
{
    void *copy = sc_crate_alloc(r, 1, size);
    return copy ? sc_value_pointing(type, memcpy(copy, data, size), 1) : no_value;
}

static sc_value read_list_op(sc_crate_reader *r, sc_type type)
{
    uint64_t bits = sc_crate_number(r, 1);
    sc_list_op op = {.is_explicit = bits & 1};
    for (unsigned part = 0; part < SC_LIST_PART_COUNT; part++) {
        if (bits & sc_crate_list_bit(part)) {
            op.counts[part] = sc_crate_count(r, 4);
            op.items[part] = read_items(r, type, op.counts[part], sc_list_op_item_size(type));
            op.is_explicit = part == SC_LIST_EXPLICIT; /* each part sets the list's mode */
        }
    }
    return keep(r, type, &op, sizeof op);
}

/* Before payloads came in lists they were always external, and one without an asset meant `None`. */
static sc_value read_lone_payload(sc_crate_reader *r)
{
    const sc_reference *payload = read_items(r, SC_TYPE_PAYLOAD_LIST_OP, 1, sizeof *payload);
    sc_list_op op = {.is_explicit = true, .counts = {payload && payload->asset}, .items = {payload}};
    return keep(r, SC_TYPE_PAYLOAD_LIST_OP, &op, sizeof op);
}

static sc_value read_times(sc_crate_reader *r, sc_rep rep)
{
    sc_value times = sc_crate_value(r, rep);
    const double *at = times.data;
    for (uint32_t i = 0; i < times.count && r->status == SCRIM_OK; i++)
        if (isnan(at[i]) || (i && at[i] <= at[i - 1]))
            sc_crate_fail(r, "time samples are out of order");
    return times;
}

static sc_value read_samples(sc_crate_reader *r)
{
    sc_rep rep = read_nested_rep(r);
    if (rep >> 48 != SC_TYPE_DOUBLE_VECTOR || r->depth > 1 || !r->tables)
        sc_crate_fail(r, "time samples are malformed");
    if (r->status != SCRIM_OK)
        return no_value;
    sc_value times = shared_value(r, rep, read_times);
    jump(r);
    sc_samples samples = {.count = sc_crate_count(r, sizeof(sc_rep)), .times = times.data};
    if (samples.count != times.count)
        sc_crate_fail(r, "time samples have unequal numbers of times and values");
    samples.stored = sc_crate_take(r, (uint64_t)samples.count * sizeof(sc_rep));
    for (uint32_t i = 0; r->file->version >= SC_CRATE_ARRAY_EDITS && samples.stored && i < samples.count; i++)
        samples.has_edits |= (sc_samples_value(&samples, i).stored & SC_REP_EDIT) != 0;
    return keep(r, SC_TYPE_TIME_SAMPLES, &samples, sizeof samples);
}

static sc_value read_unregistered(sc_crate_reader *r)
{
    sc_value inner = read_nested(r);
    if (!sc_value_is(&inner, SC_TYPE_STRING) && !sc_value_is(&inner, SC_TYPE_DICTIONARY) &&
        !sc_value_is(&inner, SC_TYPE_UNREGISTERED_LIST_OP))
        return no_value;
    return keep(r, SC_TYPE_UNREGISTERED, &inner, sizeof inner);
}

static sc_value read_array(sc_crate_reader *r, sc_rep rep)
{
    sc_type type = sc_rep_type(rep);
    const sc_type_info *info = sc_type_describe(type);
    if (!info->scalar && !is_text(type) && type != SC_TYPE_TOKEN)
        sc_crate_fail(r, "there are no arrays of type %d", (int)type);
    if (!sc_rep_payload(rep))
        return sc_value_array(type, &no_value, 0);
    sc_crate_seek(r, sc_rep_payload(rep));
    sc_crate_take(r, r->file->version < SC_CRATE_COMPRESSED_ARRAYS ? 4 : 0); /* the rank */
    uint64_t count = sc_crate_number(r, r->file->version < SC_CRATE_WIDE_COUNTS ? 4 : 8);
    if (info->scalar)
        return sc_crate_numbers(r, rep, count);
    return sc_value_array(type, read_items(r, type, sc_crate_fitting(r, count, 4), info->size),
                          (uint32_t)count);
}

/* Whether each run has a known op and all its operands, and each literal that they name exists. */
static bool is_valid_edit(const sc_array_edit *edit)
{
    static const int8_t literal[] = {0, -1, 0, -1, -1, -1, 1, -1, 1, -1};
    for (size_t at = 0; at < edit->instruction_count;) {
        uint64_t word = (uint64_t)edit->instructions[at++], op = word >> 56, repeats = word << 8 >> 8;
        size_t operands = sc_edit_operand_count((sc_edit_op)op);
        if (op > SC_EDIT_MAX_SIZE || repeats * operands > edit->instruction_count - at)
            return false;
        for (; repeats; repeats--, at += operands)
            if (literal[op] >= 0 &&
                (uint64_t)edit->instructions[at + (size_t)literal[op]] >= edit->literals.count)
                return false;
    }
    return true;
}

static sc_value read_array_edit(sc_crate_reader *r, sc_rep rep)
{
    sc_type type = sc_rep_type(rep);
    sc_rep literals = SC_REP_ARRAY | (sc_rep)type << 48, words = SC_REP_ARRAY | (sc_rep)SC_TYPE_INT64 << 48;
    if (sc_rep_payload(rep) && sc_crate_seek(r, sc_rep_payload(rep))) {
        const uint64_t kept = SC_REP_COMPRESSED | sc_rep_payload(UINT64_MAX);
        literals |= sc_crate_number(r, 8) & kept;
        words |= sc_crate_number(r, 8) & kept;
    }
    sc_value instructions = sc_crate_value(r, words);
    sc_array_edit edit = {sc_crate_value(r, literals), instructions.data, instructions.count};
    if (r->status == SCRIM_OK && !is_valid_edit(&edit))
        sc_crate_fail(r, "an array edit is malformed");
    sc_value value = keep(r, type, &edit, sizeof edit);
    value.flags = SC_VALUE_EDIT;
    return value;
}

/* A single number, vector, quaternion or matrix, from bytes that need not last. */
static sc_value number_from(sc_crate_reader *r, sc_type type, const void *element)
{
    size_t size = sc_type_describe(type)->size;
    if (!element)
        return no_value;
    if (type == SC_TYPE_BOOL)
        return sc_value_u32(type, *(const uint8_t *)element != 0);
    return size > sizeof(uint64_t) ? keep(r, type, element, size) : sc_value_of(type, element);
}

static sc_value inlined_number(sc_crate_reader *r, sc_type type, uint32_t bits)
{
    const sc_type_info *info = sc_type_describe(type);
    if (info->size <= sizeof bits)
        return number_from(r, type, &bits);
    if (type == SC_TYPE_INT64 || type == SC_TYPE_UINT64)
        return sc_value_of(type, &(int64_t){type == SC_TYPE_INT64 ? (int32_t)bits : (int64_t)bits});
    if (info->components == 1) {
        float narrow;
        memcpy(&narrow, &bits, sizeof narrow);
        return sc_value_of(type, &(double){narrow});
    }
    double element[16] = {0};
    for (size_t i = 0; i < info->components; i += sc_crate_diagonal_step(type), bits >>= 8)
        sc_crate_store_component(element, i, (sc_type)info->scalar, (int8_t)(bits & 0xFF));
    return number_from(r, type, element);
}

static sc_value inlined_value(sc_crate_reader *r, sc_type type, uint32_t bits)
{
    if (sc_type_describe(type)->scalar)
        return inlined_number(r, type, bits);
    if (is_text(type)) {
        /* A token's record never moves, so a value can point at it. */
        sc_token text = type == SC_TYPE_ASSET ? sc_crate_token(r, bits) : sc_crate_string(r, bits);
        return sc_value_pointing(type, sc_intern_record(&r->context->tokens, text), 1);
    }
    switch (type) {
    case SC_TYPE_TOKEN:
        return sc_value_u32(type, sc_crate_token(r, bits));
    case SC_TYPE_SPECIFIER:
        if (bits > SC_SPECIFIER_CLASS)
            break;
        return sc_value_u32(type, bits);
    case SC_TYPE_PERMISSION:
    case SC_TYPE_VARIABILITY:
        return sc_value_u32(type, bits != 0);
    case SC_TYPE_DICTIONARY:
        return sc_value_pointing(type, &no_value, 0);
    case SC_TYPE_BLOCK:
    case SC_TYPE_ANIMATION_BLOCK:
        return sc_value_pointing(type, NULL, 1);
    default:
        break;
    }
    sc_crate_fail(r, "an inlined value of type %d is malformed", (int)type);
    return no_value;
}

static sc_value value_at_cursor(sc_crate_reader *r, sc_type type)
{
    const sc_type_info *info = sc_type_describe(type);
    if (info->scalar)
        return number_from(r, type, sc_crate_take(r, info->size));
    if (is_text(type))
        return sc_value_pointing(type, read_items(r, type, 1, info->size), 1);
    if (sc_list_op_item_size(type))
        return read_list_op(r, type);
    switch (type) {
    case SC_TYPE_DICTIONARY:
        return sc_crate_dictionary(r);
    case SC_TYPE_PATH_VECTOR:
    case SC_TYPE_TOKEN_VECTOR:
    case SC_TYPE_VARIANT_SELECTIONS:
    case SC_TYPE_DOUBLE_VECTOR:
    case SC_TYPE_LAYER_OFFSET_VECTOR:
    case SC_TYPE_STRING_VECTOR:
    case SC_TYPE_RELOCATES:
        return read_vector(r, type);
    case SC_TYPE_TIME_SAMPLES:
        return read_samples(r);
    case SC_TYPE_PAYLOAD:
        return read_lone_payload(r);
    case SC_TYPE_NESTED:
        return read_nested(r);
    case SC_TYPE_UNREGISTERED:
        return read_unregistered(r);
    case SC_TYPE_SPLINE:
        return sc_crate_spline(r);
    default:
        return inlined_value(r, type, (uint32_t)sc_crate_number(r, 4));
    }
}

sc_value sc_crate_value(sc_crate_reader *r, sc_rep rep)
{
    sc_type type = sc_rep_type(rep);
    if (type >= SC_TYPE_COUNT)
        sc_crate_fail(r, "there is no value type number %d", (int)type);
    if (type == SC_TYPE_NONE || r->status != SCRIM_OK)
        return no_value;
    if ((rep & (SC_REP_INLINED | SC_REP_ARRAY | SC_REP_EDIT)) == SC_REP_INLINED)
        return inlined_value(r, type, (uint32_t)rep);
    if (!sc_crate_within(r, SCRIM_LIMIT_NESTING, r->depth, "the depth of a value"))
        return no_value;

    size_t resume = r->at;
    r->depth++;
    sc_value value = rep & SC_REP_EDIT                       ? read_array_edit(r, rep)
                     : rep & SC_REP_ARRAY                    ? read_array(r, rep)
                     : sc_crate_seek(r, sc_rep_payload(rep)) ? value_at_cursor(r, type)
                                                             : no_value;
    r->depth--;
    r->at = resume;
    return r->status == SCRIM_OK ? value : no_value;
}
