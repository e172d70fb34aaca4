// One take: the microphone's samples as they come, with no codec, sent to the server while the person speaks.
import { ask, pause } from "./asking.js";
import * as microphone from "./microphone.js";

const BLOCK = 4096, FEWEST_BLOCKS_SENT = 8, MOST_BLOCKS_SENT = 48;
const WAKING_S = 1; // a microphone gives zeros until it has woken
const TAIL_MS = 300; // so that a quick press does not cut the last word
const FIRST_SOUND_MS = 8000, LOST_S = 2;

export const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

// The server's answer, where it was not the one that lets the take go on.
export class Refusal extends Error {
  constructor(reply) {
    super(reply.error);
    this.reply = reply;
  }
}

export class Take {
  #blocks = [];
  #sentBlocks = 0;
  #upload = null;
  #sending = null;
  #isDiscarded = false;

  // `post(fields)` sends an action. `onSound(seconds, level)` follows the take, with a level from 0 to 1.
  // `onEnd(isBroken)` is called if it reaches `mostS`, or if the microphone goes away.
  constructor({ base, mostS, post, onLine, onSound, onEnd }) {
    Object.assign(this, { base, mostS, post, onLine, onSound, onEnd, isRecording: false });
  }

  get seconds() {
    return this.#blocks.length * BLOCK / this.context.sampleRate;
  }

  get unsentSeconds() {
    return this.context ? this.seconds - this.#sentBlocks * BLOCK / this.context.sampleRate : 0;
  }

  // Returns once sound is being kept. Throws a Refusal if the server could not store it, or the browser's own error.
  async start() {
    try {
      ({ stream: this.stream, track: this.track, granted: this.granted } = await microphone.open());
      this.context = new AudioContext({ sampleRate: this.granted.sample_rate_hz, latencyHint: "playback" });
      await this.context.audioWorklet.addModule(new URL("samples.js", import.meta.url));
      await this.#begin();
      await this.#listen();
    } catch (error) {
      this.discard();
      throw error;
    }
  }

  async #begin() {
    const reply = await this.post({ action: "begin", rate_hz: this.context.sampleRate });
    if (!reply.upload) throw new Refusal(reply);
    [this.#upload, this.#sentBlocks] = [reply.upload, 0];
  }

  #listen() {
    const options = { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" };
    this.node = new AudioWorkletNode(this.context, "samples", { ...options, processorOptions: { size: BLOCK } });
    this.source = this.context.createMediaStreamSource(this.stream);
    this.source.connect(this.node);
    this.context.resume();
    return new Promise((resolve, reject) => {
      let silentBlocks = 0;
      setTimeout(() => reject(new Error("The microphone gives no sound.")), FIRST_SOUND_MS);
      this.node.port.onmessage = ({ data: block }) => {
        if (!block.some(Boolean) && ++silentBlocks * BLOCK < WAKING_S * this.context.sampleRate) return;
        this.isRecording = true;
        this.beganAt = Date.now();
        this.#blocks.push(block);
        this.node.port.onmessage = ({ data }) => this.#add(data);
        this.track.onended = this.track.onmute = this.context.onstatechange = () => this.#end(true);
        resolve();
      };
    });
  }

  #add(block) {
    if (this.seconds >= this.mostS) return;
    this.#blocks.push(block);
    const power = block.reduce((sum, sample) => sum + sample * sample, 1e-9) / BLOCK;
    this.onSound(this.seconds, Math.max(1 + 10 * Math.log10(power) / 60, 0));
    // A refusal comes again when the take is delivered.
    if (this.#blocks.length - this.#sentBlocks >= FEWEST_BLOCKS_SENT) this.#send().catch(() => {});
    if (this.seconds >= this.mostS) this.#end(false);
  }

  #end(isBroken) {
    if (!this.isRecording) return;
    this.#release();
    this.onEnd(isBroken || this.#hasLostSound());
  }

  // As when the device slept.
  #hasLostSound() {
    return (Date.now() - this.beganAt) / 1000 > 1.05 * this.seconds + LOST_S;
  }

  #release() {
    this.isRecording = false;
    if (this.node) this.node.port.onmessage = null;
    this.stream?.getTracks().forEach((track) => track.stop());
    if (this.context && this.context.state !== "closed") this.context.close();
  }

  // Returns whether the sound is whole.
  async stop() {
    if (!this.isRecording) return true;
    this.isRecording = false;
    await pause(TAIL_MS);
    this.#release();
    return !this.#hasLostSound();
  }

  discard() {
    this.#isDiscarded = true;
    this.#release();
  }

  #send() {
    this.#sending ??= this.#sendRest().finally(() => { this.#sending = null; });
    return this.#sending;
  }

  async #sendRest() {
    while (!this.#isDiscarded && (!this.#upload || this.#sentBlocks < this.#blocks.length)) {
      if (!this.#upload) await this.#begin();
      const blocks = this.#blocks.slice(this.#sentBlocks, this.#sentBlocks + MOST_BLOCKS_SENT);
      const body = new Float32Array(blocks.length * BLOCK);
      blocks.forEach((block, number) => body.set(block, number * BLOCK));
      const request = { method: "PUT", headers: { "X-Upload": this.#upload }, body };
      const reply = await ask(`${this.base}sound/${this.#sentBlocks * BLOCK}`, request, this.onLine);
      if (reply.error) throw new Refusal(reply);
      if (reply.samples === null) this.#upload = null;
      else this.#sentBlocks = reply.samples / BLOCK;
      if (this.isRecording && this.#upload && this.#blocks.length - this.#sentBlocks < FEWEST_BLOCKS_SENT) return;
    }
  }

  // Sends what the server lacks, and then this action. Returns the reply to that, or any refusal on the way.
  async deliver(action) {
    try {
      for (;;) {
        while (!this.#isDiscarded && (!this.#upload || this.#sentBlocks < this.#blocks.length)) await this.#send();
        const sound = { upload: this.#upload, samples: this.#sentBlocks * BLOCK, microphone: this.granted };
        const reply = await this.post({ action, ...sound });
        if (!reply.resend || this.#isDiscarded) return reply;
        this.#upload = null;
      }
    } catch (error) {
      if (error instanceof Refusal) return error.reply;
      throw error;
    }
  }
}
