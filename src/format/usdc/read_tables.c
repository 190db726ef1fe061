/* The header and the six sections of a crate file. Every index in them is checked here, so that later steps
 * can trust them. */
#include <inttypes.h>

#include "format/usdc/reader.h"

enum { TOC_ENTRY_SIZE = SC_CRATE_SECTION_NAME_SIZE + 16 };
enum { OLD_HAS_CHILD = 1, OLD_HAS_SIBLING = 2, OLD_IS_PROPERTY = 4 };

static bool has_index(sc_crate_reader *r, uint64_t index, uint32_t count, const char *table)
{
    if (index >= count)
        sc_crate_fail(r, "there is no %s number %" PRIu64, table, index);
    return r->status == SCRIM_OK;
}

sc_token sc_crate_token(sc_crate_reader *r, uint64_t index)
{
    return has_index(r, index, r->file->token_count, "token") ? r->file->tokens[index] : 0;
}

sc_token sc_crate_string(sc_crate_reader *r, uint64_t index)
{
    return has_index(r, index, r->file->string_count, "string") ? r->file->strings[index] : 0;
}

static sc_path append_element(scrim_context *context, sc_path parent, const sc_crate_node *node)
{
    sc_str text = sc_token_str(context, node->element);
    if (node->is_property)
        return sc_path_property(context, parent, node->element);
    if (text.data[0] == '.')
        return sc_path_property(context, parent, sc_token_from(context, sc_str_slice(text, 1, text.size)));
    if (text.data[0] != '{' && text.data[0] != '[')
        return sc_path_child(context, parent, node->element);
    sc_str inside = sc_str_slice(text, 1, SC_MAX(text.size - 1, 1));
    if (text.data[0] == '[')
        return sc_path_append(context, parent, SC_PATH_TARGET, 0, sc_path_parse(context, inside));
    const char *equals = memchr(inside.data, '=', inside.size);
    if (!equals)
        return 0;
    size_t split = (size_t)(equals - inside.data);
    return sc_path_variant(context, parent, sc_token_from(context, sc_str_slice(inside, 0, split)),
                           sc_token_from(context, sc_str_slice(inside, split + 1, inside.size)));
}

/* The recursion is as deep as the tree, which link_nodes() has bounded. */
static sc_path path_of(sc_crate_reader *r, sc_crate_node *node)
{
    if (!node->path && sc_crate_spend(r, sc_token_str(r->context, node->element).size / 8)) {
        node->path = append_element(r->context, path_of(r, &r->tables->nodes[node->parent]), node);
        if (!node->path)
            sc_crate_fail(r, "\"%s\" cannot be part of a path", sc_token_text(r->context, node->element));
    }
    return node->path;
}

sc_path sc_crate_path(sc_crate_reader *r, uint64_t index)
{
    if (!has_index(r, index, r->tables ? r->tables->path_count : 0, "path"))
        return 0;
    uint32_t node = r->tables->path_nodes[index];
    return node == SC_NONE ? 0 : path_of(r, &r->tables->nodes[node]);
}

static bool is_compressed(const sc_crate_reader *r)
{
    return r->file->version >= SC_CRATE_COMPRESSED_SECTIONS;
}

static uint32_t *read_column(sc_crate_reader *r, uint64_t count)
{
    return sc_crate_integers(r, count, 4, 4);
}

static void read_tokens(sc_crate_reader *r, sc_crate *file, sc_arena *lasting)
{
    uint64_t count = sc_crate_number(r, 8), size = sc_crate_number(r, 8);
    r->arena = &r->tables->scratch;
    const char *text = is_compressed(r) ? sc_crate_expand(r, size) : sc_crate_take(r, size);
    if (count > size || count >= SC_NONE)
        sc_crate_fail(r, "there are more tokens than their text can hold");
    r->arena = lasting;
    sc_token *tokens = sc_crate_alloc(r, (size_t)count, sizeof *tokens);
    if (!text || !tokens)
        return;
    file->tokens = tokens;
    for (const char *end = text + size; file->token_count < count; file->token_count++) {
        const char *stop = memchr(text, '\0', (size_t)(end - text));
        if (!stop) {
            sc_crate_fail(r, "the text of the tokens ends too soon");
            return;
        }
        tokens[file->token_count] = sc_token_from(r->context, (sc_str){text, (size_t)(stop - text)});
        text = stop + 1;
    }
}

