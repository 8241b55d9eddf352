"""The least of a SIP phone, which times each packet that it hears and can lose those it sends."""

import asyncio
import ctypes
import os
import random
import re
import secrets
import struct
import subprocess
import time
from contextlib import contextmanager

import numpy as np

from askwise.runtime.line.stream import from_ulaw, to_ulaw

FRAME, RATE = 160, 8000
AUDIBLE = 200  # the peak of a packet that holds sound
CLONE_NEWNET = 0x40000000


@contextmanager
def own_network():
    """Move this thread, and all that it starts, to a network that has only loopback.

    baresip opens its RTP ports on every interface, whatever address it is given.
    """
    libc = ctypes.CDLL(None, use_errno=True)
    home = os.open("/proc/thread-self/ns/net", os.O_RDONLY)
    try:
        if libc.unshare(CLONE_NEWNET):
            raise PermissionError("SIP is tried in a network namespace: run under `unshare -rn`")
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        yield
    finally:
        libc.setns(home, CLONE_NEWNET)
        os.close(home)


class _Port(asyncio.DatagramProtocol):
    def __init__(self, receive):
        self.datagram_received = lambda data, _: receive(data)


def header(message, name):
    return re.search(rf"^{name}: (.*)\r", message, re.MULTILINE)[1]


class Softphone:
    """One call. Use it in `async with`, which hangs up."""

    def __init__(self, port, number="+15550100", host="127.0.0.1", loss=0.0, noise=None):
        self.sounds = []  # when each packet that held sound arrived
        self.packets = []  # when each packet arrived, and its samples
        self.requests = []  # those that the server sent
        self.ended = False
        self._server, self._host, self._number = ("127.0.0.1", port), host, number
        self._loss, self._noise = loss, np.zeros(FRAME) if noise is None else noise
        self._id, self._to = secrets.token_hex(8), f"<sip:shop@127.0.0.1:{port}>"
        self._responses, self._speech, self._sender = asyncio.Queue(), np.zeros(0), None

    async def __aenter__(self):
        open_port = asyncio.get_running_loop().create_datagram_endpoint
        self.sip, _ = await open_port(lambda: _Port(self._on_sip), (self._host, 0))
        self.rtp, _ = await open_port(lambda: _Port(self._on_rtp), ("127.0.0.1", 0))
        self._address = f"{self._host}:{self.sip.get_extra_info('sockname')[1]}"
        return self

    async def __aexit__(self, *_):
        if self._sender and not self.ended:
            self._request("BYE", 2)
        self.vanish()
        self.sip.close()
        self.rtp.close()

    async def dial(self):
        """The final status."""
        branch = self._request("INVITE", 1, self._sdp())
        status = 100
        while status < 200:
            response = await asyncio.wait_for(self._responses.get(), 30)
            status = int(response.split()[1])
        self._to = header(response, "To")
        self._request("ACK", 1, branch=None if status == 200 else branch)
        if status == 200:
            self.media = "127.0.0.1", int(re.search(r"m=audio (\d+)", response)[1])
            self._sender = asyncio.create_task(self._send_audio())
        return status

    def say(self, samples):
        """Start to speak, and give the time at which the speech will have ended."""
        self._speech = np.asarray(samples, float)
        return time.monotonic() + len(samples) / RATE

    def vanish(self):
        if self._sender:
            self._sender.cancel()

    def answer(self, request, status="200 OK", body=""):
        names = "Via", "From", "To", "Call-ID", "CSeq"
        copied = "".join(f"{name}: {header(request, name)}\r\n" for name in names)
        self._send(f"SIP/2.0 {status}\r\n{copied}", body)

    async def _send_audio(self):
        began, rng = time.monotonic(), random.Random(self._number)
        for number in range(2**16):
            frame = self._noise.take(range(number * FRAME, (number + 1) * FRAME), mode="wrap")
            speech, self._speech = self._speech[:FRAME], self._speech[FRAME:]
            frame[: len(speech)] += speech
            await asyncio.sleep(began + (number + 1) * FRAME / RATE - time.monotonic())
            if rng.random() >= self._loss:
                head = struct.pack("!BBHII", 0x80, 0, number, number * FRAME, 1)
                self.rtp.sendto(head + to_ulaw(frame.clip(-32e3, 32e3).astype("h")), self.media)

    def _on_rtp(self, packet):
        if packet[1] & 0x7F == 0:
            self.packets.append((time.monotonic(), from_ulaw(packet[12:])))
            if np.abs(self.packets[-1][1]).max() > AUDIBLE:
                self.sounds.append(time.monotonic())

    def _on_sip(self, data):
        message = data.decode()
        if not message.strip():  # a keep-alive
            return
        if message.startswith("SIP/2.0"):
            self._responses.put_nowait(message)
            return
        self.requests.append(message)
        method = message.split()[0]
        self.ended |= method == "BYE"
        if method in ("BYE", "INVITE"):
            self.answer(message, body=self._sdp() * (method == "INVITE"))

    def _sdp(self):
        return (
            "v=0\r\no=- 1 1 IN IP4 127.0.0.1\r\ns=-\r\nc=IN IP4 127.0.0.1\r\nt=0 0\r\n"
            f"m=audio {self.rtp.get_extra_info('sockname')[1]} RTP/AVP 0\r\n"
        )

    def _request(self, method, number, body="", branch=None):
        branch = branch or f"z9hG4bK{secrets.token_hex(6)}"
        self._send(
            f"{method} sip:shop@127.0.0.1:{self._server[1]} SIP/2.0\r\n"
            f"Via: SIP/2.0/UDP {self._address};branch={branch};rport\r\nMax-Forwards: 70\r\n"
            f"From: <sip:{self._number}@127.0.0.1>;tag={self._id}\r\nTo: {self._to}\r\n"
            f"Call-ID: {self._id}\r\nCSeq: {number} {method}\r\n",
            body,
        )
        return branch

    def _send(self, head, body):
        head += f"Contact: <sip:{self._number}@{self._address}>\r\n"
        head += "Content-Type: application/sdp\r\n" * bool(body)
        self.sip.sendto(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode(), self._server)
