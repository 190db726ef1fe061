/**
 * Simulation: a world's mount, run on a fixed tick. Bodies move, wires carry values and programs step.
 * docs/simulation.md is the manual.
 *
 * A simulation follows its document's edits, and writes the bodies' poses to their entities, never to the
 * document. It belongs to the thread that its world does. Release it before the world.
 */
#ifndef SCRIM_SIM_H
#define SCRIM_SIM_H

#include "scrim/world.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct scrim_sim scrim_sim;
typedef struct scrim_engine scrim_engine;

/** Each is in a library of its own: scrim::ode, scrim::lua, scrim::modelica (also FMUs), scrim::python. */
SCRIM_API const scrim_engine *scrim_engine_ode(void);
SCRIM_API const scrim_engine *scrim_engine_lua(void);
SCRIM_API const scrim_engine *scrim_engine_modelica(void);
SCRIM_API const scrim_engine *scrim_engine_python(void);

/** It lasts for the call. Later versions append fields. */
typedef struct scrim_sim_event {
    double time;
    const char *prim, *name;
    const char *severity; /**< As authored; "info" by default. What a script prints is named "print". */
    const char *text;     /**< Or "". */
} scrim_sim_event;

typedef struct scrim_sim_options {
    uint32_t struct_size;
    const scrim_engine *const *engines; /**< What needs one that is not here is reported, by prim. */
    size_t engine_count;
    double tick_rate;  /**< Ticks in a second, from 1 to 10,000. The default is 60. */
    bool allow_native; /**< Run Python, Modelica and FMUs, which can do all that the process can. */
    bool lenient;      /**< Let wires read a model's undeclared outputs, with a warning. */
    const char *cache; /**< The folder for compiled models. The default is in the user's cache. */
    void *user;
    void (*on_event)(void *user, const scrim_sim_event *event);
    /** Lets scripts call the host's methods. `params` is a JSON object, and the result is written as JSON. */
    scrim_status (*call)(void *user, const char *method, const char *params, scrim_writer result,
                         scrim_error *error);
} scrim_sim_options;

#define SCRIM_SIM_OPTIONS(...) SCRIM_SIZED_(scrim_sim_options, __VA_ARGS__)

/** Finishes loading the mount and starts its programs, which may mean compiling them. A program that fails
 * costs only itself and a diagnostic. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_sim_create(scrim_world *world, const scrim_sim_options *options,
                                                        scrim_sim **sim, scrim_error *error);

/** Stops the programs, and queues the bodies' return to their authored poses. Accepts NULL. */
SCRIM_API void scrim_sim_release(scrim_sim *sim);

/** Takes in the edits since the last tick, and runs one. It fails if the mount has failed or closed. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_sim_step(scrim_sim *sim, scrim_error *error);

/** Seconds so far. */
SCRIM_API double scrim_sim_time(const scrim_sim *sim);

/** A port is named "/Prim.outputs:name" or "/Prim.inputs:name". "/Prim.name" means the output if there is
 * one.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_sim_get(scrim_sim *sim, const char *port, double *value,
                                                     scrim_error *error);

/** Overrides an input for some simulated seconds: 2 if they are 0. A negative number ends an override.
 * A model's parameter is refused. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_sim_set(scrim_sim *sim, const char *port, double value,
                                                     double seconds, scrim_error *error);

/** The names of the declared and the built-in ports, by index; NULL past the last. */
SCRIM_API const char *scrim_sim_port(scrim_sim *sim, size_t index);

/** What does not run, or has failed, by index and in order of time; NULL past the last. */
SCRIM_API const scrim_diagnostic *scrim_sim_diagnostic(const scrim_sim *sim, size_t index);

#ifdef __cplusplus
}
#endif

#endif
