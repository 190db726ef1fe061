#include "asset/inflate.h"

enum { MAX_BITS = 15, FAST_BITS = 10, LITERAL_CODES = 288, DISTANCE_CODES = 32, END_OF_BLOCK = 256 };

typedef struct huffman {
    uint16_t fast[1 << FAST_BITS];   /* by the next bits: symbol * 16 + length, or 0 for a longer code */
    uint16_t counts[MAX_BITS + 1];   /* of codes of each length */
    uint16_t symbols[LITERAL_CODES]; /* in the order of their codes */
} huffman;

typedef struct inflater {
    const uint8_t *in;
    size_t at, size; /* `at` may pass `size`: zeros are read there, and the block then fails */
    uint64_t bits;
    unsigned bit_count;
    uint8_t *start, *out, *end;
} inflater;

/* Leaves at least 56 bits, enough for a whole match. False if bits that the stream lacks have been used. */
static inline bool refill(inflater *z)
{
    if (z->at + 8 <= z->size) {
        uint64_t next;
        memcpy(&next, z->in + z->at, 8);
        z->bits |= next << z->bit_count;
        z->at += (63 - z->bit_count) / 8;
        z->bit_count |= 56;
        return true;
    }
    for (; z->bit_count < 56; z->bit_count += 8, z->at++)
        z->bits |= (uint64_t)(z->at < z->size ? z->in[z->at] : 0) << z->bit_count;
    return z->at - z->bit_count / 8 <= z->size;
}

static inline unsigned take_bits(inflater *z, unsigned count)
{
    unsigned value = (unsigned)z->bits & ((1U << count) - 1);
    z->bits >>= count;
    z->bit_count -= count;
    return value;
}

/* False if the lengths ask for more codes than there are. Unused codes fail when they are met. */
static bool build(huffman *table, const uint8_t *lengths, unsigned count)
{
    memset(table, 0, sizeof *table);
    for (unsigned symbol = 0; symbol < count; symbol++)
        table->counts[lengths[symbol]]++;
    unsigned next_code[MAX_BITS + 1], next_place[MAX_BITS + 1];
    for (unsigned length = 1, code = 0, place = 0; length <= MAX_BITS; length++, code *= 2) {
        next_code[length] = code;
        next_place[length] = place;
        code += table->counts[length];
        place += table->counts[length];
        if (code > 1U << length)
            return false;
    }
    for (unsigned symbol = 0; symbol < count; symbol++) {
        unsigned length = lengths[symbol], reversed = 0;
        if (!length)
            continue;
        table->symbols[next_place[length]++] = (uint16_t)symbol;
        for (unsigned code = next_code[length]++, i = 0; i < length; i++, code >>= 1)
            reversed = reversed << 1 | (code & 1);
        for (; length <= FAST_BITS && reversed < SC_COUNT(table->fast); reversed += 1U << length)
            table->fast[reversed] = (uint16_t)(symbol << 4 | length);
    }
    return true;
}

/* As an entry of `fast`. An unused code gives a symbol that no alphabet has. */
static unsigned find_long_code(const huffman *table, uint64_t bits)
{
    unsigned rank = 0, shorter = 0; /* the rank is among the codes that no shorter one is a prefix of */
    for (unsigned length = 1; length <= MAX_BITS; length++, bits >>= 1) {
        rank = rank * 2 + (unsigned)(bits & 1);
        if (rank < table->counts[length])
            return (unsigned)table->symbols[shorter + rank] << 4 | length;
        rank -= table->counts[length];
        shorter += table->counts[length];
    }
    return LITERAL_CODES << 4;
}

static inline unsigned take_symbol(inflater *z, const huffman *table)
{
    unsigned entry = table->fast[z->bits & ((1U << FAST_BITS) - 1)];
    if (!entry)
        entry = find_long_code(table, z->bits);
    take_bits(z, entry & 15);
    return entry >> 4;
}

/* Lengths and distances are coded like floating point, with `kept` bits in the symbol and the rest after it.
 */
static inline size_t take_amount(inflater *z, unsigned symbol, unsigned kept)
{
    if (symbol < 2U << kept)
        return symbol;
    unsigned extra = (symbol >> kept) - 1, one = 1U << kept;
    return ((one | (symbol & (one - 1))) << extra) + take_bits(z, extra);
}

