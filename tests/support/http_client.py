"""The HTTP gateway as a program without gRPC sees it."""

import http.client
import json
from dataclasses import dataclass


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def error(self):
        return self.json["error"]


class HttpClient:
    """`gateway("POST", path, body)` makes one call, which must succeed, and gives its JSON."""

    def __init__(self, address):
        self.address = address

    def connect(self):
        return http.client.HTTPConnection(self.address, timeout=30)

    def send(self, method, path, body=None, headers=None):
        connection = self.connect()
        try:
            data = json.dumps(body).encode() if isinstance(body, dict) else body
            connection.request(method, path, data, headers or {})
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    def __call__(self, method, path, body=None):
        answer = self.send(method, path, body)
        assert answer.status == 200, answer.body
        return answer.json
