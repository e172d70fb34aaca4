from tcc_ui import frame
from tcc_ui.collect import page

with frame.page("Collect"):
    page.show_collect()
