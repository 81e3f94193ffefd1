// Serves echo.proto on the address in its argument, with natgrad's gRPC settings, until killed.
#include <grpcpp/grpcpp.h>

#include <iostream>
#include <string>

#include "echo.grpc.pb.h"
#include "server/rpc/transport_settings.h"

namespace {

using natgrad::bench::Payload;

class EchoHandler final : public natgrad::bench::EchoService::Service {
  grpc::Status Echo(grpc::ServerContext* /*context*/, const Payload* request,
                    Payload* response) override {
    *response = *request;
    return grpc::Status::OK;
  }
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const std::string address = argv[1];
  EchoHandler handler;
  int port = 0;
  grpc::ServerBuilder builder;
  natgrad::server::ApplyTransportSettings(builder);
  builder.AddListeningPort(address, grpc::InsecureServerCredentials(), &port);
  builder.RegisterService(&handler);
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (!server) return 1;
  std::cout << "echo is serving on " << address.substr(0, address.rfind(':') + 1) << port << '\n'
            << std::flush;
  server->Wait();
}
