// Projects keep the sessions and limits of different teams apart on one server.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "server/access/call_tally.h"
#include "server/backup/stream.h"
#include "server/export/exports.h"
#include "server/service/service.h"

namespace natgrad::server {

// All that a server holds for one project. Safe for concurrent use.
struct Project {
  Project(Store& store, const Clock& clock, const std::string& project_name, ProjectLimits limits)
      : name(project_name), service(store, clock, project_name, limits) {}

  const std::string name;
  Service service;
  CallTally calls;
};

// The projects of one server. Safe for concurrent use.
class Projects {
 public:
  // The store must outlive the projects.
  Projects(Store& store, Clock clock, ProjectLimits limits = {})
      : store_(store), clock_(std::move(clock)), limits_(limits) {}

  // Returns the project, which is created on first use and lives as long as this object.
  Project& Get(const std::string& name);

  backup::Streams& backups() { return backups_; }

  // Starts an export of one of the project's sessions, as Exports::Open does.
  absl::StatusOr<Exports::Stream> OpenExport(Project& project, v1::ExportTrialsRequest request);

  // Visits the projects in the order of their names, without holding a lock.
  void ForEach(const std::function<void(Project&)>& visit);

  // These call the Service method of the same name in every project. EndStreams also ends the
  // backups.
  void Sweep();
  void EndStreams();

  // OK, or the reason why calls should go to another server.
  absl::Status readiness() const {
    return draining_ ? absl::UnavailableError("the server is draining") : store_.health();
  }
  void BeginDrain() { draining_ = true; }

  // Counts the calls that the gate refused, which belong to no project.
  CallTally& refused_calls() { return refused_calls_; }

 private:
  Store& store_;
  backup::Streams backups_{store_};
  Exports exports_{store_};
  const Clock clock_;
  const ProjectLimits limits_;
  std::atomic<bool> draining_ = false;
  CallTally refused_calls_;
  std::mutex mutex_;
  std::map<std::string, Project> projects_;  // Guarded by mutex_.
  bool streams_ended_ = false;               // Guarded by mutex_.
};

}  // namespace natgrad::server
