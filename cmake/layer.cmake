# Most of a file's compile time is in these. scripts/lint does without, and so finds missing includes.
set(common_headers <algorithm> <chrono> <condition_variable> <coroutine> <filesystem> <functional>
    <list> <map> <memory> <optional> <ranges> <string> <variant> <vector>
    <boost/intrusive/list.hpp> <boost/intrusive/set_hook.hpp>)

# Makes the static library foregate::<name>, a part of the package's `component`.
function(foregate_library name component)
    add_library(foregate_${name} STATIC ${ARGN})
    add_library(foregate::${name} ALIAS foregate_${name})
    set_target_properties(foregate_${name} PROPERTIES EXPORT_NAME ${name})
    target_compile_features(foregate_${name} PUBLIC cxx_std_20)
    install(TARGETS foregate_${name} EXPORT foregate-${component}
        INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
endfunction()

# Makes the current folder a library whose headers are included as "foregate/<name>/...".
# Only targets that link it can see them, so includes can point one way only.
function(foregate_layer name)
    set(include_root "${PROJECT_BINARY_DIR}/include/${name}")
    file(MAKE_DIRECTORY "${include_root}/foregate")
    file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${include_root}/foregate/${name}" SYMBOLIC)
    foregate_library(${name} core ${ARGN})
    target_precompile_headers(foregate_${name} PRIVATE ${common_headers})
    target_include_directories(foregate_${name} PUBLIC "$<BUILD_INTERFACE:${include_root}>")
    install(DIRECTORY ./ DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/foregate/${name}"
        FILES_MATCHING PATTERN "*.hpp")
endfunction()
