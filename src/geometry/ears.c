/* Ear clipping in the plane of the face.
 *
 * Two things keep it near n log n. A k-d tree finds the corners inside a would-be ear; and since a clip
 * changes only its two neighbours, only they are tried again, at the back of a queue, which also keeps
 * triangles small. When no ear is left the rules are relaxed a step, so every outline comes to an end. */
#include "geometry/ears.h"

#include "geometry/build.h"

enum {
    LEAF_SIZE = 12,
    DEEPEST = 48,
    /* The allowance, in boxes and corners looked at. Past it, ears are clipped without looking inside. */
    WORK_PER_MESH = 1 << 27,
    WORK_PER_CORNER = 256
};

typedef enum rule {
    RULE_VOID,   /* only repeated points and spikes */
    RULE_ROOMY,  /* no slivers, and nothing that is in doubt to within rounding */
    RULE_EXACT,  /* any ear */
    RULE_FLAT,   /* straight corners too */
    RULE_CONVEX, /* whatever is inside; only an outline that crosses itself gets here */
    RULE_ANY
} rule;

typedef struct corner {
    double at[2];
    struct corner *previous, *next; /* `next` is NULL once it is clipped */
    struct corner *later;           /* in the queue */
    bool queued;
    bool disturbed; /* a neighbour was clipped while it waited */
} corner;

typedef struct box {
    double min[2], max[2];
} box;

/* A branch's first child follows it. */
typedef struct node {
    box bounds;
    uint32_t begin, end; /* in `sorted` */
    uint32_t after;      /* the first node that is not below this one */
} node;

struct sc_clipper {
    corner *corners, **sorted;
    node *nodes;
    uint32_t node_count;
    corner *ring; /* any that is left */
    corner *queue, **queue_end;
    uint32_t remaining;
    double rounding; /* the distance below which points may have been meant to meet */
    int64_t work;
    uint32_t *triangles;
};

typedef struct ear {
    const corner *a, *b, *c; /* counter-clockwise, with the tip at b */
    box bounds;
    double ab, bc, ca; /* for each side, the turn() within which a point is on it */
} ear;

sc_clipper *sc_clipper_create(sc_arena *arena, uint32_t largest)
{
    sc_clipper *clipper = SC_NEW(arena, sc_clipper);
    if (!clipper)
        return NULL;
    clipper->corners = SC_ARRAY(arena, corner, largest);
    clipper->sorted = SC_ARRAY(arena, corner *, largest);
    clipper->nodes = SC_ARRAY(arena, node, 2 * (size_t)largest);
    clipper->work = WORK_PER_MESH;
    return clipper->corners && clipper->sorted && clipper->nodes ? clipper : NULL;
}

/* Twice the signed area of a triangle: positive if `p` is to the left of the line from `a` to `b`. */
static double turn(const corner *a, const corner *b, const double p[2])
{
    return (b->at[0] - a->at[0]) * (p[1] - a->at[1]) - (b->at[1] - a->at[1]) * (p[0] - a->at[0]);
}

static bool coincide(const corner *a, const corner *b)
{
    return a->at[0] == b->at[0] && a->at[1] == b->at[1];
}

static void extend(box *bounds, const corner *p, double margin)
{
    for (int axis = 0; axis < 2; axis++) {
        bounds->min[axis] = SC_MIN(bounds->min[axis], p->at[axis] - margin);
        bounds->max[axis] = SC_MAX(bounds->max[axis], p->at[axis] + margin);
    }
}

static const box no_bounds = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};

/* Halves the longer side of the box; returns where the upper half starts. */
static uint32_t partition(corner **sorted, const node *parent)
{
    const box *bounds = &parent->bounds;
    int axis = bounds->max[1] - bounds->min[1] > bounds->max[0] - bounds->min[0];
    double middle = (bounds->min[axis] + bounds->max[axis]) / 2;
    uint32_t split = parent->begin;
    for (uint32_t i = parent->begin; i < parent->end; i++) {
        corner *p = sorted[i];
        if (p->at[axis] < middle) {
            sorted[i] = sorted[split];
            sorted[split++] = p;
        }
    }
    return split;
}

