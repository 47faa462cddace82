#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

struct event;
struct event_base;

// libevent, with owners. A callback may destroy the object that calls it.
namespace muster {

using Callback = std::function<void()>;

class Loop {
public:
    /// A loop of its own, which run() runs.
    Loop();
    /// A loop that a library's thread runs, with SIGPIPE blocked. Only post() may be called from another
    /// thread.
    explicit Loop(event_base* borrowed);

    void run();
    void stop();
    /// Calls `callback` on the loop's next turn.
    void post(Callback callback);

    /// The exception barrier of every callback from C.
    template <class Action>
    void guard(Action&& action) noexcept {
        try {
            action();
        } catch (const std::exception& error) {
            on_error(error.what());
        }
    }
    std::function<void(const std::string&)> on_error;

    [[nodiscard]] event_base* base() const { return base_.get(); }

private:
    std::unique_ptr<event_base, void (*)(event_base*)> base_;
};

/// Calls back whenever a descriptor is ready. It must be destroyed before the descriptor is closed.
class Watch {
public:
    enum class For { reading, writing };
    Watch(Loop& loop, int fd, For direction, Callback callback);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch();

private:
    Loop& loop_;
    std::shared_ptr<Callback> callback_;
    event* event_;
};

/// Calls back once. Time that the process spends suspended counts for a second at most.
class Timer {
public:
    Timer(Loop& loop, Callback callback);
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;
    ~Timer();

    /// Has no effect if the timer is running.
    void start(std::chrono::milliseconds delay);
    void stop();

private:
    void wait_a_slice();

    Loop& loop_;
    std::shared_ptr<Callback> callback_;
    event* event_;
    std::chrono::milliseconds remaining_{};
    bool running_ = false;
};

} // namespace muster
