// A server of callback or blocking handlers, whose contexts a test drives from its own thread.
#pragma once

#include <thread>

#include "foregate/gateway/handlers.hpp"
#include "gateway/log_tap.hpp"
#include "gateway/serving.hpp"

namespace foregate::test {

using Context = std::shared_ptr<AsyncContext>;
using Function = std::function<void(Call&)>;

enum class Kind : std::uint8_t { callback, blocking };

inline std::string name_of(Kind kind) { return kind == Kind::callback ? "Callback" : "Blocking"; }

inline std::shared_ptr<Handler> handler_of(Kind kind, Function function) {
    return (kind == Kind::callback ? callback_handler : blocking_handler)(std::move(function));
}

inline std::string read_all(Call& call) {
    std::string body;
    for (std::string more = call.read(); !more.empty(); more = call.read()) body += more;
    return body;
}

/// For what no event announces. False if `holds` never does.
bool eventually(auto&& holds) {
    const Time limit = Clock::now() + patience;
    while (!holds()) {
        if (Clock::now() > limit) return false;
        std::this_thread::sleep_for(200us);
    }
    return true;
}

/// `left`, or the status that `error` stands for.
inline std::string name_of(const std::exception_ptr& error) {
    try {
        std::rethrow_exception(error);
    } catch (const ClientLeft&) {
        return "left";
    } catch (...) {
        return std::to_string(as_http_error(error).status());
    }
}

class ServletTest : public ServerTest {
protected:
    explicit ServletTest(Kind which) : kind(which) {}

    void TearDown() override {
        server.reset();
        context.reset();
    }

    [[nodiscard]] Route at(std::string path, Function function) const {
        RouteSettings values = route;
        values.path = std::move(path);
        return {values, handler_of(kind, std::move(function))};
    }
    void serve_calls(Function function) { serve({at("/", std::move(function))}); }

    /// Starts `context`, with a listener that writes to the journal. Its cues are `started` and,
    /// once the handler has, `returned`.
    AsyncContext& start(Call& call, Duration timeout = {}) {
        const Context started = context = call.start_async(timeout);
        started->add_listener({
            .on_timeout = [this](AsyncContext&) { journal.note("timeout"); },
            .on_error =
                [this](AsyncContext& own) { journal.note("error " + name_of(own.error())); },
            .on_complete = [this](AsyncContext&) { journal.note("complete"); },
        });
        started->post([this](AsyncContext&) { cues.note("returned"); });
        cues.note("started");
        return *started;
    }

    /// Sends `request`, and waits until its handler has called start() and returned.
    Client parked(std::string_view request = get_root) {
        Client client = begin(request);
        cues.await("returned");
        return client;
    }

    /// All that was heard. It waits until the context has been freed, so that no more can come.
    std::string heard() {
        journal.await("complete");
        const std::weak_ptr<AsyncContext> weak = std::exchange(context, nullptr);
        EXPECT_TRUE(eventually([&] { return weak.expired(); })) << "the context has leaked";
        return journal.text();
    }

    const Kind kind;
    LogTap logged;
    Journal cues;  // Between the test and its handlers.
    Context context;
};

class EitherKind : public ServletTest, public testing::WithParamInterface<Kind> {
protected:
    EitherKind() : ServletTest(GetParam()) {}
};

inline auto both_kinds() { return testing::Values(Kind::callback, Kind::blocking); }
inline std::string kind_name(const testing::TestParamInfo<Kind>& info) {
    return name_of(info.param);
}

}  // namespace foregate::test
