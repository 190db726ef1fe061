/* A service's simulation of its mount. Scripts call the service's methods, and its clients get those of
 * `sim`. */
#ifndef APP_SIMULATOR_H
#define APP_SIMULATOR_H

#include "edit/method.h"
#include "scrim/sim.h"

enum { APP_EVENTS_KEPT = 256 };

typedef struct app_kept_event {
    double time;
    const char *prim;
    char name[64], severity[16], text[256];
} app_kept_event;

typedef struct app_simulator {
    edit_service *service;
    edit_client scripts; /* it hears nothing, so it is not among the service's clients */
    scrim_sim *sim;      /* NULL while stopped */
    uint64_t mount;
    bool playing;
    double speed, due_ms;
    scrim_error failure; /* that ended the playing */
    app_kept_event events[APP_EVENTS_KEPT];
    uint64_t event_count;
    void (*on_event)(void *user, const scrim_sim_event *event); /* may be NULL */
    void *user;
} app_simulator;

/* Adds the methods. Stop it before the service closes. */
SCRIM_NODISCARD scrim_status app_simulator_join(app_simulator *simulator, edit_service *service,
                                                scrim_error *error);

/* Starts simulating the mount, unless that is under way. */
SCRIM_NODISCARD scrim_status app_simulator_start(app_simulator *simulator, scrim_error *error);
void app_simulator_stop(app_simulator *simulator);

/* Runs the ticks that are due while playing, and then does as edit_service_idle(). */
int app_simulator_idle(app_simulator *simulator);

/* Models print their solver's log to standard output. This sends that nowhere from now on, and gives a
 * descriptor for the real one. */
int app_claim_standard_output(void);

extern const edit_method app_sim_methods[];

#endif
