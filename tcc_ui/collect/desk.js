// Puts the nurse's desk, which `tcc collect` serves alone, into the Collect page.
export default async function ({ data, parentElement }) {
  if (parentElement.tccStaff === data.staff) return;
  parentElement.tccStaff = data.staff;
  const base = location.origin + data.address;
  const [{ openDesk }, held] = await Promise.all([import(`${base}static/desk.js`), import(`${base}static/held.js`)]);
  if (held.heldVisit()) return;
  const style = Object.assign(document.createElement("link"), { rel: "stylesheet", href: `${base}static/screens.css` });
  const root = document.createElement("div");
  parentElement.replaceChildren(style, root);
  const back = `${location.pathname}?${new URLSearchParams({ cohort: data.cohort })}`;
  const onHandOver = (token) => held.handOver(base, token, back);
  openDesk(root, { base, staff: data.staff, message: held.messageForDesk(), onHandOver });
}
