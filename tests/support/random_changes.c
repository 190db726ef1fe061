#include "support/random_changes.h"

#include "layer/list_op.h"
#include "layer/members.h"
#include "support/test.h"
#include "support/text_layer.h"

static const char *const files[TEST_LAYERS] = {"view.usda", "runtime.usda", "root.usda", "sub.usda",
                                               "set.usda",  "prop.usda",    "part.usda", "clip.usda"};

/* One change in the making. */
typedef struct edit {
    test_project *project;
    sc_changes *changes;
    int file;
    sc_layer *layer;
} edit;

uint32_t test_project_below(test_project *project, uint32_t limit)
{
    return (uint32_t)(test_random(&project->seed) % limit);
}

static uint32_t below(const edit *e, uint32_t limit)
{
    return test_project_below(e->project, limit);
}

static sc_token token(const edit *e, const char *text)
{
    return sc_token_from(e->project->context, sc_str_from(text));
}

/* One letter of `letters`. */
static sc_token letter(const edit *e, const char *letters)
{
    return sc_token_from(e->project->context, (sc_str){letters + below(e, (uint32_t)strlen(letters)), 1});
}

static sc_path any_path(const edit *e, uint32_t least, uint32_t most)
{
    sc_path path = SC_PATH_ROOT;
    for (uint32_t depth = least + below(e, most - least + 1); depth--;)
        path = sc_path_child(e->project->context, path, letter(e, "ABCD"));
    return path;
}

/* A prim or variant, or the root of an empty layer. */
static sc_spec *some_spec(const edit *e)
{
    sc_spec *spec = &e->layer->root;
    do {
        sc_spec_list sets = sc_spec_members(spec, SC_VARIANT_SETS);
        const sc_spec *owner = sets.count && below(e, 2) ? sets.items[below(e, sets.count)] : spec;
        sc_spec_list children = sc_spec_members(owner, SC_CHILDREN);
        if (!children.count)
            break;
        spec = children.items[below(e, children.count)];
    } while (below(e, 2));
    return spec;
}

/* Mostly one that is there, or else a new over. */
static sc_spec *some_prim(const edit *e)
{
    sc_spec *spec = some_spec(e);
    return spec->parent && below(e, 4) ? spec : sc_change_over(e->changes, e->layer, any_path(e, 1, 3));
}

static void set(const edit *e, sc_spec *spec, sc_token field, sc_value value)
{
    sc_change_field(e->changes, e->layer, spec, field, &value);
}

static void set_or_clear(const edit *e, sc_spec *spec, sc_token field, sc_value value)
{
    sc_change_field(e->changes, e->layer, spec, field, below(e, 5) ? &value : NULL);
}

static void set_list(const edit *e, sc_spec *spec, sc_token field, sc_type type, const void *items,
                     uint32_t count)
{
    static const sc_list_part parts[] = {SC_LIST_EXPLICIT, SC_LIST_PREPENDED, SC_LIST_PREPENDED,
                                         SC_LIST_APPENDED, SC_LIST_PREPENDED, SC_LIST_DELETED};
    sc_list_part part = parts[below(e, SC_COUNT(parts))];
    sc_list_op op = {.is_explicit = part == SC_LIST_EXPLICIT};
    op.items[part] = items;
    op.counts[part] = count;
    set_or_clear(e, spec, field, sc_value_pointing(type, &op, 1));
}

static sc_spec *member(const edit *e, sc_spec *parent, sc_spec_type type, sc_token name)
{
    sc_spec *found = sc_spec_find(e->layer, parent, sc_member_kind_of((uint8_t)type), name);
    return found ? found : sc_change_add(e->changes, e->layer, parent, type, name);
}

static uint32_t depth_of(const sc_spec *spec)
{
    return spec->parent ? depth_of(spec->parent) + (spec->type == SC_SPEC_PRIM) : 0;
}

