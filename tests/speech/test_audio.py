import io
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from askwise.runtime.speech.audio import RATE, read_wav, trim
from askwise.trainer.speech import synthesize, telephone


def wav(samples, rate=8000, subtype="PCM_16", kind="WAV"):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, subtype, format=kind)
    return file.getvalue()


def tone(rate, hertz=440):
    return np.sin(2 * np.pi * hertz * np.arange(rate) / rate) / 2


@pytest.mark.parametrize("rate", [8000, 11025, 16000, 44100, 48000])
@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "FLOAT", "ULAW", "ALAW"])
@pytest.mark.parametrize("channels", [1, 2])
def test_any_usual_wav_gives_the_same_sound(rate, subtype, channels):
    samples = read_wav(wav(np.tile(tone(rate)[:, None], channels), rate, subtype))
    assert len(samples) == RATE
    assert np.corrcoef(samples, tone(RATE))[0, 1] > 0.99


@pytest.mark.parametrize("size", [b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f"])
def test_a_streamed_wav_that_does_not_know_its_length_is_read(size):
    whole = wav(tone(8000))
    assert len(read_wav(whole[:4] + size + whole[8:40] + size + whole[44:])) == RATE


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "empty"),
        (wav([]), "empty"),
        (b'{"hypotheses": []}', "not a WAV"),
        (wav(tone(8000), kind="FLAC"), "not a WAV"),
        (b"RIFF and then nonsense", "not a readable WAV"),
        (wav(np.zeros(31 * 8000)), "limit is 30 seconds"),
        (wav(np.zeros(20), rate=1), "at 1 Hz"),
        (wav([np.nan] * 8000, subtype="FLOAT"), "not numbers"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_body_is_refused_with_its_cause(body, cause):
    with pytest.raises(ValueError, match=cause):
        read_wav(body)


@given(st.dictionaries(st.integers(0, 43), st.integers(0, 255), max_size=4), st.integers(0, 900))
def test_a_damaged_file_is_read_or_refused(changes, length):
    body = bytearray(wav(tone(8000)[:400]))
    for at, byte in changes.items():
        body[at] = byte
    try:
        assert np.isfinite(read_wav(bytes(body[:length]))).all()
    except ValueError as error:
        assert str(error).startswith("the audio")


def test_the_wait_before_and_after_speech_is_trimmed():
    speech = read_wav(synthesize("sixteen gigabytes", "rms"))
    padded = np.pad(speech, 5 * RATE) + np.random.default_rng(0).normal(
        0, 0.01, 10 * RATE + len(speech)
    )
    assert len(speech) <= len(trim(padded)) <= len(speech) + RATE
    assert len(trim(tone(RATE))) == 0


def test_the_line_adds_as_much_noise_as_it_says():
    speech = synthesize("sixteen gigabytes", "rms")
    clean, noisy = (soundfile.read(io.BytesIO(telephone(speech, snr, 0)))[0] for snr in (99, 10))
    assert 20 * np.log10(clean.std() / (noisy - clean).std()) == pytest.approx(10, abs=0.3)
    assert telephone(speech, 10, 0) == telephone(speech, 10, 0) != telephone(speech, 10, 1)


def test_without_the_extra_the_error_says_how_to_get_it():
    script = "import sys; sys.modules['soxr'] = None; import askwise.runtime.speech"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "ValueError: speech needs soxr: pip install '.[speech]'" in result.stderr
