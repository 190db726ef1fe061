#include "schema/transform.h"

typedef struct op {
    sc_str name; /* the attribute's */
    bool inverted;
} op;

static op parse_op(const scrim_context *context, sc_token entry)
{
    sc_str text = sc_token_str(context, entry), mark = SC_STR("!invert!");
    bool inverted = sc_str_starts(text, mark);
    return (op){sc_str_slice(text, inverted ? mark.size : 0, text.size), inverted};
}

/* The "rotateX" of "xformOp:rotateX:tilt". */
static sc_str op_kind(sc_str name)
{
    sc_str prefix = SC_STR("xformOp:");
    if (!sc_str_starts(name, prefix))
        return SC_STR("");
    size_t end = prefix.size;
    while (end < name.size && name.data[end] != ':')
        end++;
    return sc_str_slice(name, prefix.size, end);
}

/* How many axis letters follow `verb` to make `kind`; -1 if anything else does. */
static int axes_after(sc_str kind, sc_str verb, sc_axis axes[3])
{
    if (!sc_str_starts(kind, verb) || kind.size > verb.size + 3)
        return -1;
    int count = 0;
    for (size_t i = verb.size; i < kind.size; i++) {
        if (kind.data[i] < 'X' || kind.data[i] > 'Z')
            return -1;
        axes[count++] = (sc_axis)(kind.data[i] - 'X');
    }
    return count;
}

/* The operand of `verb`, or of `verb` along one axis, over the neutral values in `vector`. */
static bool vector_operand(sc_str kind, sc_str verb, const sc_value *value, double vector[3])
{
    sc_axis axes[3];
    int count = axes_after(kind, verb, axes);
    return count == 0 ? sc_value_doubles(value, vector, 3)
                      : count == 1 && sc_value_doubles(value, &vector[axes[0]], 1);
}

static bool euler_matrix(sc_str kind, const sc_value *value, sc_matrix *matrix)
{
    sc_axis axes[3];
    double angles[3];
    int count = axes_after(kind, SC_STR("rotate"), axes);
    if ((count != 1 && count != 3) || !sc_value_doubles(value, angles, (size_t)count))
        return false;
    *matrix = sc_matrix_rotation(axes[0], angles[count == 1 ? 0 : axes[0]]);
    for (int i = 1; i < count; i++) {
        sc_matrix next = sc_matrix_rotation(axes[i], angles[axes[i]]);
        *matrix = sc_matrix_multiply(matrix, &next);
    }
    return true;
}

/* Where a quaternion is not of unit length, OpenUSD takes the angle from the real part alone. */
static sc_matrix orient_matrix(const double q[4])
{
    double length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2]);
    if (length <= 1e-10 || fabs(q[3]) >= 1)
        return sc_matrix_identity();
    double factor = sqrt(1 - q[3] * q[3]) / length;
    return sc_matrix_from_quat((sc_quat){q[0] * factor, q[1] * factor, q[2] * factor, q[3]});
}

static bool op_matrix(sc_str kind, const sc_value *value, sc_matrix *matrix)
{
    double offset[3] = {0, 0, 0}, factors[3] = {1, 1, 1}, numbers[16];
    if (vector_operand(kind, SC_STR("translate"), value, offset))
        *matrix = sc_matrix_translation(offset);
    else if (vector_operand(kind, SC_STR("scale"), value, factors))
        *matrix = sc_matrix_scale(factors);
    else if (sc_str_equal(kind, SC_STR("orient")) && sc_value_doubles(value, numbers, 4))
        *matrix = orient_matrix(numbers);
    else if (sc_str_equal(kind, SC_STR("transform")) && sc_value_doubles(value, numbers, 16))
        memcpy(matrix, numbers, sizeof numbers);
    else
        return euler_matrix(kind, value, matrix);
    return true;
}

static bool fits_float(const sc_matrix *matrix)
{
    bool fits = true;
    for (int i = 0; i < 16; i++)
        fits &= sc_fits_float(matrix->m[i / 4][i % 4]);
    return fits;
}

/* False if the op does nothing. */
static bool read_op(const sc_reader *reader, sc_prim_at at, op step, sc_matrix *matrix)
{
    sc_token name = sc_token_find(reader->stage->context, step.name);
    sc_value value;
    const char *fault;
    if (!sc_attribute_get(reader, at.prim, name, &value)) {
        if (sc_property_spec(at.prim, name))
            return false;
        fault = "is not an attribute of the prim";
    } else if (!op_matrix(op_kind(step.name), &value, matrix)) {
        fault = "is of an unknown kind or has the wrong type";
    } else if (!fits_float(matrix)) {
        fault = "is not finite";
    } else if (step.inverted && !sc_matrix_invert(matrix, matrix)) {
        fault = "is singular and cannot be inverted";
    } else {
        return true;
    }
    sc_path culprit = sc_path_property(reader->stage->context, at.path,
                                       sc_property_spec(at.prim, name) ? name : SC_T_xformOpOrder);
    sc_warn(reader->diagnostics, "bad-transform", sc_place_at(culprit), "%.*s %s, so it is ignored",
            SC_STR_ARGS(step.name), fault);
    return false;
}

static bool cancel_out(op a, op b)
{
    return a.inverted != b.inverted && sc_str_equal(a.name, b.name);
}

sc_transform sc_transform_read(const sc_reader *reader, sc_prim_at at)
{
    const scrim_context *context = reader->stage->context;
    sc_transform result = {sc_matrix_identity(), false};
    sc_reader timeless = sc_timeless(reader);
    sc_value order = sc_read_value(&timeless, at.prim, SC_T_xformOpOrder);
    const sc_token *entries = sc_value_data(&order);
    bool first = true;
    /* The last op is the first to apply to a point. */
    for (uint32_t i = order.type == SC_TYPE_TOKEN ? order.count : 0; i-- > 0;) {
        if (entries[i] == SC_T_resetXformStack) {
            result.resets = true;
            break;
        }
        op step = parse_op(context, entries[i]);
        sc_matrix matrix;
        if (i > 0 && cancel_out(step, parse_op(context, entries[i - 1]))) {
            i--;
        } else if (read_op(reader, at, step, &matrix)) {
            result.matrix = first ? matrix : sc_matrix_multiply(&result.matrix, &matrix);
            first = false;
        }
    }
    if (!fits_float(&result.matrix)) {
        sc_warn(reader->diagnostics, "bad-transform", sc_place_at(at.path),
                "the transform is too large to represent, so it is ignored");
        result.matrix = sc_matrix_identity();
    }
    return result;
}
