// Record the microphone as the 16 kHz, 16-bit mono WAV that the server's recogniser takes.

const RATE = 16000;

/** Starts recording. Gives a function that stops, frees the microphone and gives the WAV. */
export async function record() {
  if (!navigator.mediaDevices) throw new Error("The microphone needs HTTPS or localhost.");
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true });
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
