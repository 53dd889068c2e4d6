# Makes the current folder a library whose headers are included as "foregate/<name>/...".
# Only targets that link it can see them, so includes can point one way only.
function(foregate_layer name)
    set(include_root "${PROJECT_BINARY_DIR}/include/${name}")
    file(MAKE_DIRECTORY "${include_root}/foregate")
    file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${include_root}/foregate/${name}" SYMBOLIC)
    add_library(foregate_${name} STATIC ${ARGN})
    add_library(foregate::${name} ALIAS foregate_${name})
    target_include_directories(foregate_${name} PUBLIC "${include_root}")
endfunction()
