"""Notice when a platform's confidences do not fit its `confidence_scale`."""

import logging

from askwise.voicexml.results import is_off_scale

FEWEST_LOW = 3  # answers that must score low before the scale is in doubt

logger = logging.getLogger(__name__)


class ScaleWatch:
    """Warns once. Scales differ by a factor of ten or more, so low is a tenth of the scale."""

    def __init__(self, scale: float) -> None:
        self._scale = scale
        self._answers = 0
        self._low = 0
        self._warned = False

    def note(self, confidence: float) -> None:
        """Take the highest confidence of one answer."""
        self._answers += 1
        if self._scale > 1 and confidence <= self._scale / 10:
            self._low += 1
        if not self._warned and (sign := self._sign_of_misfit(confidence)):
            self._warned = True
            logger.warning(
                "%s. Set confidence_scale under [voicexml] to the highest that it gives.", sign
            )

    def _sign_of_misfit(self, confidence: float) -> str | None:
        sent = f"The platform sent a confidence of {confidence:g}"
        if is_off_scale(confidence, self._scale):
            return f"{sent}, so its confidences are being ignored"
        if self._low >= FEWEST_LOW and self._low > self._answers / 2:
            return (
                f"{sent}, and most so far are a tenth or less of the scale of {self._scale:g},"
                " so callers are being asked again and again"
            )
        return None
