/* Methods that read a document's composed stage. Values are as authored, in the stage's own units. */
#include "method.h"
#include "stage/stage.h"

static void write_scalar(sc_json *json, const scrim_value *value, size_t at)
{
    const void *data = value->data;
    switch (value->scalar) {
    case SCRIM_SCALAR_BOOL:
        sc_json_bool(json, ((const uint8_t *)data)[at]);
        break;
    case SCRIM_SCALAR_UINT8:
        sc_json_uint(json, ((const uint8_t *)data)[at]);
        break;
    case SCRIM_SCALAR_INT32:
        sc_json_int(json, ((const int32_t *)data)[at]);
        break;
    case SCRIM_SCALAR_UINT32:
        sc_json_uint(json, ((const uint32_t *)data)[at]);
        break;
    case SCRIM_SCALAR_INT64:
        sc_json_int(json, ((const int64_t *)data)[at]);
        break;
    case SCRIM_SCALAR_UINT64:
        sc_json_uint(json, ((const uint64_t *)data)[at]);
        break;
    case SCRIM_SCALAR_FLOAT:
        sc_json_float(json, ((const float *)data)[at]);
        break;
    case SCRIM_SCALAR_DOUBLE:
        sc_json_double(json, ((const double *)data)[at]);
        break;
    case SCRIM_SCALAR_STRING:
        sc_json_string(json, ((const char *const *)data)[at]);
        break;
    }
}

static void write_element(sc_json *json, const scrim_value *value, size_t index)
{
    if (value->components > 1)
        sc_json_begin_array(json);
    for (size_t i = 0; i < value->components; i++)
        write_scalar(json, value, index * value->components + i);
    if (value->components > 1)
        sc_json_end_array(json);
}

static void write_elements(sc_json *json, const scrim_value *value, uint64_t offset, uint64_t limit)
{
    if (value && !value->is_array && value->count == 1) {
        write_element(json, value, 0);
    } else if (value) {
        sc_json_begin_array(json);
        for (uint64_t i = offset; i < value->count && i - offset < limit; i++)
            write_element(json, value, (size_t)i);
        sc_json_end_array(json);
    } else {
        sc_json_null(json);
    }
}

/* Adds the answer to a query and releases it. That there is none is no failure: it gives `absent`. */
static scrim_status put_answer(sc_json *json, const char *key, scrim_status status, scrim_value **value,
                               const char *absent)
{
    if (*value)
        write_elements(sc_json_key(json, key), *value, 0, UINT64_MAX);
    else
        sc_json_raw(sc_json_key(json, key), sc_str_from(absent));
    scrim_value_release(*value);
    return status == SCRIM_ERROR_NOT_FOUND ? SCRIM_OK : status;
}

static scrim_status put_field(edit_call *call, const char *key, scrim_prim prim, const char *property,
                              const char *field, const char *absent)
{
    scrim_value *value;
    return put_answer(&call->result, key, scrim_prim_metadata(prim, property, field, &value, &call->error),
                      &value, absent);
}

scrim_status edit_find_prim(edit_call *call, scrim_prim *prim)
{
    const char *path = edit_has(call, "path") ? edit_string(call, "path") : "/";
    *prim = scrim_stage_prim(scrim_document_stage(call->document), path);
    edit_put_generation(call);
    return scrim_prim_exists(*prim)
               ? SCRIM_OK
               : sc_fail(&call->error, SCRIM_ERROR_NOT_FOUND, "there is no prim at \"%s\"", path);
}

static void put_identity(sc_json *json, scrim_prim prim)
{
    static const char *const names[] = {"active",      "defined",  "abstract",   "unloaded",
                                        "has_payload", "instance", "in_instance"};
    edit_put_string(json, "path", scrim_prim_path(prim));
    edit_put_string(json, "type_name", scrim_prim_type(prim));
    uint32_t flags = scrim_prim_flags(prim);
    sc_json_begin_array(sc_json_key(json, "flags"));
    for (size_t i = 0; i < SC_COUNT(names); i++)
        if (flags & 1U << i)
            sc_json_string(json, names[i]);
    sc_json_end_array(json);
}

