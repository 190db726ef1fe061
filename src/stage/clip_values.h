/* The samples that a clip set gives one attribute. */
#ifndef SC_CLIP_VALUES_H
#define SC_CLIP_VALUES_H

#include "stage/samples.h"

/* Whether the set speaks for the attribute at that path in its files. */
bool sc_clips_declare(const sc_reader *reader, sc_clip_set *set, sc_path attribute);

/* The samples on both sides of the reader's time. `*layer` becomes the file that the earlier one came from,
 * if any. */
sc_span sc_clips_span(const sc_reader *reader, const sc_source *source, const sc_layer **layer);

/* As sc_source_times(). It reads every clip. */
size_t sc_clips_times(const sc_reader *reader, const sc_source *source, const double **times);

#endif
