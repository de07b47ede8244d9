# The targets are declared in every build with tests, for clang-tidy to find, and are built only when asked for.
if(TILEWRIGHT_FUZZ)
    # They decode their input into well-formed choices, so tracing comparisons would only slow them and the tests.
    foreach(layer IN LISTS layers)
        target_compile_options(${layer} PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)
    endforeach()
endif()

file(GLOB fuzz_support CONFIGURE_DEPENDS tests/fuzz/support/*.c tests/fuzz/hw/*.c)
add_library(fuzz_support STATIC EXCLUDE_FROM_ALL ${fuzz_support})
target_include_directories(fuzz_support PUBLIC tests/fuzz)
target_link_libraries(fuzz_support PUBLIC test_support)
target_link_options(fuzz_support INTERFACE -fsanitize=fuzzer
    LINKER:--wrap=mmap,--wrap=munmap,--wrap=mremap,--wrap=madvise)
add_custom_target(fuzz_targets)

# `replaced` is the library's function that a stand-in of tests/fuzz takes over, since g++ is too slow to fuzz.
function(add_fuzz_target name replaced)
    add_executable(fuzz_${name} EXCLUDE_FROM_ALL tests/fuzz/fuzz_${name}.c)
    target_link_libraries(fuzz_${name} PRIVATE fuzz_support)
    target_link_options(fuzz_${name} PRIVATE LINKER:--wrap=${replaced},--undefined=__wrap_${replaced}
        LINKER:--undefined=__wrap_mmap)
    add_dependencies(fuzz_targets fuzz_${name})
endfunction()

add_fuzz_target(instructions tw_compiler_build)
add_fuzz_target(binaries tw_processes_run)
add_fuzz_target(descriptors tw_processes_run)
add_fuzz_target(tensix tw_find_binary)
add_fuzz_target(registers tw_find_binary)
add_fuzz_target(simulator tw_find_binary)
