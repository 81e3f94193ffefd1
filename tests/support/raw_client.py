"""The API as a program in another language sees it: no checks, retries or lease renewal."""

import grpc
from natgrad.v1 import service_pb2

SERVICE = service_pb2.DESCRIPTOR.services_by_name["NatgradService"]


def message_class(descriptor):
    return descriptor._concrete_class


class RawClient:
    """`raw.Ask(session_id="s")` makes one call. Nested messages are given as dicts."""

    def __init__(self, address):
        self.address = address

    def channel(self):
        options = [("grpc.max_receive_message_length", -1), ("grpc.use_local_subchannel_pool", 1)]
        return grpc.insecure_channel(self.address, options)

    def __getattr__(self, name):
        method = SERVICE.methods_by_name[name]

        def call(**fields):
            request = message_class(method.input_type)(**fields)
            with self.channel() as channel:
                stub = channel.unary_unary(f"/{SERVICE.full_name}/{name}")
                answer = stub(request.SerializeToString(), timeout=30)
            return message_class(method.output_type).FromString(answer)

        return call
