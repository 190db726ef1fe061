#include "geometry/net.h"

#include "base/math.h"

/* The sharp edges at a point: how many, and the far ends of the first two. */
typedef struct creases {
    uint32_t count, ends[2];
} creases;

typedef struct junction {
    creases now, next;
    float fading; /* the sum of the sharpnesses that wear off in this step */
    uint32_t fading_count;
} junction;

typedef enum rule { SMOOTH, CREASE, CORNER } rule;

bool sc_net_reserve(sc_net *net, sc_arena *arena)
{
    net->starts = sc_arena_zeroed(arena, (size_t)net->face_count + 1, sizeof(uint32_t));
    net->faces = SC_ARRAY(arena, uint32_t, net->corner_count);
    net->corners = SC_ARRAY(arena, uint32_t, net->corner_count);
    net->side_sharpness = sc_arena_zeroed(arena, net->corner_count, sizeof(float));
    net->point_sharpness = sc_arena_zeroed(arena, net->point_count, sizeof(float));
    return net->starts && net->faces && net->corners && net->side_sharpness && net->point_sharpness;
}

/* Files the side that leaves `corner` under its lesser end, `low`. `latest` has each point's last edge to a
 * lesser one, and so finds the side's twin without a search. */
static void add_side(const sc_net *net, sc_joins *joins, uint32_t *latest, uint32_t corner, uint32_t low,
                     uint32_t high)
{
    if (latest[high] == SC_NONE || joins->edges[latest[high]].ends[0] != low) {
        latest[high] = joins->edge_count++;
        joins->edges[latest[high]] = (sc_edge){{low, high}, {corner, corner}, 1, SC_FOR_EVER};
    } else {
        sc_edge *edge = &joins->edges[latest[high]];
        bool plain = ++edge->face_count == 2 && net->corners[edge->sides[0]] != net->corners[corner];
        edge->sides[1] = corner;
        edge->sharpness = plain ? net->side_sharpness[corner] : SC_FOR_EVER;
    }
    joins->corner_edges[corner] = latest[high];
}

bool sc_net_join(const sc_net *net, sc_arena *arena, sc_joins *joins)
{
    *joins =
        (sc_joins){SC_ARRAY(arena, sc_edge, net->corner_count), 0,
                   SC_ARRAY(arena, uint32_t, net->corner_count), SC_ARRAY(arena, uint32_t, net->corner_count),
                   sc_arena_zeroed(arena, (size_t)net->point_count + 2, sizeof(uint32_t))};
    uint32_t *latest = SC_ARRAY(arena, uint32_t, net->point_count), *starts = joins->fan_starts;
    if (!joins->edges || !joins->corner_edges || !joins->fans || !starts || !latest)
        return false;
    for (uint32_t corner = 0; corner < net->corner_count; corner++)
        starts[net->corners[corner] + 2]++;
    for (uint32_t point = 0; point < net->point_count; point++)
        starts[point + 2] += starts[point + 1];
    for (uint32_t corner = 0; corner < net->corner_count; corner++)
        joins->fans[starts[net->corners[corner] + 1]++] = corner;

    memset(latest, 0xFF, net->point_count * sizeof *latest);
    for (uint32_t i = 0; i < net->corner_count; i++) {
        uint32_t corner = joins->fans[i], before = sc_previous_corner(net, corner);
        uint32_t point = net->corners[corner], next = net->corners[sc_next_corner(net, corner)];
        if (next >= point)
            add_side(net, joins, latest, corner, point, next);
        if (net->corners[before] > point)
            add_side(net, joins, latest, before, point, net->corners[before]);
    }
    return true;
}

static float worn(float sharpness)
{
    return sharpness >= SC_FOR_EVER ? sharpness : SC_MAX(sharpness - 1, 0);
}

static void add_crease(creases *to, uint32_t end)
{
    to->ends[to->count++ > 0] = end;
}

