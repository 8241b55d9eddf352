// A hands-free call. It speaks the same messages as a Twilio media stream, and also gets each turn.

import { openMicrophone } from "./microphone.js";

const RATE = 8000;
const BUFFER = 0.04; // seconds by which sound is held back, so that it plays without gaps
const PATIENCE = 15000; // milliseconds to wait for the greeting

/** Starts a call, and gives its `send` and `close`. `onEnd` gets the reason, if there is one. */
export async function connect(token, { onTurn, onEnd }) {
  const microphone = await openMicrophone();
  const capture = await captureFrames(microphone);
  const speaker = new Loudspeaker();
  const socket = new WebSocket(new URL("phone/stream", location.href.replace(/^http/, "ws")));
  const send = (message) => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(message));
  let refusal = null;
  const timer = setTimeout(() => socket.onclose(), PATIENCE);

  function close() {
    clearTimeout(timer);
    socket.onclose = socket.onmessage = null;
    socket.close();
    for (const track of microphone.getTracks()) track.stop();
    capture.context.close();
    speaker.context.close();
  }

  capture.port.onmessage = ({ data }) => send({ event: "media", media: { payload: encode(data) } });
  socket.onopen = () => send({ event: "start", start: { customParameters: { token } } });
  socket.onmessage = ({ data }) => {
    clearTimeout(timer);
    const message = JSON.parse(data);
    if (message.event === "media") speaker.play(decode(message.media.payload));
    if (message.event === "clear") speaker.clear();
    if (message.event === "mark") setTimeout(send, 1000 * speaker.queued, message);
    if (message.event === "turn") onTurn(message.turn);
    if (message.event === "refused") refusal = message;
  };
  socket.onclose = () => {
    close();
    onEnd(refusal);
  };
  return { send, close };
}

async function captureFrames(microphone) {
  const context = new AudioContext();
  await context.audioWorklet.addModule(new URL("capture.js", import.meta.url));
  const lowPass = () => new BiquadFilterNode(context, { frequency: 3600, Q: 0 });
  const capture = new AudioWorkletNode(context, "capture", { channelCount: 1, channelCountMode: "explicit" });
  const source = context.createMediaStreamSource(microphone);
  source.connect(lowPass()).connect(lowPass()).connect(capture).connect(context.destination);
  return capture;
}

class Loudspeaker {
  context = new AudioContext({ sampleRate: RATE });
  sources = new Set();
  end = 0; // when the queued sound runs out

  get queued() {
    return Math.max(0, this.end - this.context.currentTime);
  }

  play(samples) {
    const buffer = new AudioBuffer({ length: samples.length, sampleRate: RATE });
    buffer.copyToChannel(samples, 0);
    const source = new AudioBufferSourceNode(this.context, { buffer });
    source.connect(this.context.destination);
    source.onended = () => this.sources.delete(source);
    this.sources.add(source);
    if (!this.queued) this.end = this.context.currentTime + BUFFER;
    source.start(this.end);
    this.end += buffer.duration;
  }

  clear() {
    for (const source of this.sources) source.stop();
    this.end = 0;
  }
}

// G.711 µ-law: a sign, a 3-bit exponent and a 4-bit mantissa, all inverted.

function encode(samples) {
  const bytes = samples.map((sample) => {
    const size = Math.min(Math.round(Math.abs(sample) * 32768), 32635) + 132;
    const exponent = 24 - Math.clz32(size);
    const mantissa = (size >> (exponent + 3)) & 15;
    return 255 - ((sample < 0 ? 128 : 0) | (exponent << 4) | mantissa);
  });
  return btoa(String.fromCharCode(...bytes));
}

function decode(payload) {
  return Float32Array.from(atob(payload), (character) => {
    const byte = 255 - character.charCodeAt(0);
    const size = ((((byte & 15) << 3) + 132) << ((byte >> 4) & 7)) - 132;
    return (byte & 128 ? -size : size) / 32768;
  });
}
