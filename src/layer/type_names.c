#include "layer/type_names.h"

typedef struct entry {
    char name[15];
    uint8_t size, type, role;
} entry;

#define NAME(name, type, role)                                 \
    {                                                          \
        name, sizeof(name) - 1, SC_TYPE_##type, SC_ROLE_##role \
    }
#define PRECISIONS(stem, type, role) \
    NAME(stem "f", type##F, role), NAME(stem "d", type##D, role), NAME(stem "h", type##H, role)
#define SIZES(stem, letter) \
    NAME(stem "2", VEC2##letter, NONE), NAME(stem "3", VEC3##letter, NONE), NAME(stem "4", VEC4##letter, NONE)

static const entry entries[] = {
    NAME("token", TOKEN, NONE),
    NAME("float", FLOAT, NONE),
    NAME("double", DOUBLE, NONE),
    NAME("int", INT, NONE),
    NAME("bool", BOOL, NONE),
    NAME("string", STRING, NONE),
    NAME("asset", ASSET, NONE),
    SIZES("float", F),
    SIZES("double", D),
    SIZES("int", I),
    SIZES("half", H),
    PRECISIONS("point3", VEC3, POINT),
    PRECISIONS("normal3", VEC3, NORMAL),
    PRECISIONS("vector3", VEC3, VECTOR),
    PRECISIONS("color3", VEC3, COLOR),
    PRECISIONS("color4", VEC4, COLOR),
    PRECISIONS("texCoord2", VEC2, TEXCOORD),
    PRECISIONS("texCoord3", VEC3, TEXCOORD),
    PRECISIONS("quat", QUAT, NONE),
    NAME("matrix2d", MATRIX2D, NONE),
    NAME("matrix3d", MATRIX3D, NONE),
    NAME("matrix4d", MATRIX4D, NONE),
    NAME("frame4d", MATRIX4D, FRAME),
    NAME("half", HALF, NONE),
    NAME("uchar", UCHAR, NONE),
    NAME("uint", UINT, NONE),
    NAME("int64", INT64, NONE),
    NAME("uint64", UINT64, NONE),
    NAME("timecode", TIMECODE, NONE),
    NAME("pathExpression", PATH_EXPRESSION, NONE),
    NAME("opaque", NONE, OPAQUE),
    NAME("group", NONE, GROUP),

    /* Legacy names come last, so that a search by type never reaches them. */
    PRECISIONS("Vec2", VEC2, NONE),
    PRECISIONS("Vec3", VEC3, NONE),
    PRECISIONS("Vec4", VEC4, NONE),
    PRECISIONS("Quat", QUAT, NONE),
    NAME("Vec2i", VEC2I, NONE),
    NAME("Vec3i", VEC3I, NONE),
    NAME("Vec4i", VEC4I, NONE),
    NAME("Point", VEC3D, POINT),
    NAME("PointFloat", VEC3F, POINT),
    NAME("Normal", VEC3D, NORMAL),
    NAME("NormalFloat", VEC3F, NORMAL),
    NAME("Vector", VEC3D, VECTOR),
    NAME("VectorFloat", VEC3F, VECTOR),
    NAME("Color", VEC3D, COLOR),
    NAME("ColorFloat", VEC3F, COLOR),
    NAME("Matrix2d", MATRIX2D, NONE),
    NAME("Matrix3d", MATRIX3D, NONE),
    NAME("Matrix4d", MATRIX4D, NONE),
    NAME("Frame", MATRIX4D, FRAME),
    NAME("Transform", MATRIX4D, NONE),
    NAME("PointIndex", INT, NONE),
    NAME("EdgeIndex", INT, NONE),
    NAME("FaceIndex", INT, NONE),
};

bool sc_type_from_name(sc_str name, sc_attribute_type *type)
{
    *type = (sc_attribute_type){.array = sc_str_ends(name, SC_STR("[]"))};
    name.size -= type->array ? 2 : 0;
    for (const entry *e = entries; e < entries + SC_COUNT(entries); e++) {
        if (e->size == name.size && e->name[0] == name.data[0] &&
            memcmp(e->name, name.data, name.size) == 0) {
            type->type = (sc_type)e->type;
            type->role = (sc_role)e->role;
            return true;
        }
    }
    return false;
}

const char *sc_type_name(sc_type type, sc_role role)
{
    for (const entry *e = entries; e < entries + SC_COUNT(entries); e++)
        if (e->type == type && e->role == role)
            return e->name;
    return NULL;
}

sc_token sc_type_name_token(scrim_context *context, sc_attribute_type type)
{
    const char *name = sc_type_name(type.type, type.role);
    return name ? sc_token_join(context, sc_str_from(name), type.array ? SC_STR("[]") : SC_STR("")) : 0;
}
