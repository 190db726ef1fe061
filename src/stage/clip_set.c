#include "stage/clip_set.h"

#include <math.h>

#include "stage/stage.h"

#include "asset/clip_pattern.h"

typedef struct maker {
    const sc_clip_composer *c;
    sc_composer *composer;
    const sc_index *index;
    const sc_clip_draft *draft;
    sc_clip_set *set;
    const sc_layer *author;
    sc_place place;
} maker;

/* A stage time, and a clip's index or time. */
typedef struct pair {
    double stage, other;
} pair;

/* A value of any other type counts as absent, as it does in OpenUSD. */
static bool suits(sc_clip_key key, const sc_value *value)
{
    static const uint8_t types[SC_CLIP_KEY_COUNT] = {
        SC_TYPE_ASSET,  SC_TYPE_STRING, SC_TYPE_VEC2D,  SC_TYPE_ASSET,  SC_TYPE_BOOL, SC_TYPE_STRING,
        SC_TYPE_DOUBLE, SC_TYPE_DOUBLE, SC_TYPE_DOUBLE, SC_TYPE_DOUBLE, SC_TYPE_VEC2D};
    if (key == SC_CLIP_ASSET_PATHS || types[key] == SC_TYPE_VEC2D)
        return value->type == types[key] && value->flags == SC_VALUE_ARRAY;
    return sc_value_is(value, (sc_type)types[key]);
}

void sc_clip_draft_add(sc_clip_draft *draft, const sc_opinion *opinion, const sc_value *dictionary,
                       uint32_t rank)
{
    const sc_field *entries = dictionary->data;
    for (uint32_t i = 0; i < dictionary->count; i++) {
        uint32_t key = entries[i].name - SC_T_assetPaths;
        if (entries[i].name == SC_T_active)
            key = SC_CLIP_ACTIVE;
        else if (key >= SC_CLIP_ACTIVE)
            continue;
        const sc_value *value = suits((sc_clip_key)key, &entries[i].value) ? &entries[i].value : NULL;
        if (!draft->opinions[key]) {
            draft->opinions[key] = opinion;
            draft->values[key] = value;
        }
        if (value && !draft->anchor && (key == SC_CLIP_ASSET_PATHS || key == SC_CLIP_TEMPLATE)) {
            draft->anchor = opinion;
            draft->rank = rank;
        }
    }
}

static bool reject(const maker *m, const char *why)
{
    sc_report(m->composer->diagnostics, "bad-clips", m->place, "the clip set \"%s\" is ignored: %s",
              sc_token_text(m->composer->context, m->draft->name), why);
    return false;
}

static void report_missing(const maker *m, sc_token path, const char *role)
{
    sc_str text = sc_token_str(m->composer->context, path);
    sc_absence why = sc_assets_absence(m->composer->layers->assets, m->author->location, text);
    sc_report(m->composer->diagnostics, why.code, m->place, "the %s @%s@ %s", role, text.data, why.words);
    sc_composer_note_missing(m->composer, path);
}

/* The text of an asset path, which may be an expression. */
static sc_token evaluate(const maker *m, sc_str authored)
{
    sc_token path = sc_token_from(m->composer->context, authored);
    return sc_composer_evaluate(m->composer, m->set->stack->variables, m->place, &path) ? path : 0;
}

static sc_clip_file *find_file(const maker *m, sc_str authored, const char *role)
{
    sc_token path = evaluate(m, authored);
    sc_token found = sc_assets_resolve(m->composer->layers->assets, m->author->location,
                                       sc_token_str(m->composer->context, path), m->composer->diagnostics);
    if (!found && path)
        report_missing(m, path, role);
    return found ? sc_clip_file_add(m->c, found) : NULL;
}

/* Takes the pairs to stage time and sorts them. False unless every number is finite. */
static bool settle(pair *pairs, size_t count, sc_time_map time)
{
    for (size_t i = 0; i < count; i++) {
        pairs[i].stage = sc_time_apply(time, pairs[i].stage);
        if (!isfinite(pairs[i].stage) || !isfinite(pairs[i].other))
            return false;
    }
    sc_sort(pairs, count, sizeof *pairs, sc_double_order, NULL);
    return true;
}

