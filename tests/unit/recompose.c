/* What each kind of change costs a live stage, and exactly what its notice says. */
#include <stdio.h>
#include <stdlib.h>

#include "layer/list_op.h"
#include "stage/preload.h"
#include "support/files.h"
#include "support/live.h"
#include "support/values.h"

static const scrim_file town[] = {
    USDA("town.usda", "def \"Town\" {\n"
                      " def \"House\" (references = @house.usda@) {\n double height = 1\n }\n"
                      " def \"Shed\" (references = @house.usda@) {}\n"
                      " def \"Row1\" (references = @house.usda@\n instanceable = true) {}\n"
                      " def \"Row2\" (references = @house.usda@\n instanceable = true) {}\n"
                      "}\n"),
    USDA("house.usda",
         "(defaultPrim = \"House\")\n"
         "class \"_House\" {}\n"
         "def \"House\" (inherits = </_House>\n variantSets = \"roof\"\n variants = {string roof = "
         "\"flat\"}) {\n"
         " def \"Door\" {\n double height = 2\n }\n"
         " variantSet \"roof\" = {\n \"flat\" {\n def \"Deck\" {}\n }\n"
         "  \"steep\" (references = @absent.usda@\n clips = {dictionary default = {asset[] assetPaths = "
         "[@part.usda@]\n"
         "   double2[] active = [(0, 0)]\n string primPath = \"/Part\"}}) {\n def \"Attic\" {}\n }\n }\n"
         "}\n"),
    USDA("barn.usda",
         "(defaultPrim = \"Barn\"\n subLayers = [@loft.usda@])\ndef \"Barn\" (payload = @part.usda@) {}\n"),
    USDA("loft.usda", "over \"Barn\" (instanceable = true) {}\n"),
    USDA("part.usda", "(defaultPrim = \"Part\")\ndef \"Part\" {\n def \"Beam\" {}\n}\n")};

typedef struct fixture {
    scrim_context *context;
    sc_assets *assets;
    sc_layer *root, *runtime;
    sc_stage *stage;
    sc_changes changes;
    sc_notice notice;
} fixture;

/* With no `files`, it reads the disk. Close it whatever the outcome. */
static scrim_status try_open(fixture *f, scrim_context *context, const scrim_file *files, size_t count)
{
    *f = (fixture){context, .changes = SC_CHANGES(context)};
    sc_token root;
    SC_TRY(sc_assets_create(context, &SCRIM_ASSET_OPTIONS(.files = files, .file_count = count), "town.usda",
                            &f->assets, &root, NULL));
    SC_TRY(sc_layer_open(context, f->assets, root, &f->root, NULL));
    if (!(f->runtime = sc_layer_create(context, SC_T_default)))
        return SCRIM_ERROR_MEMORY;
    f->runtime->location = root;
    return sc_stage_open_live(
        &(sc_live_options){.assets = f->assets, .root = f->root, .overlays = {f->runtime}}, &f->stage, NULL);
}

static void open_town(fixture *f, scrim_context *context)
{
    assert_int_equal(try_open(f, context, town, SC_COUNT(town)), SCRIM_OK);
}

static void close_fixture(fixture *f)
{
    sc_stage_release(f->stage);
    sc_changes_release(&f->changes);
    sc_notice_release(f->context, &f->notice);
    sc_layer_release(f->root);
    sc_layer_release(f->runtime);
    sc_assets_release(f->assets);
}

static sc_token token(const fixture *f, const char *text)
{
    return sc_token_from(f->context, sc_str_from(text));
}

static sc_path path(const fixture *f, const char *text)
{
    return sc_path_parse(f->context, sc_str_from(text));
}

static const sc_prim *prim(const fixture *f, const char *at)
{
    return sc_stage_find(f->stage, path(f, at)).prim;
}

static sc_layer *loaded(const fixture *f, const char *file)
{
    sc_token identifier = sc_assets_resolve(f->assets, f->root->location, sc_str_from(file), NULL);
    const sc_map_value *entry = sc_map_find(&f->stage->layers.entries, identifier);
    return entry ? ((const sc_layer_entry *)entry->pointer)->layer : NULL;
}

