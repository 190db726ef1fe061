/* An attribute has a sample where each clip starts, at each entry of `times`, and wherever `times` passes one
 * of the active clip's own. Values are interpolated between those, even from one clip to the next. */
#include "stage/clip_values.h"

#include <float.h>

#include "base/error.h"
#include "base/parallel.h"

/* How far before a jump its left side is listed. OpenUSD's "safe step". */
#define JUMP_GAP (DBL_EPSILON * 2e7)

/* Sample times are counted with their repeats and a few neighbours, so the limit on them allows for those. */
enum { REPEATS = 8 };

static const sc_layer *layer_of(const sc_reader *reader, sc_clip_file *file)
{
    return sc_clip_file_layer(file, reader->stage->assets, reader->stage->context, reader->diagnostics);
}

static bool varies(const sc_spec *spec)
{
    const sc_value *variability = sc_spec_typed_field(spec, SC_T_variability, SC_TYPE_VARIABILITY);
    return spec->type == SC_SPEC_ATTRIBUTE && !(variability && variability->u32);
}

static void note_sampled(scrim_context *context, sc_map *sampled, const sc_spec *prim, sc_path path)
{
    sc_spec_list members = sc_spec_members(prim, SC_PROPERTIES);
    for (uint32_t i = 0; i < members.count; i++) {
        const sc_spec *spec = members.items[i];
        sc_path key = sc_spec_samples(spec) ? sc_path_property(context, path, spec->name) : 0;
        sc_map_value *entry = key && !sc_map_find(sampled, key) ? sc_map_insert(context, sampled, key) : NULL;
        if (entry)
            entry->number = varies(spec);
    }
    members = sc_spec_members(prim, SC_CHILDREN);
    for (uint32_t i = 0; i < members.count; i++)
        note_sampled(context, sampled, members.items[i],
                     sc_path_child(context, path, members.items[i]->name));
}

typedef struct survey {
    sc_reader quiet;
    sc_clip_set *set;
} survey;

static void read_one(void *data, size_t index)
{
    const survey *s = data;
    layer_of(&s->quiet, s->set->files[index]);
}

static void run_survey(survey *s)
{
    scrim_context *context = s->quiet.stage->context;
    sc_clip_set *set = s->set;
    unsigned mark = sc_mark(context);
    sc_map seen = {0};
    for (uint32_t i = 0; i < set->count && !sc_stopped(context, mark); i++) {
        const sc_layer *layer = layer_of(&s->quiet, set->files[i]);
        if (!layer && !set->unreadable)
            set->unreadable = set->files[i];
        sc_map_value *visits = layer ? sc_map_insert(context, &seen, layer->identifier) : NULL;
        const sc_spec *prim = visits && !visits->number++ ? sc_layer_find(layer, set->prim) : NULL;
        if (prim)
            note_sampled(context, &set->sampled, prim, set->prim);
    }
    sc_map_release(context, &seen);
    if (sc_stopped(context, mark)) {
        sc_map_release(context, &set->sampled);
        set->unreadable = NULL;
    } else {
        atomic_store(&set->surveyed, true);
    }
}

bool sc_clips_declare(const sc_reader *reader, sc_clip_set *set, sc_path attribute)
{
    if (set->has_manifest) {
        const sc_layer *manifest = layer_of(reader, set->manifest);
        const sc_spec *spec = manifest ? sc_layer_find(manifest, attribute) : NULL;
        return spec && varies(spec);
    }
    if (!atomic_load(&set->surveyed)) {
        survey s = {{.stage = reader->stage}, set};
        sc_parallel_for(reader->stage->context, set->count, read_one, &s);
        sc_lock_acquire(&set->lock);
        if (!atomic_load(&set->surveyed))
            run_survey(&s);
        sc_lock_release(&set->lock);
    }
    if (!atomic_load(&set->surveyed))
        return false;
    layer_of(reader, set->unreadable); /* so that every reader hears of it, not just the first */
    const sc_map_value *entry = sc_map_find(&set->sampled, attribute);
    return entry && entry->number;
}

