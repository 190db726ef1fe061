/* Packaging a layer with all that it depends on.
 *
 * Each folder that a file comes from gets one folder in the package, and files keep their names, so patterns
 * such as <UDIM> and clip templates still hold. Other packages are unpacked into it. */
#include <math.h>

#include "asset/address.h"
#include "asset/catalog.h"
#include "asset/clip_pattern.h"
#include "base/error.h"
#include "format/format.h"
#include "format/inspect.h"
#include "format/usdz/rewrite.h"
#include "format/usdz/zip_writer.h"

#if defined(SCRIM_USDC_WRITER)
#define COMPACT_EXTENSION ".usdc"
#define write_compact sc_usdc_write
#else
#define COMPACT_EXTENSION ".usda"
#define write_compact sc_usda_write
#endif

enum { FIRST_TILE = 1001, LAST_TILE = 1100 };

typedef struct member {
    sc_token source;       /* an identifier */
    const sc_layer *layer; /* NULL if its bytes are copied */
    sc_layer *owned;       /* the same, unless it is the caller's */
} member;

typedef struct packager {
    scrim_context *context;
    unsigned mark;
    sc_package_sources from;
    sc_catalog names; /* of the members, in order */
    SC_VEC(member) members;
    sc_map by_source;   /* identifier to member name */
    sc_map folders;     /* (package, folder) to its folder in the package */
    sc_catalog targets; /* the latter */
    size_t current;     /* the member being written */
    double frames;      /* that clip templates have named so far */
} packager;

static sc_str text_of(const packager *p, sc_token token)
{
    return sc_token_str(p->context, token);
}

static sc_token anchor(const packager *p)
{
    return p->members.data[p->current].layer->location;
}

static void warn(const packager *p, const sc_asset_use *use, const char *code, const char *problem)
{
    sc_warn(p->from.diagnostics, code, (sc_place){anchor(p), sc_spec_path(p->context, use->spec)},
            "@%.*s@ %s", SC_STR_ARGS(use->path), problem);
}

/* Claims `folder`/`name`, or else the same with the first free number before the name. */
static sc_token claim(packager *p, sc_catalog *taken, sc_str folder, sc_str name)
{
    sc_token path = sc_address_join(p->context, folder, name);
    for (size_t number = taken->paths.count; !sc_catalog_add(p->context, taken, path); number++) {
        if (sc_stopped(p->context, p->mark))
            return 0;
        sc_text other;
        sc_text_init(&other, p->context);
        sc_text_format(&other, "%zu_%.*s", number, SC_STR_ARGS(name));
        path = sc_address_join(p->context, folder, sc_text_str(&other));
        sc_text_release(&other);
    }
    return path;
}

static sc_address_parts folder_of(const packager *p, sc_token identifier)
{
    sc_address_parts address = sc_address_split(p->context, sc_assets_absolute(p->from.assets, identifier));
    address.path = sc_token_from(p->context, sc_address_folder(text_of(p, address.path)));
    return address;
}

/* Folders under the root layer's keep their place. Any other goes under "external". */
static sc_str target_folder(packager *p, sc_token identifier)
{
    sc_address_parts from = folder_of(p, identifier), home = folder_of(p, p->members.data[0].source);
    if (from.package == home.package && from.path == home.path)
        return SC_STR("");
    sc_map_value *entry = sc_map_insert(p->context, &p->folders, sc_map_key(from.package, from.path));
    if (entry && !entry->number) {
        sc_str folder = text_of(p, from.path), base = text_of(p, home.path), name = sc_address_name(folder);
        if (from.package == home.package &&
            (base.size ? sc_address_is_under(folder, base) : !sc_address_is_absolute(folder))) {
            folder = sc_str_slice(folder, base.size + (folder.data[base.size] == '/'), folder.size);
            entry->number = claim(p, &p->targets, sc_address_folder(folder), name);
        } else {
            if (!name.size && from.package)
                name = sc_address_stem(
                    sc_address_name(text_of(p, sc_address_split(p->context, from.package).path)));
            entry->number = claim(p, &p->targets, SC_STR("external"), name);
        }
    }
    return text_of(p, entry ? (sc_token)entry->number : 0);
}

