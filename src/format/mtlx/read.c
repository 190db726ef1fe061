/* Parses a document with all that it includes, and indexes its elements. */
#include "asset/address.h"
#include "base/error.h"
#include "base/hash.h"
#include "format/mtlx/reader.h"
#include "format/usda/encoding.h"

enum { SNIFF_SIZE = 65536, MAX_INCLUDE_DEPTH = 32 };

typedef struct loader {
    sc_mtlx *m;
    sc_map included; /* each file comes in once, which also ends cycles */
    scrim_error *error;
} loader;

bool sc_mtlx_is_among(sc_str word, const char *list)
{
    for (const char *end; (end = strchr(list, ' ')); list = end + 1)
        if (sc_str_equal(word, (sc_str){list, (size_t)(end - list)}))
            return true;
    return false;
}

sc_str sc_mtlx_inherited(const sc_xml *element, const char *attribute)
{
    while (element && !sc_xml_get(element, attribute).size)
        element = element->parent;
    return sc_xml_get(element, attribute);
}

sc_str sc_mtlx_category(const sc_xml *node)
{
    return sc_mtlx_is(node->tag, "shaderref") ? sc_xml_get(node, "node") : node->tag;
}

/* An included document's elements keep its root as their parent, for its colour space and file prefix. */
static uint64_t element_key(const sc_mtlx *m, const sc_xml *parent, sc_str name)
{
    uint64_t scope = parent->parent ? (uintptr_t)parent : 0;
    return sc_hash_bytes(sc_hash_mix(m->context->seed, scope), name.data, name.size) >> 1;
}

const sc_xml *sc_mtlx_find(const sc_mtlx *m, const sc_xml *parent, sc_str name)
{
    const sc_map_value *found =
        parent && name.size ? sc_map_find(&m->elements, element_key(m, parent, name)) : NULL;
    return found ? found->pointer : NULL;
}

static uint64_t nodedef_key(const sc_mtlx *m, sc_str category, sc_str type)
{
    return sc_map_key(sc_token_from(m->context, category), sc_token_from(m->context, type));
}

const sc_xml *sc_mtlx_find_nodedef(const sc_mtlx *m, const sc_xml *node)
{
    if (sc_xml_get(node, "nodedef").size)
        return sc_mtlx_find(m, m->document, sc_xml_get(node, "nodedef"));
    const sc_map_value *found =
        sc_map_find(&m->nodedefs, nodedef_key(m, node->tag, sc_xml_get(node, "type")));
    return found ? found->pointer : NULL;
}

/* The first of a name wins. */
static void file_element(sc_mtlx *m, sc_map *map, uint64_t key, sc_xml *element)
{
    sc_map_value *entry = sc_map_insert(m->context, map, key);
    if (entry && !entry->pointer)
        entry->pointer = element;
}

static sc_str nodedef_type(const sc_xml *nodedef)
{
    sc_str type = sc_xml_get(nodedef, "type");
    for (const sc_xml *child = nodedef->first_child; child; child = child->next)
        if (sc_mtlx_is(child->tag, "output"))
            type = type.size ? SC_STR("multioutput") : sc_xml_get(child, "type");
    return type;
}

static void index_children(sc_mtlx *m, const sc_xml *parent)
{
    for (sc_xml *child = parent->first_child; child; child = child->next) {
        file_element(m, &m->elements, element_key(m, parent, sc_xml_get(child, "name")), child);
        if (sc_mtlx_is(child->tag, "nodedef"))
            file_element(m, &m->nodedefs, nodedef_key(m, sc_xml_get(child, "node"), nodedef_type(child)),
                         child);
        index_children(m, child);
    }
}

/* An included file's images lie beside it, so its folder goes before each of its file prefixes. */
static bool prefix_files(sc_mtlx *m, sc_xml *element, sc_str folder)
{
    sc_xml_attribute **link = &element->attributes;
    while (*link && !sc_mtlx_is((*link)->name, "fileprefix"))
        link = &(*link)->next;
    if (!*link && !element->parent) {
        if (!(*link = SC_NEW(&m->arena, sc_xml_attribute)))
            return false;
        **link = (sc_xml_attribute){NULL, SC_STR("fileprefix"), SC_STR("")};
    }
    if (*link && !sc_address_is_absolute((*link)->value))
        (*link)->value = sc_token_str(m->context, sc_token_join(m->context, folder, (*link)->value));
    for (sc_xml *child = element->first_child; child; child = child->next)
        if (!prefix_files(m, child, folder))
            return false;
    return true;
}

