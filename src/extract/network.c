#include "extract/network.h"

/* They bound a cycle of shaders, and the work where connections branch and meet again. */
enum { MAX_DEPTH = 32, MAX_STEPS = 1024 };

static bool follow(const sc_shader *shader, const char *input, sc_signal *out);

sc_shader sc_shader_at(sc_network *network, sc_prim_at at)
{
    sc_str id = sc_token_str(network->reader->stage->context, sc_shader_id(network->reader, at.prim));
    return (sc_shader){network, at, sc_str_slice(id, sc_str_starts(id, SC_STR("ND_")) ? 3 : 0, id.size)};
}

bool sc_shader_is(const sc_shader *shader, const char *category)
{
    sc_str name = sc_str_from(category);
    return sc_str_starts(shader->id, name) &&
           (shader->id.size == name.size || shader->id.data[name.size] == '_');
}

/* 0 if no layer has the name. */
static sc_token input_name(const sc_shader *shader, const char *input)
{
    char name[64] = "inputs:";
    size_t prefix = strlen(name), size = strlen(input);
    assert(prefix + size < sizeof name);
    memcpy(name + prefix, input, size + 1);
    return sc_token_find(shader->network->reader->stage->context, (sc_str){name, prefix + size});
}

sc_port sc_input_port(const sc_shader *shader, const char *input)
{
    sc_token name = input_name(shader, input);
    return name ? sc_shading_follow(shader->network->reader, shader->at, name) : (sc_port){0};
}

void sc_warn_unevaluated(const sc_shader *shader, const char *outcome)
{
    const sc_reader *reader = shader->network->reader;
    sc_warn(reader->diagnostics, "unsupported-shader", sc_place_at(shader->at.path),
            "%s shaders are not evaluated, so %s", sc_shader_label(reader, shader->at.prim), outcome);
}

static sc_signal operand(const sc_shader *shader, const char *input, float otherwise)
{
    sc_signal value = sc_signal_number(otherwise);
    follow(shader, input, &value);
    return value;
}

/* Of a letter in "rgba" or "xyzw". */
static size_t component_named(char letter)
{
    static const char letters[] = "rgbaxyzw";
    const char *found = strchr(letters, letter);
    return found ? (size_t)(found - letters) % 4 : 0;
}

static sc_signal swizzle(const sc_shader *shader)
{
    sc_str letters = sc_token_str(shader->network->reader->stage->context, sc_input_word(shader, "channels"));
    sc_signal in = operand(shader, "in", 0), out = in;
    for (size_t k = 0; k < SC_MIN(letters.size, 4); k++) {
        char letter = letters.data[k];
        sc_signal part = letter == '0' || letter == '1' ? sc_signal_number(letter == '1')
                                                        : sc_signal_component(in, component_named(letter));
        out = k ? sc_signal_with(out, k, part) : part;
    }
    return out;
}

static sc_signal combine(const sc_shader *shader)
{
    if (sc_str_ends(shader->id, SC_STR("F"))) /* a colour and its alpha */
        return sc_signal_with(operand(shader, "in1", 0), 3, operand(shader, "in2", 0));
    sc_signal out = sc_signal_number(0);
    for (size_t k = 0; k < 4; k++)
        out = sc_signal_with(out, k, operand(shader, (const char[]){'i', 'n', (char)('1' + k), 0}, 0));
    return out;
}

static sc_signal convert(const sc_shader *shader)
{
    sc_signal in = operand(shader, "in", 0);
    if (strstr(shader->id.data, "3_") && sc_str_ends(shader->id, SC_STR("4")))
        return sc_signal_with(in, 3, sc_signal_number(1));
    in.is_scalar = sc_str_ends(shader->id, SC_STR("float"));
    return in;
}

static sc_signal remap(const sc_shader *shader)
{
    sc_signal low = operand(shader, "inlow", 0), span = sc_signal_subtract(operand(shader, "inhigh", 1), low);
    sc_signal amount = sc_signal_divide(sc_signal_subtract(operand(shader, "in", 0), low), span);
    return sc_signal_mix(operand(shader, "outlow", 0), operand(shader, "outhigh", 1), amount);
}

/* Slots are clamped anyway, so a texture is only wrong under a narrower range. */
static sc_signal clamp(const sc_shader *shader)
{
    sc_signal in = operand(shader, "in", 0), low = operand(shader, "low", 0),
              high = operand(shader, "high", 1);
    in.is_rough |= in.origin && !(sc_signal_is(low, 0) && sc_signal_is(high, 1));
    for (size_t k = 0; !in.origin && k < 4; k++)
        in.stand_in[k] = in.bias[k] = SC_MAX(SC_MIN(in.bias[k], high.bias[k]), low.bias[k]);
    return in;
}

static sc_signal contrast(const sc_shader *shader)
{
    sc_signal pivot = operand(shader, "pivot", 0.5F),
              offset = sc_signal_subtract(operand(shader, "in", 0), pivot);
    return sc_signal_add(sc_signal_multiply(offset, operand(shader, "amount", 1)), pivot);
}

