#include "format/inspect.h"

#include "asset/address.h"
#include "base/error.h"
#include "image/image.h"

bool sc_is_named_as_image(sc_str path)
{
    return sc_address_has_extension(path, ".png .jpg .jpeg .bmp .webp .gif .hdr .exr .tif .tiff .avif ");
}

/* Images that browsers decode are looked through; of any other file, only what it starts with. */
static scrim_status inspect(const scrim_context *context, scrim_bytes bytes, sc_str path, scrim_error *cause)
{
    sc_image_format format = sc_image_sniff(bytes);
    if (format >= SC_IMAGE_PNG && format <= SC_IMAGE_WEBP)
        return sc_image_check(context, bytes, &(sc_image_info){0}, cause);
    bool is_image = sc_is_named_as_image(path);
    if (format == SC_IMAGE_LFS_POINTER || (format == SC_IMAGE_HTML && is_image))
        return sc_fail(cause, SCRIM_ERROR_FORMAT, "it is %s", sc_image_format_name(format));
    if (format == SC_IMAGE_UNKNOWN && is_image)
        return sc_fail(cause, SCRIM_ERROR_FORMAT, bytes.size ? "it is not an image" : "it is empty");
    return SCRIM_OK;
}

scrim_status sc_inspect_file(const scrim_context *context, sc_assets *assets, sc_token identifier,
                             sc_str path, scrim_error *cause)
{
    sc_blob *blob;
    SC_TRY(sc_assets_open(assets, identifier, &blob, cause));
    scrim_status status = inspect(context, sc_blob_bytes(blob), path, cause);
    sc_blob_release(blob);
    return status;
}
