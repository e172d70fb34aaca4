// The visit that this tab was handed over for. It outlasts a reload, and no other tab has it.
const VISIT = "tcc-visit", UNSENT = "tcc-unsent", MESSAGE = "tcc-desk-message";

export const heldVisit = () => JSON.parse(sessionStorage.getItem(VISIT));

// `back` is the page that has the desk, if that is not the visit's own.
export function handOver(base, token, back) {
  sessionStorage.setItem(VISIT, JSON.stringify({ base, token, back }));
  location.replace(base);
}

export const unsent = () => JSON.parse(sessionStorage.getItem(UNSENT));
export const keepUnsent = (fields) => sessionStorage.setItem(UNSENT, JSON.stringify(fields));

export function handBack(message) {
  sessionStorage.removeItem(UNSENT);
  sessionStorage.removeItem(VISIT);
  sessionStorage.setItem(MESSAGE, message);
}

export function messageForDesk() {
  const message = sessionStorage.getItem(MESSAGE);
  sessionStorage.removeItem(MESSAGE);
  return message;
}
