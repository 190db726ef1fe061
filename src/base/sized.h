/* Taking in the public structs that start with `struct_size`, from a program of any version.
 *
 * What a program's struct lacks is zero, so a new field must mean at zero what its absence did. It must also
 * start past the struct's present end, as an older program leaves anything in the padding there. */
#ifndef SC_SIZED_H
#define SC_SIZED_H

#include "base/base.h"

/* The last field that each struct had when it was first released. These never change. */
#define SC_FIRST_END_scrim_arc scale
#define SC_FIRST_END_scrim_asset_options root_folder
#define SC_FIRST_END_scrim_batch parent_generation
#define SC_FIRST_END_scrim_context_options progress
#define SC_FIRST_END_scrim_extract_options node_paths
#define SC_FIRST_END_scrim_flatten_options user
#define SC_FIRST_END_scrim_gltf_options stamp
#define SC_FIRST_END_scrim_grid_client_options user
#define SC_FIRST_END_scrim_grid_export_options extract
#define SC_FIRST_END_scrim_grid_importer_options root
#define SC_FIRST_END_scrim_grid_update extra
#define SC_FIRST_END_scrim_journal_options flush_each_edit
#define SC_FIRST_END_scrim_op stage_units
#define SC_FIRST_END_scrim_package_options user
#define SC_FIRST_END_scrim_projection_options subdivide
#define SC_FIRST_END_scrim_registry_options stage
#define SC_FIRST_END_scrim_sim_options call
#define SC_FIRST_END_scrim_stage_options muted_layer_count
#define SC_FIRST_END_scrim_world_sink release

/* NOLINTBEGIN(bugprone-macro-parentheses): a type takes none */

/* The least `struct_size` that any program has reason to give. */
#define SC_FIRST_SIZE(type) (offsetof(type, SC_FIRST_END_##type) + sizeof(((type *)0)->SC_FIRST_END_##type))

/* Copies a caller's struct to `out`, or zeroes that for NULL. One shorter than the first release's is a
 * mistake, and fails: ignoring fields could drop a root folder. */
#define SC_COPY_SIZED(type, out, given, error) \
    sc_copy_sized((type *){out}, sizeof(type), (const type *){given}, SC_FIRST_SIZE(type), #type, error)

/* NOLINTEND(bugprone-macro-parentheses) */

SCRIM_NODISCARD scrim_status sc_copy_sized(void *out, size_t size, const void *given, size_t first_size,
                                           const char *type, scrim_error *error);

#endif
