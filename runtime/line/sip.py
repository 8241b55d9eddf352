"""SIP calls, on the baresip stack. It needs the extra `sip`."""

import asyncio
import logging
import os
import re
import socket
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from ipaddress import ip_address
from typing import Any

import numpy as np

from askwise.runtime.line.admission import Admission
from askwise.runtime.line.call import LiveCall
from askwise.runtime.line.settings import PASSWORD_VARIABLE, SipSettings
from askwise.runtime.line.switchboard import Switchboard, Transport
from askwise.runtime.line.tel import read_tel
from askwise.runtime.speech.synthesis import RATE, Samples

try:
    import psutil
    from baresip import Account, BaresipError, Config, Event, StackEvent, TransferFailed
    from baresip.call import Call, CallState
    from baresip.runtime import Runtime
    from baresip.ua import UserAgent
except ModuleNotFoundError as error:
    raise ValueError("SIP needs baresip-python: pip install '.[sip]'") from error

RTP_PORTS = range(20_000, 21_000)
SPARE_CALLS = 20  # that the stack may hold while they are being turned away
# In seconds:
RTP_TIMEOUT = 30  # with no packets, after which the caller has vanished
REGISTRATION = 120  # between registrations, and between look-ups of the registrar
LAST_WORD = 0.4  # for the end of the goodbye to cross the network
TRANSFER_TIMEOUT = 60
LONGEST_HOLD = 15 * 60  # the stack does not notice a caller who vanishes while on hold

_PEER_HOST = re.compile(r"sips?:(?:[^@]*@)?([\w.:\[\]-]+)(?:[;?]|$)", re.IGNORECASE | re.ASCII)

logger = logging.getLogger(__name__)


class SipService:
    """Answers calls on a thread of its own, which has the stack's event loop."""

    def __init__(self, settings: SipSettings, switchboard: Switchboard) -> None:
        self.trouble: str | None = "SIP has not started"  # what keeps calls from being taken
        self._settings, self._switchboard = settings, switchboard
        self._registration = settings.registration()
        registrar = self._registration[2] if self._registration else None
        self._admission = Admission(settings.networks(), registrar)
        self._calls: set[asyncio.Task[None]] = set()

    @contextmanager
    def running(self) -> Iterator[None]:
        """Enters once calls can be taken. Raises OSError or ValueError if they cannot."""
        host, port = self._settings.endpoint()
        if cause := _bind_error(host, port):
            raise OSError(f"cannot listen for SIP on {host} port {port}: {cause}")
        started: Future[None] = Future()
        stop: Future[None] = Future()
        main = self._serve(started, stop)
        thread = threading.Thread(target=asyncio.run, args=[main], name="sip", daemon=True)
        thread.start()
        try:
            started.result()
            yield
        finally:
            stop.set_result(None)
            thread.join()

    async def _serve(self, started: Future[None], stop: Future[None]) -> None:
        runtime = Runtime()
        try:
            agent = await self._start(runtime)
        except Exception as error:
            started.set_exception(ValueError(f"SIP could not start: {error}"))
        else:
            self.trouble = None
            started.set_result(None)
            stopped = asyncio.wrap_future(stop)
            while not (await asyncio.wait([stopped], timeout=REGISTRATION))[0]:
                await self._admission.find_registrar()
            for call in self._calls:
                call.cancel()
            await asyncio.gather(*self._calls, return_exceptions=True)
            with suppress(BaresipError):
                await agent.unregister(timeout=2)
        with suppress(BaresipError):
            await runtime.close()

    async def _start(self, runtime: Runtime) -> UserAgent:
        self._admission.attach()
        await self._admission.find_registrar()
        await runtime.start(self._config())
        _keep_on_loopback(self._settings.endpoint()[0])
        runtime.on_dead = self._note_death  # type: ignore[assignment]
        if _bind_error(*self._settings.endpoint()) is None:
            raise ValueError("it found no network to listen on; give --sip this machine's address")
        agent = await UserAgent.create(runtime, self._account(), transfer_policy="reject")
        agent.on_incoming(self._ring)
        if self._registration:
            await agent.register()
            agent.on(self._follow_registration)
        return agent

    def _config(self) -> Config:
        host, port = self._settings.endpoint()
        lines = [
            f"sip_listen {_bracketed(host)}:{port}",
            "sip_transports udp,tcp",
            f"rtp_ports {RTP_PORTS[0]}-{RTP_PORTS[-1]}",
            "audio_jitter_buffer_ms 40-160",
        ]
        return Config(
            net_interface=None if ip_address(host).is_unspecified else host,
            native_log_level="error",
            sip_trace=True,
            max_concurrent_calls=self._switchboard.max_calls + SPARE_CALLS,
            rtp_timeout=RTP_TIMEOUT,
            extra_config_text="\n".join(lines),
        )

    def _account(self) -> Account:
        own_host = _bracketed(self._settings.endpoint()[0])
        user, domain, _ = self._registration or ("askwise", own_host, "")
        return Account(
            user=user,
            domain=domain,
            password=os.environ.get(PASSWORD_VARIABLE, ""),
            reg_interval=REGISTRATION if self._registration else 0,
            audio_codecs=("pcmu", "pcma"),
            extra_params=("catchall=yes",),  # a trunk calls the number that was dialled
        )

    def _note_death(self) -> None:
        self.trouble = "the SIP stack has stopped"

    def _follow_registration(self, event: StackEvent) -> None:
        if event.event is Event.REGISTER_OK:
            self.trouble = None
        elif event.event is Event.REGISTER_FAIL:
            self.trouble = "the SIP registration has lapsed"
            logger.warning("SIP: %s", event.text)

    def _ring(self, call: Call) -> None:
        _keep_on_loopback(self._settings.endpoint()[0])
        task = asyncio.create_task(self._take(call))
        self._calls.add(task)
        task.add_done_callback(self._calls.discard)

    async def _take(self, call: Call) -> None:
        try:
            if not (source := await self._admission.admit(call.call_id)):
                return
            with self._switchboard.line() as is_free:
                if not is_free:
                    await call.reject()
                    return
                await call.answer()
                await call.wait_established()
                transport = _SipTransport(call)
                operator = await self._switchboard.converse(transport, call.peer)
            if call.state is CallState.ESTABLISHED:
                await asyncio.sleep(LAST_WORD)
                if operator:
                    await self._transfer(call, transport, self._target(operator, call.peer, source))
        except BaresipError as error:
            logger.warning("A SIP call was ended: %s", error)
        finally:
            self._admission.forget(call.call_id)
            if call.state is not CallState.CLOSED:
                with suppress(BaresipError):
                    await call.hangup()

    async def _transfer(self, call: Call, transport: Transport, target: str) -> None:
        try:
            await call.transfer(target, timeout=TRANSFER_TIMEOUT)
        except TransferFailed as error:
            logger.warning("A SIP call could not be put through: %s", error)
            if call.state is CallState.ESTABLISHED:
                await self._switchboard.apologize(transport)
                await asyncio.sleep(LAST_WORD)

    def _target(self, operator: str, peer: str | None, source: str) -> str:
        """A phone number becomes an address at the registrar, or else at the caller's host."""
        if not (tel := read_tel(operator)):
            return operator
        host = self._registration[1] if self._registration else _peer_host(peer, source)
        if tel.extension:  # as RFC 3261 writes it, in 19.1.6
            return f"sip:{tel.number};ext={tel.extension}@{host};user=phone"
        return f"sip:{tel.number}@{host}"


