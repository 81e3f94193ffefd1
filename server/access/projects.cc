#include "server/access/projects.h"

#include <vector>

namespace natgrad::server {

Project& Projects::Get(const std::string& name) {
  const std::lock_guard lock(mutex_);
  Project& project = projects_.try_emplace(name, store_, clock_, name, limits_).first->second;
  if (streams_ended_) project.service.EndStreams();
  return project;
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
