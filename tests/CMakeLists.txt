find_package(GTest)
if(NOT GTest_FOUND)
    message(FATAL_ERROR "GoogleTest is missing; install libgtest-dev")
endif()
include(GoogleTest)

add_executable(foregate_tests
    adapters/htaccess/access_test.cpp
    adapters/htaccess/parse_test.cpp
    adapters/htaccess/rewrite_test.cpp
    adapters/htaccess/serving_test.cpp
    adapters/htaccess/site.cpp
    adapters/site/source_names_test.cpp
    adapters/site/walk_test.cpp
    gateway/client.cpp
    gateway/exchange_ending_test.cpp
    gateway/exchange_response_test.cpp
    gateway/exchange_upload_test.cpp
    gateway/files/bounded_map_test.cpp
    gateway/guards/deny_test.cpp
    gateway/guards/passwords_test.cpp
    gateway/handlers_test.cpp
    gateway/http1/connection_test.cpp
    gateway/io/address_test.cpp
    gateway/io/condition_test.cpp
    gateway/io/descriptor_test.cpp
    gateway/io/file_range_test.cpp
    gateway/io/loop_test.cpp
    gateway/io/task_test.cpp
    gateway/io/thread_pool_test.cpp
    gateway/io/ticket_test.cpp
    gateway/io/timer_test.cpp
    gateway/io/watchdog_test.cpp
    gateway/process/child_test.cpp
    gateway/process/crew_test.cpp
    gateway/process/spawn_test.cpp
    gateway/router_test.cpp
    gateway/server_test.cpp
    gateway/serving.cpp
    gateway/servlet/async_ending_test.cpp
    gateway/servlet/async_io_test.cpp
    gateway/servlet/async_misuse_test.cpp
    gateway/servlet/async_stress_test.cpp
    gateway/servlet/dispatch_test.cpp
    gateway/servlet/readiness_test.cpp
    gateway/slots_test.cpp
    gateway/spool/body_test.cpp
    gateway/spool/outbox_test.cpp
    gateway/spool/spool_test.cpp
    gateway/thread_sanitizer.cpp
    protocols/ascii_test.cpp
    protocols/cgi/response_parser_test.cpp
    protocols/cgi/variables_test.cpp
    protocols/fastcgi/record_test.cpp
    protocols/http/forwarded_test.cpp
    protocols/http/metadata_test.cpp
    protocols/http/path_test.cpp
    protocols/http/request_test.cpp
    protocols/http/response_head_test.cpp
    protocols/http/selection_test.cpp
    protocols/http1/body_decoder_test.cpp
    protocols/http1/request_parser_test.cpp
    protocols/http1/response_writer_test.cpp
    protocols/request_encoders_test.cpp)
target_precompile_headers(foregate_tests PRIVATE ${common_headers} <gtest/gtest.h>)
target_include_directories(foregate_tests PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(foregate_tests PRIVATE foregate::adapters GTest::gtest_main)
gtest_discover_tests(foregate_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 30)