/* One attribute in one set. */
typedef struct track {
    const sc_reader *reader;
    const sc_clip_set *set;
    const sc_clip_timing *timing;
    sc_path path;
    const sc_layer *manifest;
    const sc_spec *declared; /* in the manifest; NULL if there is none */
    const sc_value *filler;  /* the manifest's default, for clips without samples; or NULL */
} track;

static track track_of(const sc_reader *reader, const sc_source *source)
{
    const sc_clip_set *set = source->clips->set;
    track t = {reader, set, &set->timing, source->clip_path, layer_of(reader, set->manifest), NULL, NULL};
    t.declared = t.manifest ? sc_layer_find(t.manifest, t.path) : NULL;
    t.filler = t.declared ? sc_spec_field(t.declared, SC_T_default) : NULL;
    return t;
}

static const sc_samples *own_samples(const track *t, uint32_t clip)
{
    const sc_layer *layer = layer_of(t->reader, t->set->files[clip]);
    const sc_spec *spec = layer ? sc_layer_find(layer, t->path) : NULL;
    const sc_value *field = spec ? sc_spec_samples(spec) : NULL;
    return field ? field->data : NULL;
}

/* A manifest may say that a clip has no samples, by a block at its start, to save reading it. */
static bool is_marked_empty(const track *t, uint32_t clip)
{
    const sc_value *field = t->declared ? sc_spec_samples(t->declared) : NULL;
    if (!field)
        return false;
    const sc_samples *marks = field->data;
    uint32_t passed = sc_times_up_to(marks->times, marks->count, t->set->starts[clip]);
    if (!passed || marks->times[passed - 1] != t->set->starts[clip])
        return false;
    sc_value mark = sc_samples_value(marks, passed - 1);
    return !sc_reader_load(t->reader, t->manifest, &mark);
}

static bool is_gap(const track *t, uint32_t clip)
{
    return t->set->bridges_gaps && !t->filler && (is_marked_empty(t, clip) || !own_samples(t, clip));
}

static uint32_t active_clip(const track *t, double time)
{
    return sc_times_up_to(t->set->starts + 1, t->set->count - 1, time);
}

static bool is_active(const track *t, uint32_t clip, double time)
{
    return isfinite(time) && (clip == 0 || time >= t->set->starts[clip]) &&
           (clip + 1 == t->set->count || time < t->set->starts[clip + 1]);
}

static double listed_time(const sc_clip_timing *timing, uint32_t entry)
{
    bool jumps = entry + 1 < timing->count && timing->stage[entry + 1] == timing->stage[entry];
    return timing->stage[entry] - (jumps ? JUMP_GAP : 0);
}

/* The line through (from[0], to[0]) and (from[1], to[1]), exact at both. */
static double carry(const double *from, const double *to, double x)
{
    return x == from[1] ? to[1] : (to[1] - to[0]) / (from[1] - from[0]) * (x - from[0]) + to[0];
}

static double clip_time(const sc_clip_timing *timing, double time)
{
    if (!timing->count)
        return time;
    uint32_t passed = sc_times_up_to(timing->stage, timing->count, time);
    if (passed == 0 || passed == timing->count)
        return timing->clip[passed ? passed - 1 : 0];
    return carry(&timing->stage[passed - 1], &timing->clip[passed - 1], time);
}

/* The clip's own samples that play after `passed` entries of the timing and before the next. */
typedef struct stretch {
    const sc_clip_timing *timing;
    uint32_t passed;
    const double *times;
    uint32_t count;
} stretch;