static scrim_status put_variant_sets(edit_call *call, scrim_prim prim)
{
    sc_json *json = &call->result;
    scrim_value *sets, *variants;
    SC_TRY(scrim_prim_variant_sets(prim, &sets, &call->error));
    scrim_status status = SCRIM_OK;
    sc_json_begin_object(sc_json_key(json, "variant_sets"));
    for (size_t i = 0; i < sets->count && status == SCRIM_OK; i++) {
        const char *const *pair = (const char *const *)sets->data + 2 * i;
        sc_json_begin_object(sc_json_key(json, pair[0]));
        edit_put_string(json, "selection", *pair[1] ? pair[1] : NULL);
        status = put_answer(json, "variants", scrim_prim_variants(prim, pair[0], &variants, &call->error),
                            &variants, "[]");
        sc_json_end_object(json);
    }
    sc_json_end_object(json);
    scrim_value_release(sets);
    return status;
}

static scrim_status get_prim(edit_call *call)
{
    sc_json *json = &call->result;
    scrim_prim prim;
    scrim_value *value;
    SC_TRY(edit_find_prim(call, &prim));
    put_identity(json, prim);
    SC_TRY(put_field(call, "kind", prim, NULL, "kind", "null"));
    SC_TRY(put_field(call, "api_schemas", prim, NULL, "apiSchemas", "[]"));
    SC_TRY(put_answer(json, "properties", scrim_prim_properties(prim, &value, &call->error), &value, "[]"));
    sc_json_begin_array(sc_json_key(json, "children"));
    for (scrim_prim child = scrim_prim_first_child(prim); scrim_prim_exists(child);
         child = scrim_prim_next_sibling(child))
        sc_json_string(json, scrim_prim_name(child));
    sc_json_end_array(json);
    return put_variant_sets(call, prim);
}

/* The prim after `prim` in a walk that began `*depth` levels above it. At the end, `*depth` is 0. */
static scrim_prim step(scrim_prim prim, uint64_t *depth, uint64_t most)
{
    scrim_prim next = scrim_prim_first_child(prim);
    if (*depth < most && scrim_prim_exists(next)) {
        ++*depth;
        return next;
    }
    for (; *depth && !scrim_prim_exists(next = scrim_prim_next_sibling(prim)); --*depth)
        prim = scrim_prim_parent(prim);
    return next;
}

static char folded(char c)
{
    return c >= 'A' && c <= 'Z' ? (char)(c | 0x20) : c;
}

/* Whether `part` is in the prim's name or, if it has a slash, its path. Any prim matches NULL. */
static bool matches(scrim_prim prim, const char *part)
{
    if (!part)
        return true;
    const char *text = strchr(part, '/') ? scrim_prim_path(prim) : scrim_prim_name(prim);
    for (size_t at = 0;; text++, at = 0) {
        while (part[at] && folded(text[at]) == folded(part[at]))
            at++;
        if (!part[at] || !text[at])
            return !part[at];
    }
}

static uint64_t count_children(scrim_prim prim)
{
    uint64_t count = 0;
    for (const sc_prim *child = sc_prim_first_child(sc_stage_find(prim.stage, prim.id).prim); child;
         child = child->next_sibling)
        count++;
    return count;
}

static scrim_status list_prims(edit_call *call)
{
    scrim_context *context = call->service->context;
    unsigned mark = sc_mark(context);
    const char *schema = edit_string(call, "schema"), *search = edit_string(call, "search");
    uint64_t depth = 0, most = edit_count(call, "depth", UINT64_MAX), seen = 0, total = 0;
    scrim_prim prim;
    SC_TRY(edit_find_prim(call, &prim));
    sc_json_begin_array(sc_json_key(&call->result, "prims"));
    for (prim = step(prim, &depth, most); depth && !sc_stopped(context, mark);
         prim = step(prim, &depth, most)) {
        if (++seen > scrim_context_limit(context, SCRIM_LIMIT_PRIMS))
            return sc_fail_limit(context, &call->error, SCRIM_LIMIT_PRIMS,
                                 "with those inside each instance, there are too many prims to list");
        if ((schema && !scrim_prim_is_a(prim, schema)) || !matches(prim, search) ||
            !edit_in_page(call, total++))
            continue;
        sc_json_begin_object(&call->result);
        put_identity(&call->result, prim);
        edit_put_count(&call->result, "child_count", count_children(prim));
        sc_json_end_object(&call->result);
    }
    sc_json_end_array(&call->result);
    edit_put_count(&call->result, "total", total);
    return sc_check(context, mark, SCRIM_OK, &call->error);
}

