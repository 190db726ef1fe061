/**
 * The context, and the small types that every other header uses.
 *
 * A context owns the allocator, the threads, the limits and the interned names. It must outlive all that is
 * made from it, and may be used from many threads at once.
 *
 * Options structs start with `struct_size`, so later versions can append fields; fill them through their
 * macro, as one too small is refused. A zero field selects its default, and a NULL options pointer selects
 * them all. Later versions also append to the structs that say so, which only the library makes: never step
 * from one to the next. Any other struct keeps its size. Enums can gain values.
 */
#ifndef SCRIM_CONTEXT_H
#define SCRIM_CONTEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__) && !defined(__wasm__)
#define SCRIM_API __attribute__((visibility("default")))
#else
#define SCRIM_API
#endif

#if defined(__GNUC__)
#define SCRIM_NODISCARD __attribute__((warn_unused_result))
#else
#define SCRIM_NODISCARD
#endif

#define SCRIM_VERSION "0.1.0"
#define SCRIM_VERSION_NUMBER 100 /**< major * 10000 + minor * 100 + patch */

/* A struct with its size filled in. C++ needs C++20, and the fields in their order. */
#ifdef __cplusplus
#define SCRIM_SIZED_(type, ...) (type{.struct_size = sizeof(type), __VA_ARGS__})
#else
#define SCRIM_SIZED_(type, ...) ((type){.struct_size = sizeof(type), __VA_ARGS__})
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum scrim_status {
    SCRIM_OK = 0,
    SCRIM_ERROR_ARGUMENT,  /**< The call itself is wrong. */
    SCRIM_ERROR_MEMORY,    /**< The allocator refused. */
    SCRIM_ERROR_NOT_FOUND, /**< No such file, prim or value. */
    SCRIM_ERROR_IO,        /**< Reading or writing failed. */
    SCRIM_ERROR_FORMAT,    /**< The input is truncated or malformed. */
    SCRIM_ERROR_LIMIT,     /**< The input is past a scrim_limit; the message names it. */
    SCRIM_ERROR_CANCELLED, /**< See scrim_context_cancel(). */
    SCRIM_ERROR_STALE,     /**< A write was made against another generation of its document. */
    SCRIM_ERROR_CONFLICT   /**< It would overwrite or lose other work. */
} scrim_status;

/** Why a call failed. Every function that takes one accepts NULL, and fills it only on failure. */
typedef struct scrim_error {
    scrim_status status;
    uint32_t line;      /**< From 1 in a text file; 0 elsewhere. */
    uint32_t column;    /**< From 1, in characters; 0 when `line` is. */
    uint64_t offset;    /**< The byte at fault in a malformed file. */
    char message[1024]; /**< UTF-8, ready to show: the place, then the cause. */
} scrim_error;

typedef enum scrim_severity {
    SCRIM_SEVERITY_WARNING = 1, /**< Something was repaired, approximated or left out. */
    SCRIM_SEVERITY_ERROR = 2    /**< The files are wrong, and composition went on without that part. */
} scrim_severity;

/** A problem that did not stop the work. Its strings live as long as the object that reported it. Later
 * versions append fields. */
typedef struct scrim_diagnostic {
    scrim_severity severity;
    const char *code;    /**< A stable name for the kind of problem, such as "missing-asset". */
    const char *file;    /**< The layer at fault, or "". */
    const char *path;    /**< The prim or property at fault, or "". */
    const char *message; /**< The cause, without the place. */
    const char *mend;    /**< What to do about it, in one sentence, or "". */
    uint32_t line;       /**< In `file`, from 1; 0 if it is not text or the line is unknown. */
} scrim_diagnostic;

typedef struct scrim_bytes {
    const void *data;
    size_t size;
} scrim_bytes;

/** Receives output in order, one call at a time but on any thread. Returning false fails the work. */
typedef struct scrim_writer {
    bool (*write)(void *user, const void *data, size_t size);
    void *user;
} scrim_writer;

/**
 * `resize` allocates when `memory` is NULL, frees when `new_size` is 0, and otherwise acts as realloc().
 * Blocks are aligned as malloc() aligns them. It is called from several threads unless `threads` is 1.
 */
typedef struct scrim_allocator {
    void *(*resize)(void *user, void *memory, size_t old_size, size_t new_size);
    void *user;
} scrim_allocator;

