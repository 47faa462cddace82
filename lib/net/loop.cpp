#include <muster/base/error.hpp>
#include <muster/net/loop.hpp>

#include <event2/event.h>

#include <csignal>

namespace muster {
namespace {

/// Holds a copy of the pointer, since the callback may destroy its owner.
void call(Loop& loop, const std::shared_ptr<Callback>& callback) {
    loop.guard([held = callback] { (*held)(); });
}

template <class T>
T* checked(T* made) {
    if (made == nullptr) throw system_failure("cannot set up the event loop");
    return made;
}

} // namespace

Loop::Loop() : base_(checked(event_base_new()), event_base_free) {
    std::signal(SIGPIPE, SIG_IGN); // libevent writes without MSG_NOSIGNAL.
}

Loop::Loop(event_base* borrowed) : base_(checked(borrowed), [](event_base* /*base*/) {}) {}

// NOLINTBEGIN(readability-make-member-function-const): they change the loop, behind its handle.
void Loop::run() {
    event_base_dispatch(base());
}

void Loop::stop() {
    event_base_loopbreak(base());
}
// NOLINTEND(readability-make-member-function-const)

void Loop::post(Callback callback) {
    struct Posted {
        Loop& loop;
        Callback callback;
    };
    const auto run_posted = [](int /*fd*/, short /*what*/, void* argument) {
        const std::unique_ptr<Posted> posted(static_cast<Posted*>(argument));
        posted->loop.guard(posted->callback);
    };
    if (event_base_once(base(), -1, EV_TIMEOUT, run_posted, new Posted{*this, std::move(callback)},
                        nullptr) != 0)
        throw Error("cannot add to the event loop");
}

Watch::Watch(Loop& loop, int fd, For direction, Callback callback)
    : loop_(loop), callback_(std::make_shared<Callback>(std::move(callback))),
      event_(checked(event_new(
          loop.base(), fd, EV_PERSIST | (direction == For::reading ? EV_READ : EV_WRITE),
          [](int /*fd*/, short /*what*/, void* self) {
              call(static_cast<Watch*>(self)->loop_, static_cast<Watch*>(self)->callback_);
          },
          this))) {
    event_add(event_, nullptr);
}

Watch::~Watch() {
    event_free(event_);
}

Timer::Timer(Loop& loop, Callback callback)
    : loop_(loop), callback_(std::make_shared<Callback>(std::move(callback))),
      event_(checked(event_new(
          loop.base(), -1, 0,
          [](int /*fd*/, short /*what*/, void* self) {
              auto& timer = *static_cast<Timer*>(self);
              timer.running_ = timer.remaining_.count() > 0;
              if (timer.running_)
                  timer.wait_a_slice();
              else
                  call(timer.loop_, timer.callback_);
          },
          this))) {}

Timer::~Timer() {
    event_free(event_);
}

void Timer::start(std::chrono::milliseconds delay) {
    if (std::exchange(running_, true)) return;
    remaining_ = delay;
    wait_a_slice();
}

void Timer::stop() {
    running_ = false;
    event_del(event_);
}

void Timer::wait_a_slice() {
    const std::chrono::milliseconds slice = std::min(remaining_, std::chrono::milliseconds(1000));
    remaining_ -= slice;
    const timeval delay{slice.count() / 1000, slice.count() % 1000 * 1000};
    event_add(event_, &delay);
}

} // namespace muster
