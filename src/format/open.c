/* Opening a layer in whichever format its content shows. */
#include "base/error.h"
#include "format/format.h"
#include "format/usdc/crate.h"
#include "layer/list_op.h"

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
        {"<materialx", true, "a MaterialX document"},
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

static scrim_status read_source(sc_layer *layer, scrim_error *error)
{
    scrim_bytes bytes = sc_blob_bytes(layer->source);
    sc_str text = {bytes.data, bytes.size};
    if (sc_str_starts(text, SC_STR(SC_CRATE_MAGIC)))
        return sc_usdc_read(layer, bytes, error);
    if (!sc_usda_sniff(bytes)) {
        const char *name = sc_token_text(layer->context, layer->location), *what = impostor(text);
        if (what)
            return sc_fail(error, SCRIM_ERROR_FORMAT, "%s: is not a USD layer: it is %s", name, what);
        sc_fail(error, SCRIM_ERROR_FORMAT,
                "this is not a USD layer: it starts with neither #usda nor PXR-USDC");
        sc_error_at_byte(error, name, 0);
        return SCRIM_ERROR_FORMAT;
    }
    scrim_status status = sc_usda_read(layer, text, error);
    sc_blob_release(layer->source);
    layer->source = NULL;
    layer->release_source = NULL;
    layer->evict_source = NULL;
    return status;
}

static scrim_status open_layer(scrim_context *context, sc_assets *assets, sc_token identifier,
                               sc_layer **layer, scrim_error *error)
{
    unsigned mark = sc_mark(context);
    *layer = sc_layer_create(context, identifier);
    sc_blob *blob;
    scrim_status status = *layer ? sc_assets_open_layer(assets, identifier, &blob, &(*layer)->location, error)
                                 : SCRIM_ERROR_MEMORY;
    if (status == SCRIM_OK) {
        (*layer)->source = blob;
        (*layer)->release_source = release_blob;
        (*layer)->evict_source = evict_blob;
        status = read_source(*layer, error);
    }
    status = sc_check(context, mark, status, error);
    if (status != SCRIM_OK) {
        sc_layer_release(*layer);
        *layer = NULL;
    }
    return status;
}

/* The search for the root of a zip that does not say which it is. */
typedef struct election {
    sc_assets *assets;
    const sc_layer *layer;
    const sc_token *candidates;
    size_t count;
    uint64_t used; /* a bit for each candidate that another brings in */
} election;

static void note_use(election *e, sc_str authored)
{
    sc_token target = sc_assets_resolve(e->assets, e->layer->location, authored, NULL);
    for (size_t i = 0; i < e->count; i++)
        if (e->candidates[i] == target && target != e->layer->identifier)
            e->used |= UINT64_C(1) << i;
}

static void note_arcs(election *e, const sc_spec *spec)
{
    for (uint32_t f = 0; f < spec->field_count; f++) {
        const sc_value *value = &spec->fields[f].value;
        if (spec->fields[f].name == SC_T_subLayers && sc_value_is(value, SC_TYPE_STRING_VECTOR))
            for (uint32_t i = 0; i < value->count; i++)
                note_use(e, ((const sc_str *)value->data)[i]);
        if (!sc_value_is(value, SC_TYPE_REFERENCE_LIST_OP) && !sc_value_is(value, SC_TYPE_PAYLOAD_LIST_OP))
            continue;
        const sc_list_op *op = value->data;
        for (size_t part = 0; part < SC_LIST_DELETED; part++)
            for (uint32_t i = 0; i < op->counts[part]; i++)
                note_use(e,
                         sc_token_str(e->layer->context, ((const sc_reference *)op->items[part])[i].asset));
    }
    for (size_t kind = 0; kind < SC_MEMBER_KINDS; kind++) {
        sc_spec_list members = sc_spec_members(spec, (sc_member_kind)kind);
        for (uint32_t i = 0; i < members.count; i++)
            note_arcs(e, members.items[i]);
    }
}

/* The likeliest candidate that no other brings in. */
static size_t elect_root(scrim_context *context, election e)
{
    for (size_t i = 0; i < e.count; i++) {
        sc_layer *layer;
        if (open_layer(context, e.assets, e.candidates[i], &layer, NULL) == SCRIM_OK) {
            e.layer = layer;
            note_arcs(&e, &layer->root);
            sc_layer_release(layer);
        }
    }
    for (size_t i = 0; i < e.count; i++)
        if (!(e.used >> i & 1))
            return i;
    return 0;
}

scrim_status sc_layer_open(scrim_context *context, sc_assets *assets, sc_token identifier, sc_layer **layer,
                           scrim_error *error)
{
    unsigned mark = sc_mark(context);
    scrim_status status = open_layer(context, assets, identifier, layer, error);
    if (!*layer || (*layer)->location == identifier)
        return status;
    election e = {.assets = assets};
    e.candidates = sc_assets_root_candidates(assets, (*layer)->location, &e.count);
    size_t root = elect_root(context, e);
    status = sc_check(context, mark, SCRIM_OK, error);
    if (status == SCRIM_OK && root == 0)
        return SCRIM_OK;
    sc_layer_release(*layer);
    *layer = NULL;
    SC_TRY(status);
    status = open_layer(context, assets, e.candidates[root], layer, error);
    if (*layer)
        (*layer)->identifier = identifier;
    return status;
}
