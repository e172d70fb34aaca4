// Showing the server's HTML, and turning a pressed button into one action.
const DOUBLE_CLICK_MS = 900, SAME_SPOT_PX = 16;
let lastPress = null;

// The second click of a double one would land on the next screen, and answer or skip its question.
function dropSecondClick(event) {
  if (!event.detail) return; // from the keyboard
  const isSecond = lastPress && event.timeStamp - lastPress.timeStamp < DOUBLE_CLICK_MS
    && Math.hypot(event.clientX - lastPress.clientX, event.clientY - lastPress.clientY) < SAME_SPOT_PX;
  if (isSecond) event.preventDefault();
  else if (event.type === "click") lastPress = event.target.closest("button") ? event : null;
}

// `act` gets the button's action and its form's fields. Until it has ended, no button does anything.
export function onAction(root, act) {
  for (const type of ["mousedown", "click"]) root.addEventListener(type, dropSecondClick, true); // the first would focus
  root.addEventListener("keydown", (event) => {
    if (event.repeat && event.key === "Enter") event.preventDefault();
  });
  root.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (root.ariaBusy === "true") return;
    const form = event.target, fields = Object.fromEntries(new FormData(form));
    await whileBusy(root, () => act({ ...fields, action: event.submitter.value, mark: form.dataset.mark ?? "" }));
  });
}

// What is chosen or typed meanwhile would not be sent, so nothing can be.
export async function whileBusy(root, work) {
  const kinds = ["click", "beforeinput"]; // an arrow key on a radio button gives a click too
  const refuseInput = (event) => {
    if (event.target.matches("input")) event.preventDefault();
  };
  kinds.forEach((kind) => root.addEventListener(kind, refuseInput, true));
  root.ariaBusy = "true";
  try {
    await work();
  } finally {
    root.ariaBusy = null;
    kinds.forEach((kind) => root.removeEventListener(kind, refuseInput, true));
  }
}

// The focus goes to the heading, so that a screen reader begins there and a second Enter presses nothing.
export function show(root, html) {
  root.innerHTML = html;
  const heading = root.querySelector("h1, h2");
  heading.tabIndex = -1;
  heading.focus({ preventScroll: true });
}

export function tell(root, problem) {
  const place = root.querySelector(".problem") ?? root;
  if (place.textContent === problem || (place === root && !problem)) return;
  place.textContent = problem;
  if (problem) place.scrollIntoView({ block: "nearest" });
}