static void set(fixture *f, sc_layer *layer, const char *at, sc_token field, sc_value value)
{
    sc_change_field(&f->changes, layer, sc_change_over(&f->changes, layer, path(f, at)), field, &value);
}

static void set_height(fixture *f, sc_layer *layer, const char *at, double height)
{
    sc_spec *owner = sc_change_over(&f->changes, layer, path(f, at));
    sc_spec *spec = sc_spec_find(layer, owner, SC_PROPERTIES, SC_T_height);
    sc_value value = sc_value_of(SC_TYPE_VEC2D, (double[]){height, 0});
    spec = spec ? spec : sc_change_add(&f->changes, layer, owner, SC_SPEC_ATTRIBUTE, SC_T_height);
    sc_change_field(&f->changes, layer, spec, SC_T_default, &value);
}

static void choose_roof(fixture *f, const char *at, const char *roof)
{
    sc_variant_selection selection = {token(f, "roof"), token(f, roof)};
    set(f, f->runtime, at, SC_T_variantSelection,
        sc_value_pointing(SC_TYPE_VARIANT_SELECTIONS, &selection, 1));
}

static void spawn(fixture *f, sc_layer *layer, const char *at, const char *file)
{
    sc_reference reference = {token(f, file), 0, SC_TIME_IDENTITY, {0}};
    sc_list_op op = {.counts[SC_LIST_PREPENDED] = 1, .items[SC_LIST_PREPENDED] = &reference};
    set(f, layer, at, SC_T_specifier, sc_value_u32(SC_TYPE_SPECIFIER, SC_SPECIFIER_DEF));
    set(f, layer, at, SC_T_references, sc_value_pointing(SC_TYPE_REFERENCE_LIST_OP, &op, 1));
}

static void remove_prim(fixture *f, sc_layer *layer, const char *at)
{
    sc_change_remove(&f->changes, layer, sc_layer_find(layer, path(f, at)));
}

static void update(fixture *f)
{
    sc_notice_clear(&f->notice);
    assert_int_equal(sc_stage_update(f->stage, &f->changes, 0, &f->notice, NULL), SCRIM_OK);
    sc_changes_clear(&f->changes);
}

/* "/Resynced /Info. /Info.property", or "*" for everything. It checks the stage too. */
static const char *notice(fixture *f)
{
    const char *fault = test_differs_from_fresh(f->stage);
    if (fault)
        fail_msg("%s", fault);
    sc_notice_settle(f->context, &f->notice);
    sc_text text;
    sc_text_init(&text, f->context);
    for (size_t i = 0; i < f->notice.resynced.count; i++)
        sc_text_format(&text, " %s", sc_path_text(f->context, f->notice.resynced.data[i]));
    for (const sc_info_change *info = f->notice.info.data;
         info && info < f->notice.info.data + f->notice.info.count; info++)
        sc_text_format(&text, " %s.%s", sc_path_text(f->context, info->prim),
                       sc_token_text(f->context, info->property));
    const char *all = sc_token_text(f->context, sc_text_finish_token(&text));
    return f->notice.everything ? "*" : all + (*all == ' ');
}

#define assert_update(f, wanted)           \
    do {                                   \
        update(f);                         \
        const char *got_ = notice(f);      \
        assert_string_equal(got_, wanted); \
    } while (0)

static void a_value_composes_nothing_even_through_new_overs(void **state)
{
    fixture f;
    open_town(&f, *state);
    set_height(&f, f.root, "/Town/House", 3);
    assert_update(&f, "/Town/House.height");
    set_height(&f, f.runtime, "/Town/House/Door", 4);
    assert_update(&f, "/Town/House/Door.height");
    assert_int_equal(f.stage->composed.composer.work, 0);
    assert_value(f.stage, "/Town/House/Door.height", 0, "4 0");
    set(&f, f.runtime, "/Town", SC_T_kind, sc_value_u32(SC_TYPE_TOKEN, SC_T_kind));
    assert_update(&f, "/Town.");
    close_fixture(&f);
}

