/* The files that a stage names. One that the composed stage uses is an error if it is missing or damaged. One
 * that only an unselected variant, an overridden opinion or metadata names is a warning. */
#include "asset/address.h"
#include "check/checker.h"
#include "format/format.h"
#include "format/inspect.h"
#include "format/usdz/rewrite.h"

enum { FIRST_TILE = 1001, LAST_TILE = 1100 };

typedef struct mention {
    sc_blame blame;
    sc_str path;
    bool in_use, is_layer;
} mention;

/* What is wrong with a file, as a token; 0 if nothing is. Each file is read once. */
static sc_token damage_of(sc_checker *c, sc_token file, sc_str path)
{
    uint64_t *known = sc_checker_recall(c, SC_TOPIC_FILE, file);
    if (known && !*known) {
        scrim_error cause;
        scrim_status status = sc_inspect_file(c->context, c->stage->assets, file, path, &cause);
        *known =
            sc_map_key(1, status == SCRIM_OK ? 0 : sc_token_from(c->context, sc_str_from(cause.message)));
    }
    return known ? (sc_token)*known : 0;
}

static scrim_severity severity_of(const mention *m)
{
    return m->in_use ? SCRIM_SEVERITY_ERROR : SCRIM_SEVERITY_WARNING;
}

static const char *aside(const mention *m)
{
    return m->in_use ? "" : " (the composed stage does not use it)";
}

static sc_token resolve(sc_checker *c, const mention *m, sc_str path)
{
    sc_diagnostics repairs = SC_DIAGNOSTICS(c->context);
    sc_token file = sc_assets_resolve(c->stage->assets, m->blame.layer->location, path, &repairs);
    for (size_t i = 0; i < repairs.items.count; i++) {
        const scrim_diagnostic *item = &repairs.items.data[i];
        sc_checker_report(c, (sc_fault){item->code, item->severity, item->mend}, m->blame, "%s",
                          item->message);
    }
    sc_diagnostics_release(&repairs);
    return file;
}

static void queue_layer(sc_checker *c, sc_token file, bool in_use)
{
    if (!sc_map_find(&c->stage->layers.entries, file) && sc_checker_is_new(c, SC_TOPIC_LAYER, file))
        (void)SC_PUSH(c->context, &c->more_layers, (sc_pending_layer){file, in_use});
}

/* Returns whether the file exists. */
static bool check_file(sc_checker *c, const mention *m, sc_str path)
{
    sc_token file = resolve(c, m, path);
    if (file && m->is_layer) {
        queue_layer(c, file, m->in_use);
        return true;
    }
    sc_token damage = file ? damage_of(c, file, path) : 0;
    if (damage) {
        bool is_pointer = strstr(sc_checker_text(c, damage), "LFS");
        sc_fault fault = {sc_is_named_as_image(path) ? "bad-image" : "bad-asset", severity_of(m),
                          is_pointer ? "Run `git lfs pull` to fetch the file."
                                     : "Save or download the file again."};
        sc_checker_report(c, fault, m->blame, "@%.*s@ cannot be used: %s%s", SC_STR_ARGS(path),
                          sc_checker_text(c, damage), aside(m));
    }
    return file;
}

static bool check_tiles(sc_checker *c, const mention *m, const char *pattern)
{
    bool any = false;
    for (int tile = FIRST_TILE; tile <= LAST_TILE; tile++) {
        sc_text path;
        sc_text_init(&path, c->context);
        sc_text_format(&path, "%.*s%d%s", (int)(pattern - m->path.data), m->path.data, tile,
                       pattern + strlen("<UDIM>"));
        any |= check_file(c, m, sc_text_str(&path));
        sc_text_release(&path);
    }
    return any;
}

/* A renderer finds MDL modules along its own search path, and a server may have what a URL names. */
static void report_missing(sc_checker *c, const mention *m, bool tiled)
{
    sc_absence why = sc_assets_absence(c->stage->assets, m->blame.layer->location, m->path);
    sc_fault fault = {why.code, severity_of(m), NULL};
    if (sc_address_scheme(m->path).size)
        fault = SC_WARNING("unchecked-asset", "Keep a copy in a folder, and name it with --scheme name=DIR.");
    else if (sc_address_has_extension(m->path, ".mdl .glslfx ") && m->path.data[0] != '.')
        fault = SC_WARNING("unchecked-asset",
                           "If the renderer does not supply it, add its folder to the search path.");
    tiled &= !why.refused;
    sc_finding *finding = sc_checker_report(c, fault, m->blame, "%s@%s@ %s%s", tiled ? "no tile of " : "",
                                            m->path.data, tiled ? "was found" : why.words, aside(m));
    if (finding && !why.refused)
        sc_checker_suggest(c, finding, "@", sc_guess_asset_path(c, m->blame.layer, m->path), "@");
}

static void check_mention(sc_checker *c, const mention *m)
{
    const char *pattern = m->path.size ? strstr(m->path.data, "<UDIM>") : NULL;
    if (m->path.size && !(pattern ? check_tiles(c, m, pattern) : check_file(c, m, m->path)))
        report_missing(c, m, pattern);
}

