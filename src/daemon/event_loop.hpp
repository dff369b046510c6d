#pragma once

#include <functional>
#include <memory>

#include "base/time.hpp"

namespace boost::asio {
class io_context;
}

namespace etl {

// Asio's loop behind a light header. An exception from a handler ends `run`.
class EventLoop {
 public:
  using Handler = std::function<void()>;

  EventLoop();
  ~EventLoop();

  boost::asio::io_context& context();
  void run();
  void stop();
  // May be called from any thread.
  void post(Handler handler);
  // Does the work on another thread, then calls `done` on this one. `work` must not throw.
  void in_background(Handler work, Handler done);
  void on_signal(int signal, const Handler& handler);
  // The handler must read all there is.
  void on_readable(int fd, const Handler& handler);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

class Timer {
 public:
  Timer(EventLoop& loop, EventLoop::Handler handler);
  ~Timer();

  // Rings once, after the delay, unless it is already set to ring sooner.
  void ring_within(Millis delay);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace etl
