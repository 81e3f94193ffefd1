#include "server/rpc/reflection.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/impl/server_builder_option.h>
#include <grpcpp/support/server_interceptor.h>

#include <optional>

#include "server/request/request_limits.h"

namespace natgrad::server {
namespace {

namespace hooks = grpc::experimental;

// Applies the limits of a small request to a reflection stream. gRPC's handler reads the messages
// itself, so the whole stream is treated as one message that is still arriving.
class ReflectionLimits final : public hooks::Interceptor {
 public:
  ReflectionLimits(Arrivals& arrivals, hooks::ServerRpcInfo& call)
      : arrivals_(arrivals), call_(call) {}

  void Intercept(hooks::InterceptorBatchMethods* step) override {
    using Point = hooks::InterceptionHookPoints;
    if (step->QueryInterceptionHookPoint(Point::POST_RECV_INITIAL_METADATA)) {
      wait_.emplace(arrivals_, *call_.server_context(), kMaxSmallRequestBytes);
    } else if (step->QueryInterceptionHookPoint(Point::PRE_SEND_STATUS)) {
      wait_.reset();
    }
    step->Proceed();
  }

 private:
  Arrivals& arrivals_;
  hooks::ServerRpcInfo& call_;
  std::optional<Arrivals::Wait> wait_;
};

class ReflectionLimitsFactory final : public hooks::ServerInterceptorFactoryInterface {
 public:
  explicit ReflectionLimitsFactory(Arrivals& arrivals) : arrivals_(arrivals) {}

  hooks::Interceptor* CreateServerInterceptor(hooks::ServerRpcInfo* call) override {
    const bool is_reflection = call->method() != nullptr &&
                               std::string_view(call->method()).starts_with("/grpc.reflection.");
    return is_reflection ? new ReflectionLimits(arrivals_, *call) : nullptr;
  }

 private:
  Arrivals& arrivals_;
};

class WithoutPlugins final : public grpc::ServerBuilderOption {
 public:
  void UpdateArguments(grpc::ChannelArguments* /*arguments*/) override {}
  void UpdatePlugins(std::vector<std::unique_ptr<grpc::ServerBuilderPlugin>>* plugins) override {
    plugins->clear();
  }
};

}  // namespace

void AddReflection(Arrivals& arrivals, grpc::ServerBuilder& builder) {
  // Linking the library is what adds the service, and a linker drops a library that is not called.
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  std::vector<std::unique_ptr<hooks::ServerInterceptorFactoryInterface>> factories;
  factories.push_back(std::make_unique<ReflectionLimitsFactory>(arrivals));
  builder.experimental().SetInterceptorCreators(std::move(factories));
}

void LeaveOutReflection(grpc::ServerBuilder& builder) {
  builder.SetOption(std::make_unique<WithoutPlugins>());
}

}  // namespace natgrad::server
