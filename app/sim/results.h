/* What a run leaves behind: recorded ports (record.c), a picture of them (plot.c) and the baked motion
 * (bake.c). */
#ifndef APP_RESULTS_H
#define APP_RESULTS_H

#include "base/map.h"
#include "base/math.h"
#include "base/vec.h"
#include "run.h"
#include "scrim/sim.h"

/* Start it zeroed, but for `run`. */
typedef struct app_record {
    app_run *run;
    SC_VEC(const char *) ports;
    sc_text *csv;          /* or NULL */
    SC_VEC(double) values; /* kept only for a plot: rows of the time, and then each port */
} app_record;

/* Takes the ports from the flags, or else every declared output and each body's position. */
scrim_status app_record_choose(app_record *record, scrim_sim *sim);
void app_record_header(const app_record *record);
void app_record_row(app_record *record, scrim_sim *sim);
void app_record_release(app_record *record);

void app_plot(const app_record *record, sc_text *svg);

typedef struct app_pose_sample {
    double time;
    sc_matrix local; /* in the stage's units */
} app_pose_sample;

typedef struct app_track {
    uint32_t path;
    SC_VEC(app_pose_sample) samples;
} app_track;

/* Start it zeroed, but for `run`. */
typedef struct app_bake {
    app_run *run;
    SC_VEC(app_track) tracks;
    sc_map by_path;
    double first, last;
} app_bake;

void app_bake_sample(app_bake *bake, scrim_sim *sim);
scrim_status app_bake_write(const app_bake *bake, const scrim_stage *stage, scrim_writer writer);
void app_bake_release(app_bake *bake);

#endif
