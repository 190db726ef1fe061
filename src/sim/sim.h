/* What the simulation's files share.
 *
 *   sim.c       the tick, and the public functions
 *   bodies.c    the mechanism: building it, stepping it and showing it in the world
 *   wiring.c    finds the stage's ports, wires, programs and events
 *   ports.c     carries values along the wires; builtins.c is the ports that bodies and sensors have
 *   programs.c  starts, steps and stops programs; networks.c writes the Modelica for a network
 *   events.c    events, and the prims that raise them
 *
 * Both the mechanism and the wiring are derived from the stage. An edit that touches one has it built again
 * before the next tick, and what was running carries over by path. */
#ifndef SC_SIM_H
#define SC_SIM_H

#include "physics/physics.h"
#include "schema/program.h"
#include "sim/engine.h"
#include "world/world.h"

typedef struct scrim_sim sc_sim;

/* One port of a body, a collider, a joint, an actuator or a sensor. */
typedef struct sc_builtin {
    const struct sc_builtin_kind *kind; /* NULL if the port is not built in */
    size_t axis;
    size_t index;      /* of the body, collider or joint; SIZE_MAX for a sensor that is on no body */
    sc_rigid mount;    /* of an actuator or a sensor, in its body's frame */
    sc_vec3 direction; /* in the same frame; for a probe, in the world */
    double most;
} sc_builtin;

/* A port. An input holds what it was last given; an output is worked out when it is asked for. */
typedef struct sc_terminal {
    sc_path path;
    bool is_input, declared;
    bool varies;   /* its constant has time samples */
    bool compiled; /* its value or its wire is written into a network's model */
    uint32_t first_source, source_count;
    double constant, factor, offset; /* the constant is NaN if none is authored */
    double value, next;              /* of an input: NaN while nothing gives one */
    uint64_t stamp;                  /* of an output's `value` */
    double forced, forced_until;
    bool was_written; /* to its built-in */
    sc_builtin builtin;
    sc_variable *variable;
} sc_terminal;

typedef struct sc_running {
    sc_program program;
    sc_arena arena;
    const sc_language *language;
    sc_digest signature; /* of all that a new start depends on */
    bool is_script, started, failed;
    uint64_t period, first_tick;
} sc_running;

typedef struct sc_trigger {
    sc_path prim;
    uint32_t terminal;
    sc_token name, severity;
    double qualification, since; /* `since` is NaN while it is down */
    bool latched, fired;
} sc_trigger;

typedef struct sc_wiring {
    SC_VEC(sc_terminal) terminals;
    SC_VEC(uint32_t) sources;
    sc_map by_path; /* to a terminal's index plus one */
    SC_VEC(sc_trigger) triggers;
    SC_VEC(sc_path) programs, networks, port_owners;
    SC_VEC(sc_path) listed; /* for scrim_sim_port(), once it is asked */
} sc_wiring;

typedef struct sc_body_extra {
    sc_matrix stretch; /* its entity's transform, less the pose */
    sc_rigid placed;   /* as authored for the start, to tell whether an edit has moved it */
    sc_vec3 acceleration,
        held; /* `held` is where ports put a kinematic body; NaN for each axis that they do not */
} sc_body_extra;

typedef struct sc_bodies {
    sc_mechanism mechanism;
    sc_physics *physics;
    sc_body_extra *extras;
    void *solver; /* NULL without an engine */
} sc_bodies;

struct scrim_sim {
    scrim_context *context;
    scrim_sim_options options;
    sc_arena arena, scratch;
    sc_world *world;
    uint64_t mount;
    scrim_document *document; /* NULL once it has closed */
    sc_units units;
    sc_reader reader; /* at the time code of now */
    double start_time;
    sc_diagnostics diagnostics;

    uint64_t tick, stamp;
    bool busy; /* a tick or a rebuild is under way, so a script's calls must not start another */
    const sc_solver *solver;
    sc_bodies *bodies;
    sc_wiring wiring;
    SC_VEC(sc_running *) programs;
    SC_VEC(scrim_sim_event) events;
    sc_arena event_texts;

    bool rebuild, rewire;
    SC_VEC(sc_path) moved, pushed; /* prims whose transforms, and bodies whose velocities, were edited */
};

/* The mount, unless it has been closed or replaced. */
sc_projection *sc_sim_mount(const sc_sim *sim);

#define SC_SIM_WARN(sim, code, path, ...) sc_warn(&(sim)->diagnostics, code, sc_place_at(path), __VA_ARGS__)
#define SC_SIM_FAULT(sim, code, path, ...) \
    sc_report(&(sim)->diagnostics, code, sc_place_at(path), __VA_ARGS__)

/* bodies.c */
SCRIM_NODISCARD scrim_status sc_bodies_build(sc_sim *sim, scrim_error *error);
void sc_bodies_take_moves(sc_sim *sim);
void sc_bodies_follow_drives(sc_sim *sim); /* those with time samples, for the coming tick */
void sc_bodies_step(sc_sim *sim);          /* to the reader's time */
void sc_bodies_show(sc_sim *sim);
void sc_bodies_release(sc_sim *sim);

/* wiring.c. A terminal that is built in is made when it is first asked for. SC_NONE if there is no such port.
 */
void sc_wiring_build(sc_sim *sim);
void sc_wiring_release(scrim_context *context, sc_wiring *wiring);
uint32_t sc_terminal_at(sc_sim *sim, sc_path port);
sc_path sc_port_path(scrim_context *context, sc_path prim, bool is_input, sc_str name);

/* ports.c */
double sc_terminal_value(sc_sim *sim, uint32_t terminal);
void sc_wires_carry(sc_sim *sim);
void sc_wires_act(sc_sim *sim);

/* builtins.c. Writing NaN puts back what is authored. */
sc_builtin sc_builtin_find(sc_sim *sim, sc_path port, bool is_input);
void sc_builtins_list(sc_sim *sim, sc_path prim);
double sc_builtin_read(const sc_sim *sim, const sc_builtin *builtin);
void sc_builtin_write(sc_sim *sim, const sc_builtin *builtin, double value);
bool sc_has_mounted_ports(const sc_reader *reader, const sc_prim *prim);

/* programs.c */
void sc_programs_build(sc_sim *sim);
void sc_programs_step(sc_sim *sim);
void sc_programs_hear(sc_sim *sim, const scrim_sim_event *event);
void sc_programs_release(sc_sim *sim);

typedef SC_VEC(sc_variable) sc_variable_list;
void sc_add_variable(sc_sim *sim, sc_variable_list *variables, uint32_t terminal, sc_token name);

/* Reads the file that a program names into `arena`, without any byte order mark. False, with a fault, if it
 * cannot.
 */
bool sc_read_program_file(sc_sim *sim, sc_path prim, const sc_program_source *source, sc_arena *arena,
                          sc_token *file, sc_str *text);

/* networks.c. Fills in the program's source and parts. False, with a fault, if the network is malformed. */
bool sc_network_write(sc_sim *sim, sc_path root, sc_targets members, sc_running *running,
                      sc_variable_list *variables);

/* wrench.c. The program's parts are its actuators' paths. */
extern const sc_language sc_wrench_language;

/* events.c */
void sc_triggers_check(sc_sim *sim);
void sc_events_deliver(sc_sim *sim);

#endif
