#include "foregate/adapters/cgi/warm/interpreter.hpp"

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "foregate/gateway/io/loop.hpp"
#include "foregate/gateway/io/pipe.hpp"
#include "foregate/protocols/ascii.hpp"

namespace foregate::cgi::warm {
namespace {

using namespace std::chrono_literals;

constexpr Duration start_patience = 60s;
constexpr Duration answer_patience = 10s;
constexpr std::size_t longest_complaint = 1000;
constexpr std::string_view nul("\0", 1);

// Perl's core cannot pass descriptors, so its program makes system calls by number.
std::string system_numbers() {
    return ascii::concat("pointer=", sizeof(void*), " read=", SYS_read, " write=", SYS_write,
                         " close=", SYS_close, " dup3=", SYS_dup3, " pipe2=", SYS_pipe2,
                         " recvmsg=", SYS_recvmsg, " exit_group=", SYS_exit_group,
                         " O_CLOEXEC=", O_CLOEXEC, " O_NONBLOCK=", O_NONBLOCK);
}

UniqueFd file_of(std::string_view text) {
    UniqueFd file(checked(::memfd_create("warm", MFD_CLOEXEC), "making a file in memory"));
    checked(::pwrite(file.get(), text.data(), text.size(), 0), "writing a file in memory");
    return file;
}

IoResult send_message(int socket, std::string& message, std::span<const int> descriptors) {
    iovec bytes{.iov_base = message.data(), .iov_len = message.size()};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(4 * sizeof(int))> space{};
    msghdr header{};
    header.msg_iov = &bytes;
    header.msg_iovlen = 1;
    if (!descriptors.empty()) {
        header.msg_control = space.data();
        header.msg_controllen = CMSG_SPACE(descriptors.size_bytes());
        cmsghdr* rights = CMSG_FIRSTHDR(&header);
        rights->cmsg_level = SOL_SOCKET;
        rights->cmsg_type = SCM_RIGHTS;
        rights->cmsg_len = CMSG_LEN(descriptors.size_bytes());
        std::memcpy(CMSG_DATA(rights), descriptors.data(), descriptors.size_bytes());
    }
    return IoResult::of(::sendmsg(socket, &header, MSG_NOSIGNAL));
}

IoResult receive_message(int socket, std::string& message) {
    const IoResult next = IoResult::of(::recv(socket, nullptr, 0, MSG_PEEK | MSG_TRUNC));
    if (next.size == 0) return next;
    message.resize(next.size);
    return IoResult::of(::recv(socket, message.data(), message.size(), 0));
}

// One that is stuck, in an import for instance, does not see its socket close.
Task<> bury(Child child, std::shared_ptr<Condition> released) {
    Descriptor pidfd(child.take_fd());
    co_await released->wait();
    Time deadline = deadline_after(1s);
    while (!child.status()) {
        const bool in_time = co_await pidfd.readable(deadline);
        if (in_time) continue;
        child.signal(SIGKILL);
        deadline = never;
    }
}

}  // namespace

Interpreter::Interpreter(const Recipe& recipe, std::string_view lesson)
    : settings_(
          ascii::concat(recipe.script, nul, request_prefixes, nul, system_numbers(), nul, lesson)) {
    std::array<int, 2> ends{};
    checked(::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
    const UniqueFd theirs(ends[1]);
    socket_ = Descriptor(non_blocking(UniqueFd(ends[0])));
    // Of the same kinds as a script's, since the interpreter builds its streams on them.
    const UniqueFd input(checked(::open("/dev/null", O_RDWR | O_CLOEXEC), "opening /dev/null"));
    Pipe output;
    output_ = Descriptor(non_blocking(std::move(output.reader)));
    const UniqueFd program = file_of(recipe.program);

    Command command = recipe.command;
    command.stdio = {input.get(), output.writer.get(), output.writer.get()};
    command.extra = {theirs.get(), program.get()};
    Child child = spawn(command);
    pid_ = child.pid();
    Loop::current().adopt(bury(std::move(child), released_));
    listener_ = listen();
}

Interpreter::~Interpreter() { end(); }

Task<std::vector<std::string>> Interpreter::start() {
    const std::optional<std::string> answer =
        co_await ask(std::move(settings_), {}, start_patience);
    // Whatever it has printed, a cold script would have printed too.
    if (std::string output; output_.read(output).size != 0) {
        output.resize(std::min(output.size(), longest_complaint));
        std::ranges::replace(output, '\n', ' ');
        throw std::runtime_error(ascii::concat("its interpreter said: ", ascii::trim(output)));
    }
    if (!answer) throw std::runtime_error("its interpreter did not become ready");
    std::string_view fields = *answer;
    const std::string_view preloaded = ascii::take_until(fields, '\0');
    const std::string_view refused = ascii::take_until(fields, '\0');
    summary_ =
        ascii::concat("process ", pid_, " has preloaded [", preloaded, "] and not [", refused, "]");
    std::vector<std::string> sources;
    while (!fields.empty()) sources.emplace_back(ascii::take_until(fields, '\0'));
    co_return sources;
}

Task<std::optional<pid_t>> Interpreter::fork(std::array<int, 4> descriptors) {
    const std::optional<std::string> answer = co_await ask("fork", descriptors, answer_patience);
    const auto pid = ascii::parse_decimal<unsigned>(answer.value_or(""));
    if (pid && *pid > 1) co_return static_cast<pid_t>(*pid);
    co_return std::nullopt;
}

Task<ExitStatus> Interpreter::reap(pid_t pid) {
    const std::optional<std::string> answer =
        co_await ask(std::to_string(pid), {}, answer_patience);
    if (!answer) co_return ExitStatus{};
    std::string_view lines = *answer;
    const auto status = ascii::parse_decimal<unsigned>(ascii::take_until(lines, '\n'));
    if (lesson_.empty() && !lines.empty()) {
        lesson_ = lines;
        taught_.notify();
    }
    co_return ExitStatus::of(static_cast<int>(status.value_or(0)));
}

Task<std::string> Interpreter::lesson() {
    while (lesson_.empty()) co_await taught_.wait();
    co_return lesson_;
}

Task<std::optional<std::string>> Interpreter::ask(std::string message,
                                                  std::span<const int> descriptors,
                                                  Duration patience) {
    const Time deadline = deadline_after(patience);
    const auto answer = std::make_shared<Answer>();
    bool in_time = true;
    while (socket_ && in_time) {
        const IoResult result = send_message(socket_.fd(), message, descriptors);
        if (result.failed()) end();
        if (!result.would_block()) break;
        // The descriptors may have been closed by the time that there is room.
        if (!descriptors.empty()) co_return std::nullopt;
        in_time = co_await socket_.writable(deadline);
    }
    if (socket_) awaited_.push_back(answer);
    while (socket_ && in_time && !answer->text) in_time = co_await answer->came.wait(deadline);
    if (!answer->text) end();
    co_return std::move(answer->text);
}

Task<> Interpreter::listen() {
    while (socket_) {
        std::string message;
        const IoResult result = receive_message(socket_.fd(), message);
        if (result.would_block()) {
            co_await socket_.readable();
        } else if (result.ended() || awaited_.empty()) {
            end();
        } else {
            awaited_.front()->text = std::move(message);
            awaited_.front()->came.notify();
            awaited_.pop_front();
        }
    }
}

void Interpreter::end() {
    socket_ = {};
    for (const auto& answer : std::exchange(awaited_, {})) answer->came.notify();
    released_->notify();
}

}  // namespace foregate::cgi::warm