/**
 * A host's own thread pool. `run` calls `task(data, i)` once for each i below `count`, on any threads and in
 * any order, and returns when all have finished. It may be called from within a task. While it waits, its
 * thread must not take up the tasks of other calls, which could need a lock that the waiting one holds.
 */
typedef struct scrim_scheduler {
    void (*run)(void *user, uint32_t count, void (*task)(void *data, uint32_t index), void *data);
    void *user;
} scrim_scheduler;

/** Hears how far long work has come, on any thread. `total` is 0 while it is unknown. */
typedef struct scrim_progress {
    void (*report)(void *user, const char *activity, uint64_t done, uint64_t total);
    void *user;
} scrim_progress;

typedef struct scrim_context_options {
    uint32_t struct_size;
    uint32_t threads;          /**< Most threads at work at once. The default is one for each core. */
    scrim_allocator allocator; /**< The default is the C library's. */
    scrim_scheduler scheduler; /**< The default starts threads as they are needed. */
    scrim_progress progress;
} scrim_context_options;

#define SCRIM_CONTEXT_OPTIONS(...) SCRIM_SIZED_(scrim_context_options, __VA_ARGS__)

/** What input may cost. docs/limits.md gives the defaults. */
typedef enum scrim_limit {
    SCRIM_LIMIT_NESTING,        /**< Depth of prims, paths, dictionaries and packages. */
    SCRIM_LIMIT_ARC_DEPTH,      /**< Length of a chain of sublayers or composition arcs. */
    SCRIM_LIMIT_ARCS,           /**< Arcs that compose one prim, and layers in one layer stack. */
    SCRIM_LIMIT_PRIMS,          /**< Prims in a stage, and nodes in an extracted scene. */
    SCRIM_LIMIT_INSTANCES,      /**< Point instances in an extracted scene. */
    SCRIM_LIMIT_EXPANDED_BYTES, /**< What one compressed array, section or package member expands to. */
    SCRIM_LIMIT_IMAGE_PIXELS,   /**< Width times height of one image. */
    SCRIM_LIMIT_MEMORY,         /**< Heap bytes held by the context and all that is made from it. */
    SCRIM_LIMIT_OUTPUT_BYTES,   /**< Size of a protocol buffer; never above 4 GiB. */
    SCRIM_LIMIT_CLIP_FRAMES,    /**< Files that a stage's clip templates name; samples that clips give an
                                  attribute. */
    SCRIM_LIMIT_FACES,          /**< Faces made for one subdivided mesh, patch, or set of curves or points. */
    SCRIM_LIMIT_ANIMATION_BYTES,  /**< Keys and morph targets of a scene. What does not fit holds still. */
    SCRIM_LIMIT_MOVING_INSTANCES, /**< Nodes made so that point instances can move. Likewise. */
    SCRIM_LIMIT_GRID_BYTES,       /**< One LLSD document, expanded mesh block or download from a grid. */
    SCRIM_LIMIT_MESSAGE_BYTES,    /**< One message to `scrim edit`. */
    SCRIM_LIMIT_SCRIPT_STEPS,     /**< Instructions in one call of a Lua hook. */
    SCRIM_LIMIT_SCRIPT_BYTES      /**< Memory of one Lua script. */
} scrim_limit;

typedef struct scrim_context scrim_context;

/** The version of the linked library, as in SCRIM_VERSION. */
SCRIM_API const char *scrim_version(void);

/** Returns NULL when memory runs out, or `options` has no `struct_size`. */
SCRIM_API SCRIM_NODISCARD scrim_context *scrim_context_create(const scrim_context_options *options);

/** Accepts NULL. */
SCRIM_API void scrim_context_release(scrim_context *context);

/** The limit's name, such as "arc-depth", or NULL past the last one. */
SCRIM_API const char *scrim_limit_name(scrim_limit limit);

SCRIM_API uint64_t scrim_context_limit(const scrim_context *context, scrim_limit limit);

/** 0 restores the default. Call it while no work is running. */
SCRIM_API void scrim_context_set_limit(scrim_context *context, scrim_limit limit, uint64_t value);

/**
 * While set, running and later work ends with SCRIM_ERROR_CANCELLED. Safe to call from any thread, from a
 * callback and from a signal handler.
 */
SCRIM_API void scrim_context_cancel(scrim_context *context, bool cancelled);

#ifdef __cplusplus
}
#endif

#endif
