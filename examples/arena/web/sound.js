// Every sound is a falling or rising tone, with a burst of filtered noise if it is a bang.

import { onKey } from "./controls.js";

/** @type {Record<string, {wave: OscillatorType, hz: [number, number], seconds: number, gain: number, noiseHz?: number}>} */
const SOUNDS = {
  rifle: { wave: "sawtooth", hz: [520, 60], seconds: 0.16, gain: 0.3, noiseHz: 5000 },
  launch: { wave: "triangle", hz: [90, 240], seconds: 0.45, gain: 0.4, noiseHz: 1400 },
  blast: { wave: "sine", hz: [110, 25], seconds: 0.9, gain: 0.9, noiseHz: 900 },
  hit: { wave: "sine", hz: [1500, 1900], seconds: 0.09, gain: 0.35 },
  hurt: { wave: "square", hz: [150, 55], seconds: 0.2, gain: 0.25 },
  score: { wave: "triangle", hz: [660, 1760], seconds: 0.4, gain: 0.45 },
  death: { wave: "sawtooth", hz: [280, 30], seconds: 1, gain: 0.3 },
  spawn: { wave: "sine", hz: [220, 880], seconds: 0.35, gain: 0.25 },
};
const MAX_VOICES = 16;
const HALF_VOLUME_METRES = 6;

/**
 * Returns a function that plays a sound, at a place in the hall or else in the player's head.
 * @param {import("./world.js").World} world
 * @param {import("./controls.js").Aim} aim
 */
export function createSound(world, aim) {
  const audio = new AudioContext();
  const master = new GainNode(audio, { gain: 0.5 });
  master.connect(new DynamicsCompressorNode(audio)).connect(audio.destination);
  const noise = new AudioBuffer({ length: audio.sampleRate, sampleRate: audio.sampleRate });
  noise.copyToChannel(
    Float32Array.from({ length: noise.length }, () => 2 * Math.random() - 1),
    0,
  );
  let voices = 0;

  addEventListener("click", () => audio.resume());
  onKey("KeyM", () => {
    master.gain.value = master.gain.value ? 0 : 0.5;
  });

  return (/** @type {string} */ name, at = world.eye) => {
    const distance = at.distanceTo(world.eye);
    if (audio.state !== "running" || (voices >= MAX_VOICES && distance > 0)) return;
    const { wave, hz, seconds, gain, noiseHz } = SOUNDS[name];
    const end = audio.currentTime + seconds;
    const pan = -Math.sin(world.bearing(at) - aim.yaw) * Math.min(distance / 3, 0.9);
    const envelope = new GainNode(audio);
    envelope.gain.setValueAtTime(gain / (1 + (distance / HALF_VOLUME_METRES) ** 1.5), audio.currentTime);
    envelope.gain.exponentialRampToValueAtTime(0.001, end);
    envelope.connect(new StereoPannerNode(audio, { pan })).connect(master);

    const tone = new OscillatorNode(audio, { type: wave });
    tone.frequency.setValueAtTime(hz[0], audio.currentTime).exponentialRampToValueAtTime(hz[1], end);
    tone.connect(envelope);
    tone.start();
    tone.stop(end);
    voices++;
    tone.onended = () => voices--;
    if (noiseHz) {
      const burst = new AudioBufferSourceNode(audio, { buffer: noise });
      burst.connect(new BiquadFilterNode(audio, { frequency: noiseHz })).connect(envelope);
      burst.start(0, 0, seconds);
    }
  };
}
