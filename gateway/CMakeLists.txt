foregate_layer(gateway
    acceptor.cpp
    delegation.cpp
    exchange.cpp
    explanation.cpp
    files/open_file.cpp
    files/parsed_files.cpp
    files/status.cpp
    guards/password_hash.cpp
    guards/passwords.cpp
    guards/route_filters.cpp
    handlers.cpp
    head_edits.cpp
    http1/connection.cpp
    io/address.cpp
    io/condition.cpp
    io/descriptor.cpp
    io/file_range.cpp
    io/fork_guard.cpp
    io/frames.cpp
    io/loop.cpp
    io/thread_pool.cpp
    io/watchdog.cpp
    listener.cpp
    log.cpp
    process/child.cpp
    process/crew.cpp
    process/identity.cpp
    process/signals.cpp
    process/spawn.cpp
    process/supervisor.cpp
    router.cpp
    server.cpp
    servlet/call.cpp
    servlet/channel.cpp
    servlet/context_input.cpp
    servlet/listener_queue.cpp
    servlet/mailbox.cpp
    servlet/relay.cpp
    servlet/shared_context.cpp
    settings.cpp
    slots.cpp
    spool/body.cpp
    spool/outbox.cpp
    spool/spool.cpp
    spool/upload.cpp
    transport.cpp
    worker.cpp)
target_link_libraries(foregate_gateway PUBLIC foregate::protocols Boost::headers Threads::Threads
    PRIVATE "${crypto_LIBRARY}" "${crypt_LIBRARY}")

if(FOREGATE_IO_URING)
    # Only these files see Asio. A program that uses it too must see it configured alike.
    set(io_uring BOOST_ASIO_HAS_IO_URING BOOST_ASIO_DISABLE_EPOLL)
    set_source_files_properties(io/descriptor.cpp io/loop.cpp
        PROPERTIES COMPILE_DEFINITIONS "${io_uring}")
    target_compile_definitions(foregate_gateway INTERFACE "$<INSTALL_INTERFACE:${io_uring}>")
    target_link_libraries(foregate_gateway PRIVATE "${URING_LIBRARY}")
endif()