static bool expand_block(inflater *state, const huffman *literals, const huffman *distances)
{
    inflater z = *state; /* a copy that the output cannot alias stays in registers */
    while (refill(&z)) {
        unsigned symbol = take_symbol(&z, literals);
        if (symbol < END_OF_BLOCK && z.out < z.end) {
            *z.out++ = (uint8_t)symbol;
            continue;
        }
        if (symbol <= END_OF_BLOCK || symbol > 285) {
            *state = z;
            return symbol == END_OF_BLOCK;
        }
        size_t length = symbol == 285 ? 258 : 3 + take_amount(&z, symbol - 257, 2);
        if ((symbol = take_symbol(&z, distances)) >= 30)
            break;
        size_t distance = 1 + take_amount(&z, symbol, 1), room = (size_t)(z.end - z.out);
        if (distance > (size_t)(z.out - z.start) || length > room)
            break;
        const uint8_t *from = z.out - distance;
        if (distance >= 8 && room - length >= 8)
            for (size_t i = 0; i < length; i += 8)
                memcpy(z.out + i, from + i, 8);
        else
            for (size_t i = 0; i < length; i++)
                z.out[i] = from[i];
        z.out += length;
    }
    return false;
}

static bool copy_block(inflater *z)
{
    take_bits(z, z->bit_count % 8);
    size_t length = take_bits(z, 16), complement = take_bits(z, 16), at = z->at - z->bit_count / 8;
    if (length + complement != 0xFFFF || at + length > z->size || length > (size_t)(z->end - z->out))
        return false;
    memcpy(z->out, z->in + at, length);
    z->out += length;
    z->at = at + length;
    z->bits = z->bit_count = 0;
    return true;
}

static bool read_tables(inflater *z, huffman *literals, huffman *distances)
{
    static const uint8_t order[] = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
    unsigned literal_count = 257 + take_bits(z, 5), total = literal_count + 1 + take_bits(z, 5);
    uint8_t lengths[LITERAL_CODES + DISTANCE_CODES] = {0};
    for (unsigned i = 0, given = 4 + take_bits(z, 4); i < given && refill(z); i++)
        lengths[order[i]] = (uint8_t)take_bits(z, 3);
    if (!build(literals, lengths, SC_COUNT(order)))
        return false;
    for (unsigned i = 0; i < total;) {
        unsigned symbol = refill(z) ? take_symbol(z, literals) : LITERAL_CODES;
        if (symbol < 16) {
            lengths[i++] = (uint8_t)symbol;
            continue;
        }
        unsigned repeats = symbol == 18 ? 11 + take_bits(z, 7) : 3 + take_bits(z, symbol == 17 ? 3 : 2);
        if (symbol > 18 || (symbol == 16 && !i) || repeats > total - i)
            return false;
        memset(lengths + i, symbol == 16 ? lengths[i - 1] : 0, repeats);
        i += repeats;
    }
    return build(literals, lengths, literal_count) &&
           build(distances, lengths + literal_count, total - literal_count);
}

static bool fixed_tables(huffman *literals, huffman *distances)
{
    uint8_t lengths[LITERAL_CODES + DISTANCE_CODES];
    memset(lengths, 8, LITERAL_CODES);
    memset(lengths + 144, 9, 256 - 144);
    memset(lengths + 256, 7, 280 - 256);
    memset(lengths + LITERAL_CODES, 5, DISTANCE_CODES);
    return build(literals, lengths, LITERAL_CODES) &&
           build(distances, lengths + LITERAL_CODES, DISTANCE_CODES);
}

bool sc_inflate(scrim_bytes stream, void *out, size_t size)
{
    enum { STORED, FIXED, DYNAMIC };
    inflater z = {
        .in = stream.data, .size = stream.size, .start = out, .out = out, .end = (uint8_t *)out + size};
    huffman literals, distances;
    bool holds_fixed = false; /* so that many tiny blocks cost little */
    for (bool last = false, valid; !last;) {
        if (!refill(&z))
            return false;
        last = take_bits(&z, 1);
        unsigned kind = take_bits(&z, 2);
        if (kind == STORED) {
            valid = copy_block(&z);
        } else {
            valid = kind == FIXED ? holds_fixed || fixed_tables(&literals, &distances)
                                  : kind == DYNAMIC && read_tables(&z, &literals, &distances);
            valid = valid && expand_block(&z, &literals, &distances);
            holds_fixed = kind == FIXED;
        }
        if (!valid)
            return false;
    }
    return refill(&z) && z.out == z.end;
}