static void define(const edit *e)
{
    sc_spec *parent = below(e, 3) ? some_spec(e) : &e->layer->root;
    if (depth_of(parent) > 2)
        return;
    sc_spec *spec = member(e, parent, SC_SPEC_PRIM, letter(e, "ABCD"));
    set(e, spec, SC_T_specifier,
        sc_value_u32(SC_TYPE_SPECIFIER, below(e, 3) ? SC_SPECIFIER_DEF : below(e, 3)));
}

static void add_over(const edit *e)
{
    sc_change_over(e->changes, e->layer, any_path(e, 1, 4));
}

static void remove_spec(const edit *e)
{
    sc_spec *spec = some_spec(e);
    sc_spec_list others = sc_spec_members(spec, below(e, 2) ? SC_PROPERTIES : SC_VARIANT_SETS);
    if (others.count && below(e, 2))
        spec = others.items[below(e, others.count)];
    if (spec->parent)
        sc_change_remove(e->changes, e->layer, spec);
}

static void move_spec(const edit *e)
{
    sc_spec *spec = some_spec(e),
            *parent = spec->type != SC_SPEC_PRIM || below(e, 2) ? spec->parent : some_spec(e);
    sc_token name = letter(e, spec->type == SC_SPEC_PRIM ? "ABCD" : "xy");
    const sc_spec *above = parent, *holder = sc_spec_find(e->layer, parent, SC_CHILDREN, name);
    while (above && above != spec)
        above = above->parent;
    if (parent && !above && (!holder || holder == spec) && depth_of(parent) < 3)
        sc_change_move(e->changes, e->layer, spec, parent, name, below(e, 2) ? SC_NONE : below(e, 3));
}

static sc_spec *some_attribute(const edit *e)
{
    sc_spec *spec = member(e, some_prim(e), SC_SPEC_ATTRIBUTE, letter(e, "pq"));
    if (spec && !spec->field_count)
        set(e, spec, SC_T_typeName, sc_value_u32(SC_TYPE_TOKEN, token(e, "double3")));
    return spec;
}

static void set_default(const edit *e)
{
    double xyz[] = {below(e, 100) + 0.1, 1, 2};
    set_or_clear(e, some_attribute(e), SC_T_default, sc_value_of(SC_TYPE_VEC3D, xyz));
}

static void set_samples(const edit *e)
{
    sc_spec *attribute = some_attribute(e);
    for (uint32_t i = below(e, 4) + 1; i--;) {
        double xyz[] = {below(e, 100) + 0.1, 3, 4}, time = below(e, 4);
        sc_value value = sc_value_of(SC_TYPE_VEC3D, xyz);
        sc_change_sample(e->changes, e->layer, attribute, time, below(e, 3) ? &value : NULL);
    }
}

static void describe(const edit *e)
{
    sc_spec *spec = some_prim(e);
    sc_token schema = token(e, "MaterialBindingAPI");
    uint8_t active = below(e, 2) != 0;
    uint32_t choice = below(e, 4);
    if (choice == 0)
        set_or_clear(e, spec, SC_T_typeName,
                     sc_value_u32(SC_TYPE_TOKEN, token(e, below(e, 2) ? "Xform" : "Cube")));
    else if (choice == 1)
        set_or_clear(e, spec, SC_T_kind, sc_value_u32(SC_TYPE_TOKEN, letter(e, "klm")));
    else if (choice == 2)
        set_or_clear(e, spec, SC_T_active, sc_value_of(SC_TYPE_BOOL, &active));
    else
        set_list(e, spec, SC_T_apiSchemas, SC_TYPE_TOKEN_LIST_OP, &schema, 1);
}

/* A later file, or one that is missing. */
static const char *later_file(const edit *e)
{
    uint32_t first = (uint32_t)SC_MAX(e->file + 1, TEST_SET),
             file = first + below(e, TEST_LAYERS + 1 - first);
    return file < TEST_CLIP ? files[file] : first < TEST_CLIP && below(e, 4) ? files[first] : "absent.usda";
}

