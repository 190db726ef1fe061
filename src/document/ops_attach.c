/* AttachComponent and DetachComponent, which expand to ordinary ops on a part and its joint. */
#include "base/number.h"
#include "document/convert.h"
#include "document/editor.h"

/* The op is kept until the batch ends, and so must all that it points to be. */
static scrim_status run(sc_editor *e, scrim_op op)
{
    const scrim_op *kept = sc_arena_copy(e->scratch, &op, 1, sizeof op);
    return kept ? sc_editor_run(e, kept) : SCRIM_ERROR_MEMORY;
}

static scrim_status set_tuple(sc_editor *e, const char *prim, const char *name, const double *numbers,
                              size_t count)
{
    sc_text text;
    sc_text_init(&text, e->context);
    for (size_t i = 0; i < count; i++) {
        sc_text_add(&text, i ? SC_STR(", ") : SC_STR("("));
        sc_text_add_double(&text, numbers[i] + 0);
    }
    sc_text_add_char(&text, ')');
    const char *literal = sc_arena_str(e->scratch, sc_text_str(&text)).data;
    sc_text_release(&text);
    return run(e, SCRIM_OP(.kind = SCRIM_OP_SET_ATTRIBUTE, .path = prim, .name = name,
                           .type_name = count == 3 ? "point3f" : "quatf", .text = literal));
}

static scrim_status set_body(sc_editor *e, const char *joint, const char *name, const char *body)
{
    const char *const *targets = sc_arena_copy(e->scratch, (const void *)&body, 1, sizeof body);
    return run(e, SCRIM_OP(.kind = SCRIM_OP_SET_RELATIONSHIP, .path = joint, .name = name, .items = targets,
                           .item_count = 1));
}

/* The joint's frames agree where the part is put, so the part does not jump when it is simulated. */
static scrim_status set_frames(sc_editor *e, const scrim_op *op, const char *joint)
{
    static const char *const axes[] = {"\"X\"", "\"Y\"", "\"Z\""}, *const z_up_axes[] = {"\"X\"", "\"Z\"",
                                                                                         "\"Y\""};
    sc_units units;
    SC_TRY(sc_editor_units(e, &units));
    SC_TRY(set_tuple(e, joint, "physics:localPos0", op->vector, 3));
    SC_TRY(set_tuple(e, joint, "physics:localPos1", (double[3]){0}, 3));
    sc_quat q = sc_quat_from_euler(op->rotation);
    /* With Z up, the world's Z is the stage's -Y, which takes half a turn about X to name. */
    if (units.z_up && op->joint != SCRIM_ATTACH_FIXED && op->axis == SCRIM_AXIS_Z) {
        q = (sc_quat){q.w, q.z, -q.y, -q.x};
        SC_TRY(set_tuple(e, joint, "physics:localRot1", (double[]){0, 1, 0, 0}, 4));
    }
    if (q.w != 1)
        SC_TRY(set_tuple(e, joint, "physics:localRot0", (double[]){q.w, q.x, q.y, q.z}, 4));
    if (op->joint == SCRIM_ATTACH_FIXED)
        return SCRIM_OK;
    return run(e, SCRIM_OP(.kind = SCRIM_OP_SET_ATTRIBUTE, .path = joint, .name = "physics:axis",
                           .type_name = "token", .text = (units.z_up ? z_up_axes : axes)[op->axis]));
}

static scrim_status name_both(const sc_editor *e, const scrim_op *op, sc_path host, sc_path both[2])
{
    SC_TRY(sc_editor_child(e, op, host, &both[0]));
    both[1] =
        sc_path_child(e->context, host, sc_token_join(e->context, sc_str_from(op->name), SC_STR("_Joint")));
    return both[1] ? SCRIM_OK : SCRIM_ERROR_MEMORY;
}

scrim_status sc_op_attach(sc_editor *e, const scrim_op *op, sc_path path)
{
    static const char *const types[] = {"PhysicsFixedJoint", "PhysicsRevoluteJoint", "PhysicsPrismaticJoint"};
    sc_path both[2] = {0};
    SC_TRY(name_both(e, op, path, both));
    if (!*op->text)
        return sc_editor_refuse(e, "`asset` is empty");
    for (size_t i = 0; i < SC_COUNT(both); i++) {
        bool taken;
        SC_TRY(sc_editor_exists(e, both[i], &taken));
        if (taken)
            return sc_editor_refuse(e, "there is already a prim at %s", sc_path_text(e->context, both[i]));
    }
    const char *part = sc_path_text(e->context, both[0]), *joint = sc_path_text(e->context, both[1]);
    const double *at = op->vector, *turn = op->rotation;
    SC_TRY(run(e, SCRIM_OP(.kind = SCRIM_OP_ADD_PRIM, .path = op->path, .name = op->name, .text = op->text)));
    SC_TRY(run(e, SCRIM_OP(.kind = SCRIM_OP_SET_TRANSLATE, .path = part, .vector = {at[0], at[1], at[2]})));
    if (turn[0] != 0 || turn[1] != 0 || turn[2] != 0)
        SC_TRY(run(
            e, SCRIM_OP(.kind = SCRIM_OP_SET_ROTATE, .path = part, .vector = {turn[0], turn[1], turn[2]})));
    SC_TRY(run(e, SCRIM_OP(.kind = SCRIM_OP_ADD_PRIM, .path = op->path,
                           .name = sc_token_text(e->context, sc_path_name(e->context, both[1])),
                           .type_name = types[op->joint])));
    SC_TRY(set_body(e, joint, "physics:body0", op->path));
    SC_TRY(set_body(e, joint, "physics:body1", part));
    return set_frames(e, op, joint);
}

scrim_status sc_op_detach(sc_editor *e, const scrim_op *op, sc_path path)
{
    sc_path both[2] = {0};
    SC_TRY(name_both(e, op, path, both));
    SC_TRY(run(e, SCRIM_OP(.kind = SCRIM_OP_REMOVE_PRIM, .path = sc_path_text(e->context, both[1]))));
    return run(e, SCRIM_OP(.kind = SCRIM_OP_REMOVE_PRIM, .path = sc_path_text(e->context, both[0])));
}
