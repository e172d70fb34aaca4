"""The models by name. Importing this loads no torch."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tcc_core.models.base import Model

MODELS = {
    "tcc-kernel": "two CNN streams beside a transformer with kernel (linear) attention",
    "tcc-softmax": "two CNN streams beside a transformer with softmax attention",
    "tcc-whisper": "TCC with kernel attention and one more stream, a frozen Whisper encoder",
    "whisper-logistic": "logistic regression on the time-averaged layers of a frozen Whisper encoder",
    "mfcc-logistic": "logistic regression on MFCC means and deviations",
    "cnn": "one of TCC's CNN streams alone",
    "parallel-cnn": "TCC's two CNN streams alone",
    "transformer-kernel": "TCC's transformer alone, with kernel attention",
    "transformer-softmax": "TCC's transformer alone, with softmax attention",
    "cnn-lstm": "an adaptation of the 2D-CNN-LSTM of Zhao, Mao and Chen (2019)",
    "cnn-blstm": "an adaptation of the CNN-BLSTM with self-attention and a sex head of Li, Zhao and Kawahara (2019)",
    "depaudionet": "an adaptation of DepAudioNet (Ma et al., 2016)",
    "decision-tree": "an adaptation of the decision tree over SVMs of Liu et al. (2020)",
}
HEADS = (1, 2, 4, 8, 16)
WITH_WHISPER = ("tcc-whisper", "whisper-logistic")
WITHOUT_STEPS = ("whisper-logistic", "mfcc-logistic", "decision-tree")
WITH_HEADS = tuple(name for name in MODELS if name.startswith(("tcc-", "transformer-")))


def build(name: str, heads: int = 4, embedding_width: int = 0) -> "Model":
    """An untrained model."""
    from tcc_core.models import classical, recurrent, whisper
    from tcc_core.models.tcc import TCC

    match name.split("-"):
        case ["tcc", "whisper"]:
            return whisper.TccWhisper(heads, embedding_width)
        case ["tcc", attention]:
            return TCC(attention, heads)
        case ["transformer", attention]:
            return TCC(attention, heads, cnns=0)
        case ["cnn"]:
            return TCC(None, cnns=1)
        case ["parallel", "cnn"]:
            return TCC(None)
        case ["whisper", "logistic"]:
            return whisper.WhisperLogistic(embedding_width)
    others: dict[str, type[Model]] = {
        "mfcc-logistic": classical.Logistic,
        "decision-tree": classical.DecisionTree,
        "cnn-lstm": recurrent.CnnLstm,
        "cnn-blstm": recurrent.CnnBlstm,
        "depaudionet": recurrent.DepAudioNet,
    }
    return others[name]()
