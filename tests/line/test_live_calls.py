"""Whole calls to the real server, with the real recogniser and voice, in real time.

Each step waits for the call log, so a slow machine makes these slow and not wrong.
"""

import asyncio
import base64
import hashlib
import io
import json
import os
import re
import runpy
import shutil
import socket
import socketserver
import subprocess
import sys
import threading
import time
import urllib.parse
import urllib.request
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
import pytest
import soundfile
import soxr
from lxml import etree
from playwright.sync_api import expect, sync_playwright
from twilio.request_validator import RequestValidator
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from askwise.runtime.line.settings import SipSettings
from askwise.runtime.line.sip import SipService
from askwise.runtime.line.stream import from_ulaw, to_ulaw
from askwise.runtime.line.switchboard import Switchboard
from askwise.runtime.server import read_calls
from askwise.runtime.speech import Listener
from askwise.runtime.speech.synthesis import Synthesizer
from askwise.trainer.speech import synthesize

SOFTPHONE = runpy.run_path(Path(__file__).parents[2] / "benchmarks" / "_softphone.py")
Softphone, header = SOFTPHONE["Softphone"], SOFTPHONE["header"]
ASKWISE = [sys.executable, "-c", "from askwise.cli import main; main()"]
TOKEN, SIP_PORT, PATIENCE = "the account's token", 5060, 60
LISTED, STRANGER = "192.0.2.1", "192.0.2.2"  # on the loopback of these tests' own network
WISH = "I would like a green silk scarf"
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
stop = pytest.fail if os.environ.get("CI") else pytest.skip


def program(name):
    return shutil.which(name) or stop(f"{name} is not on PATH")


def speech(text):
    samples, rate = soundfile.read(io.BytesIO(synthesize(text, "rms")), dtype="int16")
    return soxr.resample(samples, rate, 8000)


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


class Server:
    def __init__(self, url, folder, process):
        self.url, self.folder, self.process = url, folder, process
        self.earlier = set()

    def calls(self):
        """Those of this test."""
        return [c for c in read_calls(self.folder / "calls.db") if c.call not in self.earlier]

    def turn(self, number):
        [call] = until(lambda: [call for call in self.calls() if len(call.turns) > number])
        return call.turns[number]


@pytest.fixture(scope="module")
def running(make_model, agent, tmp_path_factory):
    agent.warm(), Listener(agent.language), Synthesizer().close()  # downloads, while it can
    rows = [
        f"{name} {colour} {fabric},{colour},{fabric},{price}"
        for colour in ("red", "green", "blue")
        for fabric in ("wool", "silk", "cotton")
        for name, price in (("Plain", "$20"), ("Striped", "$35"), ("Long", "$42.50"))
    ]
    table = "\n".join(["name,colour,fabric,price", *rows])
    model = make_model(table, slots=("colour", "fabric"), noun="scarf", operator="tel:+15550199")
    folder = tmp_path_factory.mktemp("line")
    model.save(folder / "shop.askwise")
    with ExitStack() as stack:
        if sys.platform != "linux":
            stop("SIP is tried in a network namespace, which needs Linux")
        try:
            program("ip"), stack.enter_context(SOFTPHONE["own_network"]())
        except PermissionError as error:
            stop(str(error))
        for address in (LISTED, STRANGER):
            subprocess.run(["ip", "address", "add", address, "dev", "lo"], check=True)
        options = f"--port 0 --sip 127.0.0.1:{SIP_PORT} --sip-allow {LISTED} --max-calls 2"
        command = [*ASKWISE, "serve", "shop.askwise", *options.split()]
        environment = os.environ | {"TWILIO_AUTH_TOKEN": TOKEN}
        process = psutil.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE)
        stack.enter_context(process)
        stack.callback(process.terminate)
        url = re.search(r"http://[\d.:]+", process.stdout.readline().decode())[0]
        yield Server(url, folder, process)


@pytest.fixture
def server(running):
    running.earlier |= {call.call for call in running.calls()}
    yield running
    until(lambda: all(call.hung_up or call.turns[-1].done for call in running.calls()))


@contextmanager
def baresip(folder):
    """Debian's softphone. It gives a function that runs one of its commands."""
    soundfile.write(folder / "quiet.wav", np.zeros(8000 * 300, np.int16), 8000)
    (folder / "accounts").write_text("<sip:+15550100@127.0.0.1:5070>;regint=0\n")
    modules = "g711", "aufile", "aubridge", "sndfile", "account", "menu", "ctrl_tcp"
    (folder / "config").write_text(
        "module_path /usr/lib/baresip/modules\nsip_listen 127.0.0.1:5070\nnet_interface 127.0.0.1\n"
        f"audio_source aufile,{folder}/quiet.wav\naudio_player aubridge,none\nsnd_path {folder}\n"
        "ctrl_tcp_listen 127.0.0.1:4444\n" + "".join(f"module {name}.so\n" for name in modules)
    )
    command = [program("baresip"), "-f", folder]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as phone, socket.socket() as control:

        def run(command, parameters=""):
            message = json.dumps({"command": command, "params": parameters})
            control.sendall(f"{len(message)}:{message},".encode())

        try:
            until(lambda: control.connect_ex(("127.0.0.1", 4444)) == 0)
            yield run
        finally:
            phone.terminate()


