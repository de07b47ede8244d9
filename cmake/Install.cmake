# The library finds its data in one folder relative to its own, so either kind of installation can be moved.
include(GNUInstallDirs)
if(SKBUILD)
    set(data_folder .)
    set(data_destination tilewright)
else()
    set(data_folder tilewright)
    set(data_destination ${CMAKE_INSTALL_LIBDIR}/tilewright)
endif()
set_property(SOURCE src/base/paths.c PROPERTY COMPILE_DEFINITIONS TW_DATA_FOLDER="${data_folder}")
link_into(${PROJECT_BINARY_DIR}/${data_folder} device ${PROJECT_SOURCE_DIR}/device)
link_into(${PROJECT_BINARY_DIR}/${data_folder} kernels ${PROJECT_SOURCE_DIR}/kernels)
link_into(${PROJECT_BINARY_DIR}/${data_folder} suppressions.txt ${PROJECT_SOURCE_DIR}/data/suppressions.txt)
install(FILES data/suppressions.txt DESTINATION ${data_destination})
install(DIRECTORY device kernels DESTINATION ${data_destination} PATTERN ".*" EXCLUDE)

if(SKBUILD)
    install(TARGETS tilewright LIBRARY DESTINATION tilewright)
    install(FILES ${PROJECT_BINARY_DIR}/_declarations.py DESTINATION tilewright)
    return()
endif()

include(CMakePackageConfigHelpers)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/tilewright)

# Before 1.0, each minor release may change the structures.
set_target_properties(tilewright PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
install(TARGETS tilewright EXPORT tilewright INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/tilewright TYPE INCLUDE)

install(EXPORT tilewright NAMESPACE tilewright:: FILE tilewright-config.cmake DESTINATION ${package_directory})
write_basic_package_version_file(tilewright-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/tilewright-config-version.cmake DESTINATION ${package_directory})

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/tilewright.pc.in tilewright.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tilewright.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
