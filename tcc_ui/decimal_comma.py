"""A decimal comma in a number box.

In English, Chromium drops a comma that is typed there, so a total of 1,5 would be stored as 15. The page makes it a
point, as it is read in tables.
"""

SCRIPT = """<script>(() => {
  if (window.tccComma) return;
  window.tccComma = true;
  window.addEventListener("beforeinput", (event) => {
    if (event.target.type !== "number" || !event.data?.includes(",")) return;
    if (event.target.closest("[class*=st-key-thousands-]")) return;
    event.preventDefault();
    document.execCommand("insertText", false, event.data.replaceAll(",", "."));  // such a box has no setRangeText
  }, true);
})()</script>"""


def thousands_key(name: str) -> str:
    """The key of a box for large whole numbers, in which 1,000 is a thousand."""
    return f"thousands-{name}"
