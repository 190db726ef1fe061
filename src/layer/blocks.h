/* The memory that changes give a layer. What was read lies in the layer's arena or file, and stays; what a
 * change makes is a heap block, known to the layer by its address. So any array of a spec can be asked for
 * its size or freed, wherever it came from. */
#ifndef SC_BLOCKS_H
#define SC_BLOCKS_H

#include "layer/layer.h"

/* The specs of a layer, with their memory. Replacing them moves them to a spare layer, which lasts as long as
 * any step refers to them. */
typedef struct sc_content {
    sc_layer *holder;
    size_t steps;
} sc_content;

/* NULL on failure. */
void *sc_block_alloc(sc_layer *layer, size_t size);

/* These give 0 and do nothing, for memory that is no block. */
size_t sc_block_size(const sc_layer *layer, const void *memory);
void sc_block_free(sc_layer *layer, const void *memory);

/* `array` if it is a block with room for `wanted` items, or else one that replaces it. NULL on failure. */
void *sc_block_reserve(sc_layer *layer, const void *array, size_t count, size_t wanted, size_t size);

void sc_blocks_release(sc_layer *layer);

/* A deep copy in one block; each time sample has its own. False on failure. */
bool sc_block_value(sc_layer *layer, const sc_value *value, sc_value *copy);
void sc_block_free_value(sc_layer *layer, const sc_value *value);

/* Makes time samples writable, with room for `wanted`. False on failure. */
bool sc_block_reserve_samples(sc_layer *layer, sc_value *field, size_t wanted);

#endif
