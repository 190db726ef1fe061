/* A prim index: which specs speak for one prim, how strongly, and through which arcs. */
#ifndef SC_INDEX_H
#define SC_INDEX_H

#include "layer/layer.h"

/* The tree of arcs. Descendants that add no arc share their ancestor's. */
typedef struct sc_graph sc_graph;

typedef struct sc_opinion {
    const sc_spec *spec;
    uint32_t node;  /* in the graph */
    uint32_t layer; /* in that node's layer stack */
} sc_opinion;

typedef struct sc_index {
    sc_graph *graph;
    sc_opinion *opinions; /* strongest first */
    uint32_t count;
    sc_path path;
} sc_index;

const sc_layer *sc_opinion_layer(const sc_index *index, const sc_opinion *opinion);

/* From the opinion's time to the stage's. */
sc_time_map sc_opinion_time(const sc_index *index, const sc_opinion *opinion);

#endif
