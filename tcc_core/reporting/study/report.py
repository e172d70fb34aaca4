"""A study's report: one HTML file that needs no network, and holds no audio, paths or participant ids."""

from collections.abc import Iterable, Mapping

from tcc_core import workspace
from tcc_core.reporting import documents
from tcc_core.reporting.study.section import Section
from tcc_core.study.outcomes import FAMILIES
from tcc_core.study.questions import StudyAnswers
from tcc_core.version import __version__ as __version__


def _about_q(answers: StudyAnswers) -> str:
    kinds = {outcome.kind for outcome in answers.study.outcomes}
    families = [name for kind, name in FAMILIES.items() if kind in kinds]
    apart = f", and separately for each kind of outcome ({'; '.join(families)})" if len(families) > 1 else ""
    return (
        f"Findings were named at a Benjamini–Hochberg q below 0.05, worked out within each analysis{apart}. "
        "Intervals are 95% and uncorrected."
    )


def study_methods(answers: StudyAnswers, sections: Iterable[Section]) -> str:
    cohort, sections = answers.study.cohort, list(sections)
    sentences = [
        answers.notice,
        f"The cohort had {len(cohort.participants)} participants and {answers.study.is_attended.sum()} visits, and "
        f"was analysed with TCC Workbench {__version__}.",
        *(sentence for source in answers.study.sources for sentence in source.methods()),
        *(sentence for section in sections for sentence in section.methods),
    ]
    columns = (name for section in sections if section.table is not None for name in section.table)
    if any(name.split()[0] == "q" for name in columns):
        sentences.append(_about_q(answers))
    return " ".join(dict.fromkeys(filter(None, sentences)))


def render_study_report(answers: StudyAnswers, sections: Mapping[str, Section]) -> str:
    return documents.render(
        "study.html",
        study=answers.study,
        today=workspace.now()[:10],
        notices=[*filter(None, [answers.notice]), *answers.warnings, *(doubt.consequence for doubt in answers.doubts)],
        sections=sections.values(),
        methods=study_methods(answers, sections.values()),
    )
