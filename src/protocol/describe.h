/* The description that travels beside the two buffers, as JSON: what protocol 5 has no record for. */
#ifndef SC_PROTOCOL_DESCRIBE_H
#define SC_PROTOCOL_DESCRIBE_H

#include "protocol/packer.h"
#include "scene/description.h"

/* Call it before sc_packer_finish(): the lights' image files go into the data buffer, as they are. `out`
 * must not be a stream. */
void sc_packer_describe(sc_packer *packer, const sc_scene *scene, sc_assets *assets, bool node_paths,
                        sc_text *out);

#endif
