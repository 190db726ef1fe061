# The wasm half of the browser runtime. Configure with --toolchain cmake/wasm32.cmake.
add_executable(scrim_wasm runtime/bridge.c)
set_target_properties(scrim_wasm PROPERTIES OUTPUT_NAME babylon-usd-importer SUFFIX .wasm)
scrim_strict(scrim_wasm)
target_link_libraries(scrim_wasm PRIVATE scrim)

# Every load downloads and compiles the whole module, so only loops that run for each byte, vertex or instance
# trade size for speed.
get_target_property(hot scrim SOURCES)
list(FILTER hot INCLUDE REGEX "/src/(base/|geometry/|.*/(batches|codecs|crc|inflate|instancer|packer|read_numbers)\\.c$)")
set_source_files_properties(${hot} TARGET_DIRECTORY scrim PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Os>)
target_compile_options(scrim PRIVATE $<$<CONFIG:Release>:-Oz>)
target_compile_options(scrim_wasm PRIVATE $<$<CONFIG:Release>:-Oz>)

# With the stack first, an overflow traps and cannot run into the data.
target_link_options(scrim_wasm PRIVATE -mexec-model=reactor $<$<CONFIG:Release>:LINKER:--lto-O2,--strip-all>
                    LINKER:--stack-first,-z,stack-size=1048576,--max-memory=4294967296)
