"""A run against the words, in sentences, in a table and as `--json` gives it."""

import pandas as pd

from tcc_core.evaluation.audits import Rival
from tcc_core.evaluation.metrics import Estimate
from tcc_core.evaluation.targets import target_of
from tcc_core.evaluation.words import VoiceAndWords
from tcc_core.features.words.embedding import embedding_methods
from tcc_core.records.runs import Run
from tcc_core.reporting.numbers import of_estimate
from tcc_core.training.run_words import RunWords

CAUTION = (
    "The voice is set against one model of the words. A speech model, above all a pretrained encoder, may hear words "
    "that this one misses, and so seem to add to them. Errors in a transcript make the words look weaker."
)
_MEANINGS = {"auc": "A coin gets 0.5, and a perfect ranking 1.", "mae": "That is the mean error, in points."}


def _main(rival: Rival) -> tuple[str, Estimate]:
    return next(iter(rival.figures.items()))


def _of_words(found: VoiceAndWords) -> str:
    metric, words = _main(found.words)
    figures = f"{metric.upper()} is {words}, and the voice's is {found.voice[metric]}, on {words.sample.people} people"
    if words.sample.too_few:
        return f"There are too few people to say. The words' {figures}. {words.sample.shortfall()}"
    verdict = "do better than chance" if found.words.confounded else "cannot be told from chance"
    lacking = (
        f" {found.left_out} visit(s) have no sound transcript, and are left out of both." if found.left_out else ""
    )
    return f"The words alone {verdict}: their {figures}. {_MEANINGS[metric]}{lacking}"


def _of_voice(found: VoiceAndWords) -> str:
    r = found.beyond_words
    if r.sample.too_few:
        return "There are too few people to say."
    if r.low == r.high == 0:
        return "The voice is not shown to add to the words, which leave nothing to explain among these people."
    verdict = "adds" if found.voice_adds else "is not shown to add"
    return (
        f"The voice {verdict} to the words. Among visits whose words score alike, its score goes with the truth at "
        f"r = {r}, where 0 is no link."
    )


def finding(words: RunWords) -> dict[str, str]:
    """By heading."""
    if isinstance(found := words.voice, str):
        return {"The participant's words": found}
    return {"How good the words are alone": _of_words(found), "Whether the voice adds to them": _of_voice(found)}


def interviewer_sentence(words: RunWords) -> str:
    if words.interviewer is None:
        return (
            "The interviewer's words were not checked: that needs them at half of the visits, and a test on new people."
        )
    metric, found = _main(words.interviewer)
    figures = f"their {metric.upper()} is {found}, on {found.sample.people} people"
    if words.interviewer.confounded:
        return f"The interviewer's words alone predict the truth, which a model may take as a shortcut: {figures}."
    return f"The interviewer's words alone are not shown to predict the truth: {figures}."


def table(run: Run, found: VoiceAndWords) -> pd.DataFrame:
    names, people = target_of(run.info.cohort).metrics.names, found.beyond_words.sample.people
    metric = _main(found.words)[0]
    models = {"The words alone": found.words.figures, f"The voice ({run.info.model_title})": found.voice}
    rows = [
        {"Model": title, names[metric]: of_estimate(figures[metric]), "People": people, "Visits": found.visits}
        for title, figures in models.items()
    ]
    return pd.DataFrame(rows)


def methods(words: RunWords) -> str:
    return (
        f"{embedding_methods(words.encoder)} A linear model of them, with an L2 penalty fixed beforehand, was fitted "
        "on the run's own folds, or for a frozen model cross-validated over the tested people. The voice was taken to "
        "add to the words if the rank of its held-out score correlated with the outcome once the words' held-out "
        "score (by isotonic regression) and the fold were held constant, by a bootstrap over participants."
    )


def _figures(name: str, found: Estimate | None) -> dict[str, object]:
    is_defined = found is not None and not pd.isna(found.value)
    return {
        name: found.value if found and is_defined else None,
        f"{name}_ci": found.interval if found and is_defined else None,
    }


def document(run: Run, words: RunWords) -> dict[str, object]:
    """As `tcc words --json` gives it."""
    found = None if isinstance(words.voice, str) else words.voice
    rival = found.words if found else words.interviewer
    metric = rival and _main(rival)[0]
    return {
        "run": run.info.id,
        "encoder": words.encoder,
        "metric": metric,
        "participants": found and found.beyond_words.sample.people,
        "visits": found and found.visits,
        "visits_left_out": found and found.left_out,
        **_figures("words", _main(found.words)[1] if found else None),
        **_figures("voice", found.voice[metric or ""] if found else None),
        **_figures("voice_beyond_words", found.beyond_words if found else None),
        **_figures("interviewer", _main(words.interviewer)[1] if words.interviewer else None),
        "words_beat_chance": found and found.words.confounded,
        "voice_adds": found and found.voice_adds,
        "interviewer_is_shortcut": words.interviewer and words.interviewer.confounded,
        "verdict": " ".join([*finding(words).values(), interviewer_sentence(words)]),
    }
