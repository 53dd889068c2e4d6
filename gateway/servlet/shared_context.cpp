#include "foregate/gateway/servlet/shared_context.hpp"

#include "foregate/gateway/io/loop.hpp"

namespace foregate {
namespace {

// How far a writer that asks may run ahead. Twice this fits in memory, so nothing goes to disk.
constexpr std::uint64_t write_window = spool_memory / 2;

// What was taken may include what a filter wrote.
std::uint64_t backlog(const Cycle& cycle, std::uint64_t taken) {
    return std::max(cycle.written.value_or(0), taken) - taken;
}

void log_failure(const Request& request, const std::exception_ptr& error) {
    log::error(describe(request), ": a listener failed: ", as_http_error(error).what());
}

}  // namespace

std::shared_ptr<AsyncContext> AsyncContext::of(const Exchange& exchange) {
    return std::static_pointer_cast<SharedContext>(exchange.observer());
}

SharedContext::Change::Change(SharedContext& context) : context_(context) {
    context.mutex_.lock();
    cycle_ = context.cycle_;
}

SharedContext::Change::~Change() {
    context_.mutex_.unlock();
    context_.queue_->deliver();
}

SharedContext::SharedContext(const Channel& channel)
    : request_(channel.request), executor_(channel.executor.shared_from_this()),
      route_(channel.route) {}

std::exception_ptr SharedContext::error() const {
    const std::scoped_lock lock(mutex_);
    return error_;
}

bool SharedContext::is_open() const {
    const std::scoped_lock lock(mutex_);
    return cycle_ && !cycle_->verdict;
}

Cycle& SharedContext::open_cycle(std::string_view action) {
    if (cycle_ && !cycle_->verdict) return *cycle_;
    throw RequestOver(ascii::concat("cannot ", action, ": the request has ",
                                    ended_ ? "ended" : "ended, or has been dispatched"));
}

// ---- The handler ----

void SharedContext::start(std::shared_ptr<Channel> channel, Duration timeout,
                          std::optional<std::uint64_t> written) {
    const auto self = std::static_pointer_cast<SharedContext>(shared_from_this());
    {
        const Change change(*this);
        queue_->set_held(true);
        if (ended_) return;
        executor_ = channel->executor.shared_from_this();
        route_ = channel->route;
        cycle_ = std::make_shared<Cycle>();
        cycle_->timeout = timeout;
        cycle_->written = written;
        cycle_->channel = std::move(channel);
        const auto demand =
            cycle_->channel->tell([&](Channel::News& news) { news.context = self; });
        if (demand != Channel::Demand::abandoned) return;
    }
    on_end(std::make_exception_ptr(RequestOver("the request ended before start_async")));
}

bool SharedContext::admit(std::optional<ResponseHead>& head, std::size_t size) {
    const Change change(*this);
    if (!cycle_) return true;
    if (cycle_->verdict && !cycle_->verdict->dispatch.empty()) return false;
    if (head && cycle_->replacement) head = std::move(*std::exchange(cycle_->replacement, nullptr));
    cycle_->written = cycle_->written.value_or(0) + size;
    return true;
}

void SharedContext::on_return(std::optional<ResponseHead> head, bool succeeded,
                              std::exception_ptr failure) {
    const Change change(*this);
    queue_->set_held(false);
    if (!cycle_) return;
    Cycle& cycle = *cycle_;
    cycle.state = Cycle::State::parked;
    cycle.head = std::move(head);
    if (!succeeded) {
        cycle.replacement.reset();
        cycle.verdict = {.dispatch = {}, .failure = std::move(failure)};
    } else if (!cycle.verdict && cycle.channel->request->method == "HEAD") {
        cycle.verdict.emplace();
    } else if (cycle.written) {
        cycle.channel->tell([&](Channel::News& news) {
            if (cycle.head) news.head = cycle.take_head();
            news.bytes += std::exchange(cycle.early, {});
        });
    }
    if (cycle.verdict) {
        conclude();
        return;
    }
    cycle.channel->tell([&](Channel::News& news) { news.timeout = cycle.timeout; });
    prompt_writer();
    input_.prompt();
}

// ---- Output ----

void SharedContext::respond(ResponseHead head) {
    const Change change(*this);
    Cycle& cycle = open_cycle("replace the head");
    if (cycle.written) throw std::logic_error("cannot replace the head: the response has begun");
    if (head.switches_protocols()) throw std::logic_error("only the handler can upgrade");
    cycle.replacement = std::make_unique<ResponseHead>(std::move(head));
}

void SharedContext::write(std::string_view bytes) {
    if (const auto full = offer(bytes)) full->wait_until_taken();
}

std::shared_ptr<Channel> SharedContext::offer(std::string_view bytes) {
    const Change change(*this);
    Cycle& cycle = open_cycle("write");
    const std::uint64_t behind = backlog(cycle, output_taken_);
    if (cycle.writer && !cycle.writer->readiness.ask(behind < write_window)) {
        throw std::logic_error("cannot write while is_ready() is false; wait for "
                               "on_write_possible");
    }
    cycle.written = cycle.written.value_or(0) + bytes.size();
    if (cycle.state == Cycle::State::starting) {
        cycle.early += bytes;
        return nullptr;
    }
    const bool is_on_loop = Loop::is_this_thread();
    if (is_on_loop && behind > Outbox::allowance) {
        const HttpError error(500, "the client is over 64 MiB behind, and a write on an event "
                                   "loop cannot wait for it; use a write listener");
        decide({.dispatch = {}, .failure = std::make_exception_ptr(error)});
        throw RequestOver(error.what());
    }
    bool is_full = false;
    const auto demand = cycle.channel->tell([&](Channel::News& news) {
        if (cycle.head) news.head = cycle.take_head();
        news.bytes += bytes;
        is_full = news.bytes.size() >= spool_memory;
    });
    if (demand != Channel::Demand::open) throw RequestOver("cannot write: the request has ended");
    return is_full && !is_on_loop && !cycle.writer ? cycle.channel : nullptr;
}

bool SharedContext::is_ready() {
    const Change change(*this);
    if (!cycle_ || cycle_->verdict) return false;
    const bool possible = backlog(*cycle_, output_taken_) < write_window;
    return cycle_->writer ? cycle_->writer->readiness.ask(possible) : possible;
}

void SharedContext::set_write_listener(Callback listener, std::shared_ptr<Executor> executor) {
    const Change change(*this);
    if (!cycle_) return;
    if (cycle_->writer) throw std::logic_error("the request already has a write listener");
    cycle_->writer = std::make_unique<Cycle::Watcher<Callback>>(
        std::move(listener), executor ? std::move(executor) : executor_);
    prompt_writer();
}

void SharedContext::on_output_taken(std::uint64_t total) {
    const Change change(*this);
    output_taken_ = total;
    prompt_writer();
}

void SharedContext::prompt_writer() {
    if (!cycle_ || !cycle_->writer || cycle_->state == Cycle::State::starting) return;
    if (cycle_->writer->readiness.owes_call(backlog(*cycle_, output_taken_) < write_window)) {
        enqueue(cycle_->writer->executor, [this, cycle = cycle_] { call_writer(cycle); });
    }
}

void SharedContext::call_writer(const std::shared_ptr<Cycle>& cycle) {
    {
        const Change change(*this);
        const bool possible = cycle == cycle_ && backlog(*cycle, output_taken_) < write_window;
        if (!cycle->writer->readiness.take_call(possible)) return;
    }
    call_or_fail(cycle->writer->callbacks);
}

void SharedContext::on_input() {
    const Change change(*this);
    input_.prompt();
}

// ---- Endings ----

void SharedContext::complete() {
    const Change change(*this);
    decide({});
}

void SharedContext::fail(std::exception_ptr error) {
    if (!error) throw std::invalid_argument("fail() needs an error");
    const Change change(*this);
    decide({.dispatch = {}, .failure = error});
}

void SharedContext::dispatch(std::string_view target) {
    check_dispatch_target(target);
    const Change change(*this);
    if (open_cycle("dispatch").written) {
        throw std::logic_error("cannot dispatch: the response has begun");
    }
    decide({.dispatch = std::string(target), .failure = nullptr});
}

// The first verdict wins.
void SharedContext::decide(Cycle::Verdict verdict) {
    if (!cycle_ || cycle_->verdict) return;
    cycle_->verdict = std::move(verdict);
    if (cycle_->state == Cycle::State::starting) return;
    if (cycle_->verdict->failure) cycle_->channel->interrupt(cycle_->verdict->failure);
    conclude();
}

void SharedContext::conclude() {
    Cycle& cycle = *std::exchange(cycle_, nullptr);  // The Change holds it.
    const Cycle::Verdict verdict = cycle.verdict.value_or(Cycle::Verdict());
    cycle.channel->tell([&](Channel::News& news) {
        news.is_last = true;
        news.failure = verdict.failure;
        news.dispatch = verdict.dispatch;
        news.ends = !verdict.failure && verdict.dispatch.empty();
        if (cycle.head && !verdict.failure) news.head = news.ends ? cycle.take_head() : cycle.head;
    });
}

void SharedContext::on_timeout() {
    std::shared_ptr<Cycle> cycle;
    {
        const Change change(*this);
        cycle = cycle_;
        if (!cycle) return;
        const bool is_first =
            std::exchange(cycle->state, Cycle::State::timed_out) == Cycle::State::parked;
        if (const auto last = is_first ? enqueue_each(&Listener::on_timeout) : nullptr) {
            enqueue(last, [this, cycle] { expire(cycle); });
            return;
        }
    }
    expire(cycle);
}

void SharedContext::expire(const std::shared_ptr<Cycle>& cycle) {
    const Change change(*this);
    if (cycle != cycle_) return;
    expiry_ = std::make_exception_ptr(HttpError(
        500, "the timeout of start_async passed, and no listener completed or dispatched it"));
    decide({.dispatch = {}, .failure = expiry_});
}

void SharedContext::on_end(std::exception_ptr failure) {
    const Change change(*this);
    if (std::exchange(ended_, true)) return;
    cycle_.reset();
    if (failure != expiry_) error_ = failure;
    enqueue_end();
}

// ---- Listeners ----

void SharedContext::add_listener(Listener listener, std::shared_ptr<Executor> executor) {
    const Change change(*this);
    subscribers_.push_back(std::make_shared<const Subscriber>(
        std::move(listener), executor ? std::move(executor) : executor_));
    if (ended_) enqueue_end();
}

void SharedContext::post(Callback work) {
    const Change change(*this);
    enqueue(executor_, [this, work = std::move(work)] { call_or_fail(work); });
}

void SharedContext::enqueue(std::shared_ptr<Executor> executor, std::function<void()> call) {
    queue_->push(std::move(executor),
                 [alive = shared_from_this(), route = route_, call = std::move(call)] {
                     if (Loop::is_this_thread()) Loop::current().set_activity(route);
                     call();
                 });
}

void SharedContext::enqueue_end() {
    if (error_) enqueue_each(&Listener::on_error);
    // Also for those with no on_complete: each is destroyed after its last call, with no lock.
    for (auto& subscriber : std::exchange(subscribers_, {})) {
        const std::shared_ptr<Executor> executor = subscriber->executor;
        enqueue(executor,
                [this, last = std::move(subscriber)] { call_or_log(last->listener.on_complete); });
    }
}

// Returns the executor of the last that listens, or null.
std::shared_ptr<Executor> SharedContext::enqueue_each(Callback Listener::* event) {
    std::shared_ptr<Executor> last;
    for (const auto& subscriber : subscribers_) {
        if (!(subscriber->listener.*event)) continue;
        last = subscriber->executor;
        enqueue(last, [this, subscriber, event] { call_or_log(subscriber->listener.*event); });
    }
    return last;
}

void SharedContext::call_or_log(const Callback& callback) {
    try {
        if (callback) callback(*this);
    } catch (...) {
        log_failure(*request_, std::current_exception());
    }
}

void SharedContext::call_or_fail(const Callback& callback) {
    try {
        if (callback) callback(*this);
    } catch (const RequestOver&) {  // A client may leave at any moment, and that is no fault.
        fail(std::current_exception());
    } catch (...) {
        if (!is_open()) log_failure(*request_, std::current_exception());
        fail(std::current_exception());
    }
}

}  // namespace foregate
