"""HTTP on a bare socket, for what a client library would not send."""

import contextlib
import http.client
import select
import socket

from harness.program import Answer


def get(target="/healthz", *fields, method="GET"):
    return "\r\n".join([f"{method} {target} HTTP/1.1", "Host: localhost", *fields, "", ""]).encode()


class Wire(contextlib.AbstractContextManager):
    """One connection, which sends `data` at once. It uses the server's TLS unless it is `bare`."""

    def __init__(self, server, data=b"", bare=False):
        self.socket = socket.create_connection(server.address, timeout=30)
        if server.tls and not bare:
            self.socket = server.tls.wrap_socket(self.socket, server_hostname=server.address[0])
        self.reader = self.socket.makefile("rb")
        self.send(data)

    def send(self, data):
        self.socket.sendall(data)

    def head(self):
        """The next answer, without its body."""
        status = int(self.reader.readline().split()[1])
        return Answer(status, http.client.parse_headers(self.reader), b"")

    def answer(self):
        answer = self.head()
        answer.body = self.reader.read(int(answer.headers.get("Content-Length", -1)))
        return answer

    def ask(self, data):
        self.send(data)
        return self.answer()

    def is_closed(self):
        """Whether the server has hung up. It reads nothing, and does not wait."""
        poller = select.poll()
        poller.register(self.socket, select.POLLRDHUP)
        return bool(poller.poll(0))

    def __exit__(self, *_):
        self.reader.close()
        self.socket.close()