static void a_variant_switch_resyncs_its_prim_and_its_diagnostics(void **state)
{
    fixture f;
    open_town(&f, *state);
    choose_roof(&f, "/Town/Shed", "steep");
    assert_update(&f, "/Town/Shed");
    assert_true(prim(&f, "/Town/Shed/Attic") && !prim(&f, "/Town/Shed/Deck"));
    assert_string_equal(scrim_stage_diagnostic(f.stage, 0)->code, "missing-asset");
    assert_int_equal(scrim_stage_diagnostic(f.stage, 0)->line, 14);
    assert_string_equal(scrim_stage_missing_layer(f.stage, 0), "absent.usda");
    choose_roof(&f, "/Town/Shed", "flat");
    assert_update(&f, "/Town/Shed");
    assert_null(scrim_stage_diagnostic(f.stage, 0));
    assert_null(scrim_stage_missing_layer(f.stage, 0));
    close_fixture(&f);
}

static void a_change_to_an_asset_is_seen_through_every_instance(void **state)
{
    fixture f;
    open_town(&f, *state);
    sc_layer *house = loaded(&f, "house.usda");
    set_height(&f, house, "/House/Door", 5);
    assert_update(
        &f, "/Town/House/Door.height /Town/Row1/Door.height /Town/Row2/Door.height /Town/Shed/Door.height");
    set_height(&f, house, "/House{roof=steep}Attic", 5);
    assert_update(&f, "");
    spawn(&f, house, "/House{roof=flat}Deck/Hut", "barn.usda");
    assert_update(&f, "/Town/House/Deck/Hut /Town/Row1/Deck/Hut /Town/Row2/Deck/Hut /Town/Shed/Deck/Hut");
    set_height(&f, loaded(&f, "part.usda"), "/Part/Beam", 6);
    assert_update(&f, "/Town/House/Deck/Hut/Beam.height /Town/Row1/Deck/Hut/Beam.height "
                      "/Town/Row2/Deck/Hut/Beam.height /Town/Shed/Deck/Hut/Beam.height");
    close_fixture(&f);
}

static void a_prototype_outlives_its_source_and_goes_with_its_last_instance(void **state)
{
    fixture f;
    open_town(&f, *state);
    remove_prim(&f, f.root, "/Town/Row1");
    assert_update(&f, "/Town/Row1");
    assert_value(f.stage, "/Town/Row2/Door.height", 0, "2");
    remove_prim(&f, f.root, "/Town/Row2");
    assert_update(&f, "/Town/Row2");
    assert_int_equal(f.stage->composed.prototypes.count, 0);
    close_fixture(&f);
}

static void new_sublayers_resync_only_the_users_of_their_stack(void **state)
{
    fixture f;
    open_town(&f, *state);
    spawn(&f, f.runtime, "/Town/Barn", "barn.usda");
    assert_update(&f, "/Town/Barn");
    assert_non_null(prim(&f, "/Town/Barn")->prototype);
    sc_layer *barn = loaded(&f, "barn.usda");
    sc_change_field(&f.changes, barn, &barn->root, SC_T_subLayers, NULL);
    assert_update(&f, "/Town/Barn");
    assert_null(prim(&f, "/Town/Barn")->prototype);
    set(&f, f.root, "/", SC_T_subLayers, sc_value_pointing(SC_TYPE_STRING_VECTOR, &SC_STR("part.usda"), 1));
    assert_update(&f, "*");
    close_fixture(&f);
}

/* Listing the siblings again would take scratch memory in proportion to their number. */
static void a_new_child_does_not_list_its_siblings(void **state)
{
    fixture f;
    open_town(&f, *state);
    for (int i = 0; i < 20000; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "/Town/Lot%d", i);
        sc_change_over(&f.changes, i % 2 ? f.root : f.runtime, path(&f, name));
    }
    update(&f);
    assert_int_equal(sc_stage_compose(f.stage, SC_PATH_ROOT, NULL), SCRIM_OK);
    spawn(&f, f.root, "/Town/Middle", "house.usda");
    spawn(&f, f.runtime, "/Town/Last", "house.usda");
    remove_prim(&f, f.root, "/Town/Lot1");
    assert_update(&f, "/Town/Last /Town/Lot1 /Town/Middle");
    assert_true(f.stage->composed.composer.names.capacity < 100);
    assert_ptr_equal(prim(&f, "/Town/Middle")->next_sibling, prim(&f, "/Town/Lot0"));
    close_fixture(&f);
}

