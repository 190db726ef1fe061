# The wasm halves of the browser runtime. Configure with --toolchain cmake/wasm32.cmake.
function(scrim_module target name)
    add_executable(${target} ${ARGN})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SUFFIX .wasm)
    scrim_strict(${target})
    target_link_libraries(${target} PRIVATE scrim)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Oz>)
    # With the stack first, an overflow traps and cannot run into the data.
    target_link_options(${target} PRIVATE -mexec-model=reactor $<$<CONFIG:Release>:LINKER:--lto-O2>
                        LINKER:--stack-first,-z,stack-size=1048576,--max-memory=4294967296)
endfunction()

scrim_module(scrim_wasm scrim-whole runtime/bridge.c)
target_include_directories(scrim_wasm PRIVATE ../src)

# A page gets that in two parts, and the second only if a file needs it.
set(extras "${CMAKE_CURRENT_SOURCE_DIR}/runtime/extras.txt")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${extras}")
file(STRINGS "${extras}" entries REGEX "^[a-z]")
list(TRANSFORM entries PREPEND LINKER:--export=)
target_link_options(scrim_wasm PRIVATE ${entries})
add_custom_command(TARGET scrim_wasm POST_BUILD
                   COMMAND "${PROJECT_SOURCE_DIR}/tools/split-wasm" scrim-whole.wasm "${extras}"
                           babylon-usd-importer.wasm scrim-extras.wasm)

# Only openStage loads this one: documents, the world, and the methods of `scrim edit`.
file(GLOB methods CONFIGURE_DEPENDS ../app/edit/*.c)
list(FILTER methods EXCLUDE REGEX "/main\\.c$")
scrim_module(scrim_stage_wasm scrim-stage stage/bridge.c ${methods} ../app/explain_property.c ../app/opinion.c
             ../app/wording.c)
target_include_directories(scrim_stage_wasm PRIVATE ../app ../app/edit ../src)
target_link_options(scrim_stage_wasm PRIVATE $<$<CONFIG:Release>:LINKER:--strip-all>)

# Every load downloads a whole module, so only loops that run for each byte, vertex or instance trade size for speed.
# A browser compiles each function when it is first called, so the rest are not merged into their callers.
get_target_property(cold scrim SOURCES)
set(hot ${cold})
set(loops "/src/(base/(hash|intern|map|math|number_parse)|geometry/(channels|ears|indices|mesh|normals|tangents|validate|weld)")
string(APPEND loops "|.*/(batches|codecs|crc|inflate|instancer|packer|read_numbers|skin))\\.c$")
list(FILTER hot INCLUDE REGEX "${loops}")
list(FILTER cold EXCLUDE REGEX "${loops}")
set_property(SOURCE ${hot} TARGET_DIRECTORY scrim APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O2> -fno-lto)
set_property(SOURCE ${cold} TARGET_DIRECTORY scrim APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-Oz>
                                                                                   -fno-inline-functions)
