/* Greedy matches from a table of the latest place of each four bytes, in blocks with codes of their own. */
#include "image/deflate.h"

#include "base/vec.h"

enum { LITERALS = 286, DISTANCES = 30, SYMBOLS = LITERALS + DISTANCES, END_OF_BLOCK = 256, MAX_BITS = 15 };
enum { WINDOW = 32768, SHORTEST = 4, LONGEST = 257, HASH_BITS = 15, BLOCK_ITEMS = 65536 };

/* A symbol, and the plain bits after it. Distances follow the literals and lengths in one alphabet. */
typedef struct item {
    uint16_t symbol, extra;
    uint8_t extra_bits;
} item;

typedef struct deflater {
    uint32_t latest[1 << HASH_BITS]; /* the low bits of a place */
    item items[BLOCK_ITEMS];
    size_t item_count;
    uint32_t uses[SYMBOLS];
    uint8_t lengths[SYMBOLS];
    uint16_t codes[SYMBOLS];
    char *out;
    uint32_t bits, bit_count;
} deflater;

static void put_bits(deflater *z, uint32_t value, uint32_t count)
{
    z->bits |= value << z->bit_count;
    for (z->bit_count += count; z->bit_count >= 8; z->bit_count -= 8, z->bits >>= 8)
        *z->out++ = (char)z->bits;
}

static uint16_t reversed(unsigned code, unsigned length)
{
    unsigned result = 0;
    for (; length; length--, code >>= 1)
        result = result << 1 | (code & 1);
    return (uint16_t)result;
}

static int by_number(const void *a, const void *b, void *unused)
{
    (void)unused;
    return *(const uint32_t *)a < *(const uint32_t *)b ? -1 : *(const uint32_t *)a > *(const uint32_t *)b;
}

/* Huffman's method, on counts made flatter by `shift`. False if a code is too long. */
static bool find_lengths(const uint32_t *uses, uint32_t count, unsigned shift, uint8_t *lengths)
{
    enum { SYMBOL_BITS = 9 };
    uint32_t leaves[LITERALS], weights[2 * LITERALS], parents[2 * LITERALS], leaf_count = 0;
    for (uint32_t symbol = 0; symbol < count; symbol++)
        if (uses[symbol] || symbol < 2) /* a code needs two symbols */
            leaves[leaf_count++] = ((uses[symbol] >> shift) + 1) << SYMBOL_BITS | symbol;
    sc_sort(leaves, leaf_count, sizeof *leaves, by_number, NULL);
    for (uint32_t i = 0; i < leaf_count; i++)
        weights[i] = leaves[i] >> SYMBOL_BITS;
    uint32_t root = 2 * leaf_count - 2;
    for (uint32_t node = leaf_count, leaf = 0, branch = leaf_count; node <= root; node++) {
        weights[node] = 0;
        for (int side = 0; side < 2; side++) {
            bool is_leaf = leaf < leaf_count && (branch == node || weights[leaf] <= weights[branch]);
            uint32_t child = is_leaf ? leaf++ : branch++;
            weights[node] += weights[child];
            parents[child] = node;
        }
    }
    memset(lengths, 0, count);
    for (uint32_t i = 0; i < leaf_count; i++)
        for (uint32_t node = i; node != root; node = parents[node])
            if (++lengths[leaves[i] % (1 << SYMBOL_BITS)] > MAX_BITS)
                return false;
    return true;
}

static void make_code(deflater *z, uint32_t first, uint32_t count)
{
    for (unsigned shift = 0; !find_lengths(z->uses + first, count, shift, z->lengths + first);)
        shift++;
    for (unsigned length = 1, code = 0; length <= MAX_BITS; length++, code *= 2)
        for (uint32_t symbol = first; symbol < first + count; symbol++)
            if (z->lengths[symbol] == length)
                z->codes[symbol] = reversed(code++, length);
}

/* The code lengths are themselves coded, here with four bits each and no runs. */
static void put_header(deflater *z, bool last)
{
    enum { DYNAMIC = 2, RUN_CODES = 3, LENGTH_CODES = 19 };
    put_bits(z, DYNAMIC << 1 | last, 3);
    put_bits(z, LITERALS - 257, 5);
    put_bits(z, DISTANCES - 1, 5);
    put_bits(z, LENGTH_CODES - 4, 4);
    for (unsigned i = 0; i < LENGTH_CODES; i++)
        put_bits(z, i < RUN_CODES ? 0 : 4, 3);
    for (size_t symbol = 0; symbol < SYMBOLS; symbol++)
        put_bits(z, reversed(z->lengths[symbol], 4), 4);
}

static void add_item(deflater *z, item next)
{
    z->items[z->item_count++] = next;
    z->uses[next.symbol]++;
}

/* Amounts are coded like floating point, with `kept` bits in the symbol and the rest after it. */
static void add_amount(deflater *z, unsigned first_symbol, uint32_t amount, unsigned kept)
{
    uint8_t extra = 0;
    while (amount >> extra >= 2U << kept)
        extra++;
    add_item(z, (item){(uint16_t)(first_symbol + ((unsigned)extra << kept) + (amount >> extra)),
                       (uint16_t)(amount & ((1U << extra) - 1)), extra});
}

static bool end_block(deflater *z, bool last, sc_text *out)
{
    add_item(z, (item){.symbol = END_OF_BLOCK});
    char *start = z->out = sc_text_reserve(out, SYMBOLS + 4 * z->item_count);
    if (!start)
        return false;
    make_code(z, 0, LITERALS);
    make_code(z, LITERALS, DISTANCES);
    put_header(z, last);
    for (const item *it = z->items; it < z->items + z->item_count; it++) {
        put_bits(z, z->codes[it->symbol], z->lengths[it->symbol]);
        put_bits(z, it->extra, it->extra_bits);
    }
    put_bits(z, 0, last ? 7 : 0);
    out->size += (size_t)(z->out - start);
    z->item_count = 0;
    memset(z->uses, 0, sizeof z->uses);
    return true;
}

/* Codes what is at `at`, and gives its length. */
static size_t add_next(deflater *z, const uint8_t *data, size_t at, size_t size)
{
    uint32_t length = 0, distance = 0;
    if (size - at >= SHORTEST) {
        uint32_t word;
        memcpy(&word, data + at, sizeof word);
        uint32_t *latest = &z->latest[word * 0x9E3779B1U >> (32 - HASH_BITS)];
        distance = (uint32_t)at - *latest;
        *latest = (uint32_t)at;
    }
    size_t most = distance && distance <= WINDOW ? SC_MIN(size - at, LONGEST) : 0;
    while (length < most && data[at + length] == data[at + length - distance])
        length++;
    if (length < SHORTEST) {
        add_item(z, (item){.symbol = data[at]});
        return 1;
    }
    add_amount(z, END_OF_BLOCK + 1, length - 3, 2);
    add_amount(z, LITERALS, distance - 1, 1);
    return length;
}

bool sc_deflate(const uint8_t *data, size_t size, sc_text *out)
{
    deflater *z = sc_alloc_zeroed(out->context, sizeof *z);
    bool sound = z != NULL;
    for (size_t at = 0; sound && at < size;) {
        at += add_next(z, data, at, size);
        if (z->item_count + 3 > BLOCK_ITEMS)
            sound = end_block(z, false, out);
    }
    sound = sound && end_block(z, true, out);
    sc_free(out->context, z, sizeof *z);
    return sound;
}
