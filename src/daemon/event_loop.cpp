#include "daemon/event_loop.hpp"

#include <unistd.h>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <list>
#include <optional>

namespace etl {

namespace asio = boost::asio;
using boost::system::error_code;

namespace {

constexpr std::size_t kBackgroundThreads = 4;

void await_signal(asio::signal_set& signals, const EventLoop::Handler& handler) {
  signals.async_wait([&signals, handler](error_code error, int) {
    if (error) return;
    await_signal(signals, handler);
    handler();
  });
}

void await_input(asio::posix::stream_descriptor& input, const EventLoop::Handler& handler) {
  input.async_wait(asio::posix::descriptor_base::wait_read, [&input, handler](error_code error) {
    if (error) return;
    await_input(input, handler);
    handler();
  });
}

}  // namespace

struct EventLoop::Parts {
  asio::io_context context{1};
  std::list<asio::signal_set> signals;
  std::list<asio::posix::stream_descriptor> inputs;
  std::optional<asio::thread_pool> background;
};

EventLoop::EventLoop() : parts_(std::make_unique<Parts>()) {}
EventLoop::~EventLoop() = default;

asio::io_context& EventLoop::context() { return parts_->context; }

void EventLoop::run() {
  const auto keep_running = asio::make_work_guard(parts_->context);
  parts_->context.run();
}

void EventLoop::stop() { parts_->context.stop(); }
void EventLoop::post(Handler handler) { asio::post(parts_->context, std::move(handler)); }

void EventLoop::in_background(Handler work, Handler done) {
  if (!parts_->background) parts_->background.emplace(kBackgroundThreads);
  asio::post(*parts_->background, [this, work = std::move(work), done = std::move(done)] {
    work();
    post(done);
  });
}

void EventLoop::on_signal(int signal, const Handler& handler) {
  await_signal(parts_->signals.emplace_back(parts_->context, signal), handler);
}

void EventLoop::on_readable(int fd, const Handler& handler) {
  await_input(parts_->inputs.emplace_back(parts_->context, ::fcntl(fd, F_DUPFD_CLOEXEC, 0)), handler);
}

struct Timer::Parts {
  asio::steady_timer timer;
  EventLoop::Handler handler;
  bool set = false;
};

Timer::Timer(EventLoop& loop, EventLoop::Handler handler)
    : parts_(std::make_unique<Parts>(Parts{asio::steady_timer(loop.context()), std::move(handler)})) {}
Timer::~Timer() = default;

void Timer::ring_within(Millis delay) {
  const auto when = std::chrono::steady_clock::now() + std::chrono::milliseconds(delay);
  if (parts_->set && parts_->timer.expiry() <= when) return;
  parts_->set = true;
  parts_->timer.expires_at(when);
  parts_->timer.async_wait([parts = parts_.get()](error_code error) {
    if (error) return;
    parts->set = false;
    parts->handler();
  });
}

}  // namespace etl