static void add_fading(junction *to, float sharpness)
{
    if (sharpness > 0 && sharpness <= 1) {
        to->fading += sharpness;
        to->fading_count++;
    }
}

static junction *find_junctions(const sc_net *net, const sc_joins *joins, sc_arena *arena)
{
    junction *junctions = sc_arena_zeroed(arena, net->point_count, sizeof *junctions);
    for (const sc_edge *edge = joins->edges; junctions && edge < joins->edges + joins->edge_count; edge++)
        for (size_t end = 0; end < 2 && edge->sharpness > 0; end++) {
            junction *at = &junctions[edge->ends[end]];
            add_crease(&at->now, edge->ends[!end]);
            if (edge->sharpness > 1)
                add_crease(&at->next, edge->ends[!end]);
            add_fading(at, edge->sharpness);
        }
    return junctions;
}

static rule rule_of(const creases *at, float sharpness)
{
    return sharpness > 0 || at->count > 2 ? CORNER : at->count == 2 ? CREASE : SMOOTH;
}

static double loop_weight(double valence)
{
    double sine, cosine;
    sc_sin_cos_degrees(360 / valence, &sine, &cosine);
    return (0.625 - (0.375 + cosine / 4) * (0.375 + cosine / 4)) / valence;
}

/* Adds `share` of what a rule makes of the point's neighbours, and gives the weight that they took. Face
 * centres come after the points. */
static double add_neighbours(sc_stencils *map, const sc_net *net, const sc_joins *joins, uint32_t point,
                             rule by, const creases *sharp, double share)
{
    if (by == CORNER)
        return 0;
    if (by == CREASE) {
        sc_stencil_add(map, sharp->ends[0], share / 8);
        sc_stencil_add(map, sharp->ends[1], share / 8);
        return share / 4;
    }
    double valence = sc_fan_size(joins, point);
    double each = share * (net->loop ? loop_weight(valence) : 1 / (valence * valence));
    for (uint32_t i = joins->fan_starts[point]; i < joins->fan_starts[point + 1]; i++) {
        sc_stencil_add(map, net->corners[sc_next_corner(net, joins->fans[i])], each);
        if (!net->loop)
            sc_stencil_add(map, net->point_count + net->faces[joins->fans[i]], each);
    }
    return each * valence * (net->loop ? 1 : 2);
}

/* Where a sharpness runs out part of the way through the step, the rules before and after are blended. */
static void add_point_row(sc_stencils *map, const sc_net *net, const sc_joins *joins, uint32_t point,
                          junction at)
{
    float sharpness = net->linear || !sc_fan_size(joins, point) ? SC_FOR_EVER : net->point_sharpness[point];
    rule now = rule_of(&at.now, sharpness), next = rule_of(&at.next, worn(sharpness));
    add_fading(&at, sharpness);
    double share = now == next ? 1 : (double)at.fading / at.fading_count;
    double taken = add_neighbours(map, net, joins, point, now, &at.now, share);
    if (share < 1)
        taken += add_neighbours(map, net, joins, point, next, &at.next, 1 - share);
    sc_stencil_add(map, point, 1 - taken);
    sc_stencil_end(map);
}

static void add_edge_row(sc_stencils *map, const sc_net *net, const sc_edge *edge)
{
    double weight = 0;
    for (size_t i = 0; i < 2; i++) {
        const uint32_t *start = &net->starts[net->faces[edge->sides[i]]];
        weight += (net->loop ? 0.125 : net->smooth_triangles && start[1] - start[0] == 3 ? 0.47 : 0.25) / 2;
    }
    weight *= net->linear ? 0 : SC_MAX(1 - edge->sharpness, 0);
    for (size_t i = 0; i < 2; i++) {
        uint32_t side = edge->sides[i];
        sc_stencil_add(map, edge->ends[i], 0.5 - weight);
        sc_stencil_add(map,
                       net->loop ? net->corners[sc_previous_corner(net, side)]
                                 : net->point_count + net->faces[side],
                       weight);
    }
    sc_stencil_end(map);
}

