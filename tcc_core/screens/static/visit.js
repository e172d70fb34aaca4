// The participant's screen. The server says which step it is, and this shows it and records.
import { post } from "./asking.js";
import { onAction, show, tell, whileBusy } from "./forms.js";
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
    if (reply.staff) return onHandBack(reply);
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
    const coveredPx = (part(".passage")?.getBoundingClientRect().bottom ?? 0) - part(".controls").getBoundingClientRect().top;
    part(".controls").classList.toggle("covers-text", coveredPx > 1);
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
    part("[value=done]").focus({ preventScroll: true });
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

  onAction(root, async (fields) => {
    showProblem(null);
    keepAwake();
    if (fields.action === "record") return record(fields.mark);
    if (fields.action === "done") return judge();
    if (fields.action === "keep") return receive(await take.deliver("keep"));
    if (fields.action === "answer" && fields.option === undefined) return showProblem("choose");
    if (take?.isRecording) abandon(null);
    if (fields.action === "hand-back") part(".pin").value = "";
    const telling = ["answer", "stop"].includes(fields.action) && part("[data-needs-support]:checked + span");
    receive(await send({ ...fields, self_harm: telling ? telling.textContent : "" }));
  });
  // A tablet that sleeps may go on giving silence, and nobody is reading the screen.
  document.addEventListener("visibilitychange", () => {
    if (document.hidden && take?.isRecording) abandon("interrupted");
  });
  whileBusy(root, async () => receive(await send({ action: "show" })));
}