static void set_reference(const edit *e, sc_spec *spec, bool internal)
{
    sc_reference items[2];
    for (size_t i = 0; i < SC_COUNT(items); i++) {
        items[i] =
            (sc_reference){.asset = internal ? 0 : token(e, below(e, 12) ? later_file(e) : "`\"${F}.usda\"`"),
                           .time = SC_TIME_IDENTITY};
        items[i].prim = below(e, internal ? 8 : 2) ? any_path(e, 1, 1 + below(e, 2)) : 0;
        items[i].time.offset = !below(e, 8);
    }
    bool payload = !below(e, 4);
    set_list(e, spec, payload ? SC_T_payload : SC_T_references,
             payload ? SC_TYPE_PAYLOAD_LIST_OP : SC_TYPE_REFERENCE_LIST_OP, items, 1 + !below(e, 4));
}

static void refer_to_file(const edit *e)
{
    set_reference(e, some_prim(e), false);
}

static void refer_within(const edit *e)
{
    set_reference(e, some_prim(e), true);
}

static void instance(const edit *e)
{
    sc_spec *spec = some_prim(e);
    uint8_t wanted = below(e, 8) != 0;
    set_or_clear(e, spec, SC_T_instanceable, sc_value_of(SC_TYPE_BOOL, &wanted));
    if (e->file >= TEST_PART || !below(e, 4))
        return;
    sc_reference asset = {token(e, files[SC_MAX(e->file + 1, TEST_SET)]), 0, SC_TIME_IDENTITY, {0}};
    set_list(e, spec, SC_T_references, SC_TYPE_REFERENCE_LIST_OP, &asset, 1);
}

static void inherit(const edit *e)
{
    sc_path class = any_path(e, 1, 2);
    set_list(e, some_prim(e), SC_T_inheritPaths, SC_TYPE_PATH_LIST_OP, &class, 1);
}

static void specialize(const edit *e)
{
    sc_path class = any_path(e, 1, 2);
    set_list(e, some_prim(e), SC_T_specializes, SC_TYPE_PATH_LIST_OP, &class, 1);
}

static void select_variant(const edit *e, sc_spec *spec, sc_token variant_set)
{
    sc_variant_selection selection = {variant_set, letter(e, "xy")};
    set_or_clear(e, spec, SC_T_variantSelection,
                 sc_value_pointing(SC_TYPE_VARIANT_SELECTIONS, &selection, 1));
}

static void vary(const edit *e)
{
    sc_spec *spec = some_prim(e);
    sc_token name = letter(e, "vvw");
    if (below(e, 2)) {
        set_list(e, spec, SC_T_variantSetNames, SC_TYPE_STRING_LIST_OP, &name, 1);
        sc_spec *variants = member(e, spec, SC_SPEC_VARIANT_SET, name);
        sc_spec *variant = member(e, variants, SC_SPEC_VARIANT, letter(e, "xy"));
        set(e, member(e, variant, SC_SPEC_PRIM, letter(e, "ABCD")), SC_T_specifier,
            sc_value_u32(SC_TYPE_SPECIFIER, SC_SPECIFIER_DEF));
    }
    select_variant(e, spec, name);
}

static void reorder(const edit *e)
{
    sc_token order[] = {letter(e, "CD"), letter(e, "AB")};
    set_or_clear(e, below(e, 5) ? some_prim(e) : &e->layer->root, SC_T_primOrder,
                 sc_value_pointing(SC_TYPE_TOKEN_VECTOR, order, 2));
}

static void relocate(const edit *e)
{
    scrim_context *context = e->project->context;
    sc_relocate move = {any_path(e, 2, 3), 0};
    sc_path parent = below(e, 3) ? sc_path_parent(context, move.source) : any_path(e, 1, 2);
    move.target = below(e, 6) ? sc_path_child(context, parent, letter(e, "ABCD")) : 0;
    set_or_clear(e, &e->layer->root, SC_T_layerRelocates, sc_value_pointing(SC_TYPE_RELOCATES, &move, 1));
}

