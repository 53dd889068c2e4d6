#pragma once

#include <map>

#include "foregate/adapters/cgi/process.hpp"
#include "foregate/gateway/io/timer.hpp"

namespace foregate::cgi::warm {

/// The warm interpreters of one route on one loop: one for each script that is in use.
class Pool {
public:
    Pool();

    /// Runs the script of `cold` warm. Gives null if it has to be started cold, and then readies an
    /// interpreter for later requests if it can. `cold` must last until the task ends.
    Task<std::unique_ptr<Process>> start(const Command& cold);

private:
    struct Place;

    bool make_room();
    void drop_idle();

    std::map<std::string, std::shared_ptr<Place>> places_;  // By the key of the recipe.
    Timer sweep_;
};

}  // namespace foregate::cgi::warm
