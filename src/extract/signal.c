#include "extract/signal.h"

sc_signal sc_signal_constant(const float value[4])
{
    sc_signal a = {.has_stand_in = true};
    memcpy(a.bias, value, sizeof a.bias);
    memcpy(a.stand_in, value, sizeof a.stand_in);
    return a;
}

sc_signal sc_signal_number(float value)
{
    return sc_signal_constant((const float[]){value, value, value, value});
}

sc_signal sc_signal_from(const sc_origin *origin, const float fallback[4])
{
    sc_signal a = {origin, {0, 1, 2, 3}, .has_stand_in = fallback != NULL};
    for (size_t k = 0; origin && k < 4; k++) {
        a.scale[k] = origin->texture.scale[k];
        a.bias[k] = origin->texture.bias[k];
        a.stand_in[k] = fallback ? fallback[k] * a.scale[k] + a.bias[k] : 0;
    }
    return a;
}

static void copy_component(sc_signal *to, size_t k, const sc_signal *from, size_t index)
{
    to->channels[k] = from->channels[index];
    to->scale[k] = from->scale[index];
    to->bias[k] = from->bias[index];
    to->stand_in[k] = from->stand_in[index];
}

sc_signal sc_signal_component(sc_signal a, size_t index)
{
    for (size_t k = 0; k < 4; k++)
        copy_component(&a, k, &a, index % 4);
    a.is_scalar = true;
    return a;
}

/* A shader's origin is made afresh each time that it is reached. */
static bool share_origin(const sc_signal *a, const sc_signal *b)
{
    return !a->origin || !b->origin ||
           (a->origin->shader == b->origin->shader && a->origin->file.name == b->origin->file.name);
}

/* Makes a constant of `b`, in place of an origin that cannot be kept. */
static void give_up(sc_signal *b, float texel)
{
    for (size_t k = 0; k < 4; k++) {
        b->stand_in[k] = b->bias[k] += b->scale[k] * texel;
        b->scale[k] = 0;
    }
    b->origin = NULL;
    b->is_rough = b->has_stand_in = true;
}

/* Gives `a` all that the result inherits from `b`, other than numbers. */
static void join(sc_signal *a, const sc_signal *b)
{
    if (!a->origin) {
        a->origin = b->origin;
        a->is_scalar = b->is_scalar;
    }
    a->has_stand_in &= b->has_stand_in;
    a->is_rough |= b->is_rough;
}

sc_signal sc_signal_with(sc_signal a, size_t index, sc_signal b)
{
    if (!share_origin(&a, &b))
        give_up(&b, 0.5F);
    join(&a, &b);
    copy_component(&a, index, &b, index);
    a.is_scalar = false;
    return a;
}

sc_signal sc_signal_add(sc_signal a, sc_signal b)
{
    if (!share_origin(&a, &b) || (a.origin && b.origin && memcmp(a.channels, b.channels, 4) != 0))
        give_up(&b, 0.5F);
    if (!a.origin)
        memcpy(a.channels, b.channels, 4);
    join(&a, &b);
    for (size_t k = 0; k < 4; k++) {
        a.scale[k] += b.scale[k];
        a.bias[k] += b.bias[k];
        a.stand_in[k] += b.stand_in[k];
    }
    return a;
}

bool sc_signal_is(sc_signal a, float value)
{
    return !a.origin && a.bias[0] == value && a.bias[1] == value && a.bias[2] == value;
}

sc_signal sc_signal_multiply(sc_signal a, sc_signal b)
{
    /* Of two that vary, a colour texture says more than a mask or a primvar. */
    if (!a.origin ||
        (b.origin && b.origin->is_texture && !b.is_scalar && (a.is_scalar || !a.origin->is_texture))) {
        sc_signal first = a;
        a = b;
        b = first;
    }
    if (sc_signal_is(b, 0) && b.bias[3] == 0)
        return b;
    if (b.origin)
        give_up(&b, 1);
    join(&a, &b);
    for (size_t k = 0; k < 4; k++) {
        a.scale[k] *= b.bias[k];
        a.bias[k] *= b.bias[k];
        a.stand_in[k] *= b.bias[k];
    }
    return a;
}

sc_signal sc_signal_affine(sc_signal a, float scale, float bias)
{
    return sc_signal_add(sc_signal_multiply(a, sc_signal_number(scale)), sc_signal_number(bias));
}

sc_signal sc_signal_subtract(sc_signal a, sc_signal b)
{
    return sc_signal_add(a, sc_signal_affine(b, -1, 0));
}

sc_signal sc_signal_divide(sc_signal a, sc_signal b)
{
    if (b.origin)
        give_up(&b, 1);
    for (size_t k = 0; k < 4; k++)
        b.stand_in[k] = b.bias[k] = b.bias[k] != 0 ? 1 / b.bias[k] : 0;
    return sc_signal_multiply(a, b);
}

sc_signal sc_signal_mix(sc_signal a, sc_signal b, sc_signal amount)
{
    if (amount.origin && !a.origin && !b.origin)
        return sc_signal_add(a, sc_signal_multiply(amount, sc_signal_subtract(b, a)));
    bool dropped =
        amount.origin || (!share_origin(&a, &b) && !sc_signal_is(amount, 0) && !sc_signal_is(amount, 1));
    if (dropped) { /* the texture that shows most is kept whole */
        sc_signal kept = !a.origin || (!amount.origin && amount.bias[0] > 0.5F) ? b : a;
        kept.is_rough = true;
        return kept;
    }
    return sc_signal_add(sc_signal_multiply(a, sc_signal_affine(amount, -1, 1)),
                         sc_signal_multiply(b, amount));
}

sc_signal sc_signal_normal(sc_signal texels, sc_signal strength)
{
    return sc_signal_multiply(sc_signal_affine(texels, 2, -1),
                              sc_signal_with(strength, 2, sc_signal_number(1)));
}
