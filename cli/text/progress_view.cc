#include "cli/text/progress_view.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <iostream>

#include "cli/text/session_text.h"
#include "cli/text/terminal.h"

namespace natgrad::cli {
namespace {

using std::chrono::milliseconds;

// These four are choices that were not tuned. They trade fresh news against a short log.
constexpr milliseconds kTerminalInterval(100);
constexpr milliseconds kFirstLogInterval(1000);
constexpr milliseconds kLongestLogInterval(60'000);
constexpr int kMaxTroubleMessages = 3;
constexpr char kEraseLine[] = "\r\x1b[K";

}  // namespace

ProgressView::ProgressView()
    : terminal_(isatty(STDERR_FILENO) != 0),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

ProgressView::~ProgressView() {
  thread_.request_stop();
  thread_.join();
  Draw();
  if (terminal_ && !shown_.empty()) std::cerr << '\n';
}

void ProgressView::SetSession(const v1::Session& session) {
  const std::lock_guard lock(mutex_);
  budget_ = session.budget();
  seeks_front_ = SeeksFront(session);
}

void ProgressView::Update(const v1::Progress& progress) {
  const std::lock_guard lock(mutex_);
  if (!progress_ || progress.revision() >= progress_->revision()) progress_ = progress;
  // The budget has been raised since SetSession, so the total is no longer known.
  if (progress.evaluations() > budget_.max_evaluations()) budget_.clear_max_evaluations();
}

void ProgressView::SetWaiting(int trials) {
  const std::lock_guard lock(mutex_);
  waiting_ = trials;
}

void ProgressView::PrintMessage(const std::string& message) {
  const std::lock_guard lock(mutex_);
  Erase();
  Note(message);
}

void ProgressView::PrintTrouble(const std::string& message) {
  const std::lock_guard lock(mutex_);
  if (++trouble_messages_ > kMaxTroubleMessages + 1) return;
  Erase();
  Note(trouble_messages_ <= kMaxTroubleMessages
           ? message
           : "no more of these are shown; `natgrad export` lists them");
}

void ProgressView::Run(const std::stop_token& stop) {
  milliseconds interval = terminal_ ? kTerminalInterval : kFirstLogInterval;
  std::unique_lock lock(mutex_);
  while (!stopped_.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
    Draw();
    if (!terminal_) interval = std::min(interval + interval / 8, kLongestLogInterval);
  }
}

void ProgressView::Draw() {
  if (!progress_) return;
  const std::string line = ProgressText(*progress_, budget_, seeks_front_, waiting_);
  if (line == shown_) return;
  std::cerr << (terminal_ ? kEraseLine + CutToWidth(line, SizeOfTerminal(STDERR_FILENO))
                          : line + "\n");
  shown_ = line;
}

void ProgressView::Erase() {
  if (!terminal_) return;
  std::cerr << kEraseLine;
  shown_.clear();
}

}  // namespace natgrad::cli
