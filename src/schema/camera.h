/* UsdGeomCamera. A camera looks along -Z with +Y up. */
#ifndef SC_CAMERA_H
#define SC_CAMERA_H

#include "schema/record.h"

/* The focal length and the aperture are in tenths of a stage unit. */
typedef struct sc_camera {
    sc_token projection;
    bool orthographic;
    double focal_length, aperture[2], aperture_offset[2]; /* horizontal, then vertical */
    double clipping_range[2];
    double f_stop, focus_distance, exposure;
} sc_camera;

extern const sc_record_member sc_camera_members[];

sc_camera sc_camera_read(const sc_reader *reader, sc_prim_at at);

#endif