/* OpenUSD goes by a layer's extension, so one that does not suit the bytes gets another after it. */
static sc_str layer_name(const packager *p, sc_str name)
{
    bool suits = sc_str_ends(name, SC_STR(".usd")) || sc_str_ends(name, SC_STR(".usda")) ||
                 sc_str_ends(name, SC_STR(COMPACT_EXTENSION));
    return suits ? name : text_of(p, sc_token_join(p->context, name, SC_STR(COMPACT_EXTENSION)));
}

static void remember(packager *p, sc_token source, sc_token name)
{
    sc_map_value *entry = sc_map_insert(p->context, &p->by_source, source);
    if (entry && !entry->number)
        entry->number = name;
}

static sc_token known_name(const packager *p, sc_token source)
{
    const sc_map_value *known = source ? sc_map_find(&p->by_source, source) : NULL;
    return known ? (sc_token)known->number : 0;
}

/* Takes over the member's layer. Gives its name. */
static sc_token add_member(packager *p, member added, sc_str folder, sc_str name)
{
    sc_token path = SC_RESERVE(p->context, &p->members, 1) ? claim(p, &p->names, folder, name) : 0;
    if (!path) {
        sc_layer_release(added.owned);
        return 0;
    }
    p->members.data[p->members.count++] = added;
    remember(p, added.source, path);
    return path;
}

static void inspect_member(const packager *p, const sc_asset_use *use, sc_token identifier, sc_str name)
{
    scrim_error cause;
    if (sc_inspect_file(p->context, p->from.assets, identifier, name, &cause) != SCRIM_OK)
        sc_warn(p->from.diagnostics, sc_is_named_as_image(name) ? "bad-image" : "bad-asset",
                (sc_place){anchor(p), sc_spec_path(p->context, use->spec)},
                "@%.*s@ is packaged, but cannot be used: %s", SC_STR_ARGS(use->path), cause.message);
    if (!sc_address_has_extension(name, ".png .jpg .jpeg .exr .avif .m4a .mp3 .wav "))
        warn(p, use, "unportable-asset",
             "is not of a kind that USDZ allows, so other programs may refuse it");
}

/* A file that is no readable layer goes in as it is. */
static member open_member(packager *p, const sc_asset_use *use, sc_token identifier)
{
    sc_str name = text_of(p, sc_address_split(p->context, identifier).path);
    if (use->is_arc || use->clip_set || sc_address_is_layer(name)) {
        sc_layer *layer;
        scrim_error cause;
        if (sc_layer_open(p->context, p->from.assets, identifier, &layer, &cause) == SCRIM_OK)
            return (member){layer->location, layer, layer};
        sc_warn(p->from.diagnostics, "unreadable-layer", (sc_place){.file = anchor(p)},
                "%s; it is packaged without the files that it names", cause.message);
    } else {
        inspect_member(p, use, identifier, name);
    }
    return (member){.source = identifier};
}

static sc_token gather_file(packager *p, const sc_asset_use *use)
{
    sc_token identifier = sc_assets_resolve(p->from.assets, anchor(p), use->path, p->from.diagnostics);
    if (!identifier || known_name(p, identifier))
        return known_name(p, identifier);
    member opened = open_member(p, use, identifier);
    sc_token path = known_name(p, opened.source);
    if (path) {
        sc_layer_release(opened.owned);
    } else {
        sc_str name = sc_address_name(text_of(p, sc_address_split(p->context, opened.source).path));
        path =
            add_member(p, opened, target_folder(p, opened.source), opened.layer ? layer_name(p, name) : name);
    }
    remember(p, identifier, path);
    return path;
}

/* The files of a path whose last component has a numbered part. They all go in the first one's folder. */
typedef struct series {
    const sc_asset_use *use;
    sc_token pattern; /* its new path, once a file is found */
} series;

static sc_str last_component(const packager *p, sc_str path)
{
    return sc_address_name(text_of(p, sc_address_forward(p->context, path)));
}

