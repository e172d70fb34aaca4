// A button and a meter around the recorder that Collect uses. However a recording ends, what was said is kept.
const HTML = `<div class="row" style="align-items: center">
  <button class="main">Record</button>
  <div class="listening" style="flex: 1; margin: 0" hidden><meter aria-label="Microphone level"></meter><span></span></div>
</div><p class="problem" role="alert"></p>`;
const UNSENT_S = 3, DOUBLE_CLICK_MS = 900, MOST_TRIES = 10;

async function build(parentElement, latest) {
  const base = location.origin + latest.data.address;
  const [{ Take, Refusal, clock }, { pause, post }] = await Promise.all(
    ["take", "asking"].map((name) => import(`${base}static/${name}.js`)));
  const style = Object.assign(document.createElement("link"), { rel: "stylesheet", href: `${base}static/screens.css` });
  const root = Object.assign(document.createElement("div"), { innerHTML: HTML });
  const [button, listening, meter, time, problem] = ["button", ".listening", "meter", "span", ".problem"]
    .map((selector) => root.querySelector(selector));
  let take = null, pressedAt = -Infinity;

  const onLine = (isUp) => { problem.textContent = isUp ? "" : "The connection is lost. Stay on this page: it keeps trying."; };
  const askFirst = (event) => { if (take?.unsentSeconds > UNSENT_S) event.preventDefault(); };

  // A restarted server knows this recorder only once the page has been drawn again.
  async function send(fields) {
    for (let tries = 1; ; tries += 1) {
      const reply = await post(`${base}take`, { ...fields, token: latest.data.token }, onLine);
      if (!reply.is_unknown || tries === MOST_TRIES) return reply;
      latest.setTriggerValue("news", Date.now());
      await pause(3000);
    }
  }

  function setButton(title, isWaiting = false) {
    Object.assign(button, { textContent: title, disabled: isWaiting });
    listening.hidden = !take?.isRecording;
  }

  async function finish(isBroken) {
    setButton("Sending", true);
    const isWhole = await take.stop() && !isBroken;
    const reply = await take.deliver(isWhole ? "keep" : "broken");
    problem.textContent = reply.error ?? "";
    if (reply.error) return setButton("Send the recording");
    take = null;
    removeEventListener("beforeunload", askFirst);
    setButton("Record");
    latest.setTriggerValue("news", Date.now());
  }

  function onSound(seconds, level) {
    [meter.value, time.textContent] = [level, clock(seconds)];
    if (take.isRecording && !(root.isConnected && latest.data.isShown)) finish(false);
  }

  async function start() {
    setButton("One moment", true);
    take = new Take({ base, mostS: latest.data.mostS, post: send, onLine, onSound, onEnd: finish });
    try {
      await take.start();
    } catch (error) {
      take = null;
      problem.textContent = error instanceof Refusal ? error.message : "The microphone is refused, or there is none.";
      return setButton("Record");
    }
    addEventListener("beforeunload", askFirst);
    setButton("Stop recording");
  }

  button.onclick = (event) => {
    if (event.timeStamp - pressedAt < DOUBLE_CLICK_MS) return;
    pressedAt = event.timeStamp;
    if (take) finish(false);
    else start();
  };
  parentElement.replaceChildren(style, root);
  return root;
}

// A take outlives its element when the page is left or the server restarts, and must then use the newest token.
export default async function ({ data, parentElement, setTriggerValue }) {
  const latest = Object.assign(window.tccRecorder ??= {}, { data, setTriggerValue });
  if (data.isShown) parentElement.tccRoot ??= build(parentElement, latest);
  if (parentElement.tccRoot) (await parentElement.tccRoot).hidden = !latest.data.isShown;
}