static bool set_timing(const maker *m, pair *times, uint32_t count, sc_time_map time)
{
    sc_clip_timing timing = {sc_composer_keep(m->composer, count, sizeof(double)),
                             sc_composer_keep(m->composer, count, sizeof(double)), count};
    if (!times || !timing.stage || !timing.clip)
        return false;
    if (!settle(times, count, time))
        return reject(m, "its times are not all finite");
    for (uint32_t i = 0; i < count; i++) {
        if (i >= 2 && times[i - 2].stage == times[i].stage)
            return reject(m, "`times` has more than two entries for one stage time");
        timing.stage[i] = times[i].stage;
        timing.clip[i] = times[i].other;
    }
    m->set->timing = timing;
    return true;
}

/* Leaves `files` to be filled, in the order that `active` then has. */
static bool set_starts(const maker *m, pair *active, uint32_t count, sc_time_map time)
{
    sc_clip_set *set = m->set;
    set->starts = sc_composer_keep(m->composer, count, sizeof(double));
    set->files = (sc_clip_file **)sc_composer_keep(m->composer, count, sizeof(sc_clip_file *));
    if (!active || !set->starts || !set->files)
        return false;
    if (!settle(active, count, time))
        return reject(m, "`active` holds a number that is not finite");
    for (uint32_t i = 0; i < count; i++) {
        if (i && active[i - 1].stage == active[i].stage)
            return reject(m, "two clips become active at one time");
        set->starts[i] = active[i].stage;
    }
    set->count = count;
    return true;
}

static pair *copy_pairs(const maker *m, sc_clip_key key)
{
    const sc_value *value = m->draft->values[key];
    return sc_arena_copy(&m->composer->scratch, value->data, value->count, sizeof(pair));
}

static sc_time_map time_of(const maker *m, sc_clip_key key)
{
    return sc_opinion_time(m->index, m->draft->opinions[key]);
}

static bool make_listed(const maker *m)
{
    const sc_value *assets = m->draft->values[SC_CLIP_ASSET_PATHS], *times = m->draft->values[SC_CLIP_TIMES];
    const sc_str *paths = assets->data;
    if (!m->draft->values[SC_CLIP_ACTIVE])
        return assets->count && reject(m, "it needs `double2[] active`");
    pair *active = copy_pairs(m, SC_CLIP_ACTIVE);
    if (!set_starts(m, active, m->draft->values[SC_CLIP_ACTIVE]->count, time_of(m, SC_CLIP_ACTIVE)) ||
        (times && !set_timing(m, copy_pairs(m, SC_CLIP_TIMES), times->count, time_of(m, SC_CLIP_TIMES))))
        return false;
    for (uint32_t i = 0; i < assets->count; i++)
        if (!paths[i].size)
            return reject(m, "`assetPaths` holds an empty path");
    for (uint32_t i = 0; i < m->set->count; i++)
        if (active[i].other < 0 || active[i].other >= assets->count)
            return reject(m, "`active` names a clip that `assetPaths` lacks");
    for (uint32_t i = 0; i < m->set->count && !sc_composer_failed(m->composer); i++)
        m->set->files[i] = find_file(m, paths[(uint32_t)active[i].other], "clip");
    return true;
}

/* Frames are counted in ten-thousandths, so that a stride such as 0.1 lands on its end. */
#define TICKS 10000.0

typedef struct frames {
    sc_clip_pattern pattern;
    double start, end, stride, offset; /* in ticks */
    uint32_t most;
} frames;

static bool read_template(const maker *m, frames *f)
{
    const sc_value *const *values = m->draft->values;
    scrim_context *context = m->composer->context;
    *f = (frames){.start = sc_value_number(values[SC_CLIP_TEMPLATE_START], NAN) * TICKS,
                  .end = sc_value_number(values[SC_CLIP_TEMPLATE_END], NAN) * TICKS,
                  .stride = sc_value_number(values[SC_CLIP_TEMPLATE_STRIDE], NAN) * TICKS,
                  .offset = sc_value_number(values[SC_CLIP_TEMPLATE_OFFSET], 0) * TICKS};
    if (!sc_clip_pattern_parse(sc_value_str(context, values[SC_CLIP_TEMPLATE]), &f->pattern))
        return reject(m, "`templateAssetPath` must be like name.###.usd or name.###.##.usd");
    if (!(f->start <= f->end))
        return reject(m, "it needs `double templateStartTime`, and a `double templateEndTime` no earlier");
    if (!(f->stride > 0 && fabs(f->offset) <= f->stride))
        return reject(
            m, "it needs a `double templateStride` above zero and no less than `templateActiveOffset`");
    double count = (f->end - f->start) / f->stride + 1;
    if (!(count + (double)m->c->sets->frames <= (double)context->limits[SCRIM_LIMIT_CLIP_FRAMES])) {
        sc_composer_refuse(m->composer, SCRIM_LIMIT_CLIP_FRAMES, m->place,
                           "clip templates name too many files");
        return false;
    }
    if (fabs(f->start) > INT32_MAX * TICKS || fabs(f->end) > INT32_MAX * TICKS)
        return reject(m, "its frame numbers are too large");
    f->most = (uint32_t)count + 1;
    m->set->frames = (uint32_t)count;
    m->c->sets->frames += m->set->frames;
    return true;
}

