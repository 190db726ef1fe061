/* From a layer's specs to the sections of a crate file. */
#include "base/error.h"
#include "base/hash.h"
#include "format/format.h"
#include "format/usdc/writer.h"

enum { SECTION_COUNT = 6 };

typedef struct file {
    sc_crate_writer w;
    unsigned mark;
    sc_crate_column field_names, sets, spec_paths, spec_sets, spec_types;
    SC_VEC(sc_rep) field_reps;
    sc_map known_fields, known_sets; /* by content: 1 + an index, 1 + a position */
    sc_crate_column names;           /* of the members at hand */
    size_t set_start;                /* of the set being built, at the end of `sets` */

    /* The path tree: links by path index, in which 0 is none, and then its columns in preorder. */
    uint32_t *first_child, *next_sibling;
    sc_crate_column tree_paths, tree_elements, tree_jumps;
} file;

/* Candidates are tried as the last entry of their table. */
static bool is_last_field(sc_map_value entry, const void *wanted)
{
    const file *f = wanted;
    size_t last = f->field_names.count - 1, other = (size_t)entry.number - 1;
    return f->field_names.data[other] == f->field_names.data[last] &&
           f->field_reps.data[other] == f->field_reps.data[last];
}

static void add_field(file *f, sc_token name, const sc_value *value)
{
    scrim_context *context = f->w.context;
    uint32_t token = sc_crate_token_index(&f->w, name);
    sc_rep rep = sc_crate_pack(&f->w, value);
    if (!SC_RESERVE(context, &f->field_reps, 1) || !SC_PUSH(context, &f->field_names, token))
        return;
    f->field_reps.data[f->field_reps.count++] = rep;
    sc_map_value *entry = sc_map_insert_hashed(context, &f->known_fields,
                                               sc_hash_mix(sc_hash_mix(0, token), rep), is_last_field, f);
    if (!entry)
        return;
    if (entry->number)
        f->field_reps.count = --f->field_names.count;
    else
        entry->number = f->field_names.count;
    (void)SC_PUSH(context, &f->sets, (uint32_t)entry->number - 1);
}

static bool is_last_set(sc_map_value entry, const void *wanted)
{
    const file *f = wanted;
    return memcmp(f->sets.data + (entry.number - 1), f->sets.data + f->set_start,
                  (f->sets.count - f->set_start) * sizeof(uint32_t)) == 0;
}

static uint32_t finish_set(file *f)
{
    scrim_context *context = f->w.context;
    if (!SC_PUSH(context, &f->sets, SC_NONE))
        return 0;
    uint64_t hash =
        sc_hash_bytes(0, f->sets.data + f->set_start, (f->sets.count - f->set_start) * sizeof(uint32_t));
    sc_map_value *entry = sc_map_insert_hashed(context, &f->known_sets, hash, is_last_set, f);
    if (!entry)
        return 0;
    if (entry->number)
        f->sets.count = f->set_start;
    else
        entry->number = f->set_start + 1;
    return (uint32_t)entry->number - 1;
}

static void add_member_names(file *f, const sc_spec *spec, sc_member_kind kind)
{
    static const sc_token fields[] = {SC_T_primChildren, SC_T_properties, SC_T_variantSetChildren};
    sc_spec_list members = sc_spec_members(spec, kind);
    if (!members.count || !SC_RESERVE(f->w.context, &f->names, members.count))
        return;
    for (uint32_t i = 0; i < members.count; i++)
        f->names.data[i] = members.items[i]->name;
    sc_value names = sc_value_pointing(SC_TYPE_TOKEN_VECTOR, f->names.data, members.count);
    add_field(f, spec->type == SC_SPEC_VARIANT_SET ? SC_T_variantChildren : fields[kind], &names);
}

static sc_path member_path(scrim_context *context, sc_path parent, const sc_spec *member)
{
    if (member->type == SC_SPEC_PRIM)
        return sc_path_child(context, parent, member->name);
    if (member->type == SC_SPEC_VARIANT)
        return sc_path_variant(context, sc_path_parent(context, parent), member->parent->name, member->name);
    if (member->type == SC_SPEC_VARIANT_SET)
        return sc_path_variant(context, parent, member->name, 0);
    return sc_path_property(context, parent, member->name);
}

