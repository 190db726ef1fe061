/* The value of one target: its tracks sampled, averaged by weight, and made up with the authored pose.
 * Rotations mix along the shorter arc, and all else number by number, matrices too, as in Lite. */
#include <math.h>

#include "geometry/vector.h"
#include "replay/player.h"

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

/* From the largest of the four products that the rows give, which keeps the division well away from 0. */
static void rotation_of(const sc_vec3 rows[3], double q[4])
{
    sc_vec3 a = rows[0], b = rows[1], c = rows[2];
    const double products[4][4] = {{1 + a.x - b.y - c.z, a.y + b.x, a.z + c.x, b.z - c.y},
                                   {a.y + b.x, 1 - a.x + b.y - c.z, b.z + c.y, c.x - a.z},
                                   {a.z + c.x, b.z + c.y, 1 - a.x - b.y + c.z, a.y - b.x},
                                   {b.z - c.y, c.x - a.z, a.y - b.x, 1 + a.x + b.y + c.z}};
    size_t best = 3;
    for (size_t i = 0; i < 3; i++)
        if (products[i][i] > products[best][best])
            best = i;
    memcpy(q, products[best], sizeof products[best]);
}

/* A mirror goes to the X scale. Shear is lost. */
static void split(const float *matrix, double rotation[4], double scale[3])
{
    sc_vec3 rows[3] = {sc_vec3_load(matrix), sc_vec3_load(matrix + 4), sc_vec3_load(matrix + 8)};
    bool mirrors = sc_vec3_dot(sc_vec3_cross(rows[0], rows[1]), rows[2]) < 0;
    for (size_t i = 0; i < 3; i++) {
        scale[i] = sqrt(sc_vec3_dot(rows[i], rows[i])) * (mirrors && i == 0 ? -1 : 1);
        rows[i] = sc_vec3_scale(rows[i], scale[i] != 0 ? 1 / scale[i] : 0);
    }
    for (size_t i = 0; i < 3; i++)
        if (scale[i] == 0)
            rows[i] = sc_vec3_cross(rows[(i + 1) % 3], rows[(i + 2) % 3]);
    rotation_of(rows, rotation);
}

/* Replaces the parts of `matrix` that have any weight. */
static void apply_parts(mean *position, mean *rotation, mean *scale, float *matrix)
{
    double authored[3], turn[4];
    widen(matrix + 12, 3, authored);
    make_up(position, authored, 3, false);
    for (size_t i = 0; i < 3; i++)
        matrix[12 + i] = (float)position->value[i];
    if (rotation->weight == 0 && scale->weight == 0)
        return;
    split(matrix, turn, authored);
    make_up(rotation, turn, 4, true);
    make_up(scale, authored, 3, false);
    sc_matrix turned = sc_matrix_from_quat(unit_quat(rotation->value));
    for (size_t row = 0; row < 3; row++)
        for (size_t column = 0; column < 3; column++)
            matrix[4 * row + column] = (float)(scale->value[row] * turned.m[row][column]);
}

void sc_pose_blend(const scrim_player *player, const sc_replay_track *tracks, size_t count,
                   const float *authored, float *out)
{
    mean parts[SC_RECORD_WEIGHT + 1] = {0};
    for (const sc_replay_track *track = tracks; track < tracks + count; track++) {
        const scrim_playback *playback = &player->groups[track->group].playback;
        if (playback->state == SCRIM_STOPPED || playback->weight == 0 ||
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
