#include "base/sized.h"

#include "base/error.h"

scrim_status sc_copy_sized(void *out, size_t size, const void *given, size_t first_size, const char *type,
                           scrim_error *error)
{
    memset(out, 0, size);
    if (!given)
        return SCRIM_OK;
    uint32_t stated;
    memcpy(&stated, given, sizeof stated);
    if (stated < first_size)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT,
                       "the struct_size of a %s is missing or too small; fill it through its macro", type);
    memcpy(out, given, SC_MIN(stated, size));
    /* The copy may be passed on as a struct of this version. */
    stated = (uint32_t)size;
    memcpy(out, &stated, sizeof stated);
    return SCRIM_OK;
}
