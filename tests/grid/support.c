#include "support.h"

#include <stdio.h>

static char buffer[1 << 21];
static size_t used;

static bool append(void *user, const void *data, size_t size)
{
    (void)user;
    assert_true(size < sizeof buffer - used);
    memcpy(buffer + used, data, size);
    buffer[used += size] = '\0';
    return true;
}

scrim_writer test_output(void)
{
    used = 0;
    return (scrim_writer){append, NULL};
}

scrim_bytes test_written(void)
{
    return (scrim_bytes){buffer, used};
}

scrim_uuid test_uuid(unsigned number)
{
    return (scrim_uuid){{0x5c, 0x81, number >> 8, number & 0xFF, 0x0a, 0x1b, 0x4c, 0x2d, 0x8e, 0x3f, 0x01,
                         0x23, 0x45, 0x67, 0x89, 0xab}};
}

scrim_grid_material test_load_material(scrim_context *context, const char *name)
{
    scrim_bytes bytes = test_load(name);
    scrim_grid_material material;
    assert_ok(scrim_grid_material_read(context, bytes, &material, NULL));
    free((void *)bytes.data);
    return material;
}

void assert_same_bytes(scrim_bytes a, scrim_bytes b)
{
    assert_int_equal(a.size, b.size);
    assert_memory_equal(a.data, b.data, a.size);
}

void assert_same_material(const scrim_grid_material *a, const scrim_grid_material *b)
{
    assert_memory_equal(a, b, offsetof(scrim_grid_material, double_sided) + sizeof(bool));
}

void test_save_bytes(const char *name, scrim_bytes bytes)
{
    FILE *file = fopen(name, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes.data, 1, bytes.size, file), bytes.size);
    fclose(file);
}
