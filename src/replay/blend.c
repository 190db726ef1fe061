/* The value of one target: its tracks sampled, averaged by weight, and made up with the authored pose.
 * Rotations mix along the shorter arc, and all else number by number, matrices too, as in Lite. */
#include <math.h>

#include "replay/player.h"
#include "scene/motion.h"

/* A running weighted mean, so that a lone value passes through untouched. */
typedef struct mean {
    double weight;
    double value[16];
} mean;

static sc_quat unit_quat(const double q[4])
{
    double length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    return length > 0 ? (sc_quat){q[0] / length, q[1] / length, q[2] / length, q[3] / length}
                      : (sc_quat){0, 0, 0, 1};
}

/* Moves `value` the fraction `t` of the way to `other`. */
static void mix(double *value, const double *other, size_t width, bool rotation, double t)
{
    if (t >= 1) {
        memcpy(value, other, width * sizeof *value);
    } else if (rotation) {
        sc_quat q = sc_quat_slerp(unit_quat(value), unit_quat(other), t);
        memcpy(value, &q, sizeof q);
    } else {
        for (size_t i = 0; i < width; i++)
            value[i] += (other[i] - value[i]) * t;
    }
}

static void widen(const float *from, size_t width, double *to)
{
    for (size_t i = 0; i < width; i++)
        to[i] = from[i];
}

static void sample(const sc_replay_track *track, double time, double value[16])
{
    size_t low = 0, high = track->key_count; /* ends with the last key at or before `time`, or the first */
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(track->times[middle] <= time ? &low : &high) = middle;
    }
    widen(track->values + low * track->width, track->width, value);
    double start = track->times[low];
    if (high == track->key_count || time <= start)
        return;
    double next[16] = {0};
    widen(track->values + high * track->width, track->width, next);
    mix(value, next, track->width, track->property == SC_RECORD_QUATERNION,
        (time - start) / (track->times[high] - start));
}

static void make_up(mean *part, const double *authored, size_t width, bool rotation)
{
    if (part->weight < 1)
        mix(part->value, authored, width, rotation, 1 - part->weight);
}

/* Replaces the parts of `matrix` that have any weight. */
static void apply_parts(mean *position, mean *rotation, mean *scale, float *matrix)
{
    double offset[3];
    widen(matrix + 12, 3, offset);
    make_up(position, offset, 3, false);
    if (rotation->weight > 0 || scale->weight > 0) {
        sc_trs parts = {.rotation.w = 1};
        sc_matrix whole = sc_replay_widen(matrix);
        if (rotation->weight < 1 || scale->weight < 1)
            sc_trs_from_matrix(&whole, &parts);
        sc_quat turn = parts.rotation;
        make_up(rotation, (double[]){turn.x, turn.y, turn.z, turn.w}, 4, true);
        make_up(scale, parts.scale, 3, false);
        parts.rotation = unit_quat(rotation->value);
        memcpy(parts.scale, scale->value, sizeof parts.scale);
        whole = sc_trs_matrix(&parts);
        sc_replay_narrow(&whole, matrix);
    }
    for (size_t i = 0; i < 3; i++)
        matrix[12 + i] = (float)position->value[i];
}

void sc_pose_blend(const scrim_player *player, const sc_replay_track *tracks, size_t count,
                   const float *authored, float *out)
{
    mean parts[SC_RECORD_WEIGHT + 1] = {0};
    for (const sc_replay_track *track = tracks; track < tracks + count; track++) {
        const scrim_playback *playback = &player->groups[track->group].playback;
        if (playback->state == SCRIM_PLAY_STOPPED || playback->weight == 0 ||
            player->masked[track - player->replay->tracks])
            continue;
        double value[16] = {0};
        sample(track, playback->time, value);
        mean *part = &parts[track->property];
        part->weight += playback->weight;
        mix(part->value, value, track->width, track->property == SC_RECORD_QUATERNION,
            playback->weight / part->weight);
    }
    if (tracks->property < SC_RECORD_MATRIX) {
        memcpy(out, authored, sizeof(sc_float_matrix));
        apply_parts(&parts[SC_RECORD_POSITION], &parts[SC_RECORD_QUATERNION], &parts[SC_RECORD_SCALE], out);
        return;
    }
    double rest[16] = {0};
    mean *whole = &parts[tracks->property];
    widen(authored, tracks->width, rest);
    make_up(whole, rest, tracks->width, false);
    for (size_t i = 0; i < tracks->width; i++)
        out[i] = (float)whole->value[i];
}
