"""Where a report stands against TRIPOD+AI (Collins et al., BMJ 2024;385:e078378). The wording is ours."""

import pandas as pd

# Item, subject, what the report gives, and what only the author can.
_ITEMS = [
    ("1", "Title", "", "A title that names the model, the population and the outcome"),
    ("2", "Abstract", "The figures, under Summary", "The abstract"),
    ("3", "Background", "", "The clinical setting, the intended users, and known health inequalities"),
    ("4", "Aims", "", "What the study set out to do"),
    ("5", "Source of data", "The cohort's size, under Methods", "Where and when it was collected, and why it suits"),
    ("6", "Participants", "Sites, under Characteristics", "The setting, who was eligible, and any treatment"),
    ("7", "Preparing the data", "Methods: Features", "Anything done before import"),
    ("8", "Outcome", "The label, under Methods", "Who assessed it, when, and whether blind"),
    ("9", "Predictors", "Methods: Features", "The speech task, the equipment, and the timing"),
    ("10", "Size of the study", "Participant flow", "Why that size is enough"),
    (
        "11",
        "Missing data",
        "Counts, under Participant flow and Characteristics",
        "The reasons, from the cohort's list of exclusions",
    ),
    ("12", "Analysis", "Methods: Model, Design and Analysis", "Any other runs that were tried"),
    ("13", "Unequal classes", "Methods: Model, and Calibration", ""),
    ("14", "Fairness", "Subgroups, where the cohort records them", "Which groups matter, and what was done for them"),
    ("15", "What the model puts out", "Scores and thresholds, under Methods and Folds", ""),
    ("16", "Training against test data", "Methods: Design", "Differences in setting or eligibility"),
    ("17", "Ethics", "", "Approval and consent"),
    (
        "18",
        "Openness",
        "Versions and the command, under Repeating this run",
        "Funding, interests, protocol, registration and access to data",
    ),
    ("19", "Involving patients and the public", "", "Whether and how they took part"),
    (
        "20",
        "Who was analysed",
        "Participant flow and Characteristics",
        "Dates, and for a validation the training cohort's characteristics",
    ),
    ("21", "Numbers in each analysis", "Participant flow and Folds", ""),
    ("22", "The model itself", "Its kind and settings, under Methods", "How others can get the checkpoint"),
    ("23", "Performance", "Results, Calibration and Subgroups", ""),
    ("24", "Updating the model", "", "Any updating: this run did none"),
    ("25", "Interpretation", "", "What the results mean beside other work"),
    ("26", "Limitations", "Summary and Limitations", "Those of the study's own design"),
    ("27", "Use in care", "", "How poor recordings would be handled, what users must know, and the next steps"),
]


def checklist(in_place: dict[str, str]) -> pd.DataFrame:
    """`in_place` has what a report gives for those items in which it differs from the usual one."""
    table = pd.DataFrame(_ITEMS, columns=["Item", "Subject", "Computed here", "The author must supply"])
    table["Computed here"] = [in_place.get(item, usual) for item, _, usual, _ in _ITEMS]
    return table
