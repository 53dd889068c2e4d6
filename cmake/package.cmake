# What find_package(foregate) reads.
include(CMakePackageConfigHelpers)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/foregate")

install(EXPORT foregate-core NAMESPACE foregate:: DESTINATION "${package_folder}")
if(TARGET foregate_python)
    install(EXPORT foregate-python NAMESPACE foregate:: DESTINATION "${package_folder}")
endif()
configure_file(cmake/foregate-config.cmake.in foregate-config.cmake @ONLY)
write_basic_package_version_file(foregate-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${PROJECT_BINARY_DIR}/foregate-config.cmake"
    "${PROJECT_BINARY_DIR}/foregate-config-version.cmake" DESTINATION "${package_folder}")
