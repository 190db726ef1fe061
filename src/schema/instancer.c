#include "schema/instancer.h"

#include "base/math.h"
#include "geometry/lanes.h"

typedef struct reading {
    const sc_reader *reader;
    sc_prim_at at;
    size_t count;
    const sc_loans **loans;
    bool moving; /* velocities apply, so arrays hold their earlier sample instead of being interpolated */
} reading;

/* The time of the last sample that is not after the reader's, or else the first; NaN without samples. */
static double sample_time(const reading *r, sc_token name)
{
    sc_source source = sc_attribute_source(r->reader, r->at.prim, name);
    const double *times;
    size_t count = sc_source_times(r->reader, &source, &times);
    uint32_t passed = sc_times_up_to(times, (uint32_t)count, r->reader->time);
    return count ? times[passed ? passed - 1 : 0] : (double)NAN;
}

/* No value unless it has an element for each instance. */
static sc_value read_array(const reading *r, sc_token name)
{
    sc_reader reader = *r->reader;
    double held = r->moving ? sample_time(r, name) : (double)NAN;
    if (!isnan(held))
        reader.time = held;
    sc_value value = sc_borrow_value(&reader, sc_attribute_source(&reader, r->at.prim, name), r->loans);
    if (value.count == r->count || (!value.count && name != SC_T_positions))
        return value;
    sc_warn(reader.diagnostics, "bad-instancer", sc_place_at(r->at.path),
            "%s has %u values for %zu instances, so %s", sc_token_text(reader.stage->context, name),
            value.count, r->count, name == SC_T_positions ? "they are not drawn" : "it is ignored");
    return (sc_value){0};
}

static const float *read_vectors(const reading *r, sc_token name)
{
    sc_value value = read_array(r, name);
    return sc_value_floats(&value, 3, r->reader->arena).data;
}

/* A rate of change counts only if it was sampled together with what it changes. */
static const float *read_rates(const reading *r, sc_token name, sc_token of, double *seconds)
{
    double sampled = sample_time(r, of);
    if (!isfinite(r->reader->time) || sample_time(r, name) != sampled)
        return NULL;
    *seconds = (r->reader->time - sampled) / sc_stage_time_codes_per_second(r->reader->stage);
    reading held = *r;
    held.moving = true;
    return read_vectors(&held, name);
}

static void read_placements(reading *r, sc_instances *out)
{
    bool full = sc_read_value(r->reader, r->at.prim, SC_T_orientationsf).count > 0;
    sc_token turns = full ? SC_T_orientationsf : SC_T_orientations;
    out->velocities = read_rates(r, SC_T_velocities, SC_T_positions, &out->seconds);
    if (out->velocities)
        out->accelerations = read_rates(r, SC_T_accelerations, SC_T_positions, &out->seconds);
    out->angular_velocities = read_rates(r, SC_T_angularVelocities, turns, &out->spin_seconds);
    r->moving = out->velocities || out->angular_velocities;

    out->positions = read_vectors(r, SC_T_positions);
    out->scales = read_vectors(r, SC_T_scales);
    sc_value orientations = read_array(r, turns);
    if (orientations.type == SC_TYPE_QUATH && orientations.flags & SC_VALUE_ARRAY)
        out->half_orientations = orientations.data;
    else
        out->orientations = sc_value_floats(&orientations, 4, r->reader->arena).data;
}

static uint64_t id_at(const sc_value *ids, size_t index)
{
    if (ids->type == SC_TYPE_INT64)
        return ((const uint64_t *)sc_value_data(ids))[index];
    double id = sc_value_component(ids, index);
    return fabs(id) < 0x1p63 ? (uint64_t)(int64_t)id : 0;
}

static bool is_numeric(const sc_value *value)
{
    return value->count && sc_type_describe(value->type)->scalar;
}

uint64_t sc_instance_id(const sc_value *ids, size_t index)
{
    return is_numeric(ids) && index < ids->count ? id_at(ids, index) : index;
}

/* Moves -1, which a map cannot hold as a key, to a value that no real id has. */
static uint64_t id_key(uint64_t id)
{
    return id == UINT64_MAX ? (uint64_t)INT64_MAX + 1 : id;
}

/* A flag for each instance that is invisible or inactive; NULL if none is. */
static const bool *read_mask(const reading *r)
{
    scrim_context *context = r->reader->stage->context;
    sc_map masked = {0};
    sc_list inactive = sc_prim_list(r->reader, r->at.prim, SC_T_inactiveIds);
    for (uint32_t i = 0; i < inactive.count; i++)
        (void)sc_map_insert(context, &masked, id_key(inactive.items[i].key));
    sc_value invisible = sc_read_value(r->reader, r->at.prim, SC_T_invisibleIds);
    for (uint32_t i = 0; is_numeric(&invisible) && i < invisible.count; i++)
        (void)sc_map_insert(context, &masked, id_key(id_at(&invisible, i)));

    bool *mask = masked.count ? SC_ARRAY(r->reader->arena, bool, r->count) : NULL;
    if (mask) {
        sc_value ids = read_array(r, SC_T_ids);
        for (size_t i = 0; i < r->count; i++)
            mask[i] = sc_map_find(&masked, id_key(sc_instance_id(&ids, i))) != NULL;
    }
    sc_map_release(context, &masked);
    return mask;
}

