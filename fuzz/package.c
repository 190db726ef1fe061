/* Any bytes as a package: its root layer is opened, and repackaging it resolves and opens all that it names.
 */
#include "base/text.h"
#include "scrim/layer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    scrim_context *context = scrim_context_create(&SCRIM_CONTEXT_OPTIONS(.threads = 1));
    scrim_context_set_limit(context, SCRIM_LIMIT_MEMORY, 256 << 20);
    const scrim_file files[] = {{"dir/p.usdz", {data, size}}, {"lib/t.png", {"png", 3}}};
    scrim_asset_options assets =
        SCRIM_ASSET_OPTIONS(.files = files, .file_count = 2, .schemes = &(scrim_scheme){"lib", "lib"},
                            .scheme_count = 1);
    scrim_layer *layer;
    scrim_error error;
    scrim_status status = scrim_layer_open(context, files[0].name, &assets, &layer, &error);
    if (status == SCRIM_OK)
        status = scrim_layer_write_package(layer, &SCRIM_PACKAGE_OPTIONS(.assets = &assets),
                                           sc_discarding_writer(), &error);
    (void)status;
    scrim_layer_release(layer);
    scrim_context_release(context);
    return 0;
}