static bool compute(const sc_shader *shader, sc_str output, sc_signal *out)
{
    static const struct {
        const char *category;
        sc_signal (*apply)(sc_signal, sc_signal);
        const char *a, *b;
        float a_default, b_default;
    } binary[] = {{"add", sc_signal_add, "in1", "in2", 0, 0},
                  {"subtract", sc_signal_subtract, "in1", "in2", 0, 0},
                  {"multiply", sc_signal_multiply, "in1", "in2", 0, 1},
                  {"divide", sc_signal_divide, "in1", "in2", 0, 1},
                  {"invert", sc_signal_subtract, "amount", "in", 1, 0},
                  {"normalmap", sc_signal_normal, "in", "scale", 0.5F, 1}};
    static const struct {
        const char *category;
        sc_signal (*apply)(const sc_shader *);
    } others[] = {{"swizzle", swizzle}, {"combine2", combine}, {"combine3", combine}, {"combine4", combine},
                  {"convert", convert}, {"remap", remap},      {"clamp", clamp},      {"contrast", contrast}};
    for (size_t i = 0; i < SC_COUNT(binary); i++)
        if (sc_shader_is(shader, binary[i].category)) {
            sc_signal a = operand(shader, binary[i].a, binary[i].a_default);
            *out = binary[i].apply(a, operand(shader, binary[i].b, binary[i].b_default));
            return true;
        }
    for (size_t i = 0; i < SC_COUNT(others); i++)
        if (sc_shader_is(shader, others[i].category)) {
            *out = others[i].apply(shader);
            return true;
        }
    if (sc_shader_is(shader, "mix")) {
        sc_signal back = operand(shader, "bg", 0), front = operand(shader, "fg", 0);
        *out = sc_signal_mix(back, front, operand(shader, "mix", 0));
    } else if (sc_shader_is(shader, "extract")) {
        float index = sc_input_number(shader, "index", 0);
        *out = sc_signal_component(operand(shader, "in", 0), index > 0 && index < 4 ? (size_t)index : 0);
    } else if (sc_str_starts(shader->id, SC_STR("separate")) && output.size) {
        *out = sc_signal_component(operand(shader, "in", 0), component_named(output.data[output.size - 1]));
    } else if (sc_shader_is(shader, "constant") || sc_shader_is(shader, "dot")) {
        *out = operand(shader, sc_shader_is(shader, "dot") ? "in" : "value", 0);
    } else if (sc_shader_is(shader, "normal")) {
        *out = sc_signal_constant((const float[]){0, 0, 1, 0});
    } else {
        return false;
    }
    return true;
}

static bool evaluate(sc_network *network, sc_port port, sc_signal *out)
{
    const sc_reader *reader = network->reader;
    if (network->depth == MAX_DEPTH || network->steps >= MAX_STEPS) {
        if (network->steps <= MAX_STEPS)
            sc_warn(reader->diagnostics, "bad-connection", sc_place_at(port.at.path),
                    "the shaders form a cycle or too large a network, so the rest of it is ignored");
        network->steps = MAX_STEPS + 1;
        return false;
    }
    network->steps++;
    network->depth++;
    sc_shader shader = sc_shader_at(network, port.at);
    sc_str output = sc_token_str(reader->stage->context, port.name);
    output = sc_str_slice(output, strlen("outputs:"), output.size);
    bool known = sc_read_varying(&shader, output, out) || compute(&shader, output, out);
    if (!known) {
        /* An adjustment that is left out spoils less than losing the texture under it. */
        known = network->is_managed && (follow(&shader, "in", out) || follow(&shader, "in1", out));
        sc_warn_unevaluated(&shader, known ? "its input is used as it is" : "what it feeds is constant");
    }
    network->depth--;
    return known;
}

/* Changes only the components of `*out` that the value has. */
static bool read_constant(const sc_network *network, sc_port port, sc_signal *out)
{
    float value[4];
    memcpy(value, out->stand_in, sizeof value);
    if (!sc_port_floats(network->reader, port, value, 4))
        return false;
    if (network->is_managed)
        sc_linearize(network->reader, port, value);
    *out = sc_signal_constant(value);
    return true;
}

/* False, changing nothing, if the input gives nothing. */
static bool follow(const sc_shader *shader, const char *input, sc_signal *out)
{
    sc_port port = sc_input_port(shader, input);
    if (!port.is_shader_output)
        return read_constant(shader->network, port, out);
    /* The value under a connection stands in if the source fails. */
    sc_signal own = *out;
    bool has_own =
        read_constant(shader->network, (sc_port){shader->at, input_name(shader, input), false}, &own);
    if (!evaluate(shader->network, port, out)) {
        *out = own;
        return has_own;
    }
    if (has_own && !out->has_stand_in) {
        memcpy(out->stand_in, own.stand_in, sizeof own.stand_in);
        out->has_stand_in = true;
    }
    return true;
}

sc_signal sc_input(const sc_shader *shader, const char *input, sc_signal otherwise)
{
    sc_signal value = otherwise;
    if (follow(shader, input, &value) && !value.has_stand_in) {
        memcpy(value.stand_in, otherwise.stand_in, sizeof value.stand_in);
        value.has_stand_in = true;
    }
    return value;
}

sc_signal sc_input_or(const sc_shader *shader, const char *input, float otherwise)
{
    return sc_input(shader, input, sc_signal_number(otherwise));
}

float sc_input_number(const sc_shader *shader, const char *input, float otherwise)
{
    return sc_input_or(shader, input, otherwise).stand_in[0];
}

sc_token sc_input_word(const sc_shader *shader, const char *input)
{
    const sc_reader *reader = shader->network->reader;
    sc_value value = sc_shading_value(reader, shader->at, input_name(shader, input));
    return sc_value_token(reader->stage->context, &value);
}