typedef struct frame {
    double ticks;
    sc_token file;
} frame;

/* The frames that have a file. A gap in a sequence is not filled by a namesake from another folder, so files
 * found by repairing their path count only if none is found without. */
static uint32_t find_frames(const maker *m, const frames *f, frame *found)
{
    scrim_context *context = m->composer->context;
    sc_diagnostics repairs = SC_DIAGNOSTICS(context), latest = SC_DIAGNOSTICS(context);
    sc_text path;
    sc_text_init(&path, context);
    uint32_t count = 0;
    bool exact = false;
    double ticks = f->start;
    for (uint32_t i = 0; i < f->most && ticks <= f->end && !sc_composer_failed(m->composer); i++) {
        path.size = 0;
        sc_clip_pattern_write(&path, &f->pattern, ticks / TICKS);
        sc_token file =
            sc_assets_resolve(m->composer->layers->assets, m->author->location, sc_text_str(&path), &latest);
        if (file && !latest.items.count && !exact) {
            exact = true;
            count = 0;
        }
        if (file && exact == !latest.items.count)
            found[count++] = (frame){ticks, file};
        sc_diagnostics_take(&repairs, &latest);
        ticks += f->stride;
    }
    if (!exact)
        sc_diagnostics_take(m->composer->diagnostics, &repairs);
    sc_diagnostics_release(&repairs);
    sc_diagnostics_release(&latest);
    sc_text_release(&path);
    return count;
}

static bool make_templated(const maker *m)
{
    sc_arena *scratch = &m->composer->scratch;
    frames f;
    frame *found = read_template(m, &f) ? SC_ARRAY(scratch, frame, f.most) : NULL;
    if (!found)
        return false;
    uint32_t count = find_frames(m, &f, found), time_count = 0;
    if (!count)
        report_missing(m, sc_value_token(m->composer->context, m->draft->values[SC_CLIP_TEMPLATE]),
                       "clip sequence");
    pair *active = SC_ARRAY(scratch, pair, count), *times = SC_ARRAY(scratch, pair, (size_t)count + 2);
    if (!count || !active || !times)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        active[i] = (pair){(found[i].ticks + f.offset) / TICKS, i};
        times[time_count++] = (pair){found[i].ticks / TICKS, found[i].ticks / TICKS};
    }
    if (m->draft->values[SC_CLIP_TEMPLATE_OFFSET]) {
        double first = (f.start - fabs(f.offset)) / TICKS, last = (f.end + fabs(f.offset)) / TICKS;
        times[time_count++] = (pair){first, first};
        times[time_count++] = (pair){last, last};
    }
    sc_time_map time = sc_opinion_time(m->index, m->draft->anchor);
    if (!set_starts(m, active, count, time) || !set_timing(m, times, time_count, time))
        return false;
    for (uint32_t i = 0; i < count; i++)
        m->set->files[i] = sc_clip_file_add(m->c, found[i].file);
    return true;
}

static bool make(const maker *m)
{
    scrim_context *context = m->composer->context;
    const sc_value *const *values = m->draft->values;
    sc_clip_set *set = m->set;
    if (values[SC_CLIP_ASSET_PATHS] && !values[SC_CLIP_ASSET_PATHS]->count && !values[SC_CLIP_ACTIVE])
        return false; /* this blocks a weaker set */
    set->prim = sc_path_parse(context, sc_value_str(context, values[SC_CLIP_PRIM_PATH]));
    if (!sc_path_is(context, set->prim, SC_PATH_PRIM) ||
        (sc_path_get(context, set->prim)->flags & SC_PATH_IS_RELATIVE))
        return reject(m, "it needs a `string primPath` that is the absolute path of a prim");
    if (!(values[SC_CLIP_ASSET_PATHS] ? make_listed(m) : make_templated(m)))
        return false;
    set->bridges_gaps = sc_value_number(values[SC_CLIP_INTERPOLATE], 0) != 0;
    set->has_manifest = values[SC_CLIP_MANIFEST];
    if (set->has_manifest && set->count)
        set->manifest = find_file(m, sc_value_str(context, values[SC_CLIP_MANIFEST]), "clip manifest");
    return true;
}