static void an_update_past_a_limit_can_be_rolled_back(void **state)
{
    fixture f;
    open_town(&f, *state);
    scrim_context_set_limit(f.context, SCRIM_LIMIT_PRIMS, f.stage->composed.prim_count + 1);
    spawn(&f, f.runtime, "/Town/Extra", "house.usda");
    scrim_error error;
    assert_int_equal(sc_stage_update(f.stage, &f.changes, 0, &f.notice, &error), SCRIM_ERROR_LIMIT);
    assert_contains(error.message, "too many prims");
    assert_null(prim(&f, "/Town"));
    sc_changes_roll_back(&f.changes);
    assert_update(&f, "*");
    assert_non_null(prim(&f, "/Town/House/Door"));
    close_fixture(&f);
}

static void preloading_reads_what_an_arc_needs_round_by_round(void **state)
{
    fixture f;
    open_town(&f, *state);
    sc_preload preload = sc_preload_begin(f.stage);
    sc_preload_add(&preload, f.runtime, token(&f, "house.usda"));
    sc_preload_add(&preload, f.runtime, token(&f, "absent.usda"));
    sc_preload_add(&preload, f.runtime, token(&f, "barn.usda"));
    for (size_t wanted = 1; wanted <= 2; wanted++) {
        assert_int_equal(sc_preload_next(&preload), wanted);
        assert_int_equal(sc_preload_read(&preload, NULL), SCRIM_OK);
    }
    assert_int_equal(sc_preload_next(&preload), 0);
    sc_preload_release(&preload);
    size_t known = f.stage->layers.all.count;
    assert_true(loaded(&f, "barn.usda") && loaded(&f, "loft.usda") && loaded(&f, "part.usda"));
    spawn(&f, f.runtime, "/Town/Barn", "barn.usda");
    assert_update(&f, "/Town/Barn");
    assert_int_equal(f.stage->layers.all.count, known);
    close_fixture(&f);
}

static const char *refresh(fixture *f, const char *file)
{
    sc_notice_clear(&f->notice);
    assert_int_equal(
        sc_stage_refresh(f->stage, sc_assets_absolute(f->assets, token(f, file)), &f->notice, NULL),
        SCRIM_OK);
    return notice(f);
}

static void files_that_change_appear_and_go_are_read_again(void **state)
{
    test_save("town.usda", "#usda 1.0\ndef \"A\" (references = @./a.usda@</P>) {}\ndef \"B\" (references = "
                           "@./b.usda@</P>) {}\n");
    test_save("a.usda", "#usda 1.0\ndef \"P\" {}\n");
    fixture f;
    assert_int_equal(try_open(&f, *state, NULL, 0), SCRIM_OK);
    const char *const texts[] = {"#usda 1.0\ndef \"P\" {\ndef \"Q\" {}\n}\n", "#usda 1.0\ndef {"};
    test_save("a.usda", texts[0]);
    assert_true(strcmp(refresh(&f, "a.usda"), "/A") == 0 && prim(&f, "/A/Q"));
    assert_true(strcmp(refresh(&f, "other.usda"), "") == 0);
    test_save("b.usda", texts[0]);
    assert_true(strcmp(refresh(&f, "b.usda"), "*") == 0 && prim(&f, "/B/Q"));
    assert_null(scrim_stage_diagnostic(f.stage, 0));
    test_save("b.usda", texts[1]);
    assert_true(strcmp(refresh(&f, "b.usda"), "/B") == 0 && !prim(&f, "/B/Q"));
    assert_string_equal(scrim_stage_diagnostic(f.stage, 0)->code, "bad-layer");
    test_save("b.usda", texts[0]);
    assert_true(strcmp(refresh(&f, "b.usda"), "*") == 0 && prim(&f, "/B/Q"));
    assert_int_equal(remove("a.usda"), 0);
    assert_true(strcmp(refresh(&f, "a.usda"), "/A") == 0 && !prim(&f, "/A/Q"));
    close_fixture(&f);
}

