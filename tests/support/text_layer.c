#include "support/text_layer.h"

#include <stdlib.h>

#include "support/test.h"

sc_layer *test_read_text(scrim_context *context, sc_str text, scrim_error *error)
{
    char *copy = malloc(SC_MAX(text.size, 1));
    assert_non_null(copy);
    memcpy(copy, text.data, text.size);
    scrim_error found = {.status = SCRIM_ERROR_MEMORY};
    sc_token name = sc_token_from(context, SC_STR("test.usda"));
    sc_layer *layer = name ? sc_layer_create(context, name) : NULL;
    if (layer && sc_usda_read(layer, (sc_str){copy, text.size}, &found) != SCRIM_OK) {
        sc_layer_release(layer);
        layer = NULL;
    }
    free(copy);
    if (!layer && !error)
        fail_msg("%s", found.message);
    else if (!layer)
        *error = found;
    return layer;
}

scrim_status test_write_text(const sc_layer *layer, sc_text *out)
{
    return sc_usda_write(layer, sc_text_writer(out), NULL);
}

const sc_value *test_field(const sc_layer *layer, const char *path, const char *field)
{
    const sc_spec *spec = sc_layer_find(layer, sc_path_parse(layer->context, sc_str_from(path)));
    return spec ? sc_spec_field(spec, sc_token_from(layer->context, sc_str_from(field))) : NULL;
}
