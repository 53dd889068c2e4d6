include(../cmake/warm_programs.cmake)
foregate_warm_programs("${CMAKE_CURRENT_BINARY_DIR}/warm_programs.cpp")

foregate_layer(adapters
    backend.cpp
    cgi/process.cpp
    cgi/relay.cpp
    cgi/runner.cpp
    cgi/script.cpp
    cgi/warm/fork.cpp
    cgi/warm/interpreter.cpp
    cgi/warm/pool.cpp
    cgi/warm/recipe.cpp
    cgi/warm/sources.cpp
    fastcgi/conversation.cpp
    fastcgi/handler.cpp
    fastcgi/kept_connections.cpp
    fastcgi/pool.cpp
    htaccess/access.cpp
    htaccess/documents.cpp
    htaccess/environment.cpp
    htaccess/escape.cpp
    htaccess/evaluate.cpp
    htaccess/facts.cpp
    htaccess/handlers.cpp
    htaccess/headers.cpp
    htaccess/likeness.cpp
    htaccess/parse.cpp
    htaccess/reading.cpp
    htaccess/redirect.cpp
    htaccess/regex.cpp
    htaccess/requirement.cpp
    htaccess/rewrite.cpp
    htaccess/rewrite_reading.cpp
    htaccess/round.cpp
    htaccess/syntax.cpp
    htaccess/template.cpp
    htaccess/unknown_section.cpp
    program.cpp
    site/documents.cpp
    site/folder.cpp
    site/php.cpp
    site/resolver.cpp
    site/rule_lookup.cpp
    site/script_variables.cpp
    site/site.cpp
    site/source_names.cpp
    site/survey.cpp
    site/walk.cpp
    upstream/balancer.cpp
    upstream/plain_stream.cpp
    upstream/runner.cpp
    upstream/sender.cpp
    upstream/upstream.cpp)
target_sources(foregate_adapters PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/warm_programs.cpp")
target_link_libraries(foregate_adapters PUBLIC foregate::gateway PRIVATE "${pcre2-8_LIBRARY}")
set_target_properties(foregate_adapters PROPERTIES EXPORT_NAME foregate)

if(FOREGATE_PYTHON)
    foregate_library(wsgi python
        wsgi/application.cpp
        wsgi/context.cpp
        wsgi/environ.cpp
        wsgi/errors.cpp
        wsgi/file_wrapper.cpp
        wsgi/host.cpp
        wsgi/input.cpp
        wsgi/response.cpp
        wsgi/values.cpp)
    target_link_libraries(foregate_wsgi PUBLIC foregate::adapters pybind11::pybind11 Python::Module)
    target_precompile_headers(foregate_wsgi PRIVATE ${common_headers} <pybind11/pybind11.h>)
endif()
if(FOREGATE_PYTHON AND TARGET Python::Python)
    foregate_library(python python wsgi/interpreter.cpp)
    target_link_libraries(foregate_python PUBLIC foregate::wsgi pybind11::embed)
    # Its classes hold pybind11's, which are hidden.
    target_compile_options(foregate_python INTERFACE -fvisibility=hidden)
endif()