enum { KINDS_OF_EDIT = 10 };

static void make_edit(fixture *f, uint64_t number)
{
    sc_value value = sc_value_of(SC_TYPE_VEC2D, (double[]){(double)number, 1});
    sc_spec *height = sc_layer_find(f->root, path(f, "/Town/House.height"));
    uint64_t kind = number % KINDS_OF_EDIT, round = number / KINDS_OF_EDIT;
    if (kind == 0)
        set_height(f, f->runtime, "/Town/Shed/Door", (double)number);
    else if (kind == 1 || kind == 2)
        sc_change_sample(&f->changes, f->root, height, (double)(round + (kind == 1 ? 3 : 0)),
                         kind == 1 ? &value : NULL);
    else if (kind == 3 || kind == 4)
        choose_roof(f, kind == 3 ? "/Town/Shed" : "/Town/Row1", round % 2 ? "flat" : "steep");
    else if (kind == 5 || kind == 6)
        spawn(f, f->root, kind == 5 ? "/Town/New" : "/Town/Barn", kind == 5 ? "house.usda" : "barn.usda");
    else if (kind == 7 || kind == 8)
        remove_prim(f, f->root, kind == 7 ? "/Town/New" : "/Town/Barn");
    else
        remove_prim(f, f->runtime, "/Town/Shed/Door");
}

/* SCRIM_EDITS sets how many. */
static void memory_stays_flat_over_many_edits(void **state)
{
    const char *setting = getenv("SCRIM_EDITS");
    uint64_t count = setting ? strtoull(setting, NULL, 10) : 40000, settled = UINT64_C(20) * KINDS_OF_EDIT;
    fixture f;
    open_town(&f, *state);
    size_t early_peak = 0, peak = 0;
    for (uint64_t number = 0; number < count; number++) {
        make_edit(&f, number);
        update(&f);
        peak = SC_MAX(peak, f.context->live_bytes);
        early_peak = number < settled ? peak : early_peak;
    }
    print_message("at most %zu bytes in the first %d edits, and %zu in all %d\n", early_peak, (int)settled,
                  peak, (int)count);
    assert_int_equal(peak, early_peak);
    notice(&f);
    close_fixture(&f);
}

/* Only one allocation is refused, so the update that follows the rollback must succeed. */
static scrim_status edit_and_recover(scrim_context *context, const void *unused)
{
    (void)unused;
    fixture f;
    scrim_status status = sc_check(context, 0, try_open(&f, context, town, SC_COUNT(town)), NULL);
    for (uint64_t number = 0; status == SCRIM_OK && number < KINDS_OF_EDIT; number++) {
        size_t prims = f.stage->composed.prim_count;
        make_edit(&f, number);
        status = sc_check(context, 0, sc_stage_update(f.stage, &f.changes, 0, &f.notice, NULL), NULL);
        if (status != SCRIM_OK) {
            sc_changes_roll_back(&f.changes);
            update(&f);
            notice(&f);
            assert_int_equal(f.stage->composed.prim_count, prims);
        }
        sc_changes_clear(&f.changes);
    }
    close_fixture(&f);
    return status;
}

static void updates_recover_from_every_refused_allocation(void **state)
{
    (void)state;
    test_every_allocation(edit_and_recover, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CONTEXT_TEST(a_value_composes_nothing_even_through_new_overs),
        CONTEXT_TEST(a_variant_switch_resyncs_its_prim_and_its_diagnostics),
        CONTEXT_TEST(a_change_to_an_asset_is_seen_through_every_instance),
        CONTEXT_TEST(a_prototype_outlives_its_source_and_goes_with_its_last_instance),
        CONTEXT_TEST(new_sublayers_resync_only_the_users_of_their_stack),
        CONTEXT_TEST(a_new_child_does_not_list_its_siblings),
        CONTEXT_TEST(an_update_past_a_limit_can_be_rolled_back),
        CONTEXT_TEST(preloading_reads_what_an_arc_needs_round_by_round),
        FOLDER_TEST(files_that_change_appear_and_go_are_read_again),
        CONTEXT_TEST(memory_stays_flat_over_many_edits),
        cmocka_unit_test(updates_recover_from_every_refused_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
