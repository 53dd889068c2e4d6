#include "foregate/adapters/cgi/process.hpp"

#include "foregate/gateway/io/descriptor.hpp"

namespace foregate::cgi {
namespace {

class Spawned final : public Process {
public:
    explicit Spawned(const Command& command) : child_(spawn(command)) {}

    Task<ExitStatus> wait() override {
        Descriptor pidfd(child_.take_fd());
        for (;;) {
            if (pidfd) co_await pidfd.readable();
            if (const auto status = child_.status()) co_return *status;
        }
    }

    bool has_exited() override { return child_.status().has_value(); }
    bool signal(int number) override { return child_.signal(number); }

private:
    Child child_;
};

}  // namespace

std::unique_ptr<Process> spawn_process(const Command& command) {
    return std::make_unique<Spawned>(command);
}

}  // namespace foregate::cgi
