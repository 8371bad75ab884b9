// The live stream of events. EventSource cannot send a token, so it is read with fetch.

import { ApiError, request } from "./client.js";

const RETRY_MILLISECONDS = 2000;

/**
 * Makes a function that is given a text/event-stream piece by piece, cut anywhere, and says
 * whether the piece completed an event. Comments and bare ids are not events.
 * @returns {(piece: string) => boolean}
 */
export function eventDetector() {
  let unfinished = "";
  return (piece) => {
    const lines = (unfinished + piece).split("\n");
    unfinished = lines.pop() ?? "";
    return lines.some((line) => line.startsWith("data:"));
  };
}

/**
 * @param {() => void} onChange
 * @param {AbortSignal} signal
 */
async function readStream(onChange, signal) {
  const { body } = await request("events/stream", {}, signal);
  if (!body) return;
  onChange();
  const completesEvent = eventDetector();
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    if (completesEvent(piece.value)) onChange();
  }
}

/**
 * Calls `onChange` whenever the fabric may have changed: on events, and on connecting, which covers
 * whatever was missed. The page then reads the new state, so it needs no position in the stream.
 * @param {() => void} onChange
 * @returns {() => void} Stops it.
 */
export function followEvents(onChange) {
  const stop = new AbortController();
  const connect = async () => {
    if (stop.signal.aborted) return;
    try {
      await readStream(onChange, stop.signal);
    } catch (error) {
      // Polling the status tells the user about a daemon that has gone.
      const lost = [ApiError, TypeError, DOMException].some((kind) => error instanceof kind);
      if (!lost) throw error;
    }
    setTimeout(connect, RETRY_MILLISECONDS);
  };
  connect();
  return () => stop.abort();
}
