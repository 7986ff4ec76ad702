// Workers take sentences of their own, and each worker's threads share its products.
//
// Every thread ends with the call that started it, so a forked process misses none.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <future>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace renewnat {

using Task = std::function<void(int)>;
using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds PATIENCE{50};  // between two questions whether to go on

// Up to `count` of them: a machine that allows no more threads does with fewer.
template <class Work>
std::vector<std::future<void>> start_threads(int count, const Work& work) {
  std::vector<std::future<void>> started;
  started.reserve(count);
  for (int i = 0; i < count; i++) {
    try {
      started.push_back(std::async(std::launch::async, work));
    } catch (const std::system_error&) {
      break;
    }
  }
  return started;
}

// A product takes microseconds, so helpers spin between two of them.
class Team {
 public:
  Team(int threads, std::function<void()> check) : check_(std::move(check)) {
    helpers_ = start_threads(threads - 1, [this] { help_until([this] { return ended_.load(); }); });
    current_ = this;
  }
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team() {
    ended_ = true;
    current_ = nullptr;
  }

  // Runs work(0) to work(count - 1), which must not throw, on the calling thread's team.
  template <class Work>
  static void share(int count, const Work& work) {
    if (current_) current_->check_();
    if (current_ && !current_->helpers_.empty()) return current_->run(count, std::cref(work));
    for (int i = 0; i < count; i++) work(i);
  }

 private:
  void run(int count, const Task& task) {
    task_ = &task;
    count_ = count;
    unfinished_ = count;
    unclaimed_ = count;
    help_until([this] { return unfinished_ == 0; });
  }

  template <class Condition>
  void help_until(const Condition& is_done) {
    for (unsigned idle = 0; !is_done(); idle++) {
      int unclaimed = unclaimed_;
      if (unclaimed > 0 && unclaimed_.compare_exchange_weak(unclaimed, unclaimed - 1)) {
        (*task_)(count_ - unclaimed);
        unfinished_--;
        idle = 0;
      } else if (idle > 1000) {
        std::this_thread::yield();
      }
    }
  }

  static inline thread_local Team* current_ = nullptr;
  std::function<void()> check_;
  const Task* task_ = nullptr;
  int count_ = 0;
  std::atomic<int> unclaimed_{0}, unfinished_{0};
  std::atomic<bool> ended_{false};
  std::vector<std::future<void>> helpers_;  // last, so that they end before all else
};

// Calls with several workers take turns, so that together they keep to that many cores.
struct Turns {
  std::timed_mutex mutex;
};

struct Cores {
  int workers = 1, threads = 1;
  Turns* turns = nullptr;
};

struct Stopped : std::exception {};

// Runs task(0) to task(count - 1). Only the calling thread calls `go_on`, which may throw.
inline void share_out(int count, const Cores& cores, const std::function<void()>& go_on,
                      const Task& task) {
  std::unique_lock<std::timed_mutex> turn;
  if (cores.workers > 1 && count > 1) {
    turn = std::unique_lock(cores.turns->mutex, std::defer_lock);
    while (!turn.try_lock_for(PATIENCE)) go_on();
  }
  std::atomic<int> next{0};
  std::atomic<bool> stopped{false};
  auto work = [&](const std::function<void()>& check) {
    Team team(cores.threads, check);
    for (int index = next++; index < count; index = next++) task(index);
  };

  auto others = start_threads(std::clamp(count, 1, cores.workers) - 1, [&] {
    work([&] {
      if (stopped) throw Stopped();
    });
  });
  try {
    Clock::time_point asked = Clock::now();
    work([&] {
      if (Clock::now() < asked + PATIENCE) return;
      go_on();
      asked = Clock::now();
    });
    for (std::future<void>& other : others) {
      while (other.wait_for(PATIENCE) == std::future_status::timeout) go_on();
      other.get();
    }
  } catch (const std::exception&) {
    stopped = true;
    throw;
  }
}

}  // namespace renewnat
