"""Take the screenshots in docs/: `python -m scripts.screenshots`."""

import tempfile
from pathlib import Path

from tests.browser import driving

DOCS = Path(__file__).parents[1] / "docs"


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        driving.server(Path(scratch, "home")) as (url, _),
        driving.chromium() as browser,
    ):
        page = browser.new_page(viewport={"width": 1200, "height": 3200})

        def shoot(name: str, top: float, height: float) -> None:
            page.wait_for_timeout(1000)
            page.screenshot(path=DOCS / f"{name}.png", clip={"x": 0, "y": top, "width": 1200, "height": height})

        def top_of(text: str) -> float:
            return page.get_by_text(text).first.bounding_box()["y"] - 20

        driving.choose(driving.visit(page, url, "Analyze"), "Beside it (optional)", "tcc-softmax-taught")
        driving.tab(page, "Sample")
        driving.press(page, "Synthetic man slow")
        shoot("analyze", top := top_of("gives this segment"), top_of("To test what moved the score") - top + 12)
        driving.visit(page, url, "Evaluation")
        shoot("evaluation", 0, top_of("How training went"))
        driving.press(driving.visit(page, url), "Open the example study")
        driving.press(page, "Measure the voices")
        page.get_by_text("Table 1.").wait_for(timeout=600_000)
        driving.settle(page)
        shoot("plan", 0, top_of("Percentages are of those"))
        page.get_by_role("radio", name="Explore").click()
        page.get_by_text("measures are shown to").first.wait_for()
        driving.settle(page)
        shoot("study", 0, top_of("All the numbers"))


if __name__ == "__main__":
    main()
