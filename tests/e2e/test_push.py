"""Pushing a file or a recording to Pyroscope."""

import base64
import os
import re
import socket
import ssl
import subprocess
from pathlib import Path

import pytest

from harness import DATA, parse_folded, run
from pyroscope import Pyroscope, pprof_total
from recording import FAULTING, shapes, with_perf

KILN = DATA / "svg" / "kiln.perf"
SECRET = "s3cret-value"


def push(server, *options, source=KILN, status=0, environment=None, **keywords):
    environment = {**os.environ, **(environment or {})}
    return run("cflame-render", "--push", server.url, *options, source,
               status=status, env=environment, **keywords)


def test_a_file_arrives_whole_under_the_standard_name_for_cpu_time(server):
    assert push(server, "--label", "service_name=kiln", "--label", "zone=a=b").stdout == ""
    (part,) = server.parts
    assert part.type == "cpu:nanoseconds"
    assert part.labels == {"__name__": "process_cpu", "__delta__": "false", "zone": "a=b",
                           "service_name": "kiln", "host": socket.gethostname()}
    total = sum(parse_folded(run("cflame-collapse", KILN).stdout).values())
    assert part.total == pprof_total([part]) == total
    assert b"thread_name" not in part.pprof


def test_threads_are_labelled_on_request(server):
    push(server, "--label-threads")
    assert b"thread_name" in server.parts[0].pprof


def test_another_event_gets_a_type_that_the_server_allows(server):
    push(server, source="-", input="kiln 1 1.0: 37 page-faults:u:\n\t4f6f grow (/bin/kiln)\n\n")
    assert (server.parts[0].type, server.parts[0].total) == ("page_faults:count", 37)


