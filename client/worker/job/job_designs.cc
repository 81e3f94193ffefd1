// Reads a job file's `enqueue`, which gives the user's own designs.
#include "absl/strings/str_cat.h"
#include "client/worker/job/job_sections.h"

namespace natgrad::worker {

void ReadDesigns(const Entry& entry, const std::filesystem::path& job_folder, Job& job) {
  if (!entry) return;
  entry.As("designs");
  if (entry.type() == Entry::Type::kText) {
    if (entry.Text().empty()) entry.Fail("needs the name of a file");
    job.designs_file = job_folder / entry.Text();
    return;
  }
  if (entry.type() != Entry::Type::kList) {
    entry.Fail("must be the name of a file in quotes, or tables that each begin with [[enqueue]]");
    return;
  }
  std::vector<std::string> names;
  names.reserve(job.session.spec().parameters_size());
  for (const v1::Parameter& parameter : job.session.spec().parameters()) {
    names.push_back(parameter.name());
  }
  for (const Entry& table : entry.Items()) {
    const std::string field = absl::StrCat("designs[", job.designs.size(), "]");
    table.As(field).Allow(names);
    v1::Design& design = job.designs.emplace_back();
    for (const v1::Parameter& parameter : job.session.spec().parameters()) {
      const std::string& name = parameter.name();
      const Entry value = table[name].As(absl::StrCat(field, ".params[\"", name, "\"]"));
      if (!value && parameter.when().empty()) return value.Fail("is required");
      if (value) (*design.mutable_params())[name] = ReadValue(value);
    }
  }
}

}  // namespace natgrad::worker
