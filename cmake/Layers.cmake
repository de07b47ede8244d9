# One target for each layer of docs/architecture.md. The build enforces both directions of a dependency:
#
# - src/ is on no include path. A layer exports a folder that holds only links to its own headers, so an include of
#   any layer that it does not use is not found.
# - Each layer is linked with those that it uses and nothing else, so a call upwards is an undefined symbol.
add_custom_target(layer_links)

function(link_into folder name original)
    get_filename_component(parent ${folder}/${name} DIRECTORY)
    file(MAKE_DIRECTORY ${parent})
    file(CREATE_LINK ${original} ${folder}/${name} SYMBOLIC)
endfunction()

# add_layer(PATH [USES layers] [CALLS layer] [ABI headers of device/tw_abi] [LIBRARIES libraries])
# A layer that is only CALLED shows nothing but its exported functions. A nested layer is added before its parent.
function(add_layer path)
    cmake_parse_arguments(PARSE_ARGV 1 layer "" "CALLS" "USES;ABI;LIBRARIES")
    string(REPLACE "/" "_" name "layer/${path}")
    list(TRANSFORM layer_USES REPLACE "/" "_")
    list(TRANSFORM layer_USES PREPEND layer_)

    file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${path}/*.c)
    get_property(taken GLOBAL PROPERTY layer_sources)
    list(REMOVE_ITEM sources ${taken} "")
    set_property(GLOBAL APPEND PROPERTY layer_sources ${sources})
    expand_simd_sources(sources)
    add_library(${name} OBJECT ${sources})
    set_property(GLOBAL APPEND PROPERTY layers ${name})

    set(headers ${PROJECT_BINARY_DIR}/layers/${name})
    link_into(${headers} ${path} ${PROJECT_SOURCE_DIR}/src/${path})
    foreach(header IN LISTS layer_ABI)
        link_into(${headers} tw_abi/${header} ${PROJECT_SOURCE_DIR}/device/tw_abi/${header})
    endforeach()
    target_include_directories(${name} PUBLIC ${headers} ${PROJECT_SOURCE_DIR}/include)
    target_compile_options(${name} PUBLIC -fdebug-prefix-map=${headers}=${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(${name} PUBLIC ${layer_USES} ${layer_LIBRARIES})

    set(closure ${name})
    foreach(used IN LISTS layer_USES)
        get_target_property(theirs ${used} LAYER_CLOSURE)
        list(APPEND closure ${theirs})
    endforeach()
    list(REMOVE_DUPLICATES closure)
    set_target_properties(${name} PROPERTIES LAYER_CLOSURE "${closure}")

    # The sanitizers' own symbols are undefined in a shared library.
    if(NOT TILEWRIGHT_SANITIZE)
        add_library(${name}_link SHARED EXCLUDE_FROM_ALL)
        set_target_properties(${name}_link PROPERTIES LIBRARY_OUTPUT_DIRECTORY layers)
        target_link_libraries(${name}_link PRIVATE ${closure})
        if(layer_CALLS)
            target_link_libraries(${name}_link PRIVATE layer_${layer_CALLS}_link)
        endif()
        target_link_options(${name}_link PRIVATE LINKER:--no-undefined,--strip-debug)
        add_dependencies(layer_links ${name}_link)
    endif()
endfunction()