static void add_subtree(sc_clipper *clipper, uint32_t begin, uint32_t end, int depth)
{
    node *parent = &clipper->nodes[clipper->node_count++];
    *parent = (node){no_bounds, begin, end, 0};
    for (uint32_t i = begin; i < end; i++)
        extend(&parent->bounds, clipper->sorted[i], 0);
    uint32_t split = end - begin > LEAF_SIZE && depth < DEEPEST ? partition(clipper->sorted, parent) : begin;
    if (split != begin && split != end) {
        add_subtree(clipper, begin, split, depth + 1);
        add_subtree(clipper, split, end, depth + 1);
    }
    parent->after = clipper->node_count;
}

static void build_tree(sc_clipper *clipper)
{
    corner *p = clipper->ring;
    for (uint32_t i = 0; i < clipper->remaining; i++, p = p->next)
        clipper->sorted[i] = p;
    clipper->node_count = 0;
    add_subtree(clipper, 0, clipper->remaining, 0);
}

/* The greatest turn() of any point in the box. */
static double leftmost(const corner *a, const corner *b, const box *bounds)
{
    const double p[2] = {b->at[1] > a->at[1] ? bounds->min[0] : bounds->max[0],
                         b->at[0] > a->at[0] ? bounds->max[1] : bounds->min[1]};
    return turn(a, b, p);
}

static bool overlaps(const ear *e, const box *bounds)
{
    for (int axis = 0; axis < 2; axis++)
        if (bounds->min[axis] > e->bounds.max[axis] || bounds->max[axis] < e->bounds.min[axis])
            return false;
    return leftmost(e->c, e->a, bounds) >= -e->ca && leftmost(e->a, e->b, bounds) >= -e->ab &&
           leftmost(e->b, e->c, bounds) >= -e->bc;
}

static bool blocks(const ear *e, const corner *p)
{
    if (turn(e->c, e->a, p->at) < -e->ca || !p->next || p == e->b || coincide(p, e->a) || coincide(p, e->c))
        return false;
    double first = turn(e->a, e->b, p->at), second = turn(e->b, e->c, p->at);
    if (first < -e->ab || second < -e->bc)
        return false;
    if (e->ca > 0)
        return true;
    /* The outline may touch itself, as it does at a keyhole. That matters only if it then heads inside. */
    const corner *ends[] = {p->previous, p->next};
    for (int i = 0; i < 2; i++)
        if ((first > 0 || turn(e->a, e->b, ends[i]->at) > 0) &&
            (second > 0 || turn(e->b, e->c, ends[i]->at) > 0))
            return true;
    return false;
}

static bool is_empty(sc_clipper *clipper, const ear *e)
{
    for (uint32_t at = 0; at < clipper->node_count;) {
        const node *n = &clipper->nodes[at++];
        clipper->work--;
        if (!overlaps(e, &n->bounds)) {
            at = n->after;
        } else if (n->after == at) {
            clipper->work -= n->end - n->begin;
            for (uint32_t i = n->begin; i < n->end; i++)
                if (blocks(e, clipper->sorted[i]))
                    return false;
        }
    }
    return true;
}

/* Near enough for tolerances. */
static double distance(const corner *a, const corner *b)
{
    return fabs(a->at[0] - b->at[0]) + fabs(a->at[1] - b->at[1]);
}

/* A repeated point, or the tip of a spike of no width. These go first, since they hide which side is inside.
 */
static bool is_void(const sc_clipper *clipper, const corner *b)
{
    const corner *a = b->previous, *c = b->next;
    double along =
        (a->at[0] - b->at[0]) * (c->at[0] - b->at[0]) + (a->at[1] - b->at[1]) * (c->at[1] - b->at[1]);
    return along >= 0 &&
           fabs(turn(a, b, c->at)) <= clipper->rounding * SC_MAX(distance(a, b), distance(b, c));
}

static bool is_ear(sc_clipper *clipper, const corner *b, rule current)
{
    clipper->work--;
    if (current == RULE_VOID)
        return is_void(clipper, b);
    const corner *a = b->previous, *c = b->next;
    double area = turn(a, b, c->at), margin = current == RULE_ROOMY ? clipper->rounding : 0;
    if (current == RULE_ANY || (current >= RULE_FLAT && area == 0))
        return true;
    ear e = {a, b, c, no_bounds, margin * distance(a, b), margin * distance(b, c), margin * distance(c, a)};
    if (area <= e.ca)
        return false;
    extend(&e.bounds, a, margin);
    extend(&e.bounds, b, margin);
    extend(&e.bounds, c, margin);
    return current == RULE_CONVEX || clipper->work < 0 || is_empty(clipper, &e);
}

