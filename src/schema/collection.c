#include "schema/collection.h"

enum { MAX_NESTING = 64 };

typedef enum rule { UNSEEN, EXCLUDED, ITSELF, SUBTREE } rule;

/* The collection being loaded, which takes the rules of all those that it includes. */
typedef struct loading {
    sc_collections *collections;
    const sc_reader *reader;
    sc_path collection;
} loading;

static void prepend(scrim_context *context, sc_collections *collections, uint64_t key, uint32_t number)
{
    sc_map_value *head = sc_map_insert(context, &collections->lists, key);
    const sc_link *first = head ? sc_collections_link(collections, (uint32_t)head->number) : NULL;
    if (head && !(first && first->number == number) &&
        SC_PUSH(context, &collections->links, (sc_link){number, (uint32_t)head->number}))
        head->number = collections->links.count;
}

/* Returns the rule that was there. */
static rule set_rule(const loading *l, sc_path member, rule value)
{
    sc_map_value *slot =
        sc_map_insert(l->reader->stage->context, &l->collections->rules, sc_map_key(l->collection, member));
    if (!slot)
        return EXCLUDED;
    rule before = (rule)slot->number;
    slot->number = value;
    if (member && value != EXCLUDED)
        prepend(l->reader->stage->context, l->collections, sc_map_key(l->collection, 0), member);
    return before;
}

/* Each applied CollectionAPI, also one that a light has built in, defines a property of the collection's
 * name. */
static sc_prim_at find_owner(const sc_stage *stage, sc_path path)
{
    sc_token name = sc_path_name(stage->context, path);
    if (!sc_path_is(stage->context, path, SC_PATH_PROPERTY) ||
        !sc_str_starts(sc_token_str(stage->context, name), SC_STR("collection:")))
        return (sc_prim_at){0};
    sc_prim_at owner = sc_stage_find(stage, sc_path_parent(stage->context, path));
    return owner.prim && sc_definition_property(owner.prim->definition, name) ? owner : (sc_prim_at){0};
}

static sc_token property(scrim_context *context, sc_path collection, sc_str suffix)
{
    return sc_token_join(context, sc_token_str(context, sc_path_name(context, collection)), suffix);
}

/* Lists paths that all of a term's members lie under. */
static void list_roots(const loading *l, const sc_term *term)
{
    if (term->kind == SC_TERM_ALL)
        list_roots(l, term->parts);
    else if (term->kind == SC_TERM_ANY)
        for (const sc_term *part = term->parts; part; part = part->next)
            list_roots(l, part);
    else if (term->kind == SC_TERM_NOT || term->prefix)
        prepend(l->reader->stage->context, l->collections, sc_map_key(l->collection, 0),
                term->prefix ? term->prefix : SC_PATH_ROOT);
}

/* As in OpenUSD, an expression counts only in a collection without rules, and not in one that is included. */
static void add_expression(const loading *l)
{
    sc_term *term = sc_membership_read(l->reader, l->collection, &l->collections->terms);
    sc_map_value *slot =
        term ? sc_map_insert(l->reader->stage->context, &l->collections->expressions, l->collection) : NULL;
    if (slot) {
        slot->pointer = term;
        list_roots(l, term);
    }
}

static bool add_rules(const loading *l, sc_path path, unsigned depth)
{
    const sc_reader *reader = l->reader;
    scrim_context *context = reader->stage->context;
    sc_prim_at owner = find_owner(reader->stage, path);
    if (!owner.prim)
        return false;
    /* No prim has a collection's path, so a rule for it can mark it as seen, which ends cycles. */
    if (set_rule(l, path, EXCLUDED) != UNSEEN || depth > MAX_NESTING)
        return true;

    sc_token expansion = sc_read_token(reader, owner.prim, property(context, path, SC_STR(":expansionRule")));
    rule reach = expansion == SC_T_explicitOnly ? ITSELF : SUBTREE;
    sc_list includes = sc_property_targets(reader, owner, property(context, path, SC_STR(":includes")));
    sc_list excludes = sc_property_targets(reader, owner, property(context, path, SC_STR(":excludes")));
    if (sc_read_number(reader, owner.prim, property(context, path, SC_STR(":includeRoot")), 0) != 0)
        set_rule(l, SC_PATH_ROOT, reach);
    else if (!depth && !includes.count && !excludes.count)
        add_expression(l);
    for (uint32_t i = 0; i < includes.count; i++) {
        sc_path member = (sc_path)includes.items[i].key;
        if (!add_rules(l, member, depth + 1))
            set_rule(l, member, reach);
    }
    for (uint32_t i = 0; i < excludes.count; i++)
        set_rule(l, (sc_path)excludes.items[i].key, EXCLUDED);
    return true;
}

bool sc_collection_load(sc_collections *collections, const sc_reader *reader, sc_path collection)
{
    const sc_map_value *known = sc_map_find(&collections->rules, sc_map_key(collection, 0));
    if (known)
        return known->number != EXCLUDED;
    loading l = {collections, reader, collection};
    bool exists = add_rules(&l, collection, 0);
    set_rule(&l, 0, exists ? ITSELF : EXCLUDED);
    return exists;
}

bool sc_collection_includes(const sc_reader *reader, const sc_collections *collections, sc_path collection,
                            sc_path prim)
{
    const sc_map_value *expression = sc_map_find(&collections->expressions, collection);
    if (expression)
        return sc_membership_holds(reader, expression->pointer, prim);
    for (sc_path path = prim; path; path = sc_path_parent(reader->stage->context, path)) {
        const sc_map_value *found = sc_map_find(&collections->rules, sc_map_key(collection, path));
        if (found && (found->number != ITSELF || path == prim))
            return found->number != EXCLUDED;
    }
    return false;
}

const sc_link *sc_collections_filed(const sc_collections *collections, sc_path group, sc_path path)
{
    const sc_map_value *head = sc_map_find(&collections->lists, sc_map_key(group, path));
    return head ? sc_collections_link(collections, (uint32_t)head->number) : NULL;
}

void sc_collection_file(scrim_context *context, sc_collections *collections, sc_path group,
                        sc_path collection, uint32_t number)
{
    for (const sc_link *at = sc_collections_filed(collections, collection, 0); at;) {
        sc_link member = *at; /* the links may move */
        prepend(context, collections, sc_map_key(group, member.number), number);
        at = sc_collections_link(collections, member.next);
    }
}

void sc_collections_release(scrim_context *context, sc_collections *collections)
{
    sc_map_release(context, &collections->rules);
    sc_map_release(context, &collections->lists);
    SC_VEC_FREE(context, &collections->links);
    sc_map_release(context, &collections->expressions);
    sc_arena_release(&collections->terms);
}
