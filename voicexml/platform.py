"""What differs from one voice platform to the next: the `[voicexml]` section of a task file."""

import re
from typing import Annotated

from msgspec import Meta, Struct

from askwise.voicexml.results import MAX_NBEST

Uri = Annotated[str, Meta(pattern=r"^\S+$")]
SCALE = "askwise.confidence_scale"  # the name of the <meta> that states it
LONGEST_NBEST = 100  # as many hypotheses as a turn takes
TIMES = (  # the standard's properties that hold a time
    "timeout", "completetimeout", "incompletetimeout", "maxspeechtimeout", "interdigittimeout",
    "termtimeout", "fetchtimeout", "fetchaudiodelay", "fetchaudiominimum",
)  # fmt: skip


class Platform(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """Each default suits a platform that follows the standard."""

    language: Annotated[str, Meta(pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8})*$")] = "en-US"
    application: Uri | None = None  # the application root document
    transcription: Uri | None = None  # the grammar of open transcription, to use in place of ours
    confidence_scale: Annotated[float, Meta(gt=0, le=1e9)] = 1.0  # the highest confidence
    caller_id: bool = False  # whether to begin by asking the platform for the caller's number
    properties: dict[str, str | bool | int | float] = {}  # added to ours, or in their place

    @property
    def nbest(self) -> int:
        """How many results a document asks for and submits."""
        asked = str(self.properties.get("maxnbest"))
        return min(max(int(asked), 1), LONGEST_NBEST) if asked.isdecimal() else MAX_NBEST

    def check(self) -> None:
        """Refuse a property that a platform could not use. A stored model is not held to this."""
        for name, value in self.property_values().items():
            if name in TIMES and not re.fullmatch(r"\+?([0-9]*\.)?[0-9]+m?s", value):
                expected = 'a time with its unit, in quotes, such as "6s" or "500ms"'
            elif name == "maxnbest" and value != str(self.nbest):
                expected = f"a whole number from 1 to {LONGEST_NBEST}"
            else:
                continue
            raise ValueError(f"voicexml.properties.{name}: expected {expected}, not {value}")

    def property_values(self) -> dict[str, str]:
        """The properties as VoiceXML writes them."""
        return {
            name: str(value).lower() if isinstance(value, bool) else str(value)
            for name, value in self.properties.items()
        }
