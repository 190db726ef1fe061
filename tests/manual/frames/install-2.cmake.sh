#!/bin/sh
# Only configured, from this checkout. `make test-install` fetches and builds such a project.
printf '%s\n' 'cmake_minimum_required(VERSION 3.20)' 'project(mine C)' 'add_executable(my_program my_program.c)' |
    cat - sample >CMakeLists.txt
cmake -B fetched -DFETCHCONTENT_SOURCE_DIR_SCRIM="$CHECKOUT"
