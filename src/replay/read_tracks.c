/* Animation records, and the groups that they form. */
#include <stdio.h>

#include "replay/reader.h"

static scrim_status check_form(sc_replay_reader *reader, const sc_animation_record *record)
{
    static const uint32_t widths[] = {3, 4, 3, 16, 1};
    if (record->target_kind > SC_RECORD_ON_MORPH)
        return sc_replay_reject(reader, "target kind %u is unknown", record->target_kind);
    if (record->property > SC_RECORD_WEIGHT)
        return sc_replay_reject(reader, "property %u is unknown", record->property);
    if ((record->target_kind == SC_RECORD_ON_MORPH) != (record->property == SC_RECORD_WEIGHT))
        return sc_replay_reject(reader, "a morph target has a weight, and nothing else has");
    if (record->width != widths[record->property])
        return sc_replay_reject(reader, "a key has %u floats, not %u", record->width,
                                widths[record->property]);
    return record->key_count ? SCRIM_OK : sc_replay_reject(reader, "it has no keys");
}

static scrim_status check_unmixed(sc_replay_reader *reader, const sc_replay_track *track)
{
    const uint64_t matrix = 1 << SC_RECORD_MATRIX;
    sc_map_value *keyed =
        sc_map_insert(reader->context, &reader->keyed, sc_map_key(track->kind, track->target));
    if (!keyed)
        return SCRIM_ERROR_MEMORY;
    keyed->number |= UINT64_C(1) << track->property;
    if (keyed->number & matrix && keyed->number != matrix)
        return sc_replay_reject(reader, "its target has tracks both for its matrix and for its parts");
    return SCRIM_OK;
}

static scrim_status join_group(sc_replay_reader *reader, uint32_t number, sc_replay_track *track)
{
    scrim_replay *replay = reader->replay;
    double start = track->times[0], end = track->times[track->key_count - 1];
    sc_map_value *known = sc_map_insert(reader->context, &reader->groups, number);
    if (!known)
        return SCRIM_ERROR_MEMORY;
    if (!known->number) {
        char text[32];
        snprintf(text, sizeof text, "USD Animation %llu", number + 1ULL);
        const char *name = sc_arena_str(&replay->arena, sc_str_from(text)).data;
        replay->groups[replay->summary.group_count] = (scrim_replay_group){name, start, end};
        known->number = ++replay->summary.group_count;
    }
    track->group = (uint32_t)known->number - 1;
    scrim_replay_group *group = &replay->groups[track->group];
    group->start = SC_MIN(group->start, start);
    group->end = SC_MAX(group->end, end);
    return SCRIM_OK;
}

static scrim_status read_track(sc_replay_reader *reader, uint32_t at)
{
    sc_animation_record record;
    sc_replay_load(reader, at, &record, sizeof record);
    SC_TRY(check_form(reader, &record));
    sc_replay_track track = {.kind = record.target_kind,
                             .property = record.property,
                             .key_count = record.key_count,
                             .width = record.width};
    const void *times;
    SC_TRY(sc_replay_scan(reader, SC_SCAN_TIMES, record.times_at, track.key_count, "times", &times, NULL));
    SC_TRY(sc_replay_floats(reader, record.values_at, (uint64_t)track.key_count * track.width, "values",
                            &track.values));
    track.times = times;

    /* Both clients pass over a track whose target does not exist. */
    sc_id_space space = (sc_id_space)track.kind;
    if (sc_replay_find(reader, space, record.target) == SC_NONE)
        return SCRIM_OK;
    SC_TRY(sc_replay_refer(reader, space, record.target, &track.target));
    SC_TRY(check_unmixed(reader, &track));
    SC_TRY(join_group(reader, record.group, &track));
    reader->replay->tracks[reader->replay->track_count++] = track;
    return SCRIM_OK;
}

static int by_target(const void *a, const void *b, void *unused)
{
    (void)unused;
    const sc_replay_track *first = a, *second = b;
    uint64_t x = sc_map_key(first->kind, first->target), y = sc_map_key(second->kind, second->target);
    return (x > y) - (x < y);
}

scrim_status sc_replay_read_tracks(sc_replay_reader *reader)
{
    for (size_t i = 0; i < reader->records[SC_OP_ANIMATION].count; i++)
        SC_TRY(read_track(reader, reader->records[SC_OP_ANIMATION].data[i]));
    sc_sort(reader->replay->tracks, reader->replay->track_count, sizeof(sc_replay_track), by_target, NULL);
    return SCRIM_OK;
}
