#include "document/units.h"

#include <math.h>

#include "base/error.h"

static scrim_status read_scale(const sc_stage *stage, sc_token name, double *scale, scrim_error *error)
{
    const sc_value *value = sc_stage_metadata(stage, name);
    if (value)
        *scale = sc_value_number(value, 0);
    if (isfinite(*scale) && *scale > 0)
        return SCRIM_OK;
    return sc_fail(error, SCRIM_ERROR_FORMAT, "the stage's %s is not a finite number above 0",
                   sc_token_text(stage->context, name));
}

scrim_status sc_stage_units(const sc_stage *stage, sc_units *units, scrim_error *error)
{
    *units = (sc_units){.meters = 0.01, .kilograms = 1};
    SC_TRY(read_scale(stage, SC_T_metersPerUnit, &units->meters, error));
    sc_token mass = sc_token_from(stage->context, SC_STR("kilogramsPerUnit"));
    SC_TRY(read_scale(stage, mass, &units->kilograms, error));
    const sc_value *authored = sc_stage_metadata(stage, SC_T_upAxis);
    sc_str axis = authored ? sc_value_str(stage->context, authored) : SC_STR("Y");
    units->z_up = sc_str_equal(axis, SC_STR("Z"));
    if (units->z_up || sc_str_equal(axis, SC_STR("Y")))
        return SCRIM_OK;
    return sc_fail(error, SCRIM_ERROR_FORMAT, "the stage's upAxis is \"%.*s\", but must be Y or Z",
                   SC_STR_ARGS(axis));
}

sc_matrix sc_units_to_world(sc_units units)
{
    sc_matrix scale = sc_matrix_scale((double[]){units.meters, units.meters, units.meters});
    sc_matrix turn = sc_matrix_rotation(SC_AXIS_X, units.z_up ? -90 : 0);
    return sc_matrix_multiply(&scale, &turn);
}
