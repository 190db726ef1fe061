/* Running a test over the time samples of the attributes that it reads. */
#include "check/checker.h"

enum { UNTRIED, PASSED, FAILED };

uint64_t sc_checker_hash_source(const sc_checker *c, uint64_t hash, const sc_prim *prim, sc_token attribute)
{
    sc_source source = sc_attribute_source(&c->reader, prim, attribute);
    sc_source_key key = sc_source_identity(&source);
    if (!c->one_time && source.kind == SC_SOURCE_SAMPLES) /* every sample is seen, wherever it falls */
        key = (sc_source_key){{(uintptr_t)source.field}};
    return sc_hash_bytes(hash, &key, sizeof key);
}

static bool passes_at(sc_checker *c, const sc_test *test, double time)
{
    uint64_t before = c->faults;
    c->reader.time = time;
    sc_arena_reset(c->reader.arena);
    test->run(c, test);
    sc_checker_absorb(c, SCRIM_SEVERITY_ERROR);
    return c->faults == before && !sc_stopped(c->context, c->mark);
}

static bool passes_at_later_samples(sc_checker *c, const sc_test *test)
{
    sc_reader lister = {.stage = c->stage, .time = SC_TIME_EARLIEST, .arena = &c->lasting};
    scrim_bytes done = {0};
    for (size_t i = 0; i < test->count; i++) {
        sc_source source = sc_attribute_source(&lister, c->at.prim, test->attributes[i]);
        const double *times;
        size_t count = sc_source_times(&lister, &source, &times), size = count * sizeof *times;
        if (count < 2 || (done.data && done.size == size && memcmp(done.data, times, size) == 0))
            continue;
        done = (scrim_bytes){times, size};
        for (size_t k = 1; k < count; k++)
            if (!passes_at(c, test, times[k]))
                return false;
    }
    return true;
}

bool sc_checker_run(sc_checker *c, const sc_test *test)
{
    uint64_t key = sc_hash_mix(sc_hash_mix(c->at.prim->type, (uintptr_t)test->run), test->variety);
    for (size_t i = 0; i < test->count; i++)
        key = sc_checker_hash_source(c, key, c->at.prim, test->attributes[i]);
    uint64_t *verdict = sc_checker_recall(c, SC_TOPIC_TEST, key);
    if (!verdict || *verdict != UNTRIED)
        return verdict && *verdict == PASSED;

    double time = c->reader.time;
    bool passed = passes_at(c, test, time);
    c->at_sample = true;
    passed = passed && (c->one_time || passes_at_later_samples(c, test));
    c->at_sample = false;
    c->reader.time = time;
    if ((verdict = sc_checker_recall(c, SC_TOPIC_TEST, key)))
        *verdict = passed ? PASSED : FAILED;
    return passed;
}
