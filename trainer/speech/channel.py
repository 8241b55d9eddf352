"""A caller on the telephone: a synthetic voice, heard through a noisy line."""

import io
import shutil
import subprocess
from tempfile import NamedTemporaryFile

import numpy as np
import soundfile
import soxr

VOICES = ("awb", "rms", "slt", "kal16")  # flite's four speakers
RATE = 8000
BAND = (300, 3400)  # the hertz that a telephone carries


def synthesize(text: str, voice: str) -> bytes:
    """A WAV file of `text`, as one of flite's voices says it."""
    if not shutil.which("flite"):
        raise ValueError("speech is synthesised by flite: install it (`apt install flite`)")
    with NamedTemporaryFile(suffix=".wav") as wav:
        subprocess.run(["flite", "-voice", voice, "-t", f"{text} ", "-o", wav.name], check=True)
        return wav.read()


def telephone(wav: bytes, snr: float, seed: int) -> bytes:
    """The same speech in G.711's band and coding, `snr` decibels above white noise in that band."""
    samples, rate = soundfile.read(io.BytesIO(wav))
    speech = soxr.resample(samples, rate, RATE)
    spectra = np.fft.rfft([speech, np.random.default_rng(seed).normal(size=len(speech))])
    hertz = np.fft.rfftfreq(len(speech), 1 / RATE)
    speech, noise = np.fft.irfft(spectra * ((hertz >= BAND[0]) & (hertz <= BAND[1])), len(speech))
    line = speech + noise * speech.std() / noise.std() / 10 ** (snr / 20)
    out = io.BytesIO()
    soundfile.write(out, line / max(1, np.abs(line).max()), RATE, "ULAW", format="WAV")
    return out.getvalue()
