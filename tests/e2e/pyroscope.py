"""A stand-in for Pyroscope's Push API on the loopback interface, with its default limits."""

import gzip
import json
import re
import shutil
import socket
import subprocess
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from harness import need

PATH = "/push.v1.PusherService/Push"
UUID = r"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}"


class Refusal(Exception):
    """A status, and the reason to give with it."""


def varint(data, at):
    value = shift = 0
    while True:
        value |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return value, at


def fields(data):
    """Maps each field number of a protobuf message to its values."""
    found, at = {}, 0
    while at < len(data):
        key, at = varint(data, at)
        value, at = varint(data, at)
        if key & 7 == 2:
            value, at = data[at:at + value], at + value
        found.setdefault(key >> 3, []).append(value)
    return found


@dataclass
class Part:
    id: str
    labels: dict
    pprof: bytes
    type: str  # "cpu:nanoseconds"
    start: int
    duration: int
    stacks: int
    total: int


def parse(body):
    (series,) = map(fields, fields(body)[1])
    pairs = [(pair[1][0].decode(), pair[2][0].decode()) for pair in map(fields, series[1])]
    if len(dict(pairs)) != len(pairs):
        raise Refusal(400, "duplicate label name")
    (sample,) = map(fields, series[2])
    profile = fields(sample[1][0])
    strings = [text.decode() for text in profile[6]]
    (kind,) = map(fields, profile[1])
    return Part(
        sample[2][0].decode(), dict(pairs), sample[1][0],
        type=f"{strings[kind[1][0]]}:{strings[kind[2][0]]}",
        start=profile[9][0], duration=profile.get(10, [0])[0], stacks=len(profile[2]),
        total=sum(varint(fields(stack)[2][0], 0)[0] for stack in profile[2]),
    )


def validate(part):
    age = time.time() - part.start / 1e9
    for broken, status, reason in [
        (not re.fullmatch(UUID, part.id), 400, "invalid id"),
        ("__name__" not in part.labels or len(part.labels) > 30, 400, "invalid labels"),
        (any(len(value.encode()) > 2048 for value in part.labels.values()), 400, "long label"),
        ("-" in part.type, 400, "sample type contains -"),
        (part.stacks > 16000, 400, "the profile has too many samples"),
        (not -600 < age < 3600, 400, "profile is outside of ingestion window"),
        (len(part.pprof) > 2_000_000, 429, "push rate limit exceeded"),
    ]:
        if broken:
            raise Refusal(status, reason)


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def receive(self, server):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        server.requests.append((time.monotonic(), self.headers))
        if self.path != PATH:
            raise Refusal(404, "page not found")
        if self.headers["Content-Type"] != "application/proto":
            raise Refusal(415, "unsupported content type")
        if self.headers["Authorization"] != server.authorization:
            raise Refusal(401, f"bad credentials: {self.headers['Authorization']}")
        if server.failure:
            raise Refusal(server.failure, "not now")
        part = parse(gzip.decompress(body))
        if part.labels.get("size") == "over the burst":  # of a server with a lower limit
            raise Refusal(429, "push rate limit exceeded")
        validate(part)
        server.received.append(part)

    def do_POST(self):
        server, status, answer = self.server.owner, 200, b""
        try:
            self.receive(server)
        except Refusal as refusal:
            server.refusals += 1
            status, answer = refusal.args[0], json.dumps({"message": refusal.args[1]}).encode()
        time.sleep(server.delay)
        if server.loses_answers:
            self.connection.shutdown(socket.SHUT_RDWR)
            return
        self.send_response(status)
        if status == 429:
            self.send_header("Retry-After", "1")
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)


class Pyroscope:
    def __init__(self, tls=None):
        self.tls, self.port, self.http = tls, 0, None
        self.requests, self.received = [], []  # every attempt; every accepted part, repeats too
        self.authorization, self.refusals = None, 0
        self.behave()
        self.start()
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def behave(self, failure=None, delay=0, loses_answers=False):
        self.failure, self.delay, self.loses_answers = failure, delay, loses_answers

    def start(self):
        self.http = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        self.http.owner, self.http.handle_error = self, lambda *_: None
        if self.tls:
            self.http.socket = self.tls.wrap_socket(self.http.socket, server_side=True)
        self.port = self.http.server_address[1]
        threading.Thread(target=self.http.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        if self.http:
            self.http.shutdown()
            self.http.server_close()
        self.http = None

    @property
    def parts(self):
        """Each id once, in order of arrival."""
        return list({part.id: part for part in self.received}.values())


@pytest.fixture
def server():
    with Pyroscope() as started:
        yield started


def pprof_total(parts):
    """What Go's own pprof makes of the parts' weight."""
    need(shutil.which("go"), "go")
    for part in parts:
        Path(part.id).write_bytes(part.pprof)
    unit = "-unit=ns" if parts[0].type.endswith("nanoseconds") else "-unit=count"
    result = subprocess.run(["go", "tool", "pprof", "-top", unit, *(part.id for part in parts)],
                            capture_output=True, text=True)
    assert result.returncode == 0 and "failed" not in result.stderr, result.stderr
    return int(re.search(r"of (\d+)\w* total", result.stdout)[1])
