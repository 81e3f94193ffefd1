// All that a client can ask of a server, and who may ask it.
#pragma once

#include <cstdint>

#include "server/access/role.h"

// Each method, and the least role that may call it. Caller::Allows narrows UpdateSession further.
#define NATGRAD_METHODS(METHOD)       \
  METHOD(CreateSession, kWorker)      \
  METHOD(ForkSession, kWorker)        \
  METHOD(GetSession, kReader)         \
  METHOD(ListSessions, kReader)       \
  METHOD(UpdateSession, kWorker)      \
  METHOD(DeleteSession, kAdmin)       \
  METHOD(WatchSession, kReader)       \
  METHOD(Ask, kWorker)                \
  METHOD(Tell, kWorker)               \
  METHOD(TellAndAsk, kWorker)         \
  METHOD(ReportMeasurements, kWorker) \
  METHOD(RenewLeases, kWorker)        \
  METHOD(ReleaseLeases, kWorker)      \
  METHOD(GetTrial, kReader)           \
  METHOD(ListTrials, kReader)         \
  METHOD(ExportTrials, kReader)       \
  METHOD(ImportTrials, kWorker)       \
  METHOD(EnqueueTrials, kWorker)      \
  METHOD(RetractTrials, kWorker)      \
  METHOD(GetDistribution, kReader)    \
  METHOD(GetOverview, kReader)        \
  METHOD(GetCurves, kReader)          \
  METHOD(GetUncertainty, kReader)     \
  METHOD(GetFront, kReader)           \
  METHOD(GetImportance, kReader)      \
  METHOD(GetReport, kReader)          \
  METHOD(Analyze, kReader)            \
  METHOD(GetCaller, kReader)          \
  METHOD(Backup, kAdmin)              \
  METHOD(Metrics, kReader)

namespace natgrad::server {

#define NATGRAD_ENUMERATOR(name, role) k##name,
enum class Method : uint8_t { NATGRAD_METHODS(NATGRAD_ENUMERATOR) };
#undef NATGRAD_ENUMERATOR

struct MethodRule {
  const char* name;
  Role least_role;
};

// In the order of Method.
#define NATGRAD_RULE(name, role) {#name, Role::role},
inline constexpr MethodRule kMethodRules[] = {NATGRAD_METHODS(NATGRAD_RULE)};
#undef NATGRAD_RULE

constexpr const MethodRule& RuleOf(Method method) { return kMethodRules[static_cast<int>(method)]; }

}  // namespace natgrad::server
