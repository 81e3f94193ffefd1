#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "server/session/service.h"

namespace natgrad::server {

// All that a server holds for one project. Safe for concurrent use.
struct Project {
  Project(Store& store, const Clock& clock, const std::string& project_name)
      : name(project_name), service(store, clock, project_name) {}

  const std::string name;
  Service service;
};

// The projects of one server. Safe for concurrent use.
class Projects {
 public:
  // The store must outlive the projects.
  Projects(Store& store, Clock clock) : store_(store), clock_(std::move(clock)) {}

  // Made on first use, and kept until the end.
  Project& Get(const std::string& name);

  // In the order of their names, and under no lock.
  void ForEach(const std::function<void(Project&)>& visit);

  // As those of Service, for every project.
  void Sweep();
  void EndStreams();
  absl::Status health() const { return store_.health(); }

 private:
  Store& store_;
  const Clock clock_;
  std::mutex mutex_;
  std::map<std::string, Project> projects_;  // Guarded by mutex_.
  bool streams_ended_ = false;               // Guarded by mutex_.
};

}  // namespace natgrad::server
