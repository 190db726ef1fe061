#include "schema/camera.h"

#define MEMBER(kind, name, field) SC_MEMBER(kind, "", name, sc_camera, field)

const sc_record_member sc_camera_members[] = {
    MEMBER(TOKEN, "projection", projection),
    MEMBER(NUMBER, "focalLength", focal_length),
    MEMBER(NUMBER, "horizontalAperture", aperture[0]),
    MEMBER(NUMBER, "verticalAperture", aperture[1]),
    MEMBER(NUMBER, "horizontalApertureOffset", aperture_offset[0]),
    MEMBER(NUMBER, "verticalApertureOffset", aperture_offset[1]),
    MEMBER(PAIR, "clippingRange", clipping_range),
    MEMBER(NUMBER, "fStop", f_stop),
    MEMBER(NUMBER, "focusDistance", focus_distance),
    MEMBER(NUMBER, "exposure", exposure),
    {0},
};

sc_camera sc_camera_read(const sc_reader *reader, sc_prim_at at)
{
    sc_camera camera = {.focal_length = 50, .aperture = {20.955, 15.2908}, .clipping_range = {1, 1e6}};
    sc_record_read(reader, at, SC_STR(""), sc_camera_members, &camera);
    camera.orthographic =
        sc_str_equal(sc_token_str(reader->stage->context, camera.projection), SC_STR("orthographic"));
    return camera;
}