static void add_spec(file *f, const sc_spec *spec, sc_path path)
{
    scrim_context *context = f->w.context;
    if (f->w.status != SCRIM_OK || sc_stopped(context, f->mark))
        return;
    (void)SC_PUSH(context, &f->spec_paths, sc_crate_path_index(&f->w, path));
    f->w.spec = spec;
    f->set_start = f->sets.count;
    for (uint32_t i = 0; i < spec->field_count; i++)
        add_field(f, spec->fields[i].name, &spec->fields[i].value);
    for (unsigned kind = 0; kind < SC_MEMBER_KINDS; kind++)
        add_member_names(f, spec, (sc_member_kind)kind);
    (void)SC_PUSH(context, &f->spec_sets, finish_set(f));
    (void)SC_PUSH(context, &f->spec_types, spec->type);

    for (unsigned kind = SC_MEMBER_KINDS; kind--;) {
        sc_spec_list members = sc_spec_members(spec, (sc_member_kind)kind);
        for (uint32_t i = 0; i < members.count; i++)
            add_spec(f, members.items[i], member_path(context, path, members.items[i]));
    }
}

/* A prim's property is its name negated. Every other element is spelt as in a path. */
static uint32_t element_code(sc_crate_writer *w, sc_path path)
{
    scrim_context *context = w->context;
    const sc_path_node *node = sc_path_get(context, path);
    if (node->kind == SC_PATH_PROPERTY && !sc_path_is(context, node->parent, SC_PATH_TARGET))
        return 0 - sc_crate_token_index(w, node->name);
    if (node->kind <= SC_PATH_PRIM)
        return sc_crate_token_index(w, node->name);
    sc_text text;
    sc_text_init(&text, context);
    if (node->kind == SC_PATH_VARIANT)
        sc_text_format(&text, "{%s=%s}", sc_token_text(context, node->name),
                       sc_token_text(context, node->extra));
    else if (node->kind == SC_PATH_TARGET)
        sc_text_format(&text, "[%s]", sc_path_text(context, node->extra));
    else
        sc_text_format(&text, ".%s", sc_token_text(context, node->name));
    return sc_crate_token_index(w, sc_text_finish_token(&text));
}

static void add_subtree(file *f, uint32_t index)
{
    size_t entry = f->tree_paths.count++;
    f->tree_paths.data[entry] = index;
    f->tree_elements.data[entry] = element_code(&f->w, f->w.paths.ids.data[index]);
    for (uint32_t child = f->first_child[index]; child; child = f->next_sibling[child])
        add_subtree(f, child);
    int32_t with_child = f->next_sibling[index] ? (int32_t)(f->tree_paths.count - entry) : SC_JUMP_CHILD;
    int32_t without = f->next_sibling[index] ? SC_JUMP_SIBLING : SC_JUMP_LEAF;
    f->tree_jumps.data[entry] = (uint32_t)(f->first_child[index] ? with_child : without);
}

static bool build_path_tree(file *f)
{
    sc_crate_writer *w = &f->w;
    size_t count = w->paths.ids.count;
    f->first_child = sc_arena_zeroed(&w->scratch, count, sizeof(uint32_t));
    f->next_sibling = sc_arena_zeroed(&w->scratch, count, sizeof(uint32_t));
    if (!f->first_child || !f->next_sibling || !SC_RESERVE(w->context, &f->tree_paths, count) ||
        !SC_RESERVE(w->context, &f->tree_elements, count) || !SC_RESERVE(w->context, &f->tree_jumps, count))
        return false;
    for (uint32_t index = (uint32_t)count - 1; index; index--) {
        sc_path parent = sc_path_parent(w->context, w->paths.ids.data[index]);
        if (parent) { /* the empty path has an index, but no place in the tree */
            uint32_t *first = &f->first_child[sc_crate_path_index(w, parent)];
            f->next_sibling[index] = *first;
            *first = index;
        }
    }
    add_subtree(f, 0);
    return true;
}

static void put_tokens(file *f, sc_text *out)
{
    scrim_context *context = f->w.context;
    sc_text text;
    sc_text_init(&text, context);
    for (size_t i = 0; i < f->w.tokens.ids.count; i++) {
        sc_str token = sc_token_str(context, f->w.tokens.ids.data[i]);
        if (strlen(token.data) != token.size)
            f->w.status =
                sc_fail(f->w.error, SCRIM_ERROR_FORMAT, "%s: a crate file cannot hold the NUL after \"%s\"",
                        sc_token_text(context, f->w.layer->identifier), token.data);
        sc_text_add(&text, (sc_str){token.data, token.size + 1});
    }
    sc_crate_put(out, f->w.tokens.ids.count, 8);
    sc_crate_put(out, text.size, 8);
    sc_crate_put_compressed(out, text.data, text.size);
    sc_text_release(&text);
}

static void put_strings(file *f, sc_text *out)
{
    const sc_crate_column *strings = &f->w.strings.ids;
    sc_crate_put(out, strings->count, 8);
    sc_text_add(out, (sc_str){(const char *)strings->data, strings->count * sizeof(uint32_t)});
}

