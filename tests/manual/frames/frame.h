/* What the frames of C samples share. A call fills `error` only if it fails, so `finish` sees any failure. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <scrim/scrim.h>

#define EXPECT(condition) expect(condition, #condition)

static scrim_context *context;
static scrim_error error;

static inline void expect(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "expected %s\n%s\n", what, error.message);
    exit(1);
}

static inline void start(void)
{
    EXPECT((context = scrim_context_create(NULL)) != NULL);
}

static inline int finish(void)
{
    EXPECT(error.status == SCRIM_OK);
    return 0;
}

static inline scrim_stage *open_stage(const char *name)
{
    scrim_stage *stage;
    EXPECT(scrim_stage_open(context, name, NULL, &stage, &error) == SCRIM_OK);
    return stage;
}

static inline scrim_document *open_document(const char *name)
{
    scrim_registry *registry;
    scrim_document *document;
    EXPECT(scrim_registry_create(context, NULL, &registry, &error) == SCRIM_OK);
    EXPECT(scrim_document_open(registry, name, 0, &document, &error) == SCRIM_OK);
    return document;
}

/* The first 4 KiB, with a zero after them. */
static inline scrim_bytes read_file(const char *name)
{
    char *data = calloc(4097, 1);
    FILE *file = fopen(name, "rb");
    EXPECT(data && file);
    return (scrim_bytes){data, fread(data, 1, 4096, file)};
}
