"""Each model's specification, as one row of one table. Importing this loads no torch."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tcc_core.errors import TccError

if TYPE_CHECKING:
    from tcc_core.models.base import Model
    from tcc_core.records.models import ExtractorRef
    from tcc_core.records.settings import Settings

HEADS = (1, 2, 4, 8, 16)
ONE_ROW_INVERSE_PENALTY = 0.01
"""scikit-learn's C for a linear model of one embedding for each visit, with each visit's weight about 1."""
_FIT_IN_ONE_CALL_S = 3.0
_TUTORED_SHARE = 0.15
"""Of a step's cost. A tutored step hears an eighth of the speech, and adds a room to it."""


@dataclass(frozen=True)
class ModelSpec:
    name: str
    description: str
    builder: str
    """A module of this package and a class in it, as "module:Class"."""
    options: dict[str, object] = field(default_factory=dict)
    """For the builder. It also gets `heads` if the model has them, and any `width` and `columns` of its inputs."""
    inputs: tuple[str, ...] = ("mfcc",)
    """Names of extractors."""
    step_s: float | None = None
    """Roughly the seconds for a training step, on two cores with bfloat16. None for a model that takes no steps."""
    head_s: float | None = None
    """What each attention head adds to that. None for a model without heads."""
    parts: tuple[str, ...] = ()
    """The models that are fitted apart and then joined into this one."""
    in_reproduction: bool = True
    estimates_totals: bool = True
    learns_from_everyone: bool = False
    """It has nothing for validation people to choose, so it is fitted again with them included."""
    can_be_taught: bool = False
    """It has starting weights, and can learn from a teacher."""

    @property
    def has_heads(self) -> bool:
        return self.head_s is not None

    @property
    def has_steps(self) -> bool:
        return self.step_s is not None

    @property
    def has_starting_weights(self) -> bool:
        return self.can_be_taught or any(MODELS[part].can_be_taught for part in self.parts)

    @property
    def needs_encoder(self) -> bool:
        return "embedding" in self.inputs

    @property
    def needs_table(self) -> bool:
        return "table" in self.inputs

    @property
    def needs_words(self) -> bool:
        return "sentences" in self.inputs

    @property
    def can_be_saved(self) -> bool:
        """A new recording brings nothing but its sound."""
        return not (self.needs_table or self.needs_words)

    @property
    def can_adapt(self) -> bool:
        """Whether it has features that a site's mean can be taken from."""
        return self.inputs != ("mfcc",)

    def model_class(self) -> type["Model"]:
        return pkgutil.resolve_name(f"{__package__}.{self.builder}")