static scrim_status parse(const loader *l, scrim_bytes bytes, sc_token file, sc_xml **root)
{
    sc_text converted;
    sc_text_init(&converted, l->m->context);
    sc_str text = sc_arena_str(&l->m->arena, sc_usda_decode((sc_str){bytes.data, bytes.size}, &converted));
    sc_text_release(&converted);
    if (!text.data)
        return SCRIM_ERROR_MEMORY;
    return sc_xml_parse(&l->m->arena, text, sc_token_text(l->m->context, file), root, l->error);
}

/* scrim knows the standard nodes without their files. */
static bool is_standard_library(sc_str href)
{
    return strstr(href.data, "libraries/") || strstr(href.data, "stdlib") || strstr(href.data, "pbrlib");
}

static scrim_status expand(loader *l, sc_xml *root, sc_token file, sc_str folder, unsigned depth);

/* Leaves `*root` NULL if there is nothing to add. */
static scrim_status include(loader *l, const sc_xml *element, sc_token from, sc_str folder, unsigned depth,
                            sc_xml **root)
{
    scrim_context *context = l->m->context;
    sc_str href = sc_xml_get(element, "href");
    sc_token file = l->m->assets ? sc_assets_resolve(l->m->assets, from, href, NULL) : 0;
    if (file ? sc_map_find(&l->included, file) != NULL : is_standard_library(href))
        return SCRIM_OK;
    if (!file || depth == MAX_INCLUDE_DEPTH)
        return sc_fail(l->error, SCRIM_ERROR_FORMAT, "%s:%u: the included file \"%s\" %s",
                       sc_token_text(context, from), (unsigned)element->line, href.data,
                       file ? "ends too long a chain of them" : "cannot be found");
    sc_blob *blob;
    SC_TRY(sc_assets_open(l->m->assets, file, &blob, l->error));
    scrim_status status = parse(l, sc_blob_bytes(blob), file, root);
    sc_blob_release(blob);
    SC_TRY(status);
    sc_str own = sc_str_slice(href, 0, href.size - sc_address_name(href).size);
    folder =
        sc_token_str(context, sc_token_join(context, sc_address_is_absolute(own) ? SC_STR("") : folder, own));
    return prefix_files(l->m, *root, folder) ? expand(l, *root, file, folder, depth + 1) : SCRIM_ERROR_MEMORY;
}

/* Puts each included document's elements after the element that names it. `folder` leads to `file`. */
static scrim_status expand(loader *l, sc_xml *root, sc_token file, sc_str folder, unsigned depth)
{
    if (!sc_map_insert(l->m->context, &l->included, file))
        return SCRIM_ERROR_MEMORY;
    for (sc_xml *child = root->first_child, *next; child; child = next) {
        sc_xml *included = NULL, **link = &child->next;
        next = child->next;
        if (sc_mtlx_is(child->tag, "xi:include"))
            SC_TRY(include(l, child, file, folder, depth, &included));
        for (*link = included ? included->first_child : NULL; *link;)
            link = &(*link)->next;
        *link = next;
    }
    return SCRIM_OK;
}

bool sc_mtlx_sniff(scrim_context *context, scrim_bytes bytes)
{
    sc_text converted;
    sc_text_init(&converted, context);
    sc_str start = sc_usda_decode((sc_str){bytes.data, SC_MIN(bytes.size, SNIFF_SIZE)}, &converted);
    bool found = sc_mtlx_is(sc_xml_first_tag(start), "materialx");
    sc_text_release(&converted);
    return found;
}

scrim_status sc_mtlx_read(sc_layer *layer, sc_assets *assets, scrim_bytes bytes, scrim_error *error)
{
    sc_mtlx m = {layer->context, layer, assets, .arena = SC_ARENA(layer->context)};
    loader l = {&m, .error = error};
    unsigned mark = sc_mark(m.context);
    sc_xml *root = NULL;
    scrim_status status = parse(&l, bytes, layer->location, &root);
    if (status == SCRIM_OK)
        status = expand(&l, root, layer->location, SC_STR(""), 0);
    if (status == SCRIM_OK) {
        m.document = root;
        index_children(&m, root);
        sc_mtlx_convert(&m);
    }
    sc_map_release(m.context, &l.included);
    sc_map_release(m.context, &m.elements);
    sc_map_release(m.context, &m.nodedefs);
    sc_arena_release(&m.arena);
    return sc_check(m.context, mark, status, error);
}