/* The first map adds the face centres, so that the second's rows stay short beside faces of many corners. */
static bool make_maps(const sc_net *net, const sc_joins *joins, sc_arena *arena, sc_stencils maps[2])
{
    size_t kept = (size_t)net->point_count + (net->loop ? 0 : net->face_count);
    const junction *junctions = find_junctions(net, joins, arena);
    if (!junctions ||
        !sc_stencils_reserve(&maps[0], net->point_count, kept, (uint64_t)net->point_count + net->corner_count,
                             arena) ||
        !sc_stencils_reserve(
            &maps[1], kept, kept + joins->edge_count,
            5 * (uint64_t)kept + 2 * (uint64_t)net->corner_count + 4 * (uint64_t)joins->edge_count, arena))
        return false;
    for (uint32_t point = 0; point < net->point_count; point++) {
        sc_stencil_add(&maps[0], point, 1);
        sc_stencil_end(&maps[0]);
        add_point_row(&maps[1], net, joins, point, junctions[point]);
    }
    for (uint32_t i = 0; i < joins->edge_count; i++)
        add_edge_row(&maps[1], net, &joins->edges[i]);
    for (uint32_t face = 0; !net->loop && face < net->face_count; face++) {
        for (uint32_t corner = net->starts[face]; corner < net->starts[face + 1]; corner++)
            sc_stencil_add(&maps[0], net->corners[corner], 1.0 / (net->starts[face + 1] - net->starts[face]));
        sc_stencil_end(&maps[0]);
        sc_stencil_add(&maps[1], net->point_count + face, 1);
        sc_stencil_end(&maps[1]);
    }
    return true;
}

/* `starts` of the face at hand's successor counts its corners. */
static void add_corner(sc_net *net, uint32_t face, uint32_t point, float sharpness)
{
    uint32_t corner = net->starts[face + 1] = SC_MAX(net->starts[face + 1], net->starts[face]) + 1;
    net->faces[corner - 1] = face;
    net->corners[corner - 1] = point;
    net->side_sharpness[corner - 1] = worn(sharpness);
}

/* The new points are the old ones, then one for each edge, then one for each face. */
static void split_faces(const sc_net *net, const sc_joins *joins, sc_net *finer)
{
    for (uint32_t corner = 0, child = 0; corner < net->corner_count; corner++, child++) {
        uint32_t face = net->faces[corner];
        uint32_t out = joins->corner_edges[corner], in = joins->corner_edges[sc_previous_corner(net, corner)];
        add_corner(finer, child, net->corners[corner], joins->edges[out].sharpness);
        add_corner(finer, child, net->point_count + out, 0);
        if (!net->loop)
            add_corner(finer, child, net->point_count + joins->edge_count + face, 0);
        add_corner(finer, child, net->point_count + in, joins->edges[in].sharpness);
        if (net->loop && corner + 1 == net->starts[face + 1]) {
            child++;
            for (uint32_t side = net->starts[face]; side <= corner; side++)
                add_corner(finer, child, net->point_count + joins->corner_edges[side], 0);
        }
    }
}

bool sc_net_refine(sc_net *net, sc_arena *results, sc_arena *scratch, sc_stencils maps[2])
{
    sc_joins joins;
    if (!sc_net_join(net, scratch, &joins) || !make_maps(net, &joins, scratch, maps))
        return false;
    sc_net finer = *net;
    finer.point_count = (uint32_t)maps[1].count;
    finer.face_count = net->loop ? 4 * net->face_count : net->corner_count;
    finer.corner_count = 4 * net->corner_count;
    if (!sc_net_reserve(&finer, results))
        return false;
    for (uint32_t point = 0; point < net->point_count; point++)
        finer.point_sharpness[point] = worn(net->point_sharpness[point]);
    split_faces(net, &joins, &finer);
    *net = finer;
    return true;
}
