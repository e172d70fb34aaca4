// The participant's screen. The server says which step it is, and this shows it and records.
import { post } from "./asking.js";
import { onAction, show, tell, whileBusy } from "./forms.js";
import { keepUnsent, unsent } from "./held.js";
import { Refusal, Take, clock } from "./take.js";

export function openVisit(root, { base, token, onHandBack }) {
  let say = {}, take = null;
  const part = (selector) => root.querySelector(selector);
  const keepAwake = () => navigator.wakeLock?.request().catch(() => {});

  function showProblem(key) {
    tell(root, key ? say[key] ?? "…" : "");
    const needsSupport = key && part("[data-needs-support]:checked");
    if (needsSupport) part(".support").hidden = false;
  }

  function onLine(isUp) {
    if (!isUp) showProblem("offline");
    else if (part(".problem")?.textContent === say.offline) showProblem(null);
  }

  const send = (fields) => post(`${base}visit`, { ...fields, token }, onLine);

  function receive(reply) {
    if (!reply.html) return showProblem(reply.problem ?? "not_stored");
    take?.discard();
    [take, say] = [null, reply.say];
    Object.assign(document.documentElement, { lang: reply.language, dir: reply.direction });
    document.title = say.title;
    show(root, reply.html);
    scrollTo(0, 0);
  }

  // One of "ready", "waiting", "recording" and "judged".
  function setStage(stage, status = "") {
    const isCheck = Number(part(".controls").dataset.quietS) > 0;
    part(".status").textContent = stage === "waiting" ? say.wait : status;
    part(".controls").classList.toggle("recording", stage === "recording");
    part(".leaving").hidden = part(".staff").hidden = stage === "recording";
    part(".listening").hidden = stage !== "recording";
    part(".controls > [value=record]").hidden = stage !== "ready";
    part("[value=done]").hidden = stage !== "recording" || isCheck;
    if (stage !== "judged") part(".verdict").innerHTML = "";
  }

  function abandon(problem) {
    take.discard();
    setStage("ready");
    showProblem(problem);
    part(".controls > [value=record]").focus();
  }

  function onSound(seconds, level) {
    const quietS = Number(part(".controls").dataset.quietS);
    part("meter").value = level;
    part(".clock").textContent = clock(seconds);
    // On a small screen, an arrow shows that the passage goes on below.
    const [passage, controls] = [".passage", ".controls"].map((each) => part(each)?.getBoundingClientRect());
    part(".controls").classList.toggle("covers-text", passage?.bottom > controls.top + 1);
    const isTimeToSpeak = quietS && seconds >= quietS && part(".status").textContent === say.check_quiet;
    if (isTimeToSpeak) part(".status").textContent = say.check_speak;
  }

  async function record(mark) {
    const { mostS, quietS } = part(".controls").dataset;
    const onEnd = (isBroken) => (isBroken ? abandon("interrupted") : whileBusy(root, judge));
    take?.discard();
    take = new Take({ base, mostS: Number(mostS), post: (fields) => send({ ...fields, mark }), onLine, onSound, onEnd });
    setStage("waiting");
    scrollTo(0, 0);
    try {
      await take.start();
    } catch (error) {
      abandon(error instanceof Refusal ? null : "no_microphone");
      if (error instanceof Refusal) receive(error.reply);
      return;
    }
    setStage("recording", Number(quietS) ? say.check_quiet : say.speak);
    part(Number(quietS) ? ".status" : "[value=done]").focus({ preventScroll: true });
  }

  async function judge() {
    setStage("waiting");
    if (!await take.stop()) return abandon("interrupted");
    const reply = await take.deliver("judge");
    if (!reply.verdict) {
      abandon(null);
      return receive(reply);
    }
    setStage("judged");
    part(".verdict").innerHTML = reply.verdict;
    part(".said").focus();
  }

  // It is sent again after a reload. The server acts on it only once.
  async function sendSurely(fields) {
    keepUnsent(fields);
    const reply = await send(fields);
    keepUnsent(null);
    receive(reply);
  }

  // An answer about self-harm that is chosen must reach the nurse, whichever button is pressed next.
  function chosenSelfHarm() {
    const radio = part("[data-needs-support]:checked");
    if (!radio || radio.defaultChecked) return {};
    return { option: radio.value, self_harm: radio.nextElementSibling.textContent, mark: radio.form.dataset.mark };
  }

  async function handBack(fields) {
    const chosen = chosenSelfHarm();
    if (chosen.self_harm) await sendSurely({ ...chosen, action: "answer" });
    const reply = await send(fields);
    if (reply.staff) onHandBack(reply);
    else showProblem(reply.problem ?? "not_stored");
  }

  onAction(root, async (fields) => {
    showProblem(null);
    keepAwake();
    part(".pin").value = "";
    if (fields.action === "record") return record(fields.mark);
    if (fields.action === "done") return judge();
    if (fields.action === "keep") return receive(await take.deliver("keep"));
    if (fields.action === "hand-back") return handBack(fields);
    if (fields.action === "answer" && fields.option === undefined) return showProblem("choose");
    await sendSurely({ ...fields, ...chosenSelfHarm() });
  });
  root.addEventListener("toggle", ({ target }) => {
    if (!target.open) part(".pin").value = "";
  }, true);
  // A tablet that sleeps may go on giving silence, and nobody is reading the screen.
  document.addEventListener("visibilitychange", () => {
    if (document.hidden && take?.isRecording) abandon("interrupted");
  });
  whileBusy(root, async () => {
    const waiting = unsent();
    receive(await send({ action: "show" }));
    if (waiting) await sendSurely(waiting);
  });
}
