/* UsdLux. A light that has a direction shines along -Z. */
#ifndef SC_LIGHT_H
#define SC_LIGHT_H

#include "schema/record.h"

typedef enum sc_light_kind {
    SC_LIGHT_DISTANT,
    SC_LIGHT_SPHERE,
    SC_LIGHT_RECT,
    SC_LIGHT_DISK,
    SC_LIGHT_CYLINDER,
    SC_LIGHT_DOME,
    SC_LIGHT_OTHER /* a portal, a plug-in, or geometry with a LightAPI */
} sc_light_kind;

/* Angles are in degrees. What a kind does not have is zero. */
typedef struct sc_light {
    sc_light_kind kind;
    uint32_t present; /* a bit for each of sc_light_members */
    double color[3], intensity, exposure, diffuse, specular, temperature;
    bool uses_temperature, normalize, is_point, is_line, casts_shadows;
    double angle, radius, width, height, length;
    sc_asset_value texture, ies_file;
    sc_token texture_format, pole_axis;
    double cone_angle; /* from the axis to the edge; 180 if nothing shapes the light */
    double cone_softness, focus, focus_tint[3], ies_angle_scale, shadow_color[3];
    bool ies_normalize;
} sc_light;

extern const sc_record_member sc_light_members[];

sc_light sc_light_read(const sc_reader *reader, sc_prim_at at);

/* The colour with its temperature applied, in linear Rec. 709. */
void sc_light_color(const sc_light *light, double color[3]);

/* A light as renderers without area lights take it. */
typedef struct sc_punctual {
    double color[3];                 /* each from 0 to 1 */
    double intensity;                /* lux if distant, nits for a dome, else candelas along the axis */
    double inner_angle, outer_angle; /* in radians from the axis; 0 unless it is a spot */
} sc_punctual;

/* `scale` is the length in metres of one unit of the light's own space. */
sc_punctual sc_light_punctual(const sc_light *light, double meters_per_unit, double scale);

#endif
