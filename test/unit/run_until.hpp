#pragma once

#include <muster/net/loop.hpp>

#include "check.hpp"

/// Runs `loop` until `condition` holds. Fails the test if a callback throws, or if it never does hold.
inline void run_until(muster::Loop& loop, const std::function<bool()>& condition) {
    std::string error;
    loop.on_error = [&](const std::string& cause) { error = cause; };
    muster::Timer pause(loop, [&] { loop.stop(); });
    for (int turn = 0; turn < 6000 && error.empty() && !condition(); ++turn) {
        pause.start(std::chrono::milliseconds(5));
        loop.run();
    }
    loop.on_error = nullptr;
    CHECK_TEXT_EQUAL("", error);
    CHECK(condition());
}
