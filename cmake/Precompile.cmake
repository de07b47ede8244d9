# The standard headers take longer to compile than most kernels, so the build precompiles them. Without the kernel
# compiler or its headers it cannot, and `tilewright doctor` later says how to get them.
find_program(kernel_compiler riscv64-unknown-elf-g++ NO_CACHE)
if(NOT kernel_compiler OR NOT EXISTS /usr/riscv64-linux-gnu/include/c++)
    return()
endif()

set(precompiled ${PROJECT_BINARY_DIR}/${data_folder}/precompiled)
set(header ${precompiled}/tw_device/standard.h.gch)
add_executable(precompile cmake/precompile.c)
target_link_libraries(precompile PRIVATE tilewright_static)
add_custom_command(OUTPUT ${header}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${precompiled}/tw_device
    COMMAND $<TARGET_FILE:precompile> ${header}
    DEPENDS device/tw_device/standard.h src/compiler/toolchain.c ${kernel_compiler}
    VERBATIM)
add_custom_target(precompiled_header DEPENDS ${header})
add_dependencies(tilewright precompiled_header)
install(DIRECTORY ${precompiled} DESTINATION ${data_destination})
