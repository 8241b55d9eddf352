"""What differs from one voice platform to the next: the `[voicexml]` section of a task file."""

from typing import Annotated

from msgspec import Meta, Struct

Uri = Annotated[str, Meta(pattern=r"^\S+$")]
SCALE = "askwise.confidence_scale"  # the name of the <meta> that states it


class Platform(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """Each default suits a platform that follows the standard."""

    language: Annotated[str, Meta(pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8})*$")] = "en-US"
    application: Uri | None = None  # the application root document
    transcription: Uri | None = None  # the grammar of open transcription, to use in place of ours
    confidence_scale: Annotated[float, Meta(gt=0, le=1e9)] = 1.0  # the highest confidence
    caller_id: bool = False  # whether to begin by asking the platform for the caller's number
    properties: dict[str, str | bool | int | float] = {}  # added to ours, or in their place

    def property_values(self) -> dict[str, str]:
        """The properties as VoiceXML writes them."""
        return {
            name: str(value).lower() if isinstance(value, bool) else str(value)
            for name, value in self.properties.items()
        }
