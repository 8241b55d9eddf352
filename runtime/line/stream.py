"""A call over a WebSocket, in the messages of Twilio's Media Streams. The web phone uses them too.

Sound is base64 µ-law at 8 kHz. A message that makes no sense is passed over.
"""

import asyncio
import io
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Annotated, Any, Protocol

import numpy as np
import soundfile
from msgspec import DecodeError, Meta, Struct, json

from askwise.runtime.dialogue.acts import Hypothesis
from askwise.runtime.line.call import LiveCall
from askwise.runtime.speech.synthesis import RATE, Samples

MAX_MESSAGE = 256 * 1024  # characters
BACKLOG = 50  # messages; beyond it the sender has to wait
# In seconds:
START_TIMEOUT = 10
BURST = 20  # how far sound may run ahead of twice real time: a flood must not hold up other calls
SEND_TIMEOUT = 10  # after which a peer that reads nothing has vanished
LAST_WORD = 2  # the longest wait for the peer to report that it has played everything

_ULAW: dict[str, Any] = {"samplerate": RATE, "format": "RAW", "subtype": "ULAW"}
_LINEAR = soundfile.read(io.BytesIO(bytes(range(256))), dtype="int16", channels=1, **_ULAW)[0]


class Socket(Protocol):
    async def receive(self) -> str | bytes | None: ...

    async def send(self, data: str | bytes) -> None: ...


class Start(Struct, rename="camel"):
    stream_sid: str = ""
    custom_parameters: dict[str, str] = {}


class _Media(Struct):
    payload: bytes
    track: str = "inbound"


class _Key(Struct):
    digit: Annotated[str, Meta(pattern=r"^[0-9*#]\Z")]


class _Typed(Struct):
    text: Annotated[str, Meta(max_length=2000)]
    confidence: Annotated[float, Meta(ge=0, le=1)] = 1.0


class _Message(Struct, rename="camel"):
    event: str
    stream_sid: str = ""
    start: Start | None = None
    media: _Media | None = None
    dtmf: _Key | None = None
    hypotheses: Annotated[list[_Typed], Meta(max_length=10)] | None = None  # the web phone's


class Stream:
    """With `describe`, the peer is also sent each turn, as that function gives it."""

    def __init__(self, socket: Socket, describe: Callable[[Any], object] | None = None) -> None:
        self.is_open = True
        self._socket, self._describe = socket, describe
        self._id = ""
        self._heard_until = 0.0
        self._arrived: asyncio.Queue[_Message] = asyncio.Queue(BACKLOG)

    @asynccontextmanager
    async def started(self) -> AsyncIterator[Start | None]:
        """Read the socket meanwhile. Gives the peer's `start`, or None if none comes."""
        reader = asyncio.create_task(self._read())
        try:
            message = await self._wait_for("start", START_TIMEOUT)
            start = message.start if message else None
            if message and start:
                self._id = message.stream_sid or start.stream_sid
            yield start
        finally:
            reader.cancel()

    def deliver(self, call: LiveCall) -> bool:
        now = time.monotonic()
        self._heard_until = max(self._heard_until, now)
        while not self._arrived.empty() and self._heard_until < now + BURST:
            message = self._arrived.get_nowait()
            if message.event == "stop":
                self.is_open = False
            elif message.media and message.media.track == "inbound":
                call.hear(from_ulaw(message.media.payload))
                self._heard_until += len(message.media.payload) / RATE / 2
            elif message.dtmf:
                call.press(message.dtmf.digit)
            elif message.hypotheses is not None:
                call.type(
                    [Hypothesis(text=h.text, confidence=h.confidence) for h in message.hypotheses]
                )
        return self.is_open

    async def play(self, samples: Samples) -> None:
        await self.send("media", media={"payload": to_ulaw(samples)})

    async def clear(self) -> None:
        await self.send("clear")

    async def show(self, reply: Any) -> None:
        if self._describe:
            await self.send("turn", turn=self._describe(reply))

    async def finish(self) -> None:
        """Wait until the peer has played all that it was sent."""
        if self.is_open:
            await self.send("mark", mark={"name": "end"})
            await self._wait_for("mark", LAST_WORD)

    async def send(self, event: str, **fields: object) -> None:
        text = json.encode({"event": event, "streamSid": self._id, **fields}).decode()
        try:
            async with asyncio.timeout(SEND_TIMEOUT):
                await self._socket.send(text)
        except TimeoutError:
            self.is_open = False

    async def _read(self) -> None:
        while (data := await self._socket.receive()) is not None:
            with suppress(DecodeError, UnicodeError, RecursionError):
                if len(data) <= MAX_MESSAGE:
                    await self._arrived.put(json.decode(data, type=_Message))
        await self._arrived.put(_Message("stop"))

    async def _wait_for(self, event: str, seconds: float) -> _Message | None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while (message := await self._arrived.get()).event != "stop":
                    if message.event == event:
                        return message
                self.is_open = False
        return None


def from_ulaw(data: bytes) -> Samples:
    samples: Samples = _LINEAR[np.frombuffer(data, np.uint8)]
    return samples


def to_ulaw(samples: Samples) -> bytes:
    coded = io.BytesIO()
    soundfile.write(coded, samples, **_ULAW)
    return coded.getvalue()
