#include "server/access/projects.h"

#include <vector>

#include "base/status_macros.h"

namespace natgrad::server {

Project& Projects::Get(const std::string& name) {
  const std::lock_guard lock(mutex_);
  Project& project = projects_.try_emplace(name, store_, clock_, name, limits_).first->second;
  if (streams_ended_) project.service.EndStreams();
  return project;
}

// The front is copied before the store is frozen, so the frozen view has every member. The uid
// makes sure that both belong to one session.
absl::StatusOr<Exports::Stream> Projects::OpenExport(Project& project,
                                                     v1::ExportTrialsRequest request) {
  std::vector<int64_t> front_ids;
  if (request.front_only()) {
    if (request.session_uid().empty()) {
      v1::GetSessionRequest lookup;
      lookup.set_session_id(request.session_id());
      NATGRAD_ASSIGN_OR_RETURN(const v1::Session session, project.service.GetSession(lookup));
      request.set_session_uid(session.uid());
    }
    NATGRAD_ASSIGN_OR_RETURN(
        const FrontCopy front,
        project.service.CopyFront(request.session_id(), request.session_uid()));
    for (const FrontMember& member : front.members) front_ids.push_back(member.id);
  }
  return exports_.Open(project.name, request, front_ids);
}

void Projects::ForEach(const std::function<void(Project&)>& visit) {
  std::vector<Project*> all;
  {
    const std::lock_guard lock(mutex_);
    for (auto& [name, project] : projects_) all.push_back(&project);
  }
  for (Project* project : all) visit(*project);
}

void Projects::Sweep() {
  ForEach([](Project& project) { project.service.Sweep(); });
}

void Projects::EndStreams() {
  backups_.End();
  exports_.End();
  const std::lock_guard lock(mutex_);
  streams_ended_ = true;
  for (auto& [name, project] : projects_) project.service.EndStreams();
}

}  // namespace natgrad::server
