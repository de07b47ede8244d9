# The library finds device/ and kernels/ from its own place, so either kind of installation can be moved.
if(SKBUILD)
    install(TARGETS tilewright LIBRARY DESTINATION tilewright)
    install(FILES ${PROJECT_BINARY_DIR}/tilewright.cdef DESTINATION tilewright)
    install(DIRECTORY device kernels DESTINATION tilewright PATTERN ".*" EXCLUDE)
    return()
endif()

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/tilewright)

# Before 1.0, each minor release may change the structures.
set_target_properties(tilewright PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
install(TARGETS tilewright EXPORT tilewright INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/tilewright TYPE INCLUDE)
install(DIRECTORY device kernels DESTINATION share/tilewright PATTERN ".*" EXCLUDE)

install(EXPORT tilewright NAMESPACE tilewright:: FILE tilewright-config.cmake DESTINATION ${package_directory})
write_basic_package_version_file(tilewright-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/tilewright-config-version.cmake DESTINATION ${package_directory})

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/tilewright.pc.in tilewright.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tilewright.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
