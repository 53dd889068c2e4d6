// Holds many event streams open, and times broadcasts to them.
//
// It sends REQUEST on each of COUNT connections, and prints "ready" once each has its head. For
// each line of stdin it then posts a new event to /events, checks that every stream gets exactly
// that, and prints two times in milliseconds: until the last had it, and the most of that time
// that can be this program's own doing.

#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier): for strcasestr
#include <arpa/inet.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum { max_streams = 100000, max_message = 1024, patience_seconds = 30, nap_microseconds = 100 };

static struct {
    int fd;
    size_t received;  // Of the present event.
} streams[max_streams];

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return ((double)now.tv_sec * 1e3) + ((double)now.tv_nsec / 1e6);
}

static int connect_to(int port) {
    const struct sockaddr_in address = {
        .sin_family = AF_INET,
        .sin_port = htons(port),
        .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
    };
    const struct timeval patience = {.tv_sec = patience_seconds};
    const struct linger reset = {.l_onoff = 1};  // Ports in TIME_WAIT would soon run out.
    const int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) < 0 ||
        setsockopt(fd, SOL_SOCKET, SO_LINGER, &reset, sizeof reset) < 0 ||
        connect(fd, (const struct sockaddr*)&address, sizeof address) < 0) {
        err(1, "cannot connect to port %d", port);
    }
    return fd;
}

static void send_text(int fd, const char* text) {
    const size_t size = strlen(text);
    if (send(fd, text, size, MSG_NOSIGNAL) != (ssize_t)size) err(1, "cannot send a request");
}

static size_t receive(int fd, char* buffer, size_t room) {
    const ssize_t size = recv(fd, buffer, room, 0);
    if (size < 0) err(1, "cannot receive");
    if (size == 0) errx(1, "the server closed a connection");
    return (size_t)size;
}

// Reads a head that begins with `status`, contains `field`, and has nothing after it.
static void expect_head(int fd, const char* status, const char* field) {
    char head[max_message] = "";
    size_t size = 0;
    const char* end = NULL;
    while (!end && size < sizeof head - 1) {
        size += receive(fd, head + size, sizeof head - 1 - size);
        end = strstr(head, "\r\n\r\n");
    }
    if (!end || end[4] || strstr(head, status) != head || !strcasestr(head, field)) {
        errx(1, "expected only a head with %s and %s, got: %s", status, field, head);
    }
}

static void open_stream(int poller, int index, int port, const char* request) {
    const int fd = connect_to(port);
    send_text(fd, request);
    expect_head(fd, "HTTP/1.1 200", "Content-Type: text/event-stream");
    struct epoll_event event = {.events = EPOLLIN | EPOLLET, .data.u32 = (uint32_t)index};
    if (epoll_ctl(poller, EPOLL_CTL_ADD, fd, &event) < 0) err(1, "epoll_ctl");
    streams[index].fd = fd;
}

// Takes what a stream has of `chunk`, and returns 1 if that was the last of it.
static int take(uint32_t index, const char* chunk, size_t chunk_size) {
    char bytes[max_message];
    const size_t size = receive(streams[index].fd, bytes, sizeof bytes);
    const size_t before = streams[index].received;
    if (before + size > chunk_size || memcmp(bytes, chunk + before, size) != 0) {
        errx(1, "expected %s, got: %.*s", chunk + before, (int)size, bytes);
    }
    streams[index].received += size;
    return streams[index].received == chunk_size;
}

// NOLINTBEGIN(clang-analyzer-security.insecureAPI.DeprecatedOrUnsafeBufferHandling)
static void broadcast(int poller, int count, int poster, unsigned number) {
    char event[128];
    char chunk[max_message];
    char post[max_message];
    const unsigned size = (unsigned)snprintf(
        event, sizeof event, "id: %010u\ndata: {\"from\":\"ada\",\"text\":\"Hello, world!\"}\n\n",
        number);
    const size_t chunk_size = (size_t)snprintf(chunk, sizeof chunk, "%x\r\n%s\r\n", size, event);
    (void)snprintf(post, sizeof post,
                   "POST /events HTTP/1.1\r\nHost: localhost\r\nContent-Length: %u\r\n\r\n%s", size,
                   event);
    for (int i = 0; i < count; ++i) streams[i].received = 0;

    const double start = milliseconds();
    double previous_poll = start;
    double last_poll = start;
    send_text(poster, post);
    for (int left = count; left > 0;) {
        if (last_poll - start > patience_seconds * 1e3) errx(1, "%d streams got no event", left);
        // Were we to wait in epoll, the server's sends would pay for waking us.
        usleep(nap_microseconds);
        previous_poll = last_poll;
        last_poll = milliseconds();
        static struct epoll_event ready[max_streams];
        const int found = epoll_wait(poller, ready, count, 0);
        for (int i = 0; i < found; ++i) left -= take(ready[i].data.u32, chunk, chunk_size);
    }
    const double end = milliseconds();
    expect_head(poster, "HTTP/1.1 204", "");
    // Each poll takes all that has come, so the last event came after the last poll but one.
    printf("%.3f %.3f\n", end - start, end - previous_poll);
}
// NOLINTEND(clang-analyzer-security.insecureAPI.DeprecatedOrUnsafeBufferHandling)

int main(int argc, char** argv) {
    if (argc != 4) errx(2, "usage: event_streams PORT COUNT REQUEST");
    const int port = (int)strtol(argv[1], NULL, 10);
    const int count = (int)strtol(argv[2], NULL, 10);
    if (count < 1 || count > max_streams) errx(2, "COUNT must be from 1 to %d", max_streams);
    (void)setvbuf(stdout, NULL, _IOLBF, 0);

    const int poller = epoll_create1(0);
    for (int i = 0; i < count; ++i) open_stream(poller, i, port, argv[3]);
    puts("ready");

    int poster = -1;
    unsigned number = 0;
    for (int key; (key = getchar()) != EOF;) {
        if (key != '\n') continue;
        if (poster < 0) poster = connect_to(port);  // No sooner, or it might idle for too long.
        broadcast(poller, count, poster, ++number);
    }
    return 0;
}
