# Stands in for the file of this name that CMake ships from version 3.31.
set(WASI 1)