static void change_layer_metadata(const edit *e)
{
    sc_spec *root = &e->layer->root;
    sc_str name = sc_str_from(e->file <= TEST_ROOT && below(e, 4) ? files[TEST_SUBLAYER] : later_file(e));
    sc_str kind = below(e, 2) ? SC_STR("part") : SC_STR("prop");
    sc_field variable = {token(e, "F"), sc_value_of(SC_TYPE_STRING, &kind)};
    double rate = 12 << below(e, 2);
    uint32_t choice = below(e, 6);
    if (choice < 2)
        set_or_clear(e, root, SC_T_subLayers, sc_value_pointing(SC_TYPE_STRING_VECTOR, &name, 1));
    else if (choice < 4)
        set_or_clear(e, root, SC_T_defaultPrim, sc_value_u32(SC_TYPE_TOKEN, letter(e, "AAB")));
    else if (choice < 5)
        set_or_clear(e, root, SC_T_expressionVariables, sc_value_pointing(SC_TYPE_DICTIONARY, &variable, 1));
    else
        set_or_clear(e, root, SC_T_timeCodesPerSecond, sc_value_of(SC_TYPE_DOUBLE, &rate));
}

static void set_clips(const edit *e)
{
    sc_str file = sc_str_from(below(e, 6) ? files[TEST_CLIP] : "no-clip.usda"),
           prim = below(e, 2) ? SC_STR("/A") : SC_STR("/B");
    double active[] = {0, 0};
    sc_field entries[] = {{SC_T_active, sc_value_array(SC_TYPE_VEC2D, active, 1)},
                          {token(e, "assetPaths"), sc_value_array(SC_TYPE_ASSET, &file, 1)},
                          {token(e, "primPath"), sc_value_of(SC_TYPE_STRING, &prim)}};
    sc_field clips = {SC_T_default, sc_value_pointing(SC_TYPE_DICTIONARY, entries, below(e, 8) ? 3 : 2)};
    set_or_clear(e, some_prim(e), SC_T_clips, sc_value_pointing(SC_TYPE_DICTIONARY, &clips, 1));
}

static void free_source(void *source)
{
    test_free(source);
}

/* A copy by way of a file; NULL if no file can hold the layer. */
static sc_layer *reread(const edit *e, const sc_layer *layer)
{
    sc_text text;
    sc_text_init(&text, layer->context);
    sc_layer *copy = sc_layer_create(layer->context, layer->identifier);
    scrim_status status = SCRIM_ERROR_ARGUMENT;
#ifdef SCRIM_USDC_WRITER
    if (copy && below(e, 2) && sc_usdc_write(layer, sc_text_writer(&text), NULL) == SCRIM_OK) {
        copy->source = memcpy(test_malloc(text.size), sc_text_str(&text).data, text.size);
        copy->release_source = free_source;
        status = sc_usdc_read(copy, (scrim_bytes){copy->source, text.size}, NULL);
    }
#endif
    if (copy && !text.size && test_write_text(layer, &text) == SCRIM_OK)
        status = sc_usda_read(copy, sc_text_str(&text), NULL);
    sc_text_release(&text);
    if (status != SCRIM_OK)
        sc_layer_release(copy);
    return status == SCRIM_OK ? copy : NULL;
}

static void replace_content(const edit *e)
{
    int other = e->file + 1 < TEST_LAYERS && !below(e, 4) ? e->file + 1 : e->file;
    sc_change_content(e->changes, e->layer, reread(e, e->project->layers[other]));
}

/* Every project makes the first few kinds, and half of the rest, so that each kind gets to matter. */
enum { USUAL_KINDS = 8 };
static void (*const kinds[])(const edit *) = {define,
                                              define,
                                              add_over,
                                              remove_spec,
                                              move_spec,
                                              set_default,
                                              refer_to_file,
                                              define,
                                              instance,
                                              instance,
                                              set_samples,
                                              describe,
                                              refer_within,
                                              inherit,
                                              specialize,
                                              vary,
                                              vary,
                                              reorder,
                                              relocate,
                                              set_clips,
                                              add_over,
                                              refer_to_file,
                                              change_layer_metadata,
                                              replace_content};

