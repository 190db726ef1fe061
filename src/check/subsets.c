/* The subsets of a mesh: their indices, and the families that must not overlap. */
#include "check/checker.h"

typedef struct subset {
    sc_token family; /* first, for sorting */
    sc_prim_at at;
} subset;

/* The subsets of one family, and which of the mesh's faces they have taken so far. */
typedef struct family {
    const subset *members;
    size_t count;
    sc_token type;
    size_t faces, points;
    const sc_prim **owners; /* NULL if they may overlap */
    size_t taken;
} family;

static void take_faces(sc_checker *c, family *f, sc_ints faces)
{
    bool reported = false;
    for (size_t i = 0; f->owners && i < faces.count; i++) {
        const sc_prim **owner = &f->owners[faces.data[i]];
        if (*owner && *owner != c->at.prim && !reported) {
            sc_checker_report(c, SC_ERROR("bad-subset", "Put each face in only one subset of the family."),
                              sc_checker_blame(c, SC_T_indices), "face %d is also in the subset %s",
                              (int)faces.data[i], sc_checker_text(c, (*owner)->name));
            reported = true;
        }
        f->taken += !*owner;
        *owner = c->at.prim;
    }
}

static void check_member(sc_checker *c, family *f)
{
    sc_token element = sc_read_token(&c->reader, c->at.prim, SC_T_elementType);
    sc_ints indices = sc_checker_ints(c, SC_T_indices);
    sc_fault stray = SC_ERROR("bad-subset", "List only elements that the mesh has.");
    if (element == SC_T_point)
        sc_check_indices(c, stray, SC_T_indices, indices, f->points, "points");
    if (element == SC_T_face && sc_check_indices(c, stray, SC_T_indices, indices, f->faces, "faces"))
        take_faces(c, f, indices);
    else
        f->type = f->type == SC_T_partition ? SC_T_nonOverlapping : f->type; /* its cover is now unknown */
    if (f->members->family != SC_T_materialBind && sc_property_spec(c->at.prim, SC_T_material_binding))
        sc_checker_report(c, SC_WARNING("bad-subset", "Add `uniform token familyName = \"materialBind\"`."),
                          sc_checker_blame(c, 0),
                          "the subset binds a material outside the family materialBind, so some programs "
                          "ignore the binding");
}

static sc_token type_attribute(const sc_checker *c, sc_token name)
{
    sc_text text;
    sc_text_init(&text, c->context);
    sc_text_format(&text, "subsetFamily:%s:familyType", sc_checker_text(c, name));
    return sc_text_finish_token(&text);
}

static void check_family(sc_checker *c, family f)
{
    sc_prim_at mesh = c->at;
    sc_token name = f.members->family, attribute = type_attribute(c, name);
    f.type = sc_read_token(&c->reader, mesh.prim, attribute);
    if (f.type == SC_T_partition || f.type == SC_T_nonOverlapping || name == SC_T_materialBind)
        f.owners = sc_arena_zeroed(c->reader.arena, f.faces, sizeof(sc_prim *));
    for (size_t i = 0; i < f.count; i++) {
        c->at = f.members[i].at;
        check_member(c, &f);
    }
    c->at = mesh;
    if (f.owners && f.type == SC_T_partition && f.taken < f.faces)
        sc_checker_report(
            c, SC_WARNING("bad-subset", "Put every face in a subset, or make the family nonOverlapping."),
            sc_checker_blame(c, attribute),
            "the family is a partition, but its subsets hold %zu of the %zu faces", f.taken, f.faces);
}

void sc_check_subsets(sc_checker *c)
{
    SC_VEC(subset) all = {0};
    uint64_t key = sc_checker_hash_source(c, 0, c->at.prim, SC_T_faceVertexCounts);
    for (sc_prim_at at = sc_stage_first_child(c->stage, c->at); at.prim;
         at = sc_stage_next_sibling(c->stage, at)) {
        if (at.prim->type == SC_T_GeomSubset && sc_prim_is_shown(at.prim)) {
            (void)SC_PUSH(c->context, &all,
                          (subset){sc_read_token(&c->reader, at.prim, SC_T_familyName), at});
            key = sc_hash_mix(key, sc_prim_likeness(at.prim));
        }
    }
    if (all.count && sc_checker_is_new(c, SC_TOPIC_FAMILY, key)) {
        sc_sort(all.data, all.count, sizeof *all.data, sc_token_byte_order, c->context);
        family f = {.faces = sc_checker_value(c, SC_T_faceVertexCounts).count,
                    .points = sc_checker_value(c, SC_T_points).count};
        for (size_t first = 0; f.faces && first < all.count; first += f.count) {
            f.members = &all.data[first];
            f.count = 1;
            while (first + f.count < all.count && f.members[f.count].family == f.members->family)
                f.count++;
            sc_arena_reset(c->reader.arena);
            check_family(c, f);
        }
    }
    sc_checker_absorb(c, SCRIM_SEVERITY_ERROR);
    SC_VEC_FREE(c->context, &all);
}