static scrim_status get_metadata(edit_call *call)
{
    scrim_prim prim;
    SC_TRY(edit_find_prim(call, &prim));
    return put_field(call, "value", prim, edit_string(call, "name"), edit_string(call, "field"), "null");
}

static scrim_status put_value(edit_call *call, scrim_prim prim, const char *name)
{
    sc_json *json = &call->result;
    const double *fallback = call->service->options->extract.time;
    scrim_value *value;
    scrim_status status =
        scrim_prim_get(prim, name, edit_number(call, "time", fallback ? *fallback : SCRIM_TIME_DEFAULT),
                       &value, &call->error);
    write_elements(sc_json_key(json, "value"), value, edit_count(call, "offset", 0),
                   edit_count(call, "limit", UINT64_MAX));
    if (value && value->is_array)
        edit_put_count(json, "total", value->count);
    if (value && value->resolved)
        edit_put_strings(json, "resolved", value->resolved, value->count);
    scrim_value_release(value);
    return status == SCRIM_ERROR_NOT_FOUND ? SCRIM_OK : status;
}

static scrim_status get_attribute(edit_call *call)
{
    sc_json *json = &call->result;
    const char *name = edit_string(call, "name");
    scrim_prim prim;
    scrim_value *value;
    SC_TRY(edit_find_prim(call, &prim));
    scrim_status status = scrim_prim_metadata(prim, name, "typeName", &value, &call->error);
    if (status == SCRIM_ERROR_NOT_FOUND)
        return sc_fail(&call->error, status, "%s has no attribute \"%s\"", scrim_prim_path(prim), name);
    SC_TRY(put_answer(json, "type_name", status, &value, "null"));
    SC_TRY(put_value(call, prim, name));
    SC_TRY(put_answer(json, "times", scrim_prim_times(prim, name, &value, &call->error), &value, "[]"));
    return put_answer(json, "connections", scrim_prim_targets(prim, name, &value, &call->error), &value,
                      "[]");
}

static scrim_status get_relationship(edit_call *call)
{
    scrim_prim prim;
    scrim_value *value;
    SC_TRY(edit_find_prim(call, &prim));
    return put_answer(&call->result, "targets",
                      scrim_prim_targets(prim, edit_string(call, "name"), &value, &call->error), &value,
                      "[]");
}

/* clang-format off */
#define PATH EDIT_NEEDS("path", STRING, "A prim's path. \"/\" holds the stage's metadata.")
#define NAME EDIT_NEEDS("name", STRING, "The property's name.")

const edit_method edit_prim_methods[] = {
    {"prim.get", get_prim, EDIT_READS, "Describes a composed prim.",
     "generation, path, type_name, flags, kind, api_schemas, properties, children, variant_sets.",
     {EDIT_DOC, PATH}},
    {"prim.list", list_prims, EDIT_READS, "Lists the prims below one, in stage order, whatever their flags.",
     "generation; prims, each with path, type_name, flags and child_count; total.",
     {EDIT_DOC, EDIT_TAKES("path", STRING, "Where to start. The default is \"/\"."),
      EDIT_TAKES("depth", COUNT, "How many levels to go down."),
      EDIT_TAKES("schema", STRING, "Only prims of this type or a derived one, or with this API schema."),
      EDIT_TAKES("search", STRING, "Only prims with this in their name, or if it has a / their path, in any case."),
      EDIT_PAGE}},
    {"prim.metadata", get_metadata, EDIT_READS, "Reads a composed field of a prim or a property.",
     "generation; value, or null.",
     {EDIT_DOC, PATH, EDIT_NEEDS("field", STRING, "Such as upAxis, or customData:a:b for an entry."),
      EDIT_TAKES("name", STRING, "A property, instead of the prim.")}},
    {"attribute.get", get_attribute, EDIT_READS, "Reads a composed attribute, in the stage's own units.",
     "generation, type_name, value, times, connections; total, of an array; resolved, of asset paths.",
     {EDIT_DOC, PATH, NAME, EDIT_TAKES("time", NUMBER, "A time code. Without it, samples are ignored."),
      EDIT_PAGE}},
    {"relationship.get", get_relationship, EDIT_READS, "Reads a composed relationship.",
     "generation, targets.", {EDIT_DOC, PATH, NAME}},
    {0}};
/* clang-format on */
