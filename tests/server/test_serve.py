import http.client
import json
import os
import re
import runpy
import shutil
import socket
import subprocess
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

from askwise.runtime.server import read_calls, summarize_calls

DEPLOYMENT = Path(__file__).parents[2] / "docs" / "deployment.md"


@pytest.fixture(scope="module")
def server(start_server, shop_path, tmp_path_factory):
    """One server for the tests that leave it running. It has to stop without complaint."""
    folder = tmp_path_factory.mktemp("server")
    server = start_server("serve", shop_path, "--port", 0, cwd=folder).ready()
    server.log = folder / "calls.db"
    yield server
    server.terminate()
    assert server.communicate(timeout=60)[1] == ""


def failure(server):
    _, errors = server.communicate(timeout=60)
    assert server.returncode != 0
    (line,) = errors.splitlines()
    return line


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as sock:
        return sock.getsockname()[1]


def wait_for(port):
    for _ in range(200):
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.05)


def test_calls_outlast_a_restock_a_broken_file_and_the_death_of_a_worker(
    launch, shop_path, restocked, wait_until
):
    model = Path(shutil.copy(shop_path, "shop.askwise"))
    server = launch("serve", model, "--port", 0, "--workers", 2).ready()
    turns = [server.post(server.post("/api/calls")["next"], "red") for _ in range(20)]
    assert "askwise_calls_total 20.0" in server.get("/metrics")

    def every_worker(condition):
        return all(condition(json.loads(server.get("/health"))) for _ in range(30))

    restocked.save(model)
    wait_until(lambda: every_worker(lambda health: health["rows"] == 33))
    wait_until(lambda: server.spare_model() == model.read_bytes())
    model.write_bytes(b"not a model")
    wait_until(lambda: every_worker(lambda health: "model" in health["problems"]))

    for worker in server.workers():
        worker.kill()
    wait_until(server.answers)
    assert every_worker(lambda health: (health["rows"], health["status"]) == (33, "degraded"))
    assert {server.post(turn["next"], "linen")["matches"] for turn in turns} == {1}
    assert "askwise_turn_seconds_count 40.0" in server.get("/metrics")

    server.kill()
    server.communicate(timeout=60)  # returns once no worker holds its pipes
    assert summarize_calls("calls.db").turns == 40


def test_turns_that_come_together_are_all_answered_and_logged(server):
    body = '{"hypotheses": [{"text": "red"}]}'
    requests = [
        f"POST {server.post('/api/calls')['next']} HTTP/1.1\r\nHost: a\r\n"
        f"Content-Length: {len(body)}\r\n\r\n{body}"
        for _ in range(120)
    ]
    lines = [socket.create_connection(("127.0.0.1", server.port), timeout=20) for _ in requests]
    for at, (line, request) in enumerate(zip(lines, requests, strict=True)):
        line.sendall(request.encode())
        if at % 2 == 0:  # a client that leaves must not strand those behind it
            line.close()
    for line in lines[1::2]:
        with line:
            assert line.recv(12) == b"HTTP/1.1 200"
    assert summarize_calls(server.log).turns >= 60


def test_a_turn_in_progress_holds_up_no_other_and_outlasts_a_stop(launch, shop_path, monkeypatch):
    monkeypatch.setenv("ASKWISE_MODEL", str(shop_path))
    monkeypatch.setenv("ASKWISE_LOG", "shop.db")
    monkeypatch.setenv("ASKWISE_PORT", str(port := free_port()))
    server = launch("serve").ready()
    body = b'{"hypotheses": [{"text": "red"}]}'
    with socket.create_connection(("127.0.0.1", port), timeout=20) as slow:
        head = f"POST {server.post('/api/calls')['next']} HTTP/1.1\r\nHost: a\r\n"
        slow.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body[:5])
        assert server.post("/api/calls")["say"]
        server.terminate()
        time.sleep(0.3)
        slow.sendall(body[5:])
        assert slow.recv(9999).startswith(b"HTTP/1.1 200")
    assert server.communicate(timeout=20)[1] == ""
    assert server.returncode == 0
    assert [file.name for file in Path().glob("*.db*")] == ["shop.db"]
    assert summarize_calls("shop.db").turns == 1


