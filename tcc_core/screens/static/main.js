// The page that has a participant's visit, or else the desk.
import { openDesk } from "./desk.js";
import { handBack, handOver, heldVisit, messageForDesk } from "./held.js";
import { openVisit } from "./visit.js";

const base = location.origin + location.pathname, held = heldVisit();

// A new element, so that nothing of the last screen or its listeners is left.
function emptyRoot() {
  const root = document.createElement("main");
  document.querySelector("main").replaceWith(root);
  return root;
}

function showDesk(staff) {
  Object.assign(document.documentElement, { lang: "en", dir: "ltr" });
  document.title = "Collect";
  openDesk(emptyRoot(), { base, staff, message: messageForDesk(), onHandOver: (token) => handOver(base, token) });
}

function onHandBack({ staff, message }) {
  handBack(message);
  if (held.back) location.replace(held.back);
  else showDesk(staff);
}

// A page that the browser's Back button revives may be the desk, or an earlier participant's.
addEventListener("pageshow", (event) => {
  if (event.persisted) location.reload();
});
if (!held) showDesk("");
else if (held.base === base) openVisit(emptyRoot(), { base, token: held.token, onHandBack });
else location.replace(held.base);
