// The nurse's screen, alone or inside the app's Collect page.
import { post } from "./asking.js";
import { onAction, show, tell, whileBusy } from "./forms.js";
import * as microphone from "./microphone.js";

const REFRESH_MS = 10000;
const OFFLINE = "The connection is lost. Still trying.";
const NEEDS_HTTPS = "Browsers allow the microphone only on localhost or over HTTPS, and this page is on neither.";

// It is opened and closed again, so that a refusal shows before the screen is handed over.
async function tryMicrophone() {
  try {
    const opened = await microphone.open();
    opened.track.stop();
    return opened;
  } catch {
    return null;
  }
}

function offerMicrophones(root, { devices, device }) {
  const field = root.querySelector(".microphones");
  if (!field || devices.length < 2) return;
  const box = field.querySelector("select");
  if (!device) box.append(new Option("The browser's default", ""));
  box.append(...devices.map((each) => new Option(each.label, each.deviceId)));
  box.value = device?.deviceId ?? "";
  box.onchange = () => {
    microphone.choose(box.value);
    root.querySelector("[value=propose]").click();
  };
  field.hidden = false;
}

function filter(root) {
  const wanted = root.querySelector("[type=search]").value.trim().toLowerCase();
  for (const row of root.querySelectorAll("[data-person]")) row.hidden = !row.dataset.person.toLowerCase().includes(wanted);
}

// `staff` is a pass, or empty if the PIN is to be asked for. `message` stays until the nurse does something.
export function openDesk(root, { base, staff, message, onHandOver }) {
  let shown = "", actions = 0;
  const onLine = (isUp) => {
    if (!isUp || root.querySelector(".problem")?.textContent === OFFLINE) tell(root, isUp ? "" : OFFLINE);
  };
  const send = (fields) => post(`${base}desk`, { ...fields, token: staff }, onLine);

  async function act(fields) {
    if (++actions > 1) message = "";
    const opened = ["propose", "hand-over"].includes(fields.action) ? await tryMicrophone() : null;
    const reply = await send({ ...fields, microphone: opened?.granted });
    if (reply.visit) return onHandOver(reply.visit);
    if (reply.error) return tell(root, reply.error);
    staff = reply.staff ?? staff;
    show(root, shown = reply.html);
    root.querySelector(".pin")?.focus();
    if (actions > 1) root.scrollIntoView({ block: "nearest" });
    if (opened) offerMicrophones(root, opened);
    if (!isSecureContext) tell(root, NEEDS_HTTPS);
  }

  // Another room's visits appear by themselves, unless the nurse is at work. An answer about self-harm always does.
  async function refresh() {
    if (!root.isConnected) return;
    const before = actions, reply = staff ? await send({ action: "show" }) : {};
    const isTyping = root.querySelector("select:focus")
      || [...root.querySelectorAll("input:not([type=hidden])")].some((box) => box.value);
    const mayChange = reply.is_alarm || (root.querySelector("[data-refreshes]") && !isTyping);
    if (reply.html && reply.html !== shown && actions === before && mayChange) {
      root.innerHTML = shown = reply.html;
      if (message) tell(root, message);
    }
    setTimeout(refresh, REFRESH_MS);
  }

  onAction(root, act);
  root.addEventListener("input", (event) => {
    if (event.target.type === "search") filter(root);
  });
  whileBusy(root, async () => {
    await act({ action: "show" });
    if (message) tell(root, message);
    setTimeout(refresh, REFRESH_MS);
  });
}
