// Talking to the server. A request is repeated until it is answered, so each must be harmless when it arrives twice.
const PATIENCE_MS = 30000, PAUSE_MS = 1000;

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// `onLine` is told whether the server can be reached. A proxy answers for a server that is down, with a status from 500.
export async function ask(url, request, onLine) {
  for (;;) {
    try {
      const response = await fetch(url, { ...request, signal: AbortSignal.timeout(PATIENCE_MS) });
      if (response.status < 500) {
        const isOurs = response.headers.get("Content-Type") === "application/json";
        const reply = isOurs ? await response.json() : { error: `The server refused this (${response.status}).` };
        onLine(true);
        return reply;
      }
    } catch {
      // The connection is lost.
    }
    onLine(false);
    await pause(PAUSE_MS);
  }
}

export function post(url, fields, onLine) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(fields) };
  return ask(url, request, onLine);
}
