# The standard headers, the API's and SFPI's take longer to compile than most kernels, so the build precompiles them.
# Without the kernel compiler or its headers it cannot, and `tilewright doctor` later says how to get them.
find_program(kernel_compiler riscv64-unknown-elf-g++ NO_CACHE)
if(NOT kernel_compiler OR NOT EXISTS /usr/riscv64-linux-gnu/include/c++)
    return()
endif()

set(precompiled ${PROJECT_BINARY_DIR}/${data_folder}/precompiled)
add_executable(precompile cmake/precompile.c)
target_link_libraries(precompile PRIVATE tilewright_static)
file(GLOB_RECURSE sources device/*.h device/*.hpp)
# The headers keep this name for their folder, wherever they are installed: see TW_PRECOMPILED_FOLDER.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/device ${PROJECT_BINARY_DIR}/precompiled-api SYMBOLIC)
foreach(folder tw_device/dataflow tw_device/compute tw_device/vector)
    set(header ${folder}/standard.h)
    list(APPEND precompiled_headers ${precompiled}/${header}.gch)
    add_custom_command(OUTPUT ${precompiled}/${header}.gch
        COMMAND ${CMAKE_COMMAND} -E make_directory ${precompiled}/${folder}
        COMMAND $<TARGET_FILE:precompile> ${header} ${precompiled}/${header}.gch
        WORKING_DIRECTORY ${PROJECT_BINARY_DIR}
        DEPENDS ${sources} src/compiler/toolchain.c ${kernel_compiler}
        VERBATIM)
endforeach()
add_custom_target(precompiled_header DEPENDS ${precompiled_headers})
add_dependencies(tilewright precompiled_header)
install(DIRECTORY ${precompiled} DESTINATION ${data_destination})