void test_project_change(test_project *project, sc_changes *changes)
{
    uint32_t kind, file = test_project_below(project, TEST_LAYERS + 2);
    do
        kind = test_project_below(project, SC_COUNT(kinds));
    while (!(project->kinds >> kind & 1));
    file = file < TEST_LAYERS ? file : TEST_ROOT;
    kinds[kind](&(edit){project, changes, (int)file, project->layers[file]});
}

static sc_layer *supply(void *user, sc_token identifier)
{
    const test_project *project = user;
    for (int i = 0; i < TEST_LAYERS; i++)
        if (project->layers[i]->identifier == identifier)
            return project->layers[i];
    return NULL;
}

void test_project_create(test_project *project, scrim_context *context, uint64_t seed)
{
    *project = (test_project){.context = context, .seed = seed << 32};
    project->kinds = (uint32_t)test_random(&project->seed) | ((1U << USUAL_KINDS) - 1);
    scrim_file empty[TEST_LAYERS];
    for (int i = 0; i < TEST_LAYERS; i++)
        empty[i] = (scrim_file){files[i], {"", 0}};
    assert_int_equal(sc_assets_create(context,
                                      &SCRIM_ASSET_OPTIONS(.files = empty, .file_count = TEST_LAYERS),
                                      files[TEST_ROOT], &project->assets, NULL, NULL),
                     SCRIM_OK);
    sc_changes changes = SC_CHANGES(context);
    for (int i = 0; i < TEST_LAYERS; i++) {
        sc_token identifier;
        assert_int_equal(sc_assets_identify(project->assets, files[i], &identifier, NULL), SCRIM_OK);
        edit e = {project, &changes, i, project->layers[i] = sc_layer_create(context, identifier)};
        sc_str sublayer = sc_str_from(files[TEST_SUBLAYER]);
        if (i == TEST_ROOT)
            set(&e, &e.layer->root, SC_T_subLayers, sc_value_pointing(SC_TYPE_STRING_VECTOR, &sublayer, 1));
        if (i >= TEST_ROOT)
            set(&e, &e.layer->root, SC_T_defaultPrim, sc_value_u32(SC_TYPE_TOKEN, token(&e, "A")));
    }
    for (uint32_t i = 30 + test_project_below(project, 120); i--;)
        test_project_change(project, &changes);
    for (int i = 0; i < TEST_LAYERS; i++)
        replace_content(&(edit){project, &changes, i, project->layers[i]});
    sc_changes_release(&changes);
}

void test_project_release(test_project *project)
{
    for (int i = 0; i < TEST_LAYERS; i++)
        sc_layer_release(project->layers[i]);
    sc_assets_release(project->assets);
}

scrim_status test_project_open(test_project *project, int root, sc_stage **stage)
{
    sc_live_options options = {project->assets, project->layers[root], .supplier = {supply, project}};
    for (int i = 0; root == TEST_ROOT && i < TEST_ROOT; i++)
        options.overlays[i] = project->layers[i];
    static const char *const mask[] = {"/A", "/B/C", "/C/A/B", "/D"};
    scrim_stage_options settings =
        SCRIM_STAGE_OPTIONS(.no_payloads = !test_project_below(project, 8), .mask = mask,
                            .fallbacks = &(scrim_variant_fallback){"v", "y"},
                            .muted_layers = &files[TEST_PART]);
    settings.mask_count = test_project_below(project, 8) ? 0 : SC_COUNT(mask);
    settings.fallback_count = !test_project_below(project, 4);
    settings.muted_layer_count = !test_project_below(project, 16);
    options.stage = &settings;
    return sc_stage_open_live(&options, stage, NULL);
}
