# Flags with which GCC makes the run loop quicker. They change no result, and other compilers do without.
if(TILEWRIGHT_SANITIZE OR NOT CMAKE_C_COMPILER_ID STREQUAL "GNU")
    return()
endif()

# An event passes through several layers in small functions, so the library inlines across their files as it is linked.
# The objects hold plain code too, which saves every other program that work.
set(flags -flto -ffat-lto-objects --param=max-inline-insns-auto=60 --param=inline-unit-growth=100 -fno-plt)
# A vector load of fields that were just stored one by one would wait for all of those stores.
list(APPEND flags -fno-tree-slp-vectorize)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    # Small records would be cleared and copied by string instructions, which take long to start.
    set(strategy vector_loop:256:noalign,libcall:-1:noalign)
    list(APPEND flags -mmemset-strategy=${strategy} -mmemcpy-strategy=${strategy})
endif()

foreach(layer IN ITEMS base spec sim riscv noc chip front_api front_hw front_hw_tensix check libttsim)
    target_compile_options(layer_${layer} PRIVATE ${flags})
    target_link_options(layer_${layer} INTERFACE $<IF:$<STREQUAL:$<TARGET_PROPERTY:NAME>,tilewright>,-flto=auto,-fno-lto>)
endforeach()