static void read_strings(sc_crate_reader *r, sc_crate *file, sc_arena *lasting)
{
    uint32_t count = sc_crate_count(r, 4);
    r->arena = lasting;
    sc_token *strings = sc_crate_alloc(r, count, sizeof *strings);
    for (uint32_t i = 0; strings && i < count; i++)
        strings[i] = sc_crate_token(r, sc_crate_number(r, 4));
    file->strings = strings;
    file->string_count = count;
}

static void read_fields(sc_crate_reader *r, sc_crate_tables *tables)
{
    uint64_t count = is_compressed(r) ? sc_crate_number(r, 8) : sc_crate_count(r, 16);
    uint32_t *names = is_compressed(r) ? read_column(r, count) : sc_crate_alloc(r, (size_t)count, 4);
    sc_rep *reps = is_compressed(r) ? sc_crate_expand(r, count * 8) : sc_crate_alloc(r, (size_t)count, 8);
    if (!names || !reps)
        return;
    for (size_t i = 0; i < count && !is_compressed(r); i++) {
        names[i] = (uint32_t)(sc_crate_number(r, 8) >> 32);
        reps[i] = sc_crate_number(r, 8);
    }
    tables->field_names = names;
    tables->field_reps = reps;
    tables->field_count = (uint32_t)count;
}

static void read_field_sets(sc_crate_reader *r, sc_crate_tables *tables)
{
    uint64_t size = is_compressed(r) ? sc_crate_number(r, 8) : sc_crate_count(r, 4);
    const uint32_t *sets = is_compressed(r) ? read_column(r, size) : sc_crate_items(r, (uint32_t)size, 4, 4);
    if (!sets)
        return;
    for (size_t i = 0; i < size; i++)
        if (sets[i] != SC_NONE && !has_index(r, sets[i], tables->field_count, "field"))
            return;
    if (size && sets[size - 1] != SC_NONE)
        sc_crate_fail(r, "the last field set has no end");
    tables->sets = sets;
    tables->set_size = (uint32_t)size;
}

/* The path tree as the compressed versions store it. A negative element is a property. */
typedef struct path_columns {
    uint32_t count;
    uint32_t *paths;
    int32_t *elements, *jumps;
} path_columns;

/* Old records say where a sibling lies in the file, but it always follows the subtree before it. */
static path_columns read_old_paths(sc_crate_reader *r, uint32_t most)
{
    uint32_t *memory = sc_crate_alloc(r, most, 4 * sizeof *memory);
    if (!memory)
        return (path_columns){0};
    path_columns tree = {0, memory, (int32_t *)memory + most, (int32_t *)memory + (size_t)most * 2};
    uint32_t *waiting = memory + (size_t)most * 3, waiting_count = 0;
    while (has_index(r, tree.count, most, "path")) {
        uint32_t i = tree.count++;
        sc_crate_take(r, r->file->version < SC_CRATE_UNPADDED ? 4 : 0);
        tree.paths[i] = (uint32_t)sc_crate_number(r, 4);
        uint32_t token = (uint32_t)sc_crate_number(r, 4), bits = (uint8_t)sc_crate_number(r, 4);
        tree.elements[i] = (int32_t)(bits & OLD_IS_PROPERTY ? 0 - token : token);
        tree.jumps[i] = bits & OLD_HAS_CHILD     ? SC_JUMP_CHILD
                        : bits & OLD_HAS_SIBLING ? SC_JUMP_SIBLING
                                                 : SC_JUMP_LEAF;
        if (bits & OLD_HAS_CHILD && bits & OLD_HAS_SIBLING) {
            sc_crate_take(r, 8);
            waiting[waiting_count++] = i;
        } else if (tree.jumps[i] == SC_JUMP_LEAF) {
            if (!waiting_count)
                break;
            uint32_t before = waiting[--waiting_count];
            tree.jumps[before] = (int32_t)(tree.count - before);
        }
    }
    return tree;
}

