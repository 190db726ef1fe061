/* Curves as tubes or ribbons, and points as balls. The more there are, the coarser each is. */
#ifndef SC_CURVES_H
#define SC_CURVES_H

#include "geometry/nurbs.h"

typedef enum sc_curve_basis {
    SC_CURVE_LINEAR,
    SC_CURVE_BEZIER,
    SC_CURVE_BSPLINE,
    SC_CURVE_CATMULL_ROM,
    SC_CURVE_HERMITE,
    SC_CURVE_NURBS
} sc_curve_basis;

typedef enum sc_curve_wrap { SC_CURVE_OPEN, SC_CURVE_PERIODIC, SC_CURVE_PINNED } sc_curve_wrap;

typedef struct sc_widths {
    sc_stream stream;
    bool varying;
} sc_widths;

typedef struct sc_curves {
    sc_curve_basis basis;
    sc_curve_wrap wrap;     /* Hermite and NURBS curves must be open */
    sc_nurbs_list list;     /* only NURBS read more than its counts */
    sc_double_list weights; /* NURBS */
    const float *tangents;  /* Hermite: one for each point */
    sc_widths widths;
} sc_curves;

/* Ribbons if the mesh has normals. They have one side. */
SCRIM_NODISCARD scrim_status sc_curve_polygons(const sc_curves *curves, sc_making *making, sc_polygons *mesh);

SCRIM_NODISCARD scrim_status sc_point_polygons(const sc_widths *widths, sc_making *making, sc_polygons *mesh);

#endif
