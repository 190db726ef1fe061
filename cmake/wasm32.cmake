# Toolchain for the browser runtime: clang with wasi-libc, for engines that have SIMD.
set(CMAKE_SYSTEM_NAME WASI)
set(CMAKE_SYSTEM_PROCESSOR wasm32)
set(CMAKE_C_COMPILER clang)
set(CMAKE_C_COMPILER_TARGET wasm32-wasi)
set(CMAKE_C_FLAGS_INIT "-msimd128 -mbulk-memory -mnontrapping-fptoint -msign-ext")

if(CMAKE_VERSION VERSION_LESS 3.31)
    list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
endif()

# No -O here, as it would reach the link, where clang then runs any wasm-opt that it finds on PATH.
set(CMAKE_C_FLAGS_RELEASE "-DNDEBUG -flto" CACHE STRING "")
