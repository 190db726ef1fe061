/* scrim info: what a stage holds and needs. */
#include "base/number.h"
#include "commands.h"
#include "stage/resolve.h"

enum { MOST_VARIANT_SETS = 40 };

typedef struct tally {
    sc_token name; /* first, for sorting */
    uint64_t count;
} tally;

/* Tallies in order of first appearance. */
typedef struct tallies {
    SC_VEC(tally) items;
    sc_map places;
} tallies;

/* One walk of the stage. A prototype's prims are visited once, through the instance they were composed for.
 */
typedef struct survey {
    sc_reader reader;
    uint64_t prims, instances, variant_sets;
    tallies types, assets, missing;
    sc_text variants;
} survey;

static void count(scrim_context *context, tallies *list, sc_token name)
{
    sc_map_value *place = sc_map_insert(context, &list->places, name);
    if (place && !place->number && SC_PUSH(context, &list->items, (tally){name, 0}))
        place->number = list->items.count;
    if (place && place->number)
        list->items.data[place->number - 1].count++;
}

static void release_tallies(scrim_context *context, tallies *list)
{
    SC_VEC_FREE(context, &list->items);
    sc_map_release(context, &list->places);
}

static void add_token(sc_text *out, const char *before, sc_token token)
{
    sc_text_add(out, sc_str_from(before));
    app_add_printable(out, sc_token_text(out->context, token));
}

static void survey_variants(survey *s, sc_prim_at at)
{
    const sc_variant_set *sets;
    size_t set_count = sc_prim_variant_sets(&s->reader, at.prim, &sets);
    for (size_t i = 0; i < set_count; i++) {
        if (++s->variant_sets > MOST_VARIANT_SETS)
            continue;
        sc_text_add(&s->variants, SC_STR("  "));
        app_add_printable(&s->variants, sc_path_text(s->variants.context, at.path));
        add_token(&s->variants, ":", sets[i].name);
        add_token(&s->variants, "=", sets[i].selection);
        for (uint32_t k = 0; k < sets[i].choices.count; k++)
            add_token(&s->variants, k ? ", " : "  of ", (sc_token)sets[i].choices.items[k].key);
        sc_text_add_char(&s->variants, '\n');
    }
}

static void visit_asset(const sc_reader *reader, const sc_prim *prim, sc_token name,
                        void (*visit)(void *user, sc_token name, bool found), void *user)
{
    const sc_stage *stage = reader->stage;
    sc_source source = sc_attribute_source(reader, prim, name);
    sc_value value;
    if (!sc_source_value(reader, &source, &value) || value.type != SC_TYPE_ASSET)
        return;
    for (uint32_t i = 0; i < value.count; i++) {
        sc_str path = sc_source_asset_path(reader, &source, ((const sc_str *)value.data)[i]);
        sc_token file = path.size ? sc_assets_resolve(stage->assets, source.layer->location, path, NULL) : 0;
        if (path.size)
            visit(user, file ? file : sc_token_from(stage->context, path), file != 0);
    }
}

void app_visit_assets(const sc_reader *reader, const sc_prim *prim,
                      void (*visit)(void *user, sc_token name, bool found), void *user)
{
    for (uint32_t i = 0; i < prim->index.count; i++) {
        sc_spec_list properties = sc_spec_members(prim->index.opinions[i].spec, SC_PROPERTIES);
        for (uint32_t k = 0; k < properties.count; k++) {
            const sc_spec *spec = properties.items[k];
            if (sc_str_starts(sc_value_str(reader->stage->context, sc_spec_field(spec, SC_T_typeName)),
                              SC_STR("asset")))
                visit_asset(reader, prim, spec->name, visit, user);
        }
    }
}

static void survey_asset(void *user, sc_token name, bool found)
{
    survey *s = user;
    count(s->reader.stage->context, found ? &s->assets : &s->missing, name);
}

sc_prim_at app_next_distinct_prim(const sc_stage *stage, sc_prim_at at)
{
    return sc_stage_next(stage, at, !at.prim->prototype || at.prim->prototype->index.path == at.path);
}

static void survey_stage(survey *s)
{
    const sc_stage *stage = s->reader.stage;
    sc_prim_at at = {stage->root, SC_PATH_ROOT};
    while ((at = app_next_distinct_prim(stage, at)).prim) {
        s->prims++;
        s->instances += at.prim->prototype != NULL;
        if (at.prim->type)
            count(stage->context, &s->types, at.prim->type);
        survey_variants(s, at);
        app_visit_assets(&s->reader, at.prim, survey_asset, s);
        sc_arena_reset(s->reader.arena);
    }
    for (size_t i = 0; i < stage->layers.needs.missing.count; i++)
        count(stage->context, &s->missing, stage->layers.needs.missing.data[i]);
}

