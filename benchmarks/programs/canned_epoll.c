// The limit for a server on epoll: one read and one write a request, and no parsing.
// Each read is taken for one whole request, which holds for wrk on loopback.

#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier): for accept4
#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { max_events = 256 };

static const char reply[] = "HTTP/1.1 200 OK\r\n"
                            "Date: Thu, 01 Jan 1970 00:00:00 GMT\r\n"
                            "Content-Type: text/plain\r\n"
                            "Content-Length: 13\r\n"
                            "\r\n"
                            "Hello, world!";

static int listen_on(int port) {
    const struct sockaddr_in address = {
        .sin_family = AF_INET,
        .sin_port = htons(port),
        .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
    };
    const int on = 1;
    const int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    // Accepted sockets inherit TCP_NODELAY.
    if (listener < 0 || setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) < 0 ||
        bind(listener, (const struct sockaddr*)&address, sizeof address) < 0 ||
        listen(listener, SOMAXCONN) < 0) {
        err(1, "cannot listen on port %d", port);
    }
    return listener;
}

static void watch(int poller, int fd) {
    struct epoll_event event = {.events = EPOLLIN | EPOLLET, .data.fd = fd};
    if (epoll_ctl(poller, EPOLL_CTL_ADD, fd, &event) < 0) err(1, "epoll_ctl");
}

static void accept_all(int poller, int listener) {
    int client;
    while ((client = accept4(listener, NULL, NULL, SOCK_NONBLOCK)) >= 0) watch(poller, client);
}

static void answer(int client) {
    char request[4096];
    const ssize_t size = recv(client, request, sizeof request, 0);
    if (size < 0 && errno == EAGAIN) return;
    if (size <= 0 || send(client, reply, sizeof reply - 1, MSG_NOSIGNAL) < 0) close(client);
}

int main(int argc, char** argv) {
    if (argc != 2) errx(2, "usage: canned_epoll PORT");
    const int listener = listen_on((int)strtol(argv[1], NULL, 10));
    const int poller = epoll_create1(0);
    watch(poller, listener);
    for (;;) {
        struct epoll_event events[max_events];
        const int count = epoll_wait(poller, events, max_events, -1);
        for (int i = 0; i < count; ++i) {
            if (events[i].data.fd == listener) {
                accept_all(poller, listener);
            } else {
                answer(events[i].data.fd);
            }
        }
    }
}