def test_baresip_speaks_barges_in_presses_keys_picks_and_hangs_up(server, tmp_path):
    def say(text):
        path = tmp_path / f"{len(text)}.wav"
        soundfile.write(path, np.pad(speech(text), (0, 8000 * 300)), 8000)
        run("ausrc", f"aufile,{path}")

    with baresip(tmp_path) as run:
        run("dial", f"sip:shop@127.0.0.1:{SIP_PORT}")
        server.turn(0)
        time.sleep(1)
        say(WISH)
        offer = server.turn(1)
        assert {row["colour"] + row["fabric"] for row in offer.act.rows} == {"greensilk"}
        run("sndcode", "2")
        assert server.turn(2).act.type == "confirm"  # since the row had not been read out yet
        run("sndcode", "1")
        assert server.turn(3).chosen == offer.act.rows[1]
        run("hangup")
        until(lambda: server.calls()[0].hung_up)
    [recording] = tmp_path.glob("*-dec.wav")
    assert np.abs(soundfile.read(recording)[0]).max() > 0.2


def test_sip_calls_are_taken_from_listed_addresses_only_and_while_a_line_is_free(server):
    async def calls():
        async with Softphone(SIP_PORT, host=STRANGER) as stranger:
            assert await stranger.dial() in (486, 603)
        async with Softphone(SIP_PORT, host=LISTED) as first, Softphone(SIP_PORT) as second:
            assert [await first.dial(), await second.dial()] == [200, 200]
            async with Softphone(SIP_PORT) as third:
                assert await third.dial() == 486
            await asyncio.to_thread(until, lambda: first.sounds and second.sounds)

    asyncio.run(calls())
    assert len(server.calls()) == 2


def test_a_call_on_loopback_takes_no_packet_from_the_network(server):
    async def call():
        async with Softphone(SIP_PORT) as phone:
            await phone.dial()
            await asyncio.to_thread(until, lambda: phone.sounds)
            return phone.media[1], subprocess.check_output([program("ss"), "-uanp"], text=True)

    port, sockets = asyncio.run(call())
    assert f"%lo:{port} " in sockets
    assert f"%lo:{port + 1} " in sockets
    worker = re.search(rf"%lo:{port} .*(pid=\d+,)", sockets)[1]
    addresses = [line.split()[3] for line in sockets.splitlines() if worker in line]
    assert all("%lo:" in each or each.startswith("127.") for each in addresses)


def test_a_sip_call_outlives_bad_packets_and_is_transferred_to_the_operator(server):
    request, yes = speech("I want to talk to a person"), speech("yes please")

    async def call():
        async with Softphone(SIP_PORT) as phone:
            await phone.dial()
            await asyncio.to_thread(until, lambda: phone.sounds)
            for junk in (b"\x80", b"\xff" * 900, b"INVITE sip:shop SIP/2.0\r\nVia:\r\n\r\n"):
                phone.sip.sendto(junk, ("127.0.0.1", SIP_PORT))
                phone.rtp.sendto(junk, phone.media)
            phone.say(request)
            reply = await asyncio.to_thread(server.turn, 1)
            assert reply.act.type in ("transfer", "confirm"), reply.hypotheses
            if reply.act.type == "confirm":  # a busy machine loses packets, and so some words
                await asyncio.to_thread(until, lambda: time.monotonic() > phone.sounds[-1] + 1)
                phone.say(yes)
            refers = lambda: [each for each in phone.requests if each.startswith("REFER")]  # noqa: E731
            refer = (await asyncio.to_thread(until, refers))[0]
            before_apology = len(phone.sounds)
            phone.answer(refer, "603 Declined")
            await asyncio.to_thread(until, lambda: phone.ended)
            assert len(phone.sounds) > before_apology + 25
            return header(refer, "Refer-To")

    assert "sip:+15550199@127.0.0.1" in asyncio.run(call())


@contextmanager
def registrar(password):
    """Challenges each REGISTER that does not prove this password."""

    def md5(*parts):
        return hashlib.md5(":".join(parts).encode()).hexdigest()

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            request = self.request[0].decode()
            proof = md5(md5("600", "pbx", password), "once", md5("REGISTER", request.split()[1]))
            names = "Via", "From", "To", "Call-ID", "CSeq", "Contact"
            lines = [
                "SIP/2.0 200 OK" if proof in request else "SIP/2.0 401 Unauthorized",
                *(f"{name}: {header(request, name)}" for name in names),
                'WWW-Authenticate: Digest realm="pbx", nonce="once"',
                "Content-Length: 0\r\n\r\n",
            ]
            self.request[1].sendto("\r\n".join(lines).encode(), self.client_address)

    with socketserver.UDPServer(("127.0.0.1", 0), Handler) as pbx:
        threading.Thread(target=pbx.serve_forever, args=[0.01], daemon=True).start()
        yield f"600@127.0.0.1:{pbx.server_address[1]}"
        pbx.shutdown()