static void add_number(sc_text *out, const char *before, double number)
{
    sc_text_add(out, sc_str_from(before));
    sc_text_add_double(out, number);
}

static void add_settings(sc_text *out, const sc_stage *stage)
{
    sc_token up = sc_value_token(stage->context, sc_stage_metadata(stage, SC_T_upAxis));
    sc_token main = sc_value_token(stage->context, sc_stage_metadata(stage, SC_T_defaultPrim));
    add_token(out, up ? "  up axis " : "  up axis Y", up);
    add_number(out, ", metres per unit ",
               sc_value_number(sc_stage_metadata(stage, SC_T_metersPerUnit), 0.01));
    if (main)
        add_token(out, ", default prim ", main);
    const sc_value *start = sc_stage_metadata(stage, SC_T_startTimeCode),
                   *end = sc_stage_metadata(stage, SC_T_endTimeCode);
    if (start || end) {
        add_number(out, "\n  time codes ", sc_value_number(start, 0));
        add_number(out, " to ", sc_value_number(end, 0));
        add_number(out, ", at ", sc_stage_time_codes_per_second(stage));
        sc_text_add(out, SC_STR(" a second"));
    }
    sc_text_add_char(out, '\n');
}

static int most_first(const void *a, const void *b, void *user)
{
    (void)user;
    uint64_t x = ((const tally *)a)->count, y = ((const tally *)b)->count;
    return (x < y) - (x > y);
}

static void add_prims(sc_text *out, survey *s)
{
    sc_text_add(out, SC_STR("Prims\n  "));
    app_add_count(out, s->prims, "prim", "prims");
    if (s->instances) {
        sc_text_add(out, SC_STR(", with "));
        app_add_count(out, s->instances, "instance of ", "instances of ");
        app_add_count(out, s->reader.stage->composed.prototypes.count, "prototype", "prototypes");
    }
    sc_sort(s->types.items.data, s->types.items.count, sizeof(tally), most_first, NULL);
    for (size_t i = 0; i < s->types.items.count; i++) {
        sc_text_add(out, i % 6 ? SC_STR(", ") : SC_STR("\n  "));
        app_add_count(out, s->types.items.data[i].count, "", "");
        add_token(out, "", s->types.items.data[i].name);
    }
    sc_text_add_char(out, '\n');
}

static void add_files(sc_text *out, const char *heading, tallies *files)
{
    sc_sort(files->items.data, files->items.count, sizeof(tally), sc_token_byte_order, out->context);
    for (size_t i = 0; i < files->items.count; i++) {
        sc_text_add(out, sc_str_from(i ? "" : heading));
        add_token(out, "  ", files->items.data[i].name);
        sc_text_add_char(out, '\n');
    }
}

static void add_report(app_run *run, survey *s, const scrim_extract_statistics *drawn)
{
    sc_text *out = &run->out;
    app_add_printable(out, run->options.file);
    sc_text_add_char(out, '\n');
    add_settings(out, run->stage);
    add_prims(out, s);
    sc_text_add(out, SC_STR("Drawn\n"));
    app_add_statistics(out, drawn);
    if (s->variant_sets)
        sc_text_format(out, "Variants\n%s", sc_text_str(&s->variants).data);
    if (s->variant_sets > MOST_VARIANT_SETS) {
        sc_text_add(out, SC_STR("  and "));
        app_add_count(out, s->variant_sets - MOST_VARIANT_SETS, "more", "more");
        sc_text_add(out, SC_STR("; `scrim tree` shows them all\n"));
    }
    for (size_t i = 0; i < run->stage->layers.needs.used.count; i++) {
        add_token(out, i ? "  " : "Layers\n  ", run->stage->layers.needs.used.data[i]->identifier);
        sc_text_add_char(out, '\n');
    }
    add_files(out, "Assets\n", &s->assets);
    add_files(out, "Missing\n", &s->missing);
}

scrim_status app_info(app_run *run)
{
    SC_TRY(app_open_stage(run));
    scrim_extraction *extraction = NULL;
    scrim_status status = app_extract_stage(run, sc_discarding_writer(), &extraction);
    if (status == SCRIM_OK) {
        sc_arena arena = SC_ARENA(run->context);
        survey s = {.reader = {run->stage, run->options.extract.time ? run->options.time : SC_TIME_EARLIEST,
                               &arena, NULL}};
        sc_text_init(&s.variants, run->context);
        survey_stage(&s);
        add_report(run, &s, scrim_extraction_statistics(extraction));
        release_tallies(run->context, &s.types);
        release_tallies(run->context, &s.assets);
        release_tallies(run->context, &s.missing);
        sc_text_release(&s.variants);
        sc_arena_release(&arena);
    }
    scrim_extraction_release(extraction);
    return status;
}
