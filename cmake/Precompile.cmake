# The standard headers and SFPI's take longer to compile than most kernels, so the build precompiles them. Without the
# kernel compiler or its headers it cannot, and `tilewright doctor` later says how to get them.
find_program(kernel_compiler riscv64-unknown-elf-g++ NO_CACHE)
if(NOT kernel_compiler OR NOT EXISTS /usr/riscv64-linux-gnu/include/c++)
    return()
endif()

set(precompiled ${PROJECT_BINARY_DIR}/${data_folder}/precompiled)
add_executable(precompile cmake/precompile.c)
target_link_libraries(precompile PRIVATE tilewright_static)
file(GLOB sources device/sfpi.h device/compat/*.h device/tw_abi/*.h device/tw_device/*.h device/tw_device/vector/*.h)
foreach(header tw_device/standard.h tw_device/vector/standard.h)
    list(APPEND precompiled_headers ${precompiled}/${header}.gch)
    add_custom_command(OUTPUT ${precompiled}/${header}.gch
        COMMAND ${CMAKE_COMMAND} -E make_directory ${precompiled}/tw_device/vector
        COMMAND $<TARGET_FILE:precompile> ${header} ${precompiled}/${header}.gch
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/device
        DEPENDS ${sources} src/compiler/toolchain.c ${kernel_compiler}
        VERBATIM)
endforeach()
add_custom_target(precompiled_header DEPENDS ${precompiled_headers})
add_dependencies(tilewright precompiled_header)
install(DIRECTORY ${precompiled} DESTINATION ${data_destination})
