/* Reads each prim that is unlike all before it. */
#include "extract/motion.h"
#include "schema/record.h"
#include "schema/shape.h"
#include "schema/surface.h"
#include "schema/transform.h"

static sc_role role_of(const sc_prim *prim)
{
    if (!sc_prim_is_a(prim, SC_T_Xformable))
        return SC_ROLE_NONE;
    if (prim->type == SC_T_Mesh || prim->type == SC_T_TetMesh || sc_is_tessellated(prim))
        return SC_ROLE_MESH;
    if (prim->type == SC_T_PointInstancer)
        return SC_ROLE_INSTANCER;
    if (sc_is_shape(prim))
        return SC_ROLE_SHAPE;
    return sc_prim_is_a(prim, SC_T_Gprim) ? SC_ROLE_UNSUPPORTED : SC_ROLE_TRANSFORM;
}

static void read_transform(sc_extractor *x, sc_prim_at at, sc_facts *facts)
{
    sc_transform transform = sc_transform_read(&x->reader, at);
    facts->resets = transform.resets;
    bool moves = false;
    for (int i = 0; i < 16; i++)
        moves |= transform.matrix.m[i / 4][i % 4] != (i % 5 == 0);
    if (moves && SC_PUSH(x->context, &x->scene->transforms, transform.matrix))
        facts->transform = (uint32_t)x->scene->transforms.count - 1;
}

static bool is_material_subset(const sc_reader *reader, const sc_prim *prim)
{
    return prim->type == SC_T_GeomSubset &&
           sc_read_uniform_token(reader, prim, SC_T_familyName) == SC_T_materialBind &&
           sc_read_uniform_token(reader, prim, SC_T_elementType) == SC_T_face;
}

static sc_facts *read_facts(sc_extractor *x, sc_prim_at at)
{
    sc_facts *facts = SC_NEW(&x->arena, sc_facts);
    if (!facts)
        return NULL;
    facts->prim = at.prim;
    facts->id = (uint32_t)x->facts.count;
    facts->role = role_of(at.prim);
    facts->look = SC_NONE;
    facts->features = sc_prim_features(x->context, at.prim);
    facts->imageable = sc_imageable_read(&x->reader, at);
    facts->has_primvars = sc_has_property_in(x->context, at.prim, SC_STR("primvars:"));
    facts->is_material_subset = is_material_subset(&x->reader, at.prim);
    facts->bindings = sc_binding_rels_read(&x->reader, at.prim, &x->arena);
    if (facts->role != SC_ROLE_NONE) {
        facts->display_name = sc_value_token(x->context, sc_prim_metadata(at.prim, SC_T_displayName));
        read_transform(x, at, facts);
    }
    sc_read_motion(x, at, facts);
    return facts;
}

static bool is_alike(sc_map_value value, const void *prim)
{
    return sc_prims_alike(((const sc_facts *)value.pointer)->prim, prim);
}

sc_facts *sc_facts_of(sc_extractor *x, sc_prim_at at)
{
    sc_map_value *known =
        sc_map_insert_hashed(x->context, &x->facts, sc_prim_likeness(at.prim), is_alike, at.prim);
    if (known && !known->pointer)
        known->pointer = read_facts(x, at);
    return known ? known->pointer : NULL;
}
