/* The `actuator-wrench` network: it shares a wanted torque, and force if the root has those inputs, among
 * force actuators. Each gets the output that it names, from 0 to 1 of its greatest force. All is in the
 * body's frame. */
#include "base/error.h"
#include "sim/sim.h"

enum { ROWS = 6, SWEEPS = 100 };

typedef struct column {
    double effect[ROWS]; /* force and then torque, at full command */
    double command;
    sc_variable *output;
} column;

static sc_variable *variable_named(const sc_program *program, sc_str name, bool is_input)
{
    for (sc_variable *v = program->variables; v < program->variables + program->variable_count; v++)
        if (v->is_input == is_input && sc_str_equal(sc_token_str(program->context, v->name), name))
            return v;
    return NULL;
}

static scrim_status read_column(const sc_program *program, sc_path actuator, column *c, scrim_error *error)
{
    sc_sim *sim = program->sim;
    const sc_prim *prim = sc_stage_find(sim->reader.stage, actuator).prim;
    uint32_t terminal =
        sc_terminal_at(sim, sc_port_path(sim->context, actuator, true, SC_STR("force_command")));
    const sc_builtin *b = terminal == SC_NONE ? NULL : &sim->wiring.terminals.data[terminal].builtin;
    c->output = prim ? variable_named(
                           program,
                           sc_read_named_text(&sim->reader, prim, "lunco:forceActuator:commandOutput"), false)
                     : NULL;
    if (!b || !b->kind || !isfinite(b->most) || !c->output)
        return sc_fail(error, SCRIM_ERROR_FORMAT,
                       "<%s> needs a body, a maxForce, and a commandOutput that the network declares",
                       sc_path_text(sim->context, actuator));
    sc_vec3 force = sc_vec3_scale(b->direction, b->most);
    sc_vec3_put(force, c->effect);
    sc_vec3_put(
        sc_vec3_cross(sc_vec3_sub(b->mount.p, sc_vec3_of(sim->bodies->mechanism.bodies[b->index].center)),
                      force),
        c->effect + 3);
    return SCRIM_OK;
}

/* Least squares within bounds, a command at a time. A slight cost on each keeps opposed jets from both
 * firing. */
static void share_out(column *columns, size_t count, double *missing)
{
    for (size_t turn = 0; turn < SWEEPS * count; turn++) {
        column *c = &columns[turn % count];
        double size = 0, along = 0;
        for (size_t row = 0; row < ROWS; row++) {
            size += isnan(missing[row]) ? 0 : c->effect[row] * c->effect[row];
            along += isnan(missing[row]) ? 0 : c->effect[row] * missing[row];
        }
        double next = size > 0 ? fmin(fmax((c->command + along / size) * 0.999, 0), 1) : 0;
        for (size_t row = 0; row < ROWS; row++)
            missing[row] -= (next - c->command) * c->effect[row];
        c->command = next;
    }
}

static scrim_status allocate(sc_program *program, double time, scrim_error *error)
{
    static const char *const names[ROWS] = {"desired_force_x",  "desired_force_y",  "desired_force_z",
                                            "desired_torque_x", "desired_torque_y", "desired_torque_z"};
    column *columns = sc_arena_zeroed(&program->sim->scratch, program->part_count, sizeof *columns);
    double missing[ROWS]; /* NaN where nothing is asked */
    (void)time;
    if (!columns)
        return sc_fail(error, SCRIM_ERROR_MEMORY, "out of memory");
    for (size_t row = 0; row < ROWS; row++) {
        const sc_variable *input = variable_named(program, sc_str_from(names[row]), true);
        missing[row] = input && !isnan(input->value) ? input->value : input || row >= 3 ? 0 : (double)NAN;
    }
    for (size_t i = 0; i < program->part_count; i++)
        SC_TRY(read_column(program, program->parts[i], &columns[i], error));
    share_out(columns, program->part_count, missing);
    for (size_t i = 0; i < program->part_count; i++)
        columns[i].output->value = columns[i].command;
    return SCRIM_OK;
}

static scrim_status step(sc_program *program, double time, double seconds, scrim_error *error)
{
    return allocate(program, time + seconds, error);
}

static scrim_status stop(sc_program *program, bool healthy, scrim_error *error)
{
    (void)program, (void)healthy, (void)error;
    return SCRIM_OK;
}

const sc_language sc_wrench_language = {allocate, step, NULL, stop};