/* Their length, taken from the first, and then each of them. */
static void put_columns(sc_text *out, const sc_crate_column *const columns[3])
{
    sc_crate_put(out, columns[0]->count, 8);
    for (size_t i = 0; i < 3 && columns[i]; i++)
        sc_crate_put_integers(out, columns[i]->data, columns[0]->count, sizeof(uint32_t));
}

static void put_fields(file *f, sc_text *out)
{
    put_columns(out, (const sc_crate_column *[3]){&f->field_names});
    sc_crate_put_compressed(out, f->field_reps.data, f->field_reps.count * sizeof(sc_rep));
}

static void put_field_sets(file *f, sc_text *out)
{
    put_columns(out, (const sc_crate_column *[3]){&f->sets});
}

static void put_paths(file *f, sc_text *out)
{
    sc_crate_put(out, f->w.paths.ids.count, 8);
    put_columns(out, (const sc_crate_column *[3]){&f->tree_paths, &f->tree_elements, &f->tree_jumps});
}

static void put_specs(file *f, sc_text *out)
{
    put_columns(out, (const sc_crate_column *[3]){&f->spec_paths, &f->spec_sets, &f->spec_types});
}

static void put_structure(file *f, sc_text *out)
{
    static const struct {
        char name[SC_CRATE_SECTION_NAME_SIZE];
        void (*put)(file *f, sc_text *out);
    } sections[SECTION_COUNT] = {{"TOKENS", put_tokens}, {"STRINGS", put_strings},
                                 {"FIELDS", put_fields}, {"FIELDSETS", put_field_sets},
                                 {"PATHS", put_paths},   {"SPECS", put_specs}};
    uint64_t starts[SECTION_COUNT + 1] = {out->size};
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        sections[i].put(f, out);
        starts[i + 1] = out->size;
    }
    sc_crate_put(out, SECTION_COUNT, 8);
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        sc_text_add(out, (sc_str){sections[i].name, SC_CRATE_SECTION_NAME_SIZE});
        sc_crate_put(out, starts[i], 8);
        sc_crate_put(out, starts[i + 1] - starts[i], 8);
    }
    out->data[9] = (char)f->w.version;
    memcpy(out->data + 16, &starts[SECTION_COUNT], 8);
}

static void release(file *f)
{
    scrim_context *context = f->w.context;
    sc_crate_column *columns[] = {&f->field_names, &f->sets,         &f->spec_paths,    &f->spec_sets,
                                  &f->spec_types,  &f->names,        &f->tree_paths,    &f->tree_elements,
                                  &f->tree_jumps,  &f->w.tokens.ids, &f->w.strings.ids, &f->w.paths.ids};
    sc_map *maps[] = {&f->known_fields,     &f->known_sets,        &f->w.placed,       &f->w.converted,
                      &f->w.tokens.indices, &f->w.strings.indices, &f->w.paths.indices};
    for (size_t i = 0; i < SC_COUNT(columns); i++)
        SC_VEC_FREE(context, columns[i]);
    for (size_t i = 0; i < SC_COUNT(maps); i++)
        sc_map_release(context, maps[i]);
    SC_VEC_FREE(context, &f->field_reps);
    sc_arena_release(&f->w.scratch);
    sc_text_release(&f->w.out);
}

scrim_status sc_usdc_write(const sc_layer *layer, scrim_writer writer, scrim_error *error)
{
    static const char header[SC_CRATE_HEADER_SIZE] = SC_CRATE_MAGIC;
    scrim_context *context = layer->context;
    file f = {.w = {.context = context,
                    .layer = layer,
                    .version = SC_CRATE_PAYLOAD_LISTS,
                    .scratch = SC_ARENA(context),
                    .error = error},
              .mark = sc_mark(context)};
    sc_text_init(&f.w.out, context);
    sc_text_add(&f.w.out, (sc_str){header, sizeof header});
    sc_crate_token_index(&f.w, SC_T_EMPTY); /* index 0 cannot be negated, so it must name no property */

    add_spec(&f, &layer->root, SC_PATH_ROOT);
    if (f.w.status == SCRIM_OK && !sc_stopped(context, f.mark) && build_path_tree(&f))
        put_structure(&f, &f.w.out);
    scrim_status status = sc_check(context, f.mark, f.w.status, error);
    if (status == SCRIM_OK && !writer.write(writer.user, f.w.out.data, f.w.out.size))
        status = sc_fail(error, SCRIM_ERROR_IO, "the output could not be written");
    release(&f);
    return status;
}