/* Releases `numbered`, the path of one file. */
static void gather_numbered(packager *p, series *s, sc_text *numbered)
{
    sc_str whole = s->use->path, path = text_of(p, sc_text_finish_token(numbered));
    sc_token identifier = sc_assets_resolve(p->from.assets, anchor(p), path, p->from.diagnostics);
    if (!identifier)
        return;
    sc_str name = last_component(p, path), pattern = last_component(p, whole);
    if (s->use->clip_set) {
        name = layer_name(p, name);
        pattern = layer_name(p, pattern);
    }
    if (!s->pattern)
        s->pattern = sc_address_join(p->context, target_folder(p, identifier), pattern);
    sc_str folder = sc_address_folder(text_of(p, s->pattern));
    if (sc_catalog_index(&p->names, sc_address_join(p->context, folder, name)) == SC_NONE)
        add_member(p, open_member(p, s->use, identifier), folder, name);
}

static sc_token gather_tiles(packager *p, const sc_asset_use *use, size_t at)
{
    series s = {use, 0};
    for (int tile = FIRST_TILE; tile <= LAST_TILE; tile++) {
        sc_text path;
        sc_text_init(&path, p->context);
        sc_text_add(&path, sc_str_slice(use->path, 0, at));
        sc_text_format(&path, "%d%s", tile, use->path.data + at + strlen("<UDIM>"));
        gather_numbered(p, &s, &path);
    }
    return s.pattern;
}

static double clip_setting(const packager *p, const sc_asset_use *use, const char *name)
{
    return sc_value_number(
        sc_dictionary_find(p->context, use->clip_set, sc_token_find(p->context, sc_str_from(name))), NAN);
}

static bool has_too_many_frames(const packager *p)
{
    return p->frames > (double)p->context->limits[SCRIM_LIMIT_CLIP_FRAMES];
}

static sc_token gather_clips(packager *p, const sc_asset_use *use)
{
    double start = clip_setting(p, use, "templateStartTime"), end = clip_setting(p, use, "templateEndTime");
    double stride = clip_setting(p, use, "templateStride"), steps = (end - start) / stride + 1e-6;
    if (stride > 0 && steps >= 0)
        p->frames += floor(steps) + 1;
    if (has_too_many_frames(p))
        return 0;
    sc_clip_pattern pattern;
    if (!sc_clip_pattern_parse(use->path, &pattern) ||
        !(stride > 0 && fabs(start) < INT32_MAX && fabs(end) < INT32_MAX)) {
        warn(p, use, "bad-clips", "must be like name.###.usd, with its start, end and stride beside it");
        return 0;
    }
    series s = {use, 0};
    for (int step = 0; step <= steps && !sc_stopped(p->context, p->mark); step++) {
        sc_text path;
        sc_text_init(&path, p->context);
        sc_clip_pattern_write(&path, &pattern, round((start + step * stride) * 1e9) / 1e9);
        gather_numbered(p, &s, &path);
    }
    return s.pattern;
}

/* The anchored path to one member from the folder of the current one. */
static sc_token relative_path(const packager *p, sc_str target, sc_str arguments)
{
    sc_text out;
    sc_text_init(&out, p->context);
    sc_str folder = sc_address_folder(text_of(p, p->names.paths.data[p->current]));
    for (; folder.size && !sc_address_is_under(sc_address_folder(target), folder);
         folder = sc_address_folder(folder))
        sc_text_add(&out, SC_STR("../"));
    if (!out.size)
        sc_text_add(&out, SC_STR("./"));
    sc_text_add(&out, sc_str_slice(target, folder.size + (folder.size != 0), target.size));
    sc_text_add(&out, arguments);
    return sc_text_finish_token(&out);
}

static sc_token map_path(packager *p, const sc_asset_use *use)
{
    const char *tiles = strstr(use->path.data, "<UDIM>");
    sc_token target = use->is_label
                          ? known_name(p, sc_assets_resolve(p->from.assets, anchor(p), use->path, NULL))
                      : use->clip_set ? gather_clips(p, use)
                      : tiles         ? gather_tiles(p, use, (size_t)(tiles - use->path.data))
                                      : gather_file(p, use);
    if (!target && !use->is_label && !has_too_many_frames(p)) {
        sc_absence why = sc_assets_absence(p->from.assets, anchor(p), use->path);
        sc_warn(p->from.diagnostics, why.code, (sc_place){anchor(p), sc_spec_path(p->context, use->spec)},
                "@%.*s@ %s, so it is not in the package", SC_STR_ARGS(use->path), why.words);
    }
    size_t plain = sc_address_strip_arguments(use->path).size;
    return target ? relative_path(p, text_of(p, target), sc_str_slice(use->path, plain, use->path.size)) : 0;
}