@pytest.mark.parametrize("stacks, name_length", [(40000, 1), (3000, 2000)])
def test_a_large_profile_is_split_within_the_limits(server, stacks, name_length):
    push(server, source="-",
         input="".join(f"main;{'f' * name_length}{i} {i}\n" for i in range(1, stacks + 1)))
    assert len(server.parts) >= 3
    assert pprof_total(server.parts) == stacks * (stacks + 1) // 2
    # The server's queries would count only one of those that share a millisecond.
    assert len({part.start // 10**6 for part in server.parts}) == len(server.parts)


def test_a_name_is_cut_between_characters_before_the_server_cuts_it(server):
    push(server, source="-", input=f"main;{'é' * 40000} 1\n")
    assert ("é" * 32767).encode() in server.parts[0].pprof
    assert ("é" * 32768).encode() not in server.parts[0].pprof


@with_perf
@pytest.mark.parametrize("options, name, kind", [([], "process_cpu", "cpu"),
                                                 (["--wall"], "wall", "wall")])
def test_a_recording_is_pushed_as_well_as_drawn(server, options, name, kind):
    run("cflame", "--push", server.url, *options, shapes(), "two-parts", 20, 50000)
    (part,) = server.parts
    assert (part.labels["__name__"], part.type) == (name, f"{kind}:nanoseconds")
    assert part.labels["service_name"] == "shapes"
    assert part.total == sum(parse_folded(run("cflame-collapse", "flamegraph.svg").stdout).values())


@with_perf
@pytest.mark.parametrize("options, kind", [([], "cpu:nanoseconds"), (["--wall"], "samples:count"),
                                           (["-e", "page-faults"], "samples:count")])
def test_only_samples_of_a_clock_are_pushed_as_time(server, options, kind):
    run("cflame", "--push", server.url, "--weight", "samples", *options, *FAULTING)
    assert [part.type for part in server.parts] == [kind]


def test_a_refusal_is_reported_with_the_reason_and_not_retried(server):
    server.behave(failure=400)
    assert 'answered 400: {"message": "not now"}' in push(server, "-o", "kept.svg", status=2).stderr
    assert len(server.requests) == 1 and Path("kept.svg").exists()


@pytest.mark.parametrize("environment, header", [
    ({"CFLAME_PUSH_TOKEN": SECRET}, f"Bearer {SECRET}"),
    ({"CFLAME_PUSH_TOKEN_FILE": "secret"}, f"Bearer {SECRET}"),
    ({"CFLAME_PUSH_USER": "a\r\nX", "CFLAME_PUSH_PASSWORD_FILE": "secret"},
     "Basic " + base64.b64encode(f"a\r\nX:{SECRET}".encode()).decode()),
])
def test_credentials_reach_the_server_and_no_message(server, environment, header):
    Path("secret").write_text(f"\ufeff{SECRET}\r\n")
    said = push(server, "-v", environment=environment, status=2).stderr
    assert "answered 401" in said and header.split()[1] not in said

    server.authorization = header
    push(server, "--tenant", "team-a", environment=environment)
    headers = server.requests[-1][1]
    assert headers["X-Scope-OrgID"] == "team-a" and "X" not in headers


@with_perf
def test_the_workload_does_not_inherit_credentials(server):
    server.authorization = f"Bearer {SECRET}"
    environment = {**os.environ, "CFLAME_PUSH_TOKEN": SECRET}
    seen = run("cflame", "--push", server.url, "env", env=environment).stdout
    assert "PATH=" in seen and SECRET not in seen


def test_an_odd_label_value_stays_a_value(server):
    value = 'a\r\nX-Evil: 1\n"},{größe'
    push(server, "--label", f"note={value}")
    assert server.parts[0].labels["note"] == value and "X-Evil" not in server.requests[0][1]


@pytest.mark.parametrize("options, environment, words", [
    (["--tenant", "a\r\nX-Evil: 1"], {}, "the tenant must be visible ASCII"),
    ([], {"CFLAME_PUSH_TOKEN": f"{SECRET}\r\nX-Evil: 1"}, "the token must be visible ASCII"),
    ([], {"CFLAME_PUSH_PASSWORD": SECRET}, "go together"),
    ([], {"CFLAME_PUSH_TOKEN_FILE": "absent"}, "cannot read absent"),
    (["--label", "zone"], {}, "'zone' is not KEY=VALUE"),
    (["--label", "__name__=x"], {}, "neither a digit nor '__'"),
    (["--label", "a\nb=x"], {}, "must be letters"),
    (["--label", "a=\udcff"], {}, "not valid UTF-8"),
    (["--label", "a=1", "--label", "a=2"], {}, "'a' is given twice"),
    (["--label", "a=" + "x" * 2049], {}, "2048 of a value"),
    (["--push", "http://me:" + SECRET + "@127.0.0.1:{port}"], {}, "must not hold credentials"),
    (["--push", "http://127.0.0.1:{port}/a\r\nX-Evil: 1"], {}, "expected the server's address"),
    (["--push", "file:///dev/null"], {}, "expected the server's address"),
    # This is our own server too, but not by a loopback name.
    (["--push", "http://[::ffff:127.0.0.1]:{port}"], {"CFLAME_PUSH_TOKEN": SECRET}, "unencrypted"),
])
def test_bad_settings_are_refused_before_anything_is_sent(server, options, environment, words):
    options = [word.replace("{port}", str(server.port)) for word in options]
    said = push(server, *options, environment=environment, status=2).stderr
    assert words in said and SECRET not in said and not server.requests


def test_certificates_are_verified():
    subprocess.run(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 "
        "-subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key -out certificate".split(),
        check=True, capture_output=True,
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("certificate", "key")
    with Pyroscope(tls) as server:
        assert "certificate" in push(server, status=2).stderr and not server.requests
        push(server, "--push-ca", "certificate")
        assert len(server.parts) == 1


def test_only_pushing_loads_libcurl(server):
    def loaded(*options):
        environment = {**os.environ, "LD_DEBUG": "files"}
        said = run("cflame-render", *options, KILN, env=environment).stderr
        return re.findall(r"file=(\S+)", said)

    assert "libcurl.so.4" in loaded("--push", server.url)
    assert "libcurl.so.4" not in loaded()
