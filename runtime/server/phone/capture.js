// An audio worklet: it turns the microphone's sound into frames of 20 ms at 8 kHz.

const RATE = 8000;
const FRAME = 160;

class Capture extends AudioWorkletProcessor {
  frame = [];
  place = 0; // of the next sample to take, among those of the coming block
  last = 0; // the sample before that block

  process([[block]]) {
    if (!block) return true;
    for (; this.place < block.length; this.place += sampleRate / RATE) {
      const at = Math.floor(this.place);
      const before = at ? block[at - 1] : this.last;
      this.frame.push(before + (block[at] - before) * (this.place - at));
      if (this.frame.length === FRAME) this.port.postMessage(this.frame.splice(0));
    }
    this.place -= block.length;
    this.last = block.at(-1);
    return true;
  }
}

registerProcessor("capture", Capture);