/* Makes a later node, which nothing else has claimed, a child of `parent`. */
static void adopt(sc_crate_reader *r, uint64_t index, uint32_t parent)
{
    sc_crate_node *nodes = r->tables->nodes;
    if (index >= r->tables->node_count || nodes[index].depth) {
        sc_crate_fail(r, "the paths do not form a tree");
        return;
    }
    nodes[index].parent = parent;
    nodes[index].depth = (uint16_t)(nodes[parent].depth + 1);
    /* A property and its target may lie below the deepest prim. */
    if (nodes[index].depth > r->context->limits[SCRIM_LIMIT_NESTING] + 2)
        sc_crate_within(r, SCRIM_LIMIT_NESTING, nodes[index].depth, "the depth of a path");
}

static void link_nodes(sc_crate_reader *r, sc_crate_tables *tables, path_columns tree)
{
    tables->nodes[0].path = SC_PATH_ROOT;
    for (uint32_t i = 0; i < tree.count && has_index(r, tree.paths[i], tables->path_count, "path"); i++) {
        sc_crate_node *node = &tables->nodes[i];
        int32_t element = tree.elements[i], jump = tree.jumps[i];
        if (i ? !node->depth : jump >= SC_JUMP_SIBLING)
            sc_crate_fail(r, "the paths do not form a tree");
        tables->path_nodes[tree.paths[i]] = i;
        if (i) {
            node->is_property = element < 0;
            node->element = sc_crate_token(r, element < 0 ? 0 - (uint32_t)element : (uint32_t)element);
        }
        if (jump > 0 || jump == SC_JUMP_CHILD)
            adopt(r, i + 1, i);
        if (jump >= SC_JUMP_SIBLING) {
            adopt(r, (uint64_t)i + (uint32_t)SC_MAX(jump, 1), node->parent);
            node->sibling = i + (uint32_t)SC_MAX(jump, 1);
        }
    }
}

static void read_paths(sc_crate_reader *r, sc_crate_tables *tables)
{
    uint64_t slots = sc_crate_number(r, 8);
    path_columns tree;
    r->arena = &tables->scratch;
    if (is_compressed(r)) {
        uint64_t count = sc_crate_number(r, 8);
        tree.count = (uint32_t)count;
        tree.paths = read_column(r, count);
        tree.elements = (int32_t *)read_column(r, count);
        tree.jumps = (int32_t *)read_column(r, count);
    } else {
        /* The empty path has a slot but no record. */
        tree = read_old_paths(r, sc_crate_fitting(r, slots - 1, 12) + 1);
    }
    /* A file that was saved over may have slots that are no longer used, but not more than it has bytes. */
    if (!tree.count || slots >= SC_NONE || slots > (uint64_t)tree.count + r->file->size)
        sc_crate_fail(r, "the count of paths is wrong");
    r->arena = &tables->arena;
    tables->path_nodes = sc_crate_alloc(r, (size_t)slots, sizeof *tables->path_nodes);
    tables->nodes = sc_crate_alloc(r, tree.count, sizeof *tables->nodes);
    if (r->status != SCRIM_OK)
        return;
    tables->path_count = (uint32_t)slots;
    tables->node_count = tree.count;
    memset(tables->path_nodes, 0xFF, (size_t)slots * sizeof *tables->path_nodes);
    memset(tables->nodes, 0, tree.count * sizeof *tables->nodes);
    link_nodes(r, tables, tree);
}

