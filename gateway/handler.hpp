#pragma once

#include <vector>

#include "foregate/gateway/io/task.hpp"
#include "foregate/gateway/process/crew.hpp"
#include "foregate/gateway/process/identity.hpp"

namespace foregate {

class Exchange;
class ThreadPool;
struct Explanation;
struct Request;
struct RouteTable;
struct ServerSettings;

/// What a handler learns of its server, and asks of it, before any worker is forked.
struct Preparation {
    const ServerSettings& settings;
    const std::optional<Identity>& identity;
    std::vector<Crew::Plan>& crews;              // Programs for the supervisor to keep running.
    const std::shared_ptr<ThreadPool>& threads;  // For handlers that block.
    const std::shared_ptr<const RouteTable>& routes;
    bool may_run_programs;  // False if they would run as root for the network, unasked.
};

/// A backend. One instance serves every loop of every worker, so what it changes while serving
/// is atomic, locked, or kept in Loop::local.
class Handler {
public:
    Handler() = default;
    Handler(const Handler&) = delete;
    Handler& operator=(const Handler&) = delete;
    virtual ~Handler() = default;

    /// Answers one request. Returning ends the response, and throwing fails it. The task is
    /// destroyed if a deadline passes.
    virtual Task<> handle(Exchange& exchange) = 0;

    /// Called once, before any worker is forked.
    virtual void prepare(const Preparation&) {}
    /// Called in each worker, as its final user, before it serves.
    virtual void start() {}
    /// Called in each worker, once its loops have ended.
    virtual void stop() {}
    /// Throws if it can tell, without serving, that it would fail. Only `--check` calls it.
    virtual void check() const {}
    /// Says what it would do with a request, and does none of it. Only `--explain` calls it.
    virtual void explain(const Request&, Explanation&) const {}
    /// Whether requests make it run programs, which root must not do by accident.
    [[nodiscard]] virtual bool runs_programs() const { return false; }
};

/// A step before a handler. It passes the exchange on to `next`, or answers it.
class Filter {
public:
    Filter() = default;
    Filter(const Filter&) = delete;
    Filter& operator=(const Filter&) = delete;
    virtual ~Filter() = default;

    virtual Task<> filter(Exchange& exchange, Handler& next) = 0;
    virtual void explain(const Request&, Explanation&) const {}
};

}  // namespace foregate