class _SipTransport:
    """Sound is lost while a re-INVITE replaces the streams, and the call goes on."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._keys: deque[str] = deque()
        self._off_hold_at = time.monotonic()
        call.on_dtmf(lambda event: self._keys.append(event.digit))

    def deliver(self, call: LiveCall) -> bool:
        while self._keys:
            call.press(self._keys.popleft())
        if self._call.remote_on_hold:
            call.hold()
            if time.monotonic() - self._off_hold_at > LONGEST_HOLD:
                return False
        else:
            self._off_hold_at = time.monotonic()
        with suppress(BaresipError):
            if (data := self._call.audio.read(2 * RATE)) and not self._call.remote_on_hold:
                call.hear(np.frombuffer(data, np.int16))
        return self._call.state is not CallState.CLOSED

    async def play(self, samples: Samples) -> None:
        with suppress(BaresipError):
            self._call.audio.write(samples.tobytes())

    async def clear(self) -> None:
        with suppress(BaresipError):
            self._call.audio.flush_tx()
        await asyncio.sleep(0.025)  # the stack flushes at its next packet, new sound included

    async def show(self, reply: Any) -> None:
        pass


def _peer_host(peer: str | None, source: str) -> str:
    """A withheld caller is at anonymous.invalid (RFC 3323), and a `tel:` caller has no host."""
    named = _PEER_HOST.match(peer or "")
    return named[1] if named and ".invalid" not in named[1].lower() else _bracketed(source)


def _keep_on_loopback(host: str) -> None:
    """The stack opens its RTP and DNS ports on every interface. Only Linux can narrow them."""
    if sys.platform != "linux" or not ip_address(host).is_loopback:
        return
    for each in psutil.Process().net_connections("udp"):
        if each.laddr and ip_address(each.laddr.ip).is_unspecified:
            with suppress(OSError), socket.fromfd(each.fd, each.family, each.type) as port:
                port.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")


def _bind_error(host: str, port: int) -> str | None:
    """Why the port cannot be had, if so. The stack itself starts without a word either way."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.socket(family, socket.SOCK_DGRAM) as probe:
            probe.bind((host, port))
    except OSError as error:
        return str(error.strerror)
    return None


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
