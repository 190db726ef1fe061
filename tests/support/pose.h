/* How support/scene.c plays tracks, morphs and skins. */
#ifndef TEST_POSE_H
#define TEST_POSE_H

#include "support/scene.h"

sc_matrix test_matrix(const test_scene *scene, uint32_t at);

/* Fails the test if a client would refuse the track. */
void test_check_track(const test_scene *scene, const sc_animation_record *track);

/* Of a node or a bone, at the scene's time. */
sc_matrix test_local(const test_scene *scene, uint32_t kind, uint32_t target, uint32_t matrix_at);

/* Morphs and skins one vertex of a mesh. */
void test_deform(const test_scene *scene, const sc_mesh_record *mesh, const sc_geometry_record *geometry,
                 uint32_t vertex, double point[3]);

#endif