static bool has_key(sc_map_value set, const void *key)
{
    return memcmp(&((const sc_clip_set *)set.pointer)->key, key, sizeof(sc_digest)) == 0;
}

static sc_digest key_of(const sc_index *index, const sc_clip_draft *draft, sc_path site)
{
    sc_digest key = {0};
    const void *anchor[] = {index->graph->nodes[draft->anchor->node].site.stack, draft->anchor->spec};
    sc_digest_add(&key, (const void *)anchor, sizeof anchor);
    uint32_t place[] = {site, draft->anchor->layer};
    sc_digest_add(&key, place, sizeof place);
    sc_digest_add(&key, (const void *)draft->values, sizeof draft->values);
    const sc_opinion *timed[] = {draft->anchor, draft->opinions[SC_CLIP_ACTIVE],
                                 draft->opinions[SC_CLIP_TIMES]};
    for (size_t i = 0; i < SC_COUNT(timed); i++) {
        sc_time_map time = timed[i] ? sc_opinion_time(index, timed[i]) : SC_TIME_IDENTITY;
        sc_digest_add(&key, &time, sizeof time);
    }
    return key;
}

static uint64_t hash_set(sc_map_value set)
{
    return ((const sc_clip_set *)set.pointer)->key.low;
}

static void drop_user(sc_composer *composer, void *memory, size_t size)
{
    (void)size;
    sc_clip_sets *sets = &((sc_composition *)composer)->clip_sets;
    sc_map_value filed = *(const sc_map_value *)memory;
    sc_clip_set *set = filed.pointer;
    if (!set || --set->users)
        return;
    sets->frames -= set->frames;
    sc_map_remove_hashed(composer->context, &sets->by_key, filed, hash_set);
    sc_map_release(composer->context, &set->sampled);
    sc_holding_clear(composer, &set->holding);
    sc_free(composer->context, set, sizeof *set);
}

/* The set under `key`, which is zeroed if it is new. NULL on failure. */
static sc_clip_set *use_set(const sc_clip_composer *c, const sc_digest *key)
{
    sc_composer *composer = c->composer;
    sc_map_value *user = composer->tracker ? sc_held_alloc(composer, sizeof *user, drop_user) : NULL;
    if (user)
        user->number = 0;
    else if (composer->tracker)
        return NULL;
    sc_map_value *known = sc_map_insert_hashed(composer->context, &c->sets->by_key, key->low, has_key, key);
    if (known && !known->pointer)
        known->pointer = user ? sc_alloc_zeroed(composer->context, sizeof(sc_clip_set))
                              : SC_NEW(&composer->storage, sc_clip_set);
    if (known && user)
        *user = *known;
    return known ? known->pointer : NULL;
}

sc_clip_set *sc_clip_set_get(const sc_clip_composer *c, const sc_index *index, const sc_clip_draft *draft)
{
    const sc_opinion *anchor = draft->anchor;
    sc_path site = sc_index_site_path(c->composer->context, index, anchor->node);
    sc_digest key = key_of(index, draft, site);
    sc_clip_set *set = use_set(c, &key);
    if (set && !set->users++) {
        set->key = key;
        set->stack = index->graph->nodes[anchor->node].site.stack;
        set->site = site;
        set->layer = anchor->layer;
        const sc_layer *author = sc_opinion_layer(index, anchor);
        sc_holding *user = sc_composer_hold(c->composer, &set->holding);
        if (!make(&(maker){c, c->composer, index, draft, set, author, {author->identifier, set->site}}))
            set->count = 0;
        sc_composer_hold(c->composer, user);
    }
    return set && set->count ? set : NULL;
}

void sc_clip_sets_release(scrim_context *context, sc_clip_sets *sets)
{
    for (size_t i = 0; i < sets->by_key.capacity; i++) {
        sc_clip_set *set = sets->by_key.entries[i].key ? sets->by_key.entries[i].value.pointer : NULL;
        if (set)
            sc_map_release(context, &set->sampled);
    }
    sc_map_release(context, &sets->by_key);
}
