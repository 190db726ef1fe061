/* Finds the files that textures name, and checks them on all cores. Those that browsers cannot decode become
 * PNG. Equal files reach the sink once. */
#include "asset/address.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "extract/extractor.h"
#include "geometry/tiles.h"
#include "image/pixels.h"

enum { FIRST_TILE = 1001 };

static uint32_t request_found(sc_extractor *x, sc_token location, sc_token authored, sc_path shader)
{
    sc_token identifier = sc_assets_resolve(x->reader.stage->assets, location,
                                            sc_token_str(x->context, authored), x->reader.diagnostics);
    uint32_t *known = identifier ? sc_filed(x, SC_KEY_IMAGE_FILE, &identifier, sizeof identifier) : NULL;
    if (known && *known == SC_NONE)
        *known = SC_APPEND(x, &x->image_requests,
                           (sc_image_request){identifier, authored, shader, .image = SC_NONE});
    return known ? *known : SC_NONE;
}

/* `marker` is where <UDIM> stands in the pattern. SC_NONE if there is no tile at all. */
static uint32_t request_tiles(sc_extractor *x, sc_token location, const char *pattern, const char *marker,
                              sc_path shader)
{
    uint32_t *tiles = SC_ARRAY(&x->arena, uint32_t, SC_TILE_COUNT);
    bool any = false;
    for (int tile = 0; tiles && tile < SC_TILE_COUNT; tile++) {
        sc_text path;
        sc_text_init(&path, x->context);
        sc_text_add(&path, (sc_str){pattern, (size_t)(marker - pattern)});
        sc_text_format(&path, "%d%s", FIRST_TILE + tile, marker + strlen("<UDIM>"));
        tiles[tile] = request_found(x, location, sc_text_finish_token(&path), shader);
        any |= tiles[tile] != SC_NONE;
    }
    return any ? SC_APPEND(x, &x->image_requests, (sc_image_request){.image = SC_NONE, .tiles = tiles})
               : SC_NONE;
}

static uint32_t request_file(sc_extractor *x, const sc_layer *layer, sc_token authored, sc_path shader)
{
    sc_str text = sc_token_str(x->context, authored);
    const char *marker = strstr(text.data, "<UDIM>");
    uint32_t request = !layer   ? SC_NONE
                       : marker ? request_tiles(x, layer->location, text.data, marker, shader)
                                : request_found(x, layer->location, authored, shader);
    if (request == SC_NONE) {
        sc_absence why = sc_assets_absence(x->reader.stage->assets, layer ? layer->location : 0, text);
        sc_warn(x->reader.diagnostics, why.code, (sc_place){layer ? layer->identifier : 0, shader},
                "the image @%s@ %s", text.data, why.words);
        (void)SC_PUSH(x->context, &x->notes->missing_assets, authored);
    }
    return request;
}

void sc_use_image_as_color(sc_extractor *x, uint32_t request)
{
    if (request == SC_NONE || x->image_requests.data[request].is_color)
        return;
    x->image_requests.data[request].is_color = true;
    const uint32_t *tiles = x->image_requests.data[request].tiles;
    for (size_t tile = 0; tiles && tile < SC_TILE_COUNT; tile++)
        sc_use_image_as_color(x, tiles[tile]);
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

static scrim_status transcode(sc_image_request *request, checked_file *file)
{
    sc_transcoded png;
    SC_TRY(sc_image_transcode(&file->arena, file->bytes, request->is_color, &png, &file->error));
    file->bytes = png.file;
    file->info = png.info;
    request->is_float = png.is_float;
    request->srgb = png.is_float ? request->is_color : request->srgb;
    request->scale = png.scale;
    request->bias = png.bias;
    return SCRIM_OK;
}

static scrim_status read_file(const sc_extractor *x, sc_image_request *request, checked_file *file)
{
    SC_TRY(sc_assets_open(x->reader.stage->assets, request->identifier, &file->blob, &file->error));
    file->bytes = sc_blob_bytes(file->blob);
    SC_TRY(sc_image_check(x->context, file->bytes, &file->info, &file->error));
    request->srgb = sc_image_is_srgb(&file->info);
    if (sc_image_needs_transcoding(file->info.format))
        SC_TRY(transcode(request, file));
    sc_digest_add(&file->digest, file->bytes.data, file->bytes.size);
    return SCRIM_OK;
}

static void check_file(void *data, size_t index, size_t slot)
{
    const loading *l = data;
    sc_image_request *request = &l->x->image_requests.data[index];
    checked_file *file = &l->slots[slot];
    *file = (checked_file){.arena = SC_ARENA(l->x->context)};
    if (!request->tiles)
        file->status = read_file(l->x, request, file);
}

static sc_token file_name(scrim_context *context, sc_token identifier)
{
    return sc_token_from(context,
                         sc_address_name(sc_token_str(context, sc_address_split(context, identifier).path)));
}

static scrim_status add_image(sc_extractor *x, sc_image_request *request, const checked_file *file)
{
    SC_TRY(sc_extractor_check(x));
    if (request->tiles)
        return SCRIM_OK;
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
