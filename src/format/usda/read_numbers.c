/* The fast path for arrays of numbers, which are nearly all of a large text layer.
 *
 * A first pass counts commas, which gives the array's size and cuts it into chunks of whole elements. The
 * chunks are then parsed on all cores, straight into the layer. Nothing here reports an error: whatever is
 * not plain numbers is left to read_value.c, so results and messages do not depend on the path taken. */
#include "base/half.h"
#include "base/number.h"
#include "base/number_powers.h"
#include "base/parallel.h"
#include "format/usda/reader.h"
#include "format/usda/syntax.h"

enum {
    CHUNK_BYTES = 64 << 10,
    BATCH_BYTES = 6 << 20,    /* how much text is in memory at once */
    DEFERRED_BYTES = 2048,    /* a shorter array is parsed on the spot */
    THREAD_BYTES = 256 << 10, /* less is not worth starting a thread for */
    LOOKAHEAD = 32            /* more than short_decimal() reads */
};

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* Eight characters, the first in the low byte. */
static inline uint64_t load_word(const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

/* The same, with each digit turned into its value. */
static inline uint64_t load_digits(const char *at)
{
    return load_word(at) ^ EACH_BYTE('0');
}

/* Without a branch, since lengths are too random to predict. */
static inline unsigned count_digits(uint64_t word)
{
    uint64_t others = (word | (word + EACH_BYTE(0x76))) & EACH_BYTE(0x80);
    return ((unsigned)__builtin_ctzll(others >> 7 | UINT64_C(1) << 63) + 1) / 8;
}

/* The number that the first `count` digits spell: neighbours merge into pairs, fours and then all eight. */
static inline uint64_t join_digits(uint64_t word, unsigned count)
{
    word = word << (32 - 4 * count) << (32 - 4 * count);
    word = (word * (10 << 8 | 1)) >> 8 & UINT64_C(0x00FF00FF00FF00FF);
    word = (word * (100 << 16 | 1)) >> 16 & UINT64_C(0x0000FFFF0000FFFF);
    return (word * (UINT64_C(10000) << 32 | 1)) >> 32;
}

/* The usual real: no exponent, and few enough digits for one exact division. NULL for any other. */
static inline const char *short_decimal(const char *at, double *value)
{
    static const uint32_t scales[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    uint64_t negative = *at == '-', digits = 0;
    const char *begin = at += negative;
    while (at < begin + 8 && sc_usda_is_digit(*at))
        digits = digits * 10 + (uint64_t)(*at++ - '0');
    unsigned whole = (unsigned)(at - begin), places = 0;
    if (*at == '.') {
        uint64_t first = load_digits(at + 1), second = load_digits(at + 9);
        unsigned early = count_digits(first), late = count_digits(second) & (0 - early / 8);
        digits =
            (digits * scales[early] + join_digits(first, early)) * scales[late] + join_digits(second, late);
        places = early + late;
        at += 1 + places;
    }
    if (!whole || whole + places > 15 || (*at | 0x20) == 'e' || sc_usda_is_digit(*at))
        return NULL;
    double size = (double)(int64_t)digits / sc_exact_powers_of_ten[places];
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    bits |= negative << 63; /* signs are too random to branch on */
    memcpy(value, &bits, sizeof bits);
    return at;
}

static const char *any_decimal(const char *at, const char *end, double *value)
{
    sc_number number;
    size_t size = sc_number_parse((sc_str){at, (size_t)(end - at)}, &number);
    *value = number.value;
    return size && !(number.whole && number.magnitude >> 53) ? at + size : NULL;
}

static inline const char *real(const char *at, const char *end, double *value)
{
    const char *after = end - at > LOOKAHEAD ? short_decimal(at, value) : NULL;
    return after ? after : any_decimal(at, end, value);
}

static inline const char *integer(const char *at, int32_t *value)
{
    bool negative = *at == '-';
    const char *begin = at += negative;
    uint64_t digits = 0;
    while (sc_usda_is_digit(*at))
        digits = digits * 10 + (uint64_t)(*at++ - '0');
    *value = (int32_t)(uint32_t)(negative ? 0 - digits : digits);
    return at > begin && at - begin <= 10 && digits <= (uint64_t)INT32_MAX + negative ? at : NULL;
}

static inline bool is_blank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* The array's closing bracket stops this and every other loop over its characters. */
static inline const char *skip_blanks(const char *at)
{
    while (is_blank(*at))
        at++;
    return at;
}

/* Takes the punctuation, with any blanks around it. NULL if it is not there. */
static const char *skip_punctuation(const char *at, const char *punctuation)
{
    for (; *punctuation; punctuation++) {
        if (*punctuation == ' ')
            continue;
        at = skip_blanks(at);
        if (*at++ != *punctuation)
            return NULL;
    }
    return skip_blanks(at);
}

/* What lies between two numbers. OpenUSD's spacing of it is matched in one comparison. */
typedef struct gap {
    char text[16];
    uint64_t mask;
    size_t size;
} gap;

static void describe_gaps(sc_type type, gap *gaps)
{
    static const gap kinds[] = {{", ", 0xFFFF, 2}, {"), (", UINT32_MAX, 4}, {") ), ( (", UINT64_MAX, 8}};
    size_t count = sc_type_describe(type)->components, rows = sc_usda_matrix_rows(type);
    for (size_t i = 1; i < count; i++)
        gaps[i - 1] = kinds[rows && i % rows == 0];
    gaps[count - 1] = kinds[(count > 1) + (rows > 0)];
}

static inline const char *skip_gap(const char *at, const char *end, const gap *expected)
{
    if (end - at >= 8 && (load_word(at) & expected->mask) == load_word(expected->text))
        return skip_blanks(at + expected->size);
    return skip_punctuation(at, expected->text);
}

static inline const char *store_number(const char *at, const char *end, sc_type scalar, void *out,
                                       size_t index)
{
    if (scalar == SC_TYPE_INT)
        return integer(at, (int32_t *)out + index);
    double value;
    at = real(at, end, &value);
    if (scalar == SC_TYPE_FLOAT)
        ((float *)out)[index] = (float)value;
    else if (scalar == SC_TYPE_DOUBLE)
        ((double *)out)[index] = value;
    else
        ((uint16_t *)out)[index] = sc_half_from_float((float)value);
    return at;
}

/* Each element is followed by a comma, except perhaps the array's last. */
static bool parse_chunk(sc_usda_chunk chunk, const char *end)
{
    sc_type type = (sc_type)chunk.type;
    const sc_type_info info = *sc_type_describe(type);
    size_t total = (size_t)chunk.count * info.components;
    if (!total)
        return skip_blanks(chunk.begin) == chunk.end;
    gap gaps[16];
    describe_gaps(type, gaps);
    size_t nesting = (size_t)(info.components > 1) + (sc_usda_matrix_rows(type) > 0);
    const char *at = skip_punctuation(chunk.begin, &"(("[2 - nesting]);
    for (size_t index = 0, component = 0; at;) {
        at = store_number(at, end, (sc_type)info.scalar, chunk.out, index);
        if (!at || ++index == total)
            break;
        at = skip_gap(at, end, &gaps[component]);
        component = component + 1 < info.components ? component + 1 : 0;
    }
    at = at ? skip_punctuation(at, &"))"[2 - nesting]) : NULL;
    if (!at)
        return false;
    if (*at == ',')
        return skip_blanks(at + 1) == skip_blanks(chunk.end);
    return at == chunk.end && *chunk.end == ']';
}

typedef struct batch {
    const sc_usda_reader *reader;
    sc_usda_chunk *chunks;
} batch;

static void run_chunk(void *data, size_t index)
{
    const batch *work = data;
    sc_usda_chunk *chunk = &work->chunks[index];
    chunk->failed = !parse_chunk(*chunk, work->reader->end);
    size_t size = sc_type_describe((sc_type)chunk->type)->size;
    for (size_t i = 0; !chunk->failed && sc_usda_is_quaternion((sc_type)chunk->type) && i < chunk->count; i++)
        sc_usda_move_real_last((char *)chunk->out + i * size, size / 4);
}

static void evict(const sc_usda_reader *r, const char *begin, const char *end)
{
    if (r->layer->evict_source && r->borrowed)
        r->layer->evict_source(r->layer->source, (scrim_bytes){begin, (size_t)(end - begin)});
}

/* Parses and forgets the chunks from `first` on. */
static bool run_chunks(sc_usda_reader *r, size_t first)
{
    bool parsed = true;
    for (size_t next = first; parsed && next < r->chunks.count;) {
        batch work = {r, &r->chunks.data[next]};
        size_t count = 0, bytes = 0;
        for (; next < r->chunks.count && bytes < BATCH_BYTES; next++, count++)
            bytes += (size_t)(work.chunks[count].end - work.chunks[count].begin);
        if (bytes >= THREAD_BYTES)
            sc_parallel_for(r->context, count, run_chunk, &work);
        for (size_t i = 0; i < count; i++) {
            if (bytes < THREAD_BYTES)
                run_chunk(&work, i);
            parsed &= !work.chunks[i].failed;
        }
        parsed &= !sc_cancelled(r->context);
        if (bytes >= BATCH_BYTES)
            evict(r, work.chunks[0].begin, work.chunks[count - 1].end);
    }
    r->chunks.count = first;
    return parsed;
}

void sc_usda_settle(sc_usda_reader *r)
{
    sc_usda_count_lines(r, r->at);
    r->misjudged |= !run_chunks(r, 0);
    size_t done = (size_t)(r->at - r->text.data);
    if (r->status == SCRIM_OK && done - r->settled >= THREAD_BYTES) {
        evict(r, r->text.data + r->settled, r->at);
        sc_report_progress(r->context, "reading", done, r->text.size);
    }
    r->settled = done;
}

/* SSE2, NEON or wasm SIMD, as the target has; plain code otherwise. */
typedef int8_t lanes __attribute__((vector_size(16)));

/* Counts commas, and notes any sign of a comment or an inner list. */
static size_t count_commas(const char *at, const char *end, bool *odd)
{
    size_t total = 0;
    lanes seen = {0};
    while (at < end) {
        lanes counts = {0};
        for (int round = 0; round < INT8_MAX && at < end; round++) {
            lanes bytes = {0};
            if (end - at >= (ptrdiff_t)sizeof bytes) {
                memcpy(&bytes, at, sizeof bytes);
                at += sizeof bytes;
            } else {
                char rest[sizeof bytes] = {0};
                memcpy(&bytes, memcpy(rest, at, (size_t)(end - at)), sizeof bytes);
                at = end;
            }
            counts -= (lanes)(bytes == ',');
            seen |= (lanes)((bytes == '#') | (bytes == '/') | (bytes == '['));
        }
        for (size_t i = 0; i < sizeof counts; i++)
            total += (size_t)counts[i];
    }
    *odd = memcmp(&seen, &(lanes){0}, sizeof seen) != 0;
    return total;
}

/* Finds the end and the count of the chunk that starts at `begin`. Every number but the array's last has one
 * comma after it. */
static bool measure_chunk(sc_usda_chunk *chunk, const char *text_end)
{
    size_t components = sc_type_describe((sc_type)chunk->type)->components;
    size_t size = SC_MIN((size_t)(text_end - chunk->begin), CHUNK_BYTES);
    const char *closer = memchr(chunk->begin, ']', size), *at = closer ? closer : chunk->begin + size;
    bool odd;
    size_t commas = count_commas(chunk->begin, at, &odd);
    for (; at < text_end && *at != ']' && (at[-1] != ',' || commas % components); at++)
        commas += *at == ',';
    if (odd || at == text_end)
        return false;
    chunk->end = at;
    while (at > chunk->begin && is_blank(at[-1]))
        at--;
    commas += at > chunk->begin && at[-1] != ',';
    chunk->count = (uint32_t)(commas / components);
    return commas % components == 0;
}

/* Queues the array at the cursor, and returns its closing bracket or NULL. */
static const char *queue_chunks(sc_usda_reader *r, sc_type type, size_t *count)
{
    sc_usda_chunk chunk = {.end = r->at + 1, .type = (uint8_t)type};
    const char *kept = r->end - r->at > 4 * BATCH_BYTES ? r->at + 3 * BATCH_BYTES : r->end;
    do {
        chunk.begin = chunk.end;
        if (sc_cancelled(r->context) || !measure_chunk(&chunk, r->end) || chunk.count > INT32_MAX - *count ||
            !SC_PUSH(r->context, &r->chunks, chunk))
            return NULL;
        *count += chunk.count;
        sc_usda_count_lines(r, chunk.end);
        /* Reading the rest of a very long array twice costs less than holding it. */
        if (chunk.end - kept > BATCH_BYTES) {
            evict(r, kept, chunk.end);
            kept = chunk.end;
        }
    } while (*chunk.end != ']');
    return chunk.end;
}

bool sc_usda_number_array(sc_usda_reader *r, sc_type type, sc_value *array)
{
    const sc_type_info *info = sc_type_describe(type);
    bool reals = info->scalar >= SC_TYPE_HALF && info->scalar <= SC_TYPE_DOUBLE;
    if (sc_usda_peek(r) != '[' || !(reals || info->scalar == SC_TYPE_INT))
        return false;
    size_t first = r->chunks.count, count = 0;
    const char *closer = queue_chunks(r, type, &count);
    char *out = closer ? sc_arena_array(&r->layer->arena, count, info->size) : NULL;
    if (!out) {
        r->chunks.count = first;
        return false;
    }
    *array = sc_value_array(type, out, (uint32_t)count);
    for (size_t i = first; i < r->chunks.count; i++) {
        r->chunks.data[i].out = out;
        out += (size_t)r->chunks.data[i].count * info->size;
    }
    if (!(r->deferring && closer - r->at >= DEFERRED_BYTES) && !run_chunks(r, first))
        return false;
    sc_usda_advance(r, closer + 1);
    return true;
}
