/* Writing the members of results and notices. */
#include "method.h"
#include "wording.h"

const char *const edit_component_names[] = {"transform", "mesh",      "material", "light",
                                            "camera",    "animation", NULL};

void edit_put_string(sc_json *json, const char *key, const char *text)
{
    if (text)
        sc_json_string(sc_json_key(json, key), text);
    else
        sc_json_null(sc_json_key(json, key));
}

void edit_put_count(sc_json *json, const char *key, uint64_t count)
{
    sc_json_uint(sc_json_key(json, key), count);
}

void edit_put_number(sc_json *json, const char *key, double number)
{
    sc_json_double(sc_json_key(json, key), number);
}

void edit_put_bool(sc_json *json, const char *key, bool value)
{
    sc_json_bool(sc_json_key(json, key), value);
}

void edit_put_numbers(sc_json *json, const char *key, const double *numbers, size_t count)
{
    sc_json_begin_array(sc_json_key(json, key));
    for (size_t i = 0; i < count; i++)
        sc_json_double(json, numbers[i]);
    sc_json_end_array(json);
}

void edit_put_strings(sc_json *json, const char *key, const char *const *strings, size_t count)
{
    sc_json_begin_array(sc_json_key(json, key));
    for (size_t i = 0; i < count; i++)
        sc_json_string(json, strings[i]);
    sc_json_end_array(json);
}

void edit_put_components(sc_json *json, uint32_t components)
{
    sc_json_begin_array(sc_json_key(json, "components"));
    for (size_t i = 0; edit_component_names[i]; i++)
        if (components & 1U << i)
            sc_json_string(json, edit_component_names[i]);
    sc_json_end_array(json);
}

void edit_put_generation(edit_call *call)
{
    edit_put_count(&call->result, "generation", scrim_document_generation(call->document));
}

void edit_write_diagnostic(sc_json *json, const scrim_diagnostic *diagnostic)
{
    sc_json_begin_object(json);
    edit_put_string(json, "severity", diagnostic->severity == SCRIM_SEVERITY_ERROR ? "error" : "warning");
    edit_put_string(json, "code", diagnostic->code);
    edit_put_string(json, "file", diagnostic->file);
    app_json_line(json, diagnostic->line);
    edit_put_string(json, "path", diagnostic->path);
    edit_put_string(json, "message", diagnostic->message);
    edit_put_string(json, "mend", diagnostic->mend);
    sc_json_end_object(json);
}
