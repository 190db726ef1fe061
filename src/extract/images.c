/* Finds the files that textures name, and checks them on all cores. Equal files reach the sink once. */
#include "asset/address.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "extract/extractor.h"
#include "image/pixels.h"

static uint32_t request_file(sc_extractor *x, const sc_layer *layer, sc_token authored, sc_path shader)
{
    sc_str text = sc_token_str(x->context, authored);
    sc_place place = {layer ? layer->identifier : 0, shader};
    if (strstr(text.data, "<UDIM>")) {
        sc_warn(x->reader.diagnostics, "unsupported-image", place, "the UDIM tiles of @%s@ are not drawn",
                text.data);
        return SC_NONE;
    }
    sc_token identifier =
        layer ? sc_assets_resolve(x->reader.stage->assets, layer->location, text, x->reader.diagnostics) : 0;
    if (!identifier) {
        sc_absence why = sc_assets_absence(x->reader.stage->assets, layer ? layer->location : 0, text);
        sc_warn(x->reader.diagnostics, why.code, place, "the image @%s@ %s", text.data, why.words);
        (void)SC_PUSH(x->context, &x->notes->missing_assets, authored);
        return SC_NONE;
    }
    uint32_t *known = sc_filed(x, SC_KEY_IMAGE_FILE, &identifier, sizeof identifier);
    if (known && *known == SC_NONE)
        *known = SC_APPEND(x, &x->image_requests, (sc_image_request){identifier, authored, shader, SC_NONE});
    return known ? *known : SC_NONE;
}

uint32_t sc_request_image(sc_extractor *x, const sc_source *source, sc_str authored, sc_path shader)
{
    const uint32_t missing = SC_NONE - 1;
    sc_token path = sc_token_from(x->context, sc_source_asset_path(&x->reader, source, authored));
    sc_token key[] = {source->layer ? source->layer->location : 0, path};
    uint32_t *known = path ? sc_filed(x, SC_KEY_ASSET_PATH, key, sizeof key) : NULL;
    if (known && *known == SC_NONE) {
        uint32_t request = request_file(x, source->layer, path, shader);
        *known = request == SC_NONE ? missing : request;
    }
    return known && *known != missing ? *known : SC_NONE;
}

typedef struct checked_file {
    sc_blob *blob;
    sc_arena arena;
    scrim_bytes bytes;
    sc_image_info info;
    sc_digest digest;
    scrim_status status;
    scrim_error error;
} checked_file;

typedef struct loading {
    sc_extractor *x;
    checked_file *slots;
    scrim_status status;
} loading;

static void check_file(void *data, size_t index, size_t slot)
{
    const loading *l = data;
    checked_file *file = &l->slots[slot];
    *file = (checked_file){.arena = SC_ARENA(l->x->context)};
    file->status = sc_assets_open(l->x->reader.stage->assets, l->x->image_requests.data[index].identifier,
                                  &file->blob, &file->error);
    if (file->status != SCRIM_OK)
        return;
    file->bytes = sc_blob_bytes(file->blob);
    file->status = sc_image_check(l->x->context, file->bytes, &file->info, &file->error);
    if (file->status == SCRIM_OK && sc_image_needs_transcoding(file->info.format)) {
        sc_transcoded png = {0};
        file->status = sc_image_transcode(&file->arena, file->bytes, true, &png, &file->error);
        file->bytes = png.file;
        file->info = png.info;
    }
    if (file->status == SCRIM_OK)
        sc_digest_add(&file->digest, file->bytes.data, file->bytes.size);
}

static sc_token file_name(scrim_context *context, sc_token identifier)
{
    return sc_token_from(context,
                         sc_address_name(sc_token_str(context, sc_address_split(context, identifier).path)));
}

static scrim_status add_image(sc_extractor *x, sc_image_request *request, const checked_file *file)
{
    SC_TRY(sc_extractor_check(x));
    if (file->status != SCRIM_OK) {
        sc_warn(x->reader.diagnostics, "bad-image", sc_place_at(request->shader), "@%s@ is left out: %s",
                sc_token_text(x->context, request->authored), file->error.message);
        return SCRIM_OK;
    }
    uint32_t *known = sc_filed(x, SC_KEY_IMAGE, &file->digest, sizeof file->digest);
    if (!known)
        return SCRIM_ERROR_MEMORY;
    bool fresh = *known == SC_NONE;
    if (fresh)
        *known = SC_APPEND(x, &x->scene->images,
                           (sc_image){file_name(x->context, request->identifier), file->info});
    request->image = *known;
    return fresh ? x->sink.image(x->sink.user, file->bytes, x->error) : SCRIM_OK;
}

static void close_file(checked_file *file)
{
    if (file->blob)
        sc_blob_evict(file->blob, sc_blob_bytes(file->blob));
    sc_blob_release(file->blob);
    file->blob = NULL;
    sc_arena_release(&file->arena);
}

static bool commit_file(void *data, size_t index, size_t slot)
{
    loading *l = data;
    l->status = add_image(l->x, &l->x->image_requests.data[index], &l->slots[slot]);
    close_file(&l->slots[slot]);
    sc_report_progress(l->x->context, "Reading images", index + 1, l->x->image_requests.count);
    return l->status == SCRIM_OK;
}

scrim_status sc_load_images(sc_extractor *x)
{
    size_t slot_count = sc_pipeline_slots(x->context);
    loading l = {x, sc_arena_zeroed(&x->scratch, slot_count, sizeof(checked_file)), SCRIM_OK};
    if (!l.slots)
        return SCRIM_ERROR_MEMORY;
    sc_pipeline_run(x->context,
                    &(sc_pipeline){x->image_requests.count, slot_count, check_file, commit_file, &l});
    for (size_t slot = 0; slot < slot_count; slot++)
        close_file(&l.slots[slot]);
    return l.status == SCRIM_OK ? sc_extractor_check(x) : l.status;
}