/* Only those that play from `from` to `to`, and a neighbour or two at each end. */
static stretch stretch_of(const track *t, const sc_samples *samples, uint32_t passed, double from, double to)
{
    const sc_clip_timing *timing = t->timing;
    stretch s = {timing, passed, NULL, 0};
    if (!samples || (timing->count && (passed == 0 || passed == timing->count)))
        return s;
    uint32_t first = 0, end = samples->count;
    if (timing->count) {
        const double *stage = &timing->stage[passed - 1], *clip = &timing->clip[passed - 1];
        if (stage[0] == stage[1] || clip[0] == clip[1])
            return s;
        first = sc_times_up_to(samples->times, end, fmin(clip[0], clip[1]));
        end = sc_times_up_to(samples->times, end, fmax(clip[0], clip[1]));
        from = carry(stage, clip, fmax(from, stage[0]));
        to = carry(stage, clip, fmin(to, stage[1]));
    }
    uint32_t low = sc_times_up_to(samples->times, samples->count, fmin(from, to));
    uint32_t high = sc_times_up_to(samples->times, samples->count, fmax(from, to));
    first = SC_MAX(first, low < 2 ? 0 : low - 2);
    end = SC_MIN(end, high + 2);
    return first < end ? (stretch){timing, passed, samples->times + first, end - first} : s;
}

static double stretch_time(const stretch *s, uint32_t index)
{
    if (!s->timing->count)
        return s->times[index];
    return carry(&s->timing->clip[s->passed - 1], &s->timing->stage[s->passed - 1], s->times[index]);
}

/* The nearest samples at or before `time`, and after it. */
typedef struct bracket {
    double time, lower, upper;
} bracket;

static void consider(bracket *b, const track *t, uint32_t clip, double sample)
{
    if (!is_active(t, clip, sample))
        return;
    if (sample <= b->time)
        b->lower = fmax(b->lower, sample);
    else
        b->upper = fmin(b->upper, sample);
}

/* Narrows the bracket by the samples of one clip that lie near `near`. */
static void search_clip(bracket *b, const track *t, uint32_t clip, double near)
{
    uint32_t passed = sc_times_up_to(t->timing->stage, t->timing->count, near);
    consider(b, t, clip, t->set->starts[clip]);
    for (uint32_t i = passed ? passed - 1 : 0; i < t->timing->count && i <= passed + 1; i++)
        consider(b, t, clip, listed_time(t->timing, i));
    stretch s = stretch_of(t, own_samples(t, clip), passed, near, near);
    for (uint32_t i = 0; i < s.count; i++)
        consider(b, t, clip, stretch_time(&s, i));
}

static bracket bracket_at(const track *t, double time)
{
    const sc_clip_set *set = t->set;
    bracket b = {time, -INFINITY, INFINITY};
    uint32_t active = active_clip(t, time), clip = active;
    while (clip && is_gap(t, clip))
        clip--;
    if (!is_gap(t, clip))
        search_clip(&b, t, clip, clip == active ? time : nextafter(set->starts[clip + 1], -INFINITY));
    for (clip = active + 1; isinf(b.upper) && b.lower != time && clip < set->count; clip++)
        if (!is_gap(t, clip))
            b.upper = set->starts[clip];
    if (isinf(b.lower))
        b.lower = isinf(b.upper) ? set->starts[0] : b.upper;
    return b;
}

static sc_value filler_value(const track *t, const sc_layer **layer)
{
    sc_value value = t->filler ? *t->filler : (sc_value){0};
    if (!t->filler || !sc_reader_load(t->reader, t->manifest, &value))
        return (sc_value){0};
    *layer = t->manifest;
    return value;
}

/* As in OpenUSD, a block yields to the manifest's default except at its own time and where it is held. */
static bool block_stands(const sc_samples *samples, double time, sc_type type)
{
    uint32_t passed = sc_times_up_to(samples->times, samples->count, time);
    return passed &&
           (samples->times[passed - 1] == time || (passed < samples->count && !sc_type_blends(type)));
}

