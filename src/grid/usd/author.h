/* One way to say what the USD holds, whether it goes into a layer or becomes ops for a document. The first
 * failure is remembered and later calls do nothing, so callers check once. */
#ifndef SC_GRID_AUTHOR_H
#define SC_GRID_AUTHOR_H

#include "document/units.h"
#include "scrim/author.h"
#include "scrim/op.h"

typedef struct sc_grid_author {
    sc_arena arena;
    scrim_layer *layer; /* or NULL, for ops */
    SC_VEC(scrim_op) ops;
    sc_units units; /* of the stage that the ops are for */
    scrim_status status;
    scrim_error *error;
} sc_grid_author;

void sc_grid_author_release(sc_grid_author *author);

/* The result lasts as long as the author, and is "" on failure. */
SC_PRINTF(2, 3) const char *sc_grid_print(sc_grid_author *author, const char *format, ...);

/* These return the prim's path. A reference is to a file's default prim or, in a layer, to a prim's path. */
const char *sc_grid_define(sc_grid_author *author, const char *parent, const char *name, const char *type);
const char *sc_grid_refer(sc_grid_author *author, const char *parent, const char *name, const char *type,
                          const char *reference);

/* A type may start with `uniform` or `custom`. A text is a token, a string or an asset path. */
void sc_grid_set_floats(sc_grid_author *author, const char *prim, const char *type, const char *name,
                        const float *numbers, uint32_t count);
void sc_grid_set_text(sc_grid_author *author, const char *prim, const char *type, const char *name,
                      const char *text);
void sc_grid_set_bool(sc_grid_author *author, const char *prim, const char *name, bool value);

/* What the prim is called outside USD, where any text will do. */
void sc_grid_set_real_name(sc_grid_author *author, const char *prim, const char *name);

/* With a NULL `source` it only declares the attribute. */
void sc_grid_connect(sc_grid_author *author, const char *prim, const char *type, const char *name,
                     const char *source);

/* `material` may be NULL. */
void sc_grid_bind(sc_grid_author *author, const char *prim, const char *material);

/* Each sets the whole transform, in the numbers that the layer is to hold. */
void sc_grid_set_pose(sc_grid_author *author, const char *prim, const double position[3],
                      const double rotation[4]);
void sc_grid_set_scale(sc_grid_author *author, const char *prim, const double scale[3]);

/* Makes what is below the prim be in metres, with Z up. */
void sc_grid_set_frame(sc_grid_author *author, const char *prim);

/* Only for ops. */
void sc_grid_remove(sc_grid_author *author, const char *prim);

/* Only for a layer. A NULL `value` declares the attribute. */
void sc_grid_set_value(sc_grid_author *author, const char *prim, const char *type, const char *name,
                       const scrim_value *value);
void sc_grid_set_field(sc_grid_author *author, const char *path, const char *field, const scrim_value *value);

#endif
