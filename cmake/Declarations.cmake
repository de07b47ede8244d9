# _declarations.py, beside the library: every public header, preprocessed and then parsed by cffi.
if(NOT TILEWRIGHT_PYTHON)
    return()
endif()

# cffi knows the standard types, so the standard headers are replaced by empty ones.
set(scratch ${PROJECT_BINARY_DIR}/declarations)
foreach(name IN ITEMS stdbool stddef stdint stdio)
    file(CONFIGURE OUTPUT ${scratch}/${name}.h CONTENT "")
endforeach()

file(GLOB_RECURSE headers CONFIGURE_DEPENDS include/tilewright/*.h)
list(TRANSFORM headers REPLACE "(.+)" "#include \"\\1\"\n" OUTPUT_VARIABLE includes)
string(CONCAT includes ${includes})
file(CONFIGURE OUTPUT ${scratch}/all.c CONTENT "${includes}" @ONLY)

add_custom_command(OUTPUT _declarations.py
    COMMAND ${CMAKE_C_COMPILER} -E -P -U__GNUC__ -nostdinc -I${scratch} -I${PROJECT_SOURCE_DIR}/include
        ${scratch}/all.c -o ${scratch}/all.h
    COMMAND ${TILEWRIGHT_PYTHON} ${PROJECT_SOURCE_DIR}/cmake/declarations.py ${scratch}/all.h _declarations.py
    DEPENDS cmake/declarations.py ${headers} ${scratch}/all.c
    VERBATIM)
add_custom_target(tilewright_declarations DEPENDS _declarations.py)
add_dependencies(tilewright tilewright_declarations)