/* A counting sort, so that each prototype's instances keep their order. */
static bool group_by_prototype(const reading *r, const int32_t *which, uint32_t prototypes, sc_instances *out)
{
    const bool *mask = read_mask(r);
    uint32_t *starts = sc_arena_zeroed(r->reader->arena, (size_t)prototypes + 2, sizeof *starts);
    uint32_t *order = SC_ARRAY(r->reader->arena, uint32_t, r->count);
    if (!starts || !order)
        return false;
    size_t count = r->count, strays = 0;
    for (size_t i = 0; i < count; i++) {
        if ((uint32_t)which[i] >= prototypes)
            strays++;
        else if (!mask || !mask[i])
            starts[which[i] + 2]++;
    }
    for (uint32_t p = 0; p < prototypes; p++)
        starts[p + 2] += starts[p + 1];
    for (size_t i = 0; i < count; i++)
        if ((uint32_t)which[i] < prototypes && (!mask || !mask[i]))
            order[starts[which[i] + 1]++] = (uint32_t)i;
    if (strays)
        sc_warn(r->reader->diagnostics, "bad-instancer", sc_place_at(r->at.path),
                "%zu of the protoIndices name no prototype, so those instances are not drawn", strays);
    out->order = order;
    out->starts = starts;
    return starts[prototypes] > 0;
}

bool sc_instances_read(const sc_reader *reader, sc_prim_at at, uint32_t prototype_count,
                       sc_instances *instances)
{
    *instances = (sc_instances){0};
    sc_value indices = sc_read_value(reader, at.prim, SC_T_protoIndices);
    sc_ints which = sc_value_ints(&indices, reader->arena);
    if (!which.count)
        return false;
    reading r = {reader, at, which.count, &instances->loans, false};
    read_placements(&r, instances);
    return instances->positions && group_by_prototype(&r, which.data, prototype_count, instances);
}

/* Like OpenUSD, this does not normalise the quaternion. */
static inline void set_rotation(float m[4][4], sc_f32x4 q, const float scale[3])
{
    float x = q[0], y = q[1], z = q[2], w = q[3];
    sc_f32x4 rows[3] = {{1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w), 0},
                        {2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w), 0},
                        {2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y), 0}};
    for (int row = 0; row < 3; row++) {
        sc_f32x4 scaled = rows[row] * scale[row];
        scaled[3] = 0;
        memcpy(m[row], &scaled, sizeof scaled);
    }
}

static void spin(float m[4][4], const float degrees_per_second[3], double seconds)
{
    double v[3] = {degrees_per_second[0], degrees_per_second[1], degrees_per_second[2]};
    double speed = sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]), sine, cosine;
    if (!(speed > 0))
        return;
    sc_sin_cos_degrees(speed * seconds / 2, &sine, &cosine);
    sine /= speed;
    sc_matrix turn = sc_matrix_from_quat((sc_quat){v[0] * sine, v[1] * sine, v[2] * sine, cosine});
    for (int row = 0; row < 3; row++) {
        double axis[3] = {m[row][0], m[row][1], m[row][2]};
        sc_matrix_transform_point(&turn, axis, axis);
        for (int k = 0; k < 3; k++)
            m[row][k] = (float)axis[k];
    }
}

static void apply_motion(const sc_instances *in, size_t index, float m[4][4])
{
    if (in->angular_velocities)
        spin(m, in->angular_velocities + 3 * index, in->spin_seconds);
    for (size_t k = 0; in->velocities && k < 3; k++) {
        double gained = in->accelerations ? in->accelerations[3 * index + k] * in->seconds / 2 : 0;
        m[3][k] = (float)(m[3][k] + (in->velocities[3 * index + k] + gained) * in->seconds);
    }
}

void sc_instances_matrices(const sc_instances *instances, size_t first, size_t count, float (*matrices)[4][4])
{
    static const float unscaled[3] = {1, 1, 1};
    const sc_instances in = *instances;
    for (size_t i = 0; i < count; i++) {
        size_t index = in.order[first + i];
        sc_f32x4 q = {0, 0, 0, 1};
        if (in.half_orientations)
            q = sc_f32x4_load_halves(in.half_orientations + 4 * index);
        else if (in.orientations)
            q = sc_f32x4_load(in.orientations + 4 * index);
        set_rotation(matrices[i], q, in.scales ? in.scales + 3 * index : unscaled);
        memcpy(matrices[i][3], in.positions + 3 * index, 3 * sizeof(float));
        matrices[i][3][3] = 1;
    }
    for (size_t i = 0; (in.velocities || in.angular_velocities) && i < count; i++)
        apply_motion(instances, in.order[first + i], matrices[i]);
}
