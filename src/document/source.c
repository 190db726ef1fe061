/* Reading a document's file, with the watermark that later tells whether another program has changed it. */
#include "asset/address.h"
#include "base/os_write.h"
#include "document/document.h"
#include "format/format.h"

sc_watermark sc_watermark_of(sc_str bytes, uint64_t stamp)
{
    sc_watermark watermark = {.stamp = stamp, .size = bytes.size};
    sc_digest_add(&watermark.digest, bytes.data, bytes.size);
    return watermark;
}

sc_token sc_outer_file(scrim_context *context, sc_token identifier)
{
    sc_str file = sc_token_str(context, identifier);
    return sc_address_take_inner(&file).size && !sc_os_exists(file.data) ? sc_token_from(context, file)
                                                                         : identifier;
}

scrim_status sc_watermark_read(scrim_context *context, sc_token file, sc_watermark *watermark,
                               scrim_error *error)
{
    unsigned mark = sc_mark(context);
    file = sc_outer_file(context, file);
    uint64_t stamp = sc_os_stamp(sc_token_text(context, file));
    sc_os_file opened;
    *watermark = (sc_watermark){0};
    if (!stamp)
        return SCRIM_OK;
    scrim_status status = sc_os_open(context, sc_token_text(context, file), &opened, error);
    if (status != SCRIM_OK)
        return sc_check(context, mark, status, error);
    *watermark = sc_watermark_of((sc_str){opened.bytes.data, opened.bytes.size}, stamp);
    sc_os_close(context, &opened);
    return SCRIM_OK;
}

static scrim_status parse(sc_assets *assets, scrim_context *context, sc_token identifier, sc_str bytes,
                          sc_source_file *source, scrim_error *error)
{
    source->crate = sc_bytes_are_crate(bytes);
    bool text = sc_usda_sniff((scrim_bytes){bytes.data, bytes.size});
    /* Anything else is a package, or is told best what it is by the usual route. */
    scrim_status status = source->crate || text
                              ? sc_layer_from_bytes(context, identifier, bytes, &source->layer, error)
                              : sc_layer_open(context, assets, identifier, &source->layer, error);
    text |= !source->crate && sc_address_has_extension(sc_token_str(context, identifier), ".usda ");
    if (status == SCRIM_ERROR_FORMAT && text)
        (void)sc_keep(context, &source->unparsed, bytes);
    return status;
}

scrim_status sc_source_file_read(const sc_registry *registry, sc_token identifier, sc_source_file *source,
                                 scrim_error *error)
{
    scrim_context *context = registry->context;
    unsigned mark = sc_mark(context);
    sc_assets *assets;
    sc_blob *blob = NULL;
    *source = (sc_source_file){0};
    SC_TRY(sc_registry_assets(registry, identifier, &assets, error));
    uint64_t stamp = sc_registry_on_disk(registry) ? sc_os_stamp(sc_token_text(context, identifier)) : 0;
    bool is_member = sc_registry_on_disk(registry) && sc_outer_file(context, identifier) != identifier;
    scrim_status status =
        is_member ? sc_watermark_read(context, identifier, &source->watermark, error) : SCRIM_OK;
    if (status == SCRIM_OK)
        status = sc_assets_open(assets, identifier, &blob, error);
    if (status == SCRIM_OK) {
        sc_str bytes = {sc_blob_bytes(blob).data, sc_blob_bytes(blob).size};
        if (!is_member)
            source->watermark = sc_watermark_of(bytes, stamp);
        status = parse(assets, context, identifier, bytes, source, error);
    }
    sc_blob_release(blob);
    sc_assets_release(assets);
    return status == SCRIM_OK ? status : sc_check(context, mark, status, error);
}
