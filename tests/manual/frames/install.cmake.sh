#!/bin/sh
printf '%s\n' 'cmake_minimum_required(VERSION 3.20)' 'project(mine C)' 'add_executable(my_program my_program.c)' |
    cat - sample >CMakeLists.txt
cmake -B found
cmake --build found
found/my_program rig.usda | grep points