static void check_asset_value(sc_checker *c, const sc_source *source, sc_blame blame)
{
    sc_value value;
    if (!sc_source_value(&c->reader, source, &value) || value.type != SC_TYPE_ASSET)
        return;
    for (uint32_t i = 0; i < value.count; i++) {
        sc_str path = sc_source_asset_path(&c->reader, source, ((const sc_str *)value.data)[i]);
        if (sc_checker_is_new(c, SC_TOPIC_ASSET_PATH,
                              sc_hash_bytes((uintptr_t)blame.spec, path.data, path.size)))
            check_mention(c, &(mention){blame, path, .in_use = true});
    }
}

void sc_check_asset_attribute(sc_checker *c, sc_token name)
{
    sc_source source = sc_attribute_source(&c->reader, c->at.prim, name);
    if (!sc_source_is_authored(&source) || source.kind == SC_SOURCE_CLIPS)
        return;
    sc_blame blame = sc_checker_blame(c, name);
    const double *times, usual = c->reader.time;
    size_t count = c->one_time ? 0 : sc_source_times(&c->reader, &source, &times);
    for (size_t i = 0; i < SC_MAX(count, 1); i++) {
        c->reader.time = count ? times[i] : usual;
        check_asset_value(c, &source, blame);
    }
    c->reader.time = usual;
}

typedef struct sweep {
    sc_checker *checker;
    const sc_layer *layer;
} sweep;

/* Whether composing has looked for the file, and so has reported on it. */
static bool was_sought(const sweep *s, const sc_asset_use *use)
{
    const sc_layer_set *layers = &s->checker->stage->layers;
    sc_token path = sc_token_find(s->checker->context, use->path);
    if (use->field == SC_T_clips)
        return sc_map_find(&layers->needs.missing_seen, path);
    const sc_map_value *found = sc_map_find(&layers->addresses, sc_map_key(s->layer->location, path));
    return use->is_arc && found && found->pointer &&
           ((const sc_address *)found->pointer)->sought_in == layers->pass;
}

static sc_token check_use(void *user, const sc_asset_use *use)
{
    const sweep *s = user;
    sc_checker *c = s->checker;
    if (use->is_label || use->is_deleted || use->clip_set || sc_is_expression(use->path) ||
        was_sought(s, use))
        return 0;
    bool is_clip = use->field == SC_T_clips;
    if (sc_checker_is_new(c, SC_TOPIC_ASSET_PATH,
                          sc_hash_bytes((uintptr_t)use->spec, use->path.data, use->path.size)))
        check_mention(c, &(mention){{s->layer, use->spec, 0}, use->path, false, use->is_arc || is_clip});
    return 0;
}

static bool decodes(const sweep *s, const sc_spec *spec, sc_value value)
{
    scrim_error cause;
    sc_arena_reset(s->checker->reader.arena);
    scrim_status status = sc_layer_load(s->layer, &value, s->checker->reader.arena, &cause);
    s->checker->found_bad_value |= status != SCRIM_OK;
    if (status == SCRIM_OK)
        sc_layer_evict(s->layer, &value);
    else
        sc_checker_report(s->checker, SC_ERROR("bad-value", NULL), (sc_blame){s->layer, spec, 0}, "%s",
                          cause.message);
    return status == SCRIM_OK;
}

/* A crate file keeps its values packed until they are read, so damage to them shows only then. */
static void decode_all(const sweep *s, const sc_spec *spec)
{
    const sc_value *value = sc_spec_field(spec, SC_T_default);
    bool sound = !value || decodes(s, spec, *value);
    value = sc_spec_typed_field(spec, SC_T_timeSamples, SC_TYPE_TIME_SAMPLES);
    const sc_samples *samples = value ? value->data : NULL;
    for (uint32_t i = 0; sound && samples && i < samples->count; i++)
        sound = decodes(s, spec, sc_samples_value(samples, i));
    for (unsigned kind = 0; kind < SC_MEMBER_KINDS; kind++) {
        sc_spec_list members = sc_spec_members(spec, (sc_member_kind)kind);
        for (uint32_t i = 0; i < members.count && !sc_stopped(s->checker->context, s->checker->mark); i++)
            decode_all(s, members.items[i]);
    }
}

static void sweep_layer(sweep s, bool assets_too)
{
    if (s.layer->store)
        decode_all(&s, &s.layer->root);
    sc_layer *copy = NULL;
    if (assets_too && sc_layer_rewrite(s.layer, check_use, &s, &copy, NULL) == SCRIM_OK)
        sc_layer_release(copy);
}

void sc_check_dependencies(sc_checker *c)
{
    const sc_stage *stage = c->stage;
    bool whole = !stage->scope.mask.count && !stage->scope.rules.count && !stage->muted.count;
    for (size_t i = 0; i < stage->clip_files.all.count; i++)
        queue_layer(c, stage->clip_files.all.data[i]->identifier, true);
    for (size_t i = 0; i < stage->layers.needs.used.count; i++)
        sweep_layer((sweep){c, stage->layers.needs.used.data[i]}, whole);
    for (size_t i = 0; i < c->more_layers.count && !sc_stopped(c->context, c->mark); i++) {
        sc_pending_layer next = c->more_layers.data[i];
        sc_layer *layer;
        scrim_error cause;
        if (sc_layer_open(c->context, stage->assets, next.file, &layer, &cause) != SCRIM_OK) {
            sc_checker_add_unreadable(c, next.file, &cause,
                                      next.in_use ? SCRIM_SEVERITY_ERROR : SCRIM_SEVERITY_WARNING);
            continue;
        }
        sweep_layer((sweep){c, layer}, true);
        sc_layer_release(layer);
    }
}
