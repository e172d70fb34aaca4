from tcc_ui import frame
from tcc_ui.evaluation import page

with frame.page("Evaluation"):
    page.show_evaluation()
