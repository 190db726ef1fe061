#include "document/bytes.h"

#include "asset/blob.h"
#include "format/format.h"
#include "format/usdc/crate.h"

bool sc_bytes_are_crate(sc_str bytes)
{
    return sc_str_starts(bytes, SC_STR(SC_CRATE_MAGIC));
}

static void release_copy(void *blob)
{
    sc_blob_release(blob);
}

/* A mapping would change under the document when another program rewrote its file. */
static scrim_status read_crate_copy(sc_layer *layer, sc_str bytes, scrim_error *error)
{
    void *copy = sc_alloc(layer->context, bytes.size);
    if (!copy)
        return SCRIM_ERROR_MEMORY;
    scrim_bytes own = {memcpy(copy, bytes.data, bytes.size), bytes.size};
    if (!(layer->source = sc_blob_own(layer->context, (sc_os_file){own, false})))
        return SCRIM_ERROR_MEMORY;
    layer->release_source = release_copy;
    return sc_usdc_read(layer, own, error);
}

scrim_status sc_layer_from_bytes(scrim_context *context, sc_token name, sc_str bytes, sc_layer **layer,
                                 scrim_error *error)
{
    unsigned mark = sc_mark(context);
    scrim_status status = SCRIM_ERROR_MEMORY;
    if ((*layer = sc_layer_create(context, name)))
        status = sc_bytes_are_crate(bytes) ? read_crate_copy(*layer, bytes, error)
                                           : sc_usda_read(*layer, bytes, error);
    if ((status = sc_check(context, mark, status, error)) != SCRIM_OK) {
        sc_layer_release(*layer);
        *layer = NULL;
    }
    return status;
}

bool sc_keep(scrim_context *context, sc_kept *kept, sc_str bytes)
{
    sc_kept_release(context, kept);
    if (!(kept->data = sc_alloc(context, bytes.size + 1)))
        return false;
    if (bytes.size)
        memcpy(kept->data, bytes.data, bytes.size);
    kept->data[kept->size = bytes.size] = '\0';
    return true;
}

void sc_kept_release(scrim_context *context, sc_kept *kept)
{
    sc_free(context, kept->data, kept->size + 1);
    *kept = (sc_kept){0};
}