def test_sip_starts_only_once_it_has_its_port_and_its_registration(running, monkeypatch):
    def start(port, account=None):
        settings = SipSettings(f"127.0.0.1:{port}", account)
        service = SipService(settings, Switchboard(None, None))
        with service.running():
            return service.trouble

    with pytest.raises(OSError, match=f"cannot listen for SIP on 127.0.0.1 port {SIP_PORT}"):
        start(SIP_PORT)
    monkeypatch.setenv("ASKWISE_SIP_PASSWORD", "sesame")
    with registrar("sesame") as account:
        assert start(5080, account) is None
    with registrar("another") as account, pytest.raises(ValueError, match="registration failed"):
        start(5080, account)


def twilio_page(url, call="CA1"):
    fields = {"CallSid": call, "From": "+15550100", "CallStatus": "in-progress"}
    headers = {"X-Twilio-Signature": RequestValidator(TOKEN).compute_signature(url, fields)}
    request = urllib.request.Request(url, urllib.parse.urlencode(fields).encode(), headers)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return etree.fromstring(response.read())


@contextmanager
def twilio_stream(page, **parameters):
    parameters = {
        each.get("name"): each.get("value") for each in page.iter("Parameter")
    } | parameters
    with connect(page.find("Connect/Stream").get("url"), proxy=None, max_queue=None) as stream:
        stream.send(json.dumps({"event": "connected", "protocol": "Call", "version": "1.0.0"}))
        start = {"streamSid": "MZ1", "callSid": "CA1", "customParameters": parameters}
        stream.send(json.dumps({"event": "start", "streamSid": "MZ1", "start": start}))
        yield stream


def receive(stream, event):
    while (message := json.loads(stream.recv(PATIENCE)))["event"] != event:
        pass
    assert message["streamSid"] == "MZ1"
    return message


def test_a_twilio_stream_is_heard_outlives_bad_frames_and_ends_in_a_transfer(server):
    page = twilio_page(f"{server.url}/twilio")
    with twilio_stream(page) as stream:
        assert len(from_ulaw(base64.b64decode(receive(stream, "media")["media"]["payload"])))
        for junk in ("{", b"\xff", "[]", '{"event": "media", "media": {"payload": "%%%"}}'):
            stream.send(junk)
        payload = base64.b64encode(to_ulaw(speech(WISH))).decode()
        stream.send(json.dumps({"event": "media", "media": {"payload": payload}}))
        receive(stream, "clear")
        assert server.turn(1).slots["colour"].value == "green"
        stream.send(json.dumps({"event": "dtmf", "dtmf": {"digit": "0"}}))
        stream.send(json.dumps(receive(stream, "mark")))
        with pytest.raises(ConnectionClosed):
            receive(stream, "media")
    assert twilio_page(page.findtext("Redirect")).findtext("Dial/Number") == "+15550199"


def test_a_twilio_stream_needs_its_permit_and_a_broken_one_goes_on_as_pages(server):
    page = twilio_page(f"{server.url}/twilio", "CA2")
    with twilio_stream(page, permit="another") as stream, pytest.raises(ConnectionClosed):
        stream.recv(PATIENCE)
    assert server.calls() == []
    assert twilio_page(page.findtext("Redirect"), "CA2").find("Gather") is not None
    server.earlier |= {call.call for call in server.calls()}


def test_a_stream_that_vanishes_is_a_hang_up_and_a_dead_voice_is_replaced(server):
    for child in server.process.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if "piper_process" in " ".join(child.cmdline()):
                child.kill()
    with twilio_stream(twilio_page(f"{server.url}/twilio")) as stream:
        receive(stream, "media")
        stream.send(json.dumps({"event": "dtmf", "dtmf": {"digit": "*"}}))
        receive(stream, "clear")
        receive(stream, "media")
        stream.socket.shutdown(socket.SHUT_RDWR)
    assert until(lambda: server.calls()[0].hung_up)


def test_the_web_phone_holds_a_call_hands_free(server, tmp_path):
    soundfile.write(tmp_path / "caller.wav", np.pad(speech(WISH), (8000, 8000 * 4)), 8000)
    microphone = [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={tmp_path}/caller.wav",
    ]
    with sync_playwright() as playwright:
        options = {"executable_path": program("chromium"), "args": OFFLINE + microphone}
        page = playwright.chromium.launch(**options).new_page()
        page.add_init_script(
            "peak = 0; AudioBufferSourceNode.prototype.start = function () {"
            " peak = Math.max(peak, ...this.buffer.getChannelData(0)) }"
        )
        page.goto(server.url)
        expect(page.locator(".system")).to_have_count(1, timeout=1000 * PATIENCE)
        page.get_by_role("button", name="Call hands-free").click()
        expect(page.locator("#slots")).to_contain_text("silk", timeout=1000 * PATIENCE)
        assert page.evaluate("peak") > 0.1
        page.get_by_role("button", name="Hang up").click()
        until(lambda: [call.hung_up for call in server.calls()] == [True, True])