static void place_spec(sc_crate_reader *r, sc_crate_tables *tables, uint32_t path, uint32_t set,
                       uint32_t type)
{
    if (!has_index(r, path, tables->path_count, "path") || !has_index(r, set, tables->set_size, "field set"))
        return;
    if (set && tables->sets[set - 1] != SC_NONE)
        sc_crate_fail(r, "a spec starts in the middle of a field set");
    if (type > SC_SPEC_VARIANT_SET)
        sc_crate_fail(r, "there is no spec type number %" PRIu32, type);
    if (tables->path_nodes[path] != SC_NONE) {
        sc_crate_node *node = &tables->nodes[tables->path_nodes[path]];
        node->field_set = set;
        node->spec_type = (uint8_t)type;
    }
}

static void read_specs(sc_crate_reader *r, sc_crate_tables *tables)
{
    r->arena = &tables->scratch;
    if (is_compressed(r)) {
        uint64_t count = sc_crate_number(r, 8);
        const uint32_t *paths = read_column(r, count);
        const uint32_t *sets = read_column(r, count);
        const uint32_t *types = read_column(r, count);
        for (size_t i = 0; i < count && r->status == SCRIM_OK; i++)
            place_spec(r, tables, paths[i], sets[i], types[i]);
        return;
    }
    size_t words = r->file->version < SC_CRATE_UNPADDED ? 4 : 3;
    uint32_t count = sc_crate_count(r, words * 4);
    const uint32_t *records = sc_crate_items(r, count, words * 4, 4);
    for (size_t i = 0; i < count && r->status == SCRIM_OK; i++) {
        const uint32_t *record = records + (i + 1) * words - 3;
        place_spec(r, tables, record[0], record[1], record[2]);
    }
}

/* Confines the cursor to the named section, and makes what is read next part of the tables. */
static bool enter_section(sc_crate_reader *r, uint64_t contents, const char *name)
{
    sc_arena_reset(&r->tables->scratch);
    r->arena = &r->tables->arena;
    r->end = r->file->size;
    sc_crate_seek(r, contents);
    for (uint32_t left = sc_crate_count(r, TOC_ENTRY_SIZE); left; left--) {
        const char *title = sc_crate_take(r, SC_CRATE_SECTION_NAME_SIZE);
        uint64_t start = sc_crate_number(r, 8), size = sc_crate_number(r, 8);
        if (!title || strncmp(title, name, SC_CRATE_SECTION_NAME_SIZE) != 0)
            continue;
        if (start > r->end || size > r->end - start)
            return sc_crate_fail(r, "the %s section lies outside the file", name) != NULL;
        r->at = (size_t)start;
        r->end = (size_t)(start + size);
        return r->status == SCRIM_OK;
    }
    return sc_crate_fail(r, "there is no %s section", name) != NULL;
}

/* Gives the offset of the table of contents. */
static uint64_t read_header(sc_crate_reader *r, sc_crate *file)
{
    const uint8_t *header = sc_crate_take(r, SC_CRATE_HEADER_SIZE);
    r->at = 0;
    if (!header || memcmp(header, SC_CRATE_MAGIC, 8) != 0) {
        sc_crate_fail(r, "this is not a crate file");
        return 0;
    }
    r->at = 8;
    if (header[8] != 0 || header[9] > SC_CRATE_NEWEST)
        sc_crate_fail(r, "crate version %d.%d.%d is newer than 0.%d.0, the newest that can be read",
                      header[8], header[9], header[10], SC_CRATE_NEWEST);
    file->version = header[9];
    r->at = 16;
    return sc_crate_number(r, 8);
}

void sc_crate_read_tables(sc_crate_reader *r, sc_crate *file)
{
    sc_arena *lasting = r->arena;
    uint64_t contents = read_header(r, file);
    if (enter_section(r, contents, "TOKENS"))
        read_tokens(r, file, lasting);
    if (enter_section(r, contents, "STRINGS"))
        read_strings(r, file, lasting);
    if (enter_section(r, contents, "FIELDS"))
        read_fields(r, r->tables);
    if (enter_section(r, contents, "FIELDSETS"))
        read_field_sets(r, r->tables);
    if (enter_section(r, contents, "PATHS"))
        read_paths(r, r->tables);
    if (enter_section(r, contents, "SPECS"))
        read_specs(r, r->tables);
    r->end = file->size;
    r->arena = lasting;
}
