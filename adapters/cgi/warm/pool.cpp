#include "foregate/adapters/cgi/warm/pool.hpp"

#include <algorithm>

#include "foregate/adapters/cgi/warm/fork.hpp"
#include "foregate/adapters/cgi/warm/sources.hpp"
#include "foregate/gateway/io/loop.hpp"
#include "foregate/gateway/log.hpp"

namespace foregate::cgi::warm {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t most_places = 16;
constexpr Duration idle_limit = 5min;
// A script that has run since then keeps its place, or many scripts would only ever start some.
constexpr Duration safe_from_eviction = 10s;
// Of one place. Each lesson takes one, as does a source that changes during a start.
constexpr int most_starts = 12;

Task<std::shared_ptr<const Sources>> look_at(std::vector<std::string> paths) {
    const auto sources = std::make_shared<std::shared_ptr<const Sources>>();
    std::function<void()> look = [sources, paths = std::move(paths)] {
        *sources = std::make_shared<const Sources>(paths);
    };
    co_await Loop::current().run_blocking(std::move(look));
    co_return *sources;
}

Task<bool> are_unchanged(std::shared_ptr<const Sources> sources) {
    const auto unchanged = std::make_shared<bool>();
    std::function<void()> look = [sources, unchanged] { *unchanged = sources->unchanged(); };
    co_await Loop::current().run_blocking(std::move(look));
    co_return *unchanged;
}

}  // namespace

/// A script's place in the pool.
struct Pool::Place {
    // The first interpreter has loaded nothing. Each serves until its successor is ready.
    Task<> keep_warm(Recipe recipe) {
        try {
            std::string lesson;
            for (int starts = 0; starts < most_starts; ++starts) {
                const std::int64_t began = Sources::file_time();
                const auto next = std::make_shared<Interpreter>(recipe, lesson);
                std::vector<std::string> paths = co_await next->start();
                for (std::string& path : paths) {
                    if (!path.starts_with('/')) path.insert(0, recipe.command.folder + "/");
                }
                paths.push_back(recipe.command.arguments.front());
                auto made_from = co_await look_at(std::move(paths));
                if (made_from->changed_since(began)) continue;
                interpreter = next;
                sources = std::move(made_from);
                log::debug(recipe.script, ": ", next->summary());
                lesson += co_await next->lesson();
            }
        } catch (const std::runtime_error& error) {
            log::info(recipe.script,
                      interpreter ? ": no more is preloaded: " : ": it runs cold: ", error.what());
        }
        std::vector<std::string> script{recipe.script};
        if (!sources) sources = co_await look_at(std::move(script));
    }

    std::shared_ptr<Interpreter> interpreter;  // Null until one is ready, or if none can be.
    std::shared_ptr<const Sources> sources;    // When these change, the place is made anew.
    Time last_used = Loop::current().now();
    Task<> keeper;
};

Pool::Pool() : sweep_([this] { drop_idle(); }) {}

Task<std::unique_ptr<Process>> Pool::start(const Command& cold) {
    std::optional<Recipe> recipe = recipe_for(cold);
    if (!recipe) co_return nullptr;

    if (const auto found = places_.find(recipe->key); found != places_.end()) {
        const std::shared_ptr<Place> place = found->second;
        const std::shared_ptr<Interpreter> interpreter = place->interpreter;
        if (!place->sources) co_return nullptr;
        const bool is_fresh = co_await are_unchanged(place->sources);
        if (is_fresh && !interpreter) co_return nullptr;
        if (is_fresh) {
            place->last_used = Loop::current().now();
            std::unique_ptr<Process> process = co_await fork_process(interpreter, cold);
            if (process || !interpreter->has_ended()) co_return process;
        }
        std::erase_if(places_, [&](const auto& entry) { return entry.second == place; });
    }

    const bool can_run = cold.arguments.size() > 1 || ::access(recipe->script.c_str(), X_OK) == 0;
    if (can_run && !places_.contains(recipe->key) && make_room()) {
        const auto place = places_[recipe->key] = std::make_shared<Place>();
        place->keeper = place->keep_warm(std::move(*recipe));
        if (!sweep_.running()) drop_idle();
    }
    co_return nullptr;
}

bool Pool::make_room() {
    if (places_.size() < most_places) return true;
    const auto oldest = std::ranges::min_element(
        places_, {}, [](const auto& entry) { return entry.second->last_used; });
    if (Loop::current().now() - oldest->second->last_used < safe_from_eviction) return false;
    places_.erase(oldest);
    return true;
}

void Pool::drop_idle() {
    const Time now = Loop::current().now();
    std::erase_if(places_,
                  [&](const auto& entry) { return now - entry.second->last_used >= idle_limit; });
    if (!places_.empty()) sweep_.expire_at(now + (idle_limit / 10));
}

}  // namespace foregate::cgi::warm
