"""The extractors by the names under which models ask for them."""

from collections.abc import Iterable, Mapping

from tcc_core.errors import TccError
from tcc_core.features.encoder import Embedding
from tcc_core.features.extractor import Extractor
from tcc_core.features.mfcc import Mfcc
from tcc_core.features.own_table import OwnTable
from tcc_core.features.speeds import OtherSpeeds
from tcc_core.features.voice.extractor import Measures
from tcc_core.features.words.embedding import Sentences
from tcc_core.progress import Progress, silent
from tcc_core.records.models import ExtractorRef
from tcc_core.records.settings import Settings

Extractors = Mapping[str, Extractor]
_KINDS: dict[str, type[Extractor]] = {
    kind.name: kind for kind in (Mfcc, Embedding, OtherSpeeds, Measures, OwnTable, Sentences)
}


def for_training(names: Iterable[str], settings: Settings, progress: Progress = silent) -> Extractors:
    """At their latest revisions. MFCCs are always among them, since every checkpoint summarises its data by those."""
    return {name: _KINDS[name].for_training(settings, progress) for name in dict.fromkeys([Mfcc.name, *names])}


def restore(refs: Mapping[str, ExtractorRef]) -> Extractors:
    """Just those that a checkpoint was trained with."""
    if unknown := refs.keys() - _KINDS.keys():
        raise TccError(f"This needs {min(unknown)} features, which a later release computes: upgrade the workbench.")
    return {name: _KINDS[name].restore(ref) for name, ref in refs.items()}


def methods(refs: Mapping[str, ExtractorRef], settings: Settings) -> list[str]:
    """What two extractors both say is said once."""
    each = [_KINDS[name].methods(ref, settings) for name, ref in refs.items() if name in _KINDS]
    return list(dict.fromkeys(sentence for sentences in each for sentence in sentences))