/* An expression stays if its value still finds the file, and otherwise gives way to the new path. */
static sc_token map_asset(void *user, const sc_asset_use *use)
{
    packager *p = user;
    if (sc_stopped(p->context, p->mark))
        return 0;
    if (use->path.data[0] != '`')
        return map_path(p, use);
    sc_token value = p->from.evaluate(p->members.data[0].layer, p->members.data[p->current].layer, use->path);
    if (!value) {
        warn(p, use, "missing-asset", "has no value here, so no file is packaged for it");
        return 0;
    }
    sc_asset_use evaluated = *use;
    evaluated.path = text_of(p, value);
    sc_token mapped = map_path(p, &evaluated);
    return mapped == value ? 0 : mapped;
}

static scrim_status write_layer(packager *p, sc_zip_writer *zip, sc_str name, scrim_error *error)
{
    sc_layer *copy;
    SC_TRY(sc_layer_rewrite(p->members.data[p->current].layer, map_asset, p, &copy, error));
    sc_text bytes;
    sc_text_init(&bytes, p->context);
    scrim_status (*write)(const sc_layer *, scrim_writer, scrim_error *) = write_compact;
    if (sc_str_ends(name, SC_STR(".usda")))
        write = sc_usda_write;
    scrim_status status = write(copy, sc_text_writer(&bytes), error);
    if (status == SCRIM_OK)
        status = sc_zip_writer_add(zip, name, (scrim_bytes){bytes.data, bytes.size}, error);
    sc_text_release(&bytes);
    sc_layer_release(copy);
    return status;
}

static scrim_status write_file(packager *p, sc_zip_writer *zip, sc_str name, scrim_error *error)
{
    sc_blob *blob;
    SC_TRY(sc_assets_open(p->from.assets, p->members.data[p->current].source, &blob, error));
    scrim_status status = sc_zip_writer_add(zip, name, sc_blob_bytes(blob), error);
    sc_blob_release(blob);
    return status;
}

static scrim_status write_members(packager *p, const sc_layer *root, sc_zip_writer *zip, scrim_error *error)
{
    sc_str stem =
        sc_address_stem(sc_address_name(text_of(p, sc_address_split(p->context, root->location).path)));
    sc_token name = sc_token_join(p->context, stem.size ? stem : SC_STR("scene"), SC_STR(COMPACT_EXTENSION));
    remember(p, root->identifier,
             add_member(p, (member){root->location, root, NULL}, SC_STR(""), text_of(p, name)));
    /* Writing a layer adds the files that it names to the end. */
    for (; p->current < p->members.count; p->current++) {
        sc_str path = text_of(p, p->names.paths.data[p->current]);
        const sc_layer *layer = p->members.data[p->current].layer;
        SC_TRY(sc_check(p->context, p->mark, SCRIM_OK, error));
        if (layer)
            sc_layer_warn_of_rival(layer, p->from.diagnostics);
        SC_TRY(layer ? write_layer(p, zip, path, error) : write_file(p, zip, path, error));
        if (layer && has_too_many_frames(p))
            return sc_fail_limit(p->context, error, SCRIM_LIMIT_CLIP_FRAMES,
                                 "%s: clip templates name too many files",
                                 sc_token_text(p->context, layer->location));
        sc_layer_release(p->members.data[p->current].owned);
        sc_report_progress(p->context, "packaging", p->current + 1, p->members.count);
    }
    return sc_zip_writer_finish(zip, error);
}

scrim_status sc_usdz_write(const sc_layer *layer, sc_package_sources sources, scrim_writer writer,
                           scrim_error *error)
{
    scrim_context *context = layer->context;
    packager p = {.context = context, .mark = sc_mark(context), .from = sources};
    sc_zip_writer zip;
    sc_zip_writer_init(&zip, context, writer);
    scrim_status status = write_members(&p, layer, &zip, error);
    sc_zip_writer_release(&zip);
    for (size_t i = p.current; i < p.members.count; i++)
        sc_layer_release(p.members.data[i].owned);
    SC_VEC_FREE(context, &p.members);
    sc_catalog_release(context, &p.names);
    sc_catalog_release(context, &p.targets);
    sc_map_release(context, &p.by_source);
    sc_map_release(context, &p.folders);
    return sc_check(context, p.mark, status, error);
}
