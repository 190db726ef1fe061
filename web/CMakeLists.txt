# The wasm halves of the browser runtime. Configure with --toolchain cmake/wasm32.cmake.
function(scrim_module target name)
    add_executable(${target} ${ARGN})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SUFFIX .wasm)
    scrim_strict(${target})
    target_link_libraries(${target} PRIVATE scrim)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Oz>)
    # With the stack first, an overflow traps and cannot run into the data.
    target_link_options(${target} PRIVATE -mexec-model=reactor $<$<CONFIG:Release>:LINKER:--lto-O2,--strip-all>
                        LINKER:--stack-first,-z,stack-size=1048576,--max-memory=4294967296)
endfunction()

scrim_module(scrim_wasm babylon-usd-importer runtime/bridge.c)
target_include_directories(scrim_wasm PRIVATE ../src)

# Only openStage loads this one: documents, the world, and the methods of `scrim edit`.
file(GLOB methods CONFIGURE_DEPENDS ../app/edit/*.c)
list(FILTER methods EXCLUDE REGEX "/main\\.c$")
scrim_module(scrim_stage_wasm scrim-stage stage/bridge.c ${methods} ../app/explain_property.c ../app/opinion.c
             ../app/wording.c)
target_include_directories(scrim_stage_wasm PRIVATE ../app ../app/edit ../src)

# Every load downloads and compiles a whole module, so only loops that run for each byte, vertex or instance
# trade size for speed.
get_target_property(hot scrim SOURCES)
list(FILTER hot INCLUDE REGEX "/src/(base/|geometry/|.*/(batches|codecs|crc|inflate|instancer|packer|read_numbers)\\.c$)")
set_source_files_properties(${hot} TARGET_DIRECTORY scrim PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Os>)
target_compile_options(scrim PRIVATE $<$<CONFIG:Release>:-Oz>)
