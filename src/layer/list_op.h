/* List ops: edits to a list that weaker layers began. */
#ifndef SC_LIST_OP_H
#define SC_LIST_OP_H

#include "layer/value.h"

/* In the order that crate files store them. */
typedef enum sc_list_part {
    SC_LIST_EXPLICIT,
    SC_LIST_ADDED,
    SC_LIST_PREPENDED,
    SC_LIST_APPENDED,
    SC_LIST_DELETED,
    SC_LIST_ORDERED,
    SC_LIST_PART_COUNT
} sc_list_part;

typedef struct sc_list_op {
    bool is_explicit; /* then only SC_LIST_EXPLICIT counts, even if it is empty */
    uint32_t counts[SC_LIST_PART_COUNT];
    const void *items[SC_LIST_PART_COUNT];
} sc_list_op;

/* The size of an item in a list op of that type, or 0 if the type is no list op. */
size_t sc_list_op_item_size(sc_type type);

bool sc_list_op_items_equal(sc_type type, const void *a, const void *b);

/* An item of a composed list. Items with equal keys are one item; `payload` is the caller's own. */
typedef struct sc_list_item {
    uint64_t key;
    const void *payload;
} sc_list_item;

/* Start it zeroed. The items live in the arena given to the functions below. */
typedef struct sc_list {
    sc_list_item *items;
    uint32_t count;
} sc_list;

/* Turns an authored item into a list item, or returns false to drop it. */
typedef bool (*sc_list_convert)(void *user, const void *authored, sc_list_part part, sc_list_item *item);

/* Applies a list-op value over `list`; apply a stack of them from weakest to strongest. A NULL `convert` keys
 * tokens, paths and integers by themselves. Any other kind of value changes nothing. */
void sc_list_apply(sc_list *list, const sc_value *op, sc_list_convert convert, void *user, sc_arena *arena);

/* The tokens of a token vector or array, as a list. */
sc_list sc_list_of_tokens(const sc_value *tokens, sc_arena *arena);

/* Comparisons for sc_sort() over items whose keys are tokens; `context` is the user pointer. */
int sc_list_byte_order(const void *a, const void *b, void *context);
int sc_list_dictionary_order(const void *a, const void *b, void *context);

/* Puts the items that `order` names in that order. Each drags along the unnamed items that follow it. */
void sc_list_reorder(sc_list *list, sc_list order, sc_arena *arena);

#endif