static void enqueue(sc_clipper *clipper, corner *p)
{
    p->disturbed = p->queued;
    if (p->queued)
        return;
    p->queued = true;
    p->later = NULL;
    if (!clipper->queue)
        clipper->queue_end = &clipper->queue;
    *clipper->queue_end = p;
    clipper->queue_end = &p->later;
}

static void clip(sc_clipper *clipper, corner *b)
{
    corner *a = b->previous, *c = b->next;
    *clipper->triangles++ = (uint32_t)(a - clipper->corners);
    *clipper->triangles++ = (uint32_t)(b - clipper->corners);
    *clipper->triangles++ = (uint32_t)(c - clipper->corners);
    a->next = c;
    c->previous = a;
    b->next = NULL;
    clipper->ring = c;
    clipper->remaining--;
}

/* Also clips the spikes that this leaves. */
static void clip_and_requeue(sc_clipper *clipper, corner *tip)
{
    while (tip && clipper->remaining > 3) {
        corner *a = tip->previous, *c = tip->next;
        clip(clipper, tip);
        enqueue(clipper, a);
        enqueue(clipper, c);
        tip = is_void(clipper, a) ? a : is_void(clipper, c) ? c : NULL;
    }
    uint32_t in_tree = clipper->nodes[0].end;
    if (in_tree > LEAF_SIZE && clipper->remaining < in_tree / 2)
        build_tree(clipper);
}

/* Tries every corner, and the neighbours of each that is clipped, until one triangle or no ear is left. */
static void sweep(sc_clipper *clipper, rule current)
{
    corner *p = clipper->ring;
    for (uint32_t i = 0; i < clipper->remaining; i++, p = p->next)
        enqueue(clipper, p);
    while (clipper->queue && clipper->remaining > 3) {
        p = clipper->queue;
        clipper->queue = p->later;
        p->queued = false;
        if (p->next && p->disturbed)
            enqueue(clipper, p);
        else if (p->next && is_ear(clipper, p, current))
            clip_and_requeue(clipper, p);
    }
}

/* Lays the outline flat, counter-clockwise. A face with no area lands on one point, and any triangles do. */
static void project(sc_clipper *clipper, const float *points, const uint32_t *corners, uint32_t size)
{
    sc_vec3 normal = sc_vec3_unit(sc_face_area(points, corners, size));
    sc_vec3 u = sc_vec3_perpendicular(normal), v = sc_vec3_cross(normal, u);
    sc_vec3 origin = sc_point_at(points, corners[0]);
    double reach = 0, span = 0; /* squared, from the origin of space and from the first corner */
    corner *ring = clipper->corners;
    for (uint32_t i = 0; i < size; i++) {
        sc_vec3 point = sc_point_at(points, corners[i]), offset = sc_vec3_sub(point, origin);
        ring[i] = (corner){.at = {sc_vec3_dot(offset, u), sc_vec3_dot(offset, v)},
                           .previous = &ring[(i ? i : size) - 1],
                           .next = &ring[i + 1 < size ? i + 1 : 0]};
        reach = SC_MAX(reach, sc_vec3_dot(point, point));
        span = SC_MAX(span, sc_vec3_dot(offset, offset));
    }
    /* A few units in a float's last place, but never a visible part of the face. */
    clipper->rounding = SC_MIN(5e-7 * sqrt(reach), 1e-4 * sqrt(span));
    clipper->ring = &ring[1];
    clipper->remaining = size;
}

void sc_clip_ears(sc_clipper *clipper, const float *points, const uint32_t *corners, uint32_t size,
                  uint32_t *triangles)
{
    clipper->triangles = triangles;
    clipper->queue = NULL;
    clipper->work = SC_MAX(clipper->work, 0) + (int64_t)size * WORK_PER_CORNER;
    project(clipper, points, corners, size);
    build_tree(clipper);
    for (rule current = RULE_VOID; clipper->remaining > 3;) {
        uint32_t before = clipper->remaining;
        sweep(clipper, current);
        /* Where the outline touches itself, a clip can free an ear far along it: so sweep until none does. */
        if (clipper->remaining == before || clipper->work < 0)
            current++;
    }
    clip(clipper, clipper->ring);
}
