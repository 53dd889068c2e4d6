foregate_layer(protocols
    cgi/response_parser.cpp
    cgi/variables.cpp
    fastcgi/record.cpp
    http/date.cpp
    http/forwarded.cpp
    http/media_type.cpp
    http/path.cpp
    http/request.cpp
    http/response_head.cpp
    http/selection.cpp
    http1/body_decoder.cpp
    http1/request_parser.cpp
    http1/response_writer.cpp)
target_compile_definitions(foregate_protocols PUBLIC FOREGATE_VERSION="${PROJECT_VERSION}")
target_link_libraries(foregate_protocols PRIVATE Boost::headers)
