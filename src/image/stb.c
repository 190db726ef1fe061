/* stb_image, made to allocate through the context. */
#include <limits.h>
#include <math.h>

#include "base/math.h"
#include "image/codecs.h"

/* stb passes nothing to its allocator, so the context waits here for the length of a call. */
static _Thread_local scrim_context *caller;

typedef union block {
    size_t size; /* with this header */
    max_align_t alignment;
} block;

static void *resize(void *memory, size_t size)
{
    if (size > PTRDIFF_MAX - sizeof(block)) {
        sc_refuse(caller);
        return NULL;
    }
    block *old = memory ? (block *)memory - 1 : NULL;
    block *fresh = sc_resize(caller, old, old ? old->size : 0, size + sizeof(block));
    if (!fresh)
        return NULL;
    fresh->size = size + sizeof(block);
    return fresh + 1;
}

/* Zeroed, as damaged files leave parts of stb's buffers unwritten. */
static void *allocate(size_t size)
{
    void *memory = resize(NULL, size);
    return memory ? memset(memory, 0, size) : NULL;
}

static void release(void *memory)
{
    if (memory)
        sc_free(caller, (block *)memory - 1, ((block *)memory - 1)->size);
}

#define STBI_MALLOC allocate
#define STBI_REALLOC resize
#define STBI_FREE release
#define STBI_ASSERT(condition) ((void)0)
#define pow sc_power
#define STBI_NO_STDIO
#define STBI_NO_FAILURE_STRINGS
#define STBI_ONLY_TGA
#define STBI_ONLY_HDR
#ifndef __wasm__
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_ONLY_BMP
#endif
#define STB_IMAGE_STATIC
#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#endif
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb_image.h>

const char *sc_stb_decode(sc_arena *arena, scrim_bytes file, const sc_image_info *info, sc_samples *out)
{
    if (file.size > INT_MAX)
        return SC_UNDECODABLE;
    int width = 0, height = 0, channels, size = (int)file.size;
    bool is_float = info->format == SC_IMAGE_HDR;
    caller = arena->context;
    void *decoded = is_float ? (void *)stbi_loadf_from_memory(file.data, size, &width, &height, &channels, 4)
                             : (void *)stbi_load_from_memory(file.data, size, &width, &height, &channels, 4);
    size_t count = (size_t)info->width * info->height;
    bool fits = decoded && (uint32_t)width == info->width && (uint32_t)height == info->height;
    if (fits && is_float)
        out->floats = sc_arena_copy(arena, decoded, count, sizeof *out->floats);
    else if (fits)
        out->bytes = sc_arena_copy(arena, decoded, count, sizeof *out->bytes);
    release(decoded);
    caller = NULL;
    return fits ? NULL : SC_UNDECODABLE;
}