_SPECS = [
    ModelSpec(
        "tcc-kernel",
        "two CNN streams beside a transformer with kernel (linear) attention",
        "tcc:TCC",
        {"attention": "kernel"},
        step_s=0.3,
        head_s=0,
        can_be_taught=True,
    ),
    ModelSpec(
        "tcc-softmax",
        "two CNN streams beside a transformer with softmax attention",
        "tcc:TCC",
        {"attention": "softmax"},
        step_s=0.3,
        head_s=0.015,
        can_be_taught=True,
    ),
    ModelSpec(
        "tcc-whisper",
        "TCC with kernel attention and one more stream, a frozen Whisper encoder",
        "whisper:TccWhisper",
        inputs=("mfcc", "embedding"),
        step_s=0.3,
        head_s=0,
        parts=("tcc-kernel", "whisper-logistic"),
        in_reproduction=False,
    ),
    ModelSpec(
        "whisper-logistic",
        "a linear model of the time-averaged layers of a frozen Whisper encoder",
        "whisper:WhisperLinear",
        inputs=("embedding",),
        in_reproduction=False,
    ),
    ModelSpec(
        "encoder-linear",
        "a strongly penalised linear model of a frozen encoder's layers, fitted on one row for each visit",
        "whisper:EncoderLinear",
        inputs=("embedding",),
        in_reproduction=False,
        learns_from_everyone=True,
    ),
    ModelSpec(
        "table-linear",
        "a linear model of your own columns for each visit, such as eGeMAPS",
        "measures:TableLinear",
        inputs=("table",),
        in_reproduction=False,
    ),
    ModelSpec(
        "words-linear",
        "a linear model of sentence embeddings of the participant's words, which hears no sound",
        "words:WordsLinear",
        inputs=("sentences",),
        in_reproduction=False,
        learns_from_everyone=True,
    ),
    ModelSpec("mfcc-logistic", "a linear model of MFCC means and deviations", "linear:MfccLinear"),
    ModelSpec(
        "measures-linear",
        "a linear model of the visit's voice measures: rate, pauses, pitch and voice quality",
        "measures:MeasuresLinear",
        inputs=("measures",),
        in_reproduction=False,
    ),
    ModelSpec("cnn", "one of TCC's CNN streams alone", "tcc:TCC", {"attention": None, "cnns": 1}, step_s=0.1),
    ModelSpec("parallel-cnn", "TCC's two CNN streams alone", "tcc:TCC", {"attention": None}, step_s=0.2),
    ModelSpec(
        "transformer-kernel",
        "TCC's transformer alone, with kernel attention",
        "tcc:TCC",
        {"attention": "kernel", "cnns": 0},
        step_s=0.1,
        head_s=0,
    ),
    ModelSpec(
        "transformer-softmax",
        "TCC's transformer alone, with softmax attention",
        "tcc:TCC",
        {"attention": "softmax", "cnns": 0},
        step_s=0.1,
        head_s=0.015,
    ),
    ModelSpec(
        "cnn-lstm", "an adaptation of the 2D-CNN-LSTM of Zhao, Mao and Chen (2019)", "recurrent:CnnLstm", step_s=0.45
    ),
    ModelSpec(
        "cnn-blstm",
        "an adaptation of the CNN-BLSTM with self-attention and a sex head of Li, Zhao and Kawahara (2019)",
        "recurrent:CnnBlstm",
        step_s=0.25,
    ),
    ModelSpec("depaudionet", "an adaptation of DepAudioNet (Ma et al., 2016)", "recurrent:DepAudioNet", step_s=0.06),
    ModelSpec(
        "decision-tree",
        "an adaptation of the decision tree over SVMs of Liu et al. (2020)",
        "decision_tree:DecisionTree",
        estimates_totals=False,
    ),
]
MODELS = {spec.name: spec for spec in _SPECS}


def spec_of(name: str) -> ModelSpec:
    if name not in MODELS:
        raise TccError(f"“{name}” is not a known model: choose {', '.join(MODELS)}.")
    return MODELS[name]


def training_inputs(settings: "Settings") -> tuple[str, ...]:
    """The extractors that training needs: the model's own, and its teacher's."""
    own = spec_of(settings.model).inputs
    if not settings.teacher:
        return own
    return (*own, "embedding", "speeds") if settings.augment else (*own, "embedding")


def needs_encoder(settings: "Settings") -> bool:
    return "embedding" in training_inputs(settings)


def is_of_words(settings: "Settings") -> bool:
    """A run's model may be one from outside the catalogue."""
    return settings.model in MODELS and MODELS[settings.model].needs_words


def step_cost_s(settings: "Settings") -> float:
    """For a model without steps, its whole fit. It guides the waiting and decides nothing."""
    spec = spec_of(settings.model)
    if spec.step_s is None:
        return _FIT_IN_ONE_CALL_S
    return (spec.step_s + (spec.head_s or 0) * settings.heads) * (_TUTORED_SHARE if settings.is_tutored else 1)


def usual_model(encoder: object, features: object, teacher: bool) -> str:
    """For a request that names no model."""
    if features:
        return "table-linear"
    return "encoder-linear" if encoder and not teacher else "tcc-kernel"


def build(settings: "Settings", extractors: Mapping[str, "ExtractorRef"]) -> "Model":
    """An untrained model."""
    spec = spec_of(settings.model)
    options = dict(spec.options)
    if spec.has_heads:
        options["heads"] = settings.heads
    for name in spec.inputs:
        if name in extractors and extractors[name].width:
            options["width"] = extractors[name].width
        if name in extractors and extractors[name].columns:
            options["columns"] = extractors[name].columns
    return spec.model_class()(**options)
