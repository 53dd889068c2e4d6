foregate_layer(adapters
    backend.cpp
    cgi/handler.cpp
    cgi/relay.cpp
    cgi/script.cpp
    fastcgi/conversation.cpp
    fastcgi/handler.cpp
    fastcgi/kept_connections.cpp
    fastcgi/pool.cpp
    files/walk.cpp
    program.cpp
    upstream/balancer.cpp
    upstream/upstream.cpp)
target_link_libraries(foregate_adapters PUBLIC foregate::gateway)

if(FOREGATE_PYTHON)
    add_library(foregate_wsgi STATIC
        wsgi/application.cpp
        wsgi/call.cpp
        wsgi/environ.cpp
        wsgi/file_wrapper.cpp
        wsgi/handler.cpp
        wsgi/input.cpp
        wsgi/response.cpp
        wsgi/thread_pool.cpp)
    add_library(foregate::wsgi ALIAS foregate_wsgi)
    target_link_libraries(foregate_wsgi PUBLIC foregate::adapters pybind11::pybind11 Python::Module)
endif()