static sc_value sample_at(const track *t, double time, const sc_layer **layer)
{
    uint32_t clip = active_clip(t, time);
    const sc_samples *samples = own_samples(t, clip);
    if (!samples)
        return filler_value(t, layer);
    *layer = t->set->files[clip]->layer;
    double inner = clip_time(t->timing, time);
    /* A listed time must come back to the very sample it was listed for, whatever the rounding. */
    stretch s = stretch_of(t, samples, sc_times_up_to(t->timing->stage, t->timing->count, time), time, time);
    for (uint32_t i = 0; i < s.count; i++)
        inner = stretch_time(&s, i) == time ? s.times[i] : inner;
    sc_span span = sc_samples_span(t->reader, *layer, samples, inner, SC_TIME_IDENTITY);
    if (!span.before.type && t->filler && !block_stands(samples, inner, (sc_type)t->filler->type))
        return filler_value(t, layer);
    sc_value value = sc_span_value(&span, t->reader->arena);
    sc_value_retime(&value, (sc_time_map){time - inner, 1}, t->reader->arena);
    return value;
}

sc_span sc_clips_span(const sc_reader *reader, const sc_source *source, const sc_layer **layer)
{
    track t = track_of(reader, source);
    bracket b = bracket_at(&t, fmin(fmax(reader->time, -DBL_MAX), DBL_MAX));
    sc_span span = {.before = sample_at(&t, b.lower, layer)};
    if (span.before.type && b.lower < b.time && !isinf(b.upper) &&
        sc_type_blends((sc_type)span.before.type)) {
        const sc_layer *later = NULL;
        span.after = sample_at(&t, b.upper, &later);
        span.share = (b.time - b.lower) / (b.upper - b.lower);
    }
    return span;
}

/* Counts a clip's sample times, repeats included, and lists them in `out` unless that is NULL. Without `out`
 * the count may be a little high. */
static uint64_t list_clip(const track *t, uint32_t clip, double *out)
{
    const sc_clip_timing *timing = t->timing;
    const sc_samples *samples = own_samples(t, clip);
    double from = clip ? t->set->starts[clip] : -INFINITY;
    double to = clip + 1 < t->set->count ? t->set->starts[clip + 1] : INFINITY;
    uint64_t count = 1;
    if (out)
        out[0] = t->set->starts[clip];
    uint32_t last = sc_times_up_to(timing->stage, timing->count, to);
    for (uint32_t passed = sc_times_up_to(timing->stage, timing->count, from); passed <= last; passed++) {
        stretch s = stretch_of(t, samples, passed, from, to);
        uint32_t entries = passed < timing->count;
        if (!out)
            count += (uint64_t)s.count + entries;
        for (uint32_t i = 0; out && i < s.count + entries; i++) {
            double time = i < s.count ? stretch_time(&s, i) : listed_time(timing, passed);
            if (is_active(t, clip, time))
                out[count++] = time;
        }
    }
    return count;
}

size_t sc_clips_times(const sc_reader *reader, const sc_source *source, const double **times)
{
    scrim_context *context = reader->stage->context;
    unsigned mark = sc_mark(context);
    track t = track_of(reader, source);
    uint64_t most = 1;
    for (uint32_t clip = 0; clip < t.set->count; clip++)
        most += is_gap(&t, clip) ? 0 : list_clip(&t, clip, NULL);
    if (most > context->limits[SCRIM_LIMIT_CLIP_FRAMES] * REPEATS) {
        scrim_error error;
        sc_fail_limit(context, &error, SCRIM_LIMIT_CLIP_FRAMES, "value clips give it too many samples");
        sc_source_fault(reader, source, error.message);
        return 0;
    }
    double *all = most <= UINT32_MAX ? SC_ARRAY(reader->arena, double, (size_t)most) : sc_refuse(context);
    if (!all || sc_stopped(context, mark)) /* a clip that could not be read just now might be readable next */
        return 0;
    size_t count = 0;
    for (uint32_t clip = 0; clip < t.set->count; clip++)
        count += is_gap(&t, clip) ? 0 : (size_t)list_clip(&t, clip, all + count);
    if (!count)
        all[count++] = t.set->starts[0];
    *times = all;
    return sc_times_settle(all, count);
}
