/* Pieces of USDA for things that move. */
#ifndef TEST_MOTION_H
#define TEST_MOTION_H

#include "support/scene.h"

#define RANGE(start, end) "(startTimeCode = " #start "\nendTimeCode = " #end ")\n"
#define OPS(ops) "uniform token[] xformOpOrder = [" ops "]\n"
#define KEYED(type, op, samples) \
    type " xformOp:" op ".timeSamples = {" samples "}\n" OPS("\"xformOp:" op "\"")
#define SHOWN(samples) "token visibility.timeSamples = {" samples "}\n"
#define AT(offset) "((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (" offset ", 1))"
#define BOUND(type, name, body) \
    "def " type " \"" name "\" (prepend apiSchemas = [\"SkelBindingAPI\"]) {\n" body "\n}\n"

/* A hip at the origin and a knee bound at (1, 0, 0), which rests at (1, 0, 5). Its animation is /R/A. */
#define LEG(body)                                                      \
    BOUND(                                                             \
        "Skeleton", "S",                                               \
        "uniform token[] joints = [\"Hip\", \"Hip/Knee\"]\n"           \
        "uniform matrix4d[] bindTransforms = [" AT("0, 0, 0") ", " AT( \
            "1, 0, 0") "]\n"                                           \
                       "uniform matrix4d[] restTransforms = [" AT("0, 0, 0") ", " AT("1, 0, 5") "]\n" body)
#define ANIMATED "rel skel:animationSource = </R/A>\n"

/* Turns the hip by 90 degrees about Z, from time 0 to 10. */
#define KICK                                                                         \
    PRIM("SkelAnimation", "A",                                                       \
         "uniform token[] joints = [\"Hip\"]\nfloat3[] translations = [(0, 0, 0)]\n" \
         "half3[] scales = [(1, 1, 1)]\n"                                            \
         "quatf[] rotations.timeSamples = {0: [(1, 0, 0, 0)], 10: [(0.70710678, 0, 0, 0.70710678)]}")
#define INFLUENCES(joints, weights, about)                                                \
    "rel skel:skeleton = </R/S>\nint[] primvars:skel:jointIndices = [" joints "] (" about \
    ")\nfloat[] primvars:skel:jointWeights = [" weights "] (" about ")\n"
#define BY_POINT "interpolation = \"vertex\""
#define SKIN(body) BOUND("Mesh", "M", TRIANGLE_BODY body)

/* Where the first triangle's second corner, at (1, 0, 0) in TRIANGLE_BODY, is drawn. */
static inline const double *test_tip(const test_scene *scene)
{
    assert_true(scene->triangle_count > 0);
    return scene->triangles[0].corners[1].point;
}

/* For test_every_allocation(). */
static inline scrim_status test_extract_and_release(scrim_context *context, const void *usda)
{
    scrim_extraction *extraction;
    scrim_status status = test_extract(context, usda, NULL, &extraction, NULL);
    scrim_extraction_release(extraction);
    return status;
}

#endif
