// Record the microphone as the 16 kHz, 16-bit mono WAV that the server's recogniser takes.

const RATE = 16000;

const REFUSALS = {
  NotAllowedError: "The microphone is blocked for this page. Allow it with the icon beside the address, and try again.",
  NotFoundError: "No microphone was found. Plug one in, and try again.",
  NotReadableError: "The microphone could not be opened. Another program may be using it.",
};

/** Gives the microphone's stream, or an error that says what to do. */
export async function openMicrophone() {
  if (!navigator.mediaDevices) throw new Error("The microphone needs HTTPS or localhost.");
  return navigator.mediaDevices.getUserMedia({ audio: { echoCancellation: true } }).catch((error) => {
    throw new Error(REFUSALS[error.name] ?? `The microphone could not be opened: ${error.message}`);
  });
}

/** Starts recording. Gives a function that stops, frees the microphone and gives the WAV. */
export async function record() {
  const stream = await openMicrophone();
  const recorder = new MediaRecorder(stream);
  const recorded = new Promise((resolve) => (recorder.ondataavailable = resolve));
  recorder.start();
  return async () => {
    recorder.stop();
    const { data } = await recorded;
    for (const track of stream.getTracks()) track.stop();
    const audio = await new OfflineAudioContext(1, 1, RATE)
      .decodeAudioData(await data.arrayBuffer())
      .catch(() => null);
    if (!audio || audio.duration < 0.2) throw new Error("Hold the button down while you speak.");
    return wav(audio.getChannelData(0));
  };
}

function wav(samples) {
  const pcm = Int16Array.from(samples, (sample) => Math.max(-1, Math.min(1, sample)) * 32767);
  const long = (...numbers) => Uint32Array.from(numbers);
  const short = (...numbers) => Uint16Array.from(numbers);
  const format = [long(16), short(1, 1), long(RATE, 2 * RATE), short(2, 16)];
  const size = pcm.byteLength;
  const parts = ["RIFF", long(36 + size), "WAVEfmt ", ...format, "data", long(size), pcm];
  return new Blob(parts, { type: "audio/wav" });
}
