/* A full table of 128-bit powers takes 10 KB. This one holds every 27th, and multiplies out the rest. */
#include "base/number_powers.h"

enum { STRIDE = 27 }; /* 5^26 fits in 64 bits */

const double sc_exact_powers_of_ten[SC_EXACT_POWERS] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                        1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                        1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static const sc_wide anchors[] = {
    {0x8049A4AC0C5811AE, 0x205B896D777D6278}, {0xCF42894A5DCE35EA, 0x52064CAC828675B9},
    {0xA76C582338ED2621, 0xAF2AF2B80AF6F24E}, {0x873E4F75E2224E68, 0x5A7744A6E804A291},
    {0xDA7F5BF590966848, 0xAF39A475506A899E}, {0xB080392CC4349DEC, 0xBD8D794D96AACFB3},
    {0x8E938662882AF53E, 0x547EB47B7282EE9C}, {0xE65829B3046B0AFA, 0x0CB4A5A3112A5112},
    {0xBA121A4650E4DDEB, 0x92F34D62616CE413}, {0x964E858C91BA2655, 0x3A6A07F8D510F86F},
    {0xF2D56790AB41C2A2, 0xFAE27299423FB9C3}, {0xC428D05AA4751E4C, 0xAA97E14C3C26B886},
    {0x9E74D1B791E07E48, 0x775EA264CF55347D}, {0x8000000000000000, 0x0000000000000000},
    {0xCECB8F27F4200F3A, 0x0000000000000000}, {0xA70C3C40A64E6C51, 0x999090B65F67D924},
    {0x86F0AC99B4E8DAFD, 0x69A028BB3DED71A3}, {0xDA01EE641A708DE9, 0xE80E6F4820CC9495},
    {0xB01AE745B101E9E4, 0x5EC05DCFF72E7F8F}, {0x8E41ADE9FBEBC27D, 0x14588F13BE847307},
    {0xE5D3EF282A242E81, 0x8F1668C8A86DA5FA}, {0xB9A74A0637CE2EE1, 0x6D953E2BD7173692},
    {0x95F83D0A1FB69CD9, 0x4ABDAF101564F98E}, {0xF24A01A73CF2DCCF, 0xBC633B39673C8CEC},
    {0xC3B8358109E84F07, 0x0A862F80EC4700C8}, {0x9E19DB92B4E31BA9, 0x6C07A2C26A8346D1},
};

static const uint64_t powers_of_five[STRIDE] = {1,
                                                5,
                                                25,
                                                125,
                                                625,
                                                3125,
                                                15625,
                                                78125,
                                                390625,
                                                1953125,
                                                9765625,
                                                48828125,
                                                244140625,
                                                1220703125,
                                                6103515625,
                                                30517578125,
                                                152587890625,
                                                762939453125,
                                                3814697265625,
                                                19073486328125,
                                                95367431640625,
                                                476837158203125,
                                                2384185791015625,
                                                11920928955078125,
                                                59604644775390625,
                                                298023223876953125,
                                                1490116119384765625};

/* Two bits for each power: how far its product falls short, the anchor having been rounded down. */
static const uint64_t shortfalls[] = {
    0x0011555555455550, 0x0001051414005404, 0x5565115040140005, 0x50151151045A5595, 0x5456594955550415,
    0x0111041500144105, 0x0000401000550041, 0x55A5550000000000, 0x0001410045965545, 0x5104541455500040,
    0x1151441546551455, 0x0000000000000000, 0x0000000000000000, 0x9695556400000000, 0x5555551554165A65,
    0x5554515154454140, 0x5040004404000041, 0x1411155151555455, 0x0000000550511054, 0x0010010000000040,
    0x0000000000000000, 0x0000000000000000,
};

sc_wide sc_power_of_ten(int power)
{
    assert(power >= SC_LEAST_POWER && power <= SC_GREATEST_POWER);
    unsigned index = (unsigned)(power - SC_LEAST_POWER);
    uint64_t factor = powers_of_five[index % STRIDE];
    factor <<= __builtin_clzll(factor);
    sc_wide result = sc_multiply_wide(anchors[index / STRIDE].high, factor);
    sc_wide rest = sc_multiply_wide(anchors[index / STRIDE].low, factor);
    result.low += rest.high;
    result.high += result.low < rest.high;
    if (!(result.high >> 63))
        result = (sc_wide){result.high << 1 | result.low >> 63, result.low << 1 | rest.low >> 63};
    result.low += shortfalls[index / 32] >> (index % 32 * 2) & 3; /* never carries */
    return result;
}
