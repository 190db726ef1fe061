/* Opening a layer in whichever format its content shows. */
#include "asset/address.h"
#include "base/error.h"
#include "format/election.h"
#include "format/format.h"
#include "format/usdc/crate.h"

enum { SNIFF_SIZE = 1024 };

static bool starts_loosely(sc_str text, const char *lower)
{
    size_t size = strlen(lower), i = 0;
    while (i < size && i < text.size &&
           (text.data[i] >= 'A' && text.data[i] <= 'Z' ? text.data[i] + ('a' - 'A') : text.data[i]) ==
               lower[i])
        i++;
    return i == size;
}

/* Whether `lower` begins a line, after any indentation, near the start of the file. */
static bool has_line(sc_str text, const char *lower)
{
    bool at_start = true;
    for (size_t i = 0; i < text.size && i < SNIFF_SIZE; i++) {
        char c = text.data[i];
        if (at_start && starts_loosely(sc_str_slice(text, i, text.size), lower))
            return true;
        at_start = c == '\n' || c == '\r' || c == '>' || (at_start && (c == ' ' || c == '\t'));
    }
    return false;
}

/* What a file that is no layer seems to be, or NULL. */
static const char *impostor(sc_str text)
{
    static const char html[] = "an HTML page, perhaps an error page that was saved in its place";
    static const char obj[] = "a Wavefront OBJ file";
    static const struct {
        const char *mark;
        bool any_line;
        const char *what;
    } signs[] = {
        {"version https://git-lfs", false, "a Git LFS pointer; fetch the real file with `git lfs pull`"},
        {"gltf", false, "a glTF file"},
        {"\x89png", false, "a PNG image"},
        {"\xFF\xD8\xFF", false, "a JPEG image"},
        {"kaydara fbx", false, "an FBX file"},
        {"; fbx", false, "an FBX file"},
        {"blender", false, "a Blender file"},
        {"ogawa", false, "an Alembic file"},
        {"ply", false, "a PLY file"},
        {"solid", false, "an STL file"},
        {"%pdf", false, "a PDF document"},
        {"\x1F\x8B", false, "compressed with gzip; unpack it first"},
        {"7z\xBC\xAF", false, "a 7-Zip archive; unpack it first"},
        {"rar!", false, "a RAR archive; unpack it first"},
        {"{", false, "JSON, perhaps a glTF file"},
        {"<!doctype html", true, html},
        {"<html", true, html},
        {"<collada", true, "a COLLADA file"},
        {"<", false, "an XML document"},
        {"mtllib ", true, obj},
        {"v ", true, obj}};
    if (sc_str_starts(text, SC_STR("\xEF\xBB\xBF")))
        text = sc_str_slice(text, 3, text.size);
    while (text.size && text.data[0] && strchr(" \t\r\n", text.data[0]))
        text = sc_str_slice(text, 1, text.size);
    if (!text.size)
        return "empty";
    for (size_t i = 0; i < SC_COUNT(signs); i++)
        if (signs[i].any_line ? has_line(text, signs[i].mark) : starts_loosely(text, signs[i].mark))
            return signs[i].what;
    return NULL;
}

static void release_blob(void *source)
{
    sc_blob_release(source);
}

static void evict_blob(void *source, scrim_bytes part)
{
    sc_blob_evict(source, part);
}

static scrim_status read_source(sc_layer *layer, sc_assets *assets, scrim_error *error)
{
    scrim_bytes bytes = sc_blob_bytes(layer->source);
    sc_str text = {bytes.data, bytes.size};
    if (sc_str_starts(text, SC_STR(SC_CRATE_MAGIC)))
        return sc_usdc_read(layer, bytes, error);
    bool is_usda = sc_usda_sniff(bytes);
    if (!is_usda && !sc_mtlx_sniff(layer->context, bytes)) {
        const char *name = sc_token_text(layer->context, layer->location), *what = impostor(text);
        if (what)
            return sc_fail(error, SCRIM_ERROR_FORMAT, "%s: is not a USD layer: it is %s", name, what);
        sc_fail(error, SCRIM_ERROR_FORMAT,
                "this is not a USD layer: it starts with neither #usda nor PXR-USDC");
        sc_error_at_byte(error, name, 0);
        return SCRIM_ERROR_FORMAT;
    }
    scrim_status status =
        is_usda ? sc_usda_read(layer, text, error) : sc_mtlx_read(layer, assets, bytes, error);
    sc_blob_release(layer->source);
    layer->source = NULL;
    layer->release_source = NULL;
    layer->evict_source = NULL;
    return status;
}

scrim_status sc_layer_open_decided(scrim_context *context, sc_assets *assets, sc_token *location,
                                   sc_layer **layer, scrim_error *error)
{
    unsigned mark = sc_mark(context);
    sc_token identifier = *location;
    sc_blob *blob;
    *layer = NULL;
    SC_TRY(sc_assets_open_layer(assets, identifier, &blob, location, error));
    if (!blob)
        return SCRIM_OK;
    scrim_status status = SCRIM_ERROR_MEMORY;
    if ((*layer = sc_layer_create(context, identifier))) {
        (*layer)->location = *location;
        (*layer)->source = blob;
        (*layer)->release_source = release_blob;
        (*layer)->evict_source = evict_blob;
        status = read_source(*layer, assets, error);
    } else {
        sc_blob_release(blob);
    }
    status = sc_check(context, mark, status, error);
    if (status != SCRIM_OK) {
        sc_layer_release(*layer);
        *layer = NULL;
    }
    return status;
}

scrim_status sc_layer_open(scrim_context *context, sc_assets *assets, sc_token identifier, sc_layer **layer,
                           scrim_error *error)
{
    unsigned mark = sc_mark(context);
    sc_token location = identifier, rival = 0;
    SC_TRY(sc_layer_open_decided(context, assets, &location, layer, error));
    while (!*layer) { /* each round goes one package deeper */
        location = sc_elect_root(context, assets, location, &rival);
        SC_TRY(sc_check(context, mark, SCRIM_OK, error));
        sc_assets_set_root(assets, location);
        SC_TRY(sc_layer_open_decided(context, assets, &location, layer, error));
    }
    (*layer)->identifier = identifier;
    (*layer)->rival = rival;
    return SCRIM_OK;
}

void sc_layer_warn_of_rival(const sc_layer *layer, sc_diagnostics *diagnostics)
{
    scrim_context *context = layer->context;
    if (layer->rival)
        sc_warn(diagnostics, "ambiguous-root", (sc_place){.file = layer->identifier},
                "several layers in the zip could be its root; using %s. To open another, name it as in %s",
                sc_token_text(context, sc_address_split(context, layer->location).path),
                sc_token_text(context, layer->rival));
}
