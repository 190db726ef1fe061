add_library(test_running STATIC running.c)
target_link_libraries(test_running PUBLIC test_shell scrim_engines)

foreach(name colliders command mechanics modelica oddities scripts wires)
    add_executable(test_sim_${name} ${name}.c)
    target_link_libraries(test_sim_${name} PRIVATE test_running)
    add_dependencies(test_sim_${name} scrim_command scrim-edit scrim-run)
    if(NOT name STREQUAL modelica)
        add_test(NAME sim_${name} COMMAND test_sim_${name})
    endif()
endforeach()

# Each compiles a model, which takes half a minute, so they run only for `ctest -C modelica`.
foreach(name spring network lander named)
    add_test(NAME modelica_${name} CONFIGURATIONS modelica COMMAND test_sim_modelica "*${name}*")
endforeach()
