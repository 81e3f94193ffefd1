#include "server/http/metrics.h"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmath>
#include <fstream>
#include <map>

#include "absl/time/time.h"

namespace natgrad::server {
namespace {

using Labels = std::vector<prometheus::ClientMetric::Label>;
using prometheus::MetricType;

// Collects the metrics for one request, grouped by name as Prometheus's format requires.
class Scrape {
 public:
  void AddProject(Project& project) {
    const Labels labels = {{"project", project.name}};
    const Service& service = project.service;
    const Usage& usage = service.usage();
    if (const absl::StatusOr<int64_t> stored = service.CountSessions(); stored.ok()) {
      Gauge("natgrad_sessions", "Stored sessions.", labels, *stored);
    }
    Gauge("natgrad_sessions_in_memory", "Sessions in this server's memory.", labels,
          service.sessions_in_memory());
    Gauge("natgrad_running_trials", "Running trials of those sessions.", labels,
          usage.running_trials);
    Gauge("natgrad_optimizer_bytes", "Saved size of their optimizers.", labels,
          usage.optimizer_bytes);
    for (const auto& [state, count] : {std::pair("completed", &usage.completed_trials),
                                       std::pair("failed", &usage.failed_trials),
                                       std::pair("abandoned", &usage.abandoned_trials)}) {
      Counter("natgrad_trials_total", "Trials that ended.", With(labels, "state", state), *count);
    }
    Counter("natgrad_trials_stopped_early_total", "Completed trials that were stopped early.",
            labels, usage.trials_stopped_early);
    Counter("natgrad_measurements_total", "Measurements that running trials reported.", labels,
            usage.measurements);
    Counter("natgrad_expired_leases_total", "Leases that ran out.", labels, usage.expired_leases);
    Counter("natgrad_asks_at_limit_total", "Asks that a limit cut short.", labels,
            usage.asks_at_limit);
    Counter("natgrad_session_loads_total", "Sessions read from the store.", labels,
            usage.session_loads);
    for (size_t method = 0; method < project.calls.size(); ++method) {
      const Labels of_method = With(labels, "method", kMethodRules[method].name);
      AddCodes("natgrad_calls_total", "Calls that were admitted.", of_method,
               project.calls[method]);
      AddDurations(of_method, project.calls[method]);
    }
  }

  void AddServer(Projects& projects) {
    Gauge("natgrad_ready", "1 while the server takes calls.", {},
          projects.readiness().ok() ? 1 : 0);
    for (size_t method = 0; method < projects.refused_calls().size(); ++method) {
      AddCodes("natgrad_refused_calls_total", "Calls refused for their token, role or rate.",
               {{"method", kMethodRules[method].name}}, projects.refused_calls()[method]);
    }
    rusage used = {};
    getrusage(RUSAGE_SELF, &used);
    const absl::Duration cpu =
        absl::DurationFromTimeval(used.ru_utime) + absl::DurationFromTimeval(used.ru_stime);
    Counter("process_cpu_seconds_total", "User and system CPU time.", {},
            absl::ToDoubleSeconds(cpu));
    int64_t all_pages = 0;
    int64_t resident_pages = 0;
    if (std::ifstream("/proc/self/statm") >> all_pages >> resident_pages) {
      Gauge("process_resident_memory_bytes", "Resident memory.", {},
            resident_pages * getpagesize());
    }
  }

  std::string Text() && {
    std::vector<prometheus::MetricFamily> families;
    families.reserve(families_.size());
    for (auto& [name, family] : families_) families.push_back(std::move(family));
    return prometheus::TextSerializer().Serialize(families);
  }

 private:
  static Labels With(Labels labels, const std::string& name, const std::string& value) {
    labels.push_back({name, value});
    return labels;
  }

  prometheus::ClientMetric& Add(const char* name, const char* help, MetricType type,
                                Labels labels) {
    prometheus::MetricFamily& family =
        families_.try_emplace(name, prometheus::MetricFamily{name, help, type}).first->second;
    return family.metric.emplace_back(prometheus::ClientMetric{.label = std::move(labels)});
  }

  void Gauge(const char* name, const char* help, Labels labels, double value) {
    Add(name, help, MetricType::Gauge, std::move(labels)).gauge.value = value;
  }

  void Counter(const char* name, const char* help, Labels labels, double value) {
    Add(name, help, MetricType::Counter, std::move(labels)).counter.value = value;
  }

  void AddCodes(const char* name, const char* help, const Labels& labels,
                const MethodTally& tally) {
    for (size_t code = 0; code < tally.by_code.size(); ++code) {
      if (tally.by_code[code] == 0) continue;
      const std::string text = absl::StatusCodeToString(static_cast<absl::StatusCode>(code));
      Counter(name, help, With(labels, "code", text), tally.by_code[code]);
    }
  }

  void AddDurations(Labels labels, const MethodTally& tally) {
    if (tally.nanoseconds == 0) return;
    prometheus::ClientMetric::Histogram& histogram =
        Add("natgrad_call_seconds", "Time to answer a call.", MetricType::Histogram,
            std::move(labels))
            .histogram;
    for (size_t i = 0; i < tally.by_duration.size(); ++i) {
      histogram.sample_count += tally.by_duration[i];
      const bool last = i == MethodTally::kUpperSeconds.size();
      histogram.bucket.push_back(
          {histogram.sample_count, last ? HUGE_VAL : MethodTally::kUpperSeconds[i]});
    }
    histogram.sample_sum = 1e-9 * tally.nanoseconds;
  }

  std::map<std::string, prometheus::MetricFamily> families_;
};

}  // namespace

std::string MetricsText(Projects& projects, const Caller& caller) {
  Scrape scrape;
  if (caller.is_operator) {
    scrape.AddServer(projects);
    projects.ForEach([&scrape](Project& project) { scrape.AddProject(project); });
  } else {
    scrape.AddProject(*caller.project);
  }
  return std::move(scrape).Text();
}

}  // namespace natgrad::server
