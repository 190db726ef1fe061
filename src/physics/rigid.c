#include "physics/rigid.h"

#include "scene/motion.h"

sc_matrix sc_rigid_matrix(sc_rigid pose)
{
    sc_matrix matrix = sc_matrix_from_quat(pose.q);
    sc_vec3_put(pose.p, matrix.m[3]);
    return matrix;
}

sc_rigid sc_rigid_from_matrix(const sc_matrix *matrix)
{
    sc_vec3 x = sc_vec3_unit(sc_vec3_of(matrix->m[0]));
    if (sc_vec3_length(x) == 0)
        x = sc_vec3_axis(0);
    sc_vec3 z = sc_vec3_unit(sc_vec3_cross(x, sc_vec3_of(matrix->m[1])));
    if (sc_vec3_length(z) == 0)
        z = sc_vec3_perpendicular(x);
    sc_matrix turn = sc_matrix_identity();
    sc_vec3_put(x, turn.m[0]);
    sc_vec3_put(sc_vec3_cross(z, x), turn.m[1]);
    sc_vec3_put(z, turn.m[2]);
    sc_trs parts;
    sc_trs_from_matrix(&turn, &parts);
    return (sc_rigid){sc_vec3_of(matrix->m[3]), parts.rotation};
}
