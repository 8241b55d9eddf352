"""Piper, as a program of its own: it is under the GPL, so askwise's server never imports it.

The arguments are a voice's file and a sample rate. Each line of input is a text. Each answer is a
count of bytes, in four bytes, and then that many bytes of 16-bit samples.
"""

import json
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import onnxruntime
import soxr
from piper import PiperConfig, PiperVoice

PEAK = 20_000  # of 32,767, which leaves room for the line's codec


def main(voice_file: str, rate: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server ends this by closing its input
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a library's chatter must not pass for sound

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for each length of text
    session = onnxruntime.InferenceSession(voice_file, options, ["CPUExecutionProvider"])
    config = PiperConfig.from_dict(json.loads(Path(f"{voice_file}.json").read_bytes()))
    voice = PiperVoice(session, config)

    with suppress(BrokenPipeError), answers:  # the server may end before it has its answer
        for line in sys.stdin.buffer:
            sentences = [
                chunk.audio_float_array for chunk in voice.synthesize(line.decode().strip())
            ]
            sound = np.concatenate([np.zeros(1, np.float32), *sentences])
            resampled = soxr.resample(sound, config.sample_rate, int(rate))
            samples = (resampled * PEAK).astype(np.int16).tobytes()
            answers.write(len(samples).to_bytes(4) + samples)
            answers.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