def test_odd_and_oversized_requests_get_their_answers(server):
    turn = server.post("/api/calls")

    def ask(body, path=turn["next"], **headers):
        with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=20)) as client:
            client.request("POST", path, body, {k.replace("_", "-"): v for k, v in headers.items()})
            response = client.getresponse()
            return response.status, json.load(response)

    assert ask(iter([b'{"hypotheses"', b': [{"text": "red"}]}']))[1]["slots"]
    assert ask(b'{"hypotheses": []}', User_Agent=b"caf\xe9")[0] == 200
    assert ask(b"", "/api/calls/%ff%E2%82%AC?token=%ff")[0] == 400
    assert ask(bytes(20_000_000))[0] == 413
    assert ask(bytes(100_000) for _ in range(200))[0] == 413
    assert ask(b"{", Content_Length=str(10**12))[0] == 413
    assert ask(bytes(1_000_000), Content_Type="audio/wav")[0] == 415
    assert ask(bytes(20_000_000), Content_Type="audio/wav")[0] == 413


def test_two_servers_cannot_share_a_port_even_when_started_together(launch, shop_path):
    port = free_port()
    servers = [launch("serve", shop_path, "--port", port) for _ in range(2)]
    (loser,) = [server for server in servers if not server.stdout.readline()]
    assert f"port {port}: Address already in use" in failure(loser)


def test_a_bad_model_gets_one_line_whatever_the_workers(launch):
    Path("bad.askwise").write_text("not a model")
    assert "bad.askwise" in failure(launch("serve", "bad.askwise", "--port", 0, "--workers", 2))
    assert [file.name for file in Path().iterdir()] == ["bad.askwise"]


def test_the_wsgi_entry_point_reads_the_environment(shop_path, monkeypatch):
    monkeypatch.setenv("ASKWISE_MODEL", str(shop_path))
    monkeypatch.setenv("ASKWISE_TOKEN", "sesame")
    monkeypatch.setenv("ASKWISE_NO_LOG", "yes")
    client = runpy.run_module("askwise.runtime.server.wsgi")["app"].test_client()
    assert client.get("/health").json["log"] == "off"
    assert client.post("/api/calls").status_code == 401


@pytest.fixture
def nginx(tmp_path):
    """Runs the configuration in the docs, on other ports."""
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not installed")
    ports = {name: free_port() for name in ("8001", "8002", "8080")}
    site = re.search(r"```nginx\n(.*?)```", DEPLOYMENT.read_text(), re.DOTALL)[1]
    site = re.sub("|".join(ports), lambda match: str(ports[match[0]]), site)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    folders = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    main = "daemon off; master_process off; pid nginx.pid; error_log error.log; events {}"
    Path("nginx.conf").write_text(f"{main} http {{ access_log off; {folders} {site} }}")
    with subprocess.Popen(
        [program, "-p", tmp_path, "-c", "nginx.conf", "-e", "error.log"]
    ) as proxy:
        wait_for(ports["8080"])
        yield ports.values()
        proxy.terminate()


def test_calls_through_nginx_outlast_the_death_of_each_replica(launch, shop_path, nginx):
    *ports, front = nginx

    def start(port):
        return launch("serve", shop_path, "--port", port, "--log", f"{port}.db")

    def post(path, text=None):
        return replicas[0].post(path, text, f"http://127.0.0.1:{front}")

    replicas = [replica.ready() for replica in list(map(start, ports))]
    turns = [post(post("/shop/api/calls")["next"], "red") for _ in range(20)]
    replicas[0].kill()
    turns = [post(turn["next"], "wool") for turn in turns]
    replicas[0].communicate(timeout=20)
    start(ports[0]).ready()
    for process in (*replicas[1].children(), replicas[1]):
        with suppress(psutil.NoSuchProcess):
            process.kill()
    turns = [post(turn["next"], "size 10") for turn in turns]

    assert {turn["act"]["rows"][0]["name"] for turn in turns} == {"rw-100"}
    calls = list(read_calls(*(f"{port}.db" for port in ports)))
    assert {call.call for call in calls} == {turn["call"] for turn in turns}
    assert {(len(call.turns), len(call.replaced)) for call in calls} == {(4, 0)}
