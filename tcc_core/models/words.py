"""The text model, which hears no sound."""

from torch import Tensor

from tcc_core.models.base import Inputs
from tcc_core.models.whisper import EncoderLinear
from tcc_core.models.wording import ModelWords, TargetWords
from tcc_core.records.settings import Settings


class WordsLinear(EncoderLinear):
    """As the encoder's linear model, on a sentence embedding of each visit's words."""

    stream = "Words"

    def describe(self, inputs: Inputs) -> Tensor:
        return inputs["sentences"]

    @classmethod
    def words(cls, settings: Settings, target: TargetWords) -> ModelWords:
        fitting = f"It was a {target.linear_model} on the standardised embedding, with an L2 penalty fixed beforehand."
        return ModelWords([fitting, *super().words(settings, target).training[1:]], [])
