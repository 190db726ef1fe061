/* UsdGeomPointInstancer: which prototype each instance shows, and where. */
#ifndef SC_INSTANCER_H
#define SC_INSTANCER_H

#include "schema/read.h"

/* Arrays live in the reader's arena or in a layer. All but `positions` may be NULL. */
typedef struct sc_instances {
    /* The instances that show prototype p, less the masked ones, are order[starts[p]] up to
     * order[starts[p+1]]. */
    const uint32_t *order, *starts;
    const float *positions, *scales, *orientations;
    const uint16_t *half_orientations;
    const float *velocities, *accelerations, *angular_velocities;
    double seconds, spin_seconds; /* since the samples of the positions and of the orientations */
    const sc_loans *loans;
} sc_instances;

/* False if there is nothing to draw. Malformed arrays are left out, with a warning. */
bool sc_instances_read(const sc_reader *reader, sc_prim_at at, uint32_t prototype_count,
                       sc_instances *instances);

/* What the value of `ids` calls an instance, or else its index. */
uint64_t sc_instance_id(const sc_value *ids, size_t index);

/* The transforms, without the prototype's own, of `count` instances from `order[first]` on. */
void sc_instances_matrices(const sc_instances *instances, size_t first, size_t count,
                           float (*matrices)[4][4]);

#endif
