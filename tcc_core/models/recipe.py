"""How TCC learns with starting weights or a teacher, in figures and in words."""

from tcc_core.models.wording import TargetWords
from tcc_core.records.settings import Settings

STRETCHES, STRETCH_FRAMES = 8, 448
"""Of each step. The CNN's pooling divides that length evenly."""
COMPONENTS = 32
"""Of what the teacher hears."""
_FROM_LABELS, _FROM_TEACHER, _FROM_NOTHING = 3e-5, 5e-4, 2e-3


def learning_rate(settings: Settings) -> float:
    """A few dozen labels can undo what the starting weights know, so they may move them least."""
    if not settings.pretrained:
        return _FROM_NOTHING
    return _FROM_TEACHER if settings.teacher else _FROM_LABELS


def sentences(settings: Settings, target: TargetWords) -> list[str]:
    found = ["The CNN streams' outputs were averaged over time before the last layer."]
    if settings.pretrained:
        found.append(
            "The network began at the workbench's starting weights, which had learned without labels to predict the "
            "layers of the openai/whisper-base encoder from 76 readers of speechocean762. Its last layer began as a "
            f"{target.linear_model} on the training visits."
        )
    if settings.teacher:
        copies = " and on copies of them at 0.82 to 1.2 times the speed" if settings.augment else ""
        found.append(
            f"A teacher, which was a {target.linear_model} on a frozen encoder, was fitted on the training set of "
            f"each fold. The network learned to predict its output, and {COMPONENTS} principal components of its "
            f"features, on the training segments{copies}."
        )
    if settings.augment:
        found.append("Augmentation simulated other rooms and microphones.")
    return found
