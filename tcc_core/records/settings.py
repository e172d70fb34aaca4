"""Everything that decides a run's result. It is stored with the run, and checked only when it is used."""

from tcc_core.records.base import Record

PROTOCOLS = {
    "speaker": "tested on people it never heard",
    "official": "tested on the corpus's own split or folds",
    "site": "tested on one whole site at a time",
    "paper": "tested on other segments of the people it was trained on",
}
SAMPLINGS = ("windows", "turns")
USUAL_HEADS = 4
BATCH_SIZE = 32


class Settings(Record):
    model: str = "tcc-kernel"
    heads: int = USUAL_HEADS
    protocol: str = "speaker"
    folds: int = 5
    seed: int = 0
    seeds: int = 1
    """The whole test is repeated with this many seeds, counted up from `seed`."""
    max_steps: int | None = None
    """None grows with the cohort."""
    early_stopping: bool = True
    augment: bool = True
    pretrained: bool = False
    """TCC begins at the bundled starting weights. Users get that unless they decline; runs from before it lack it."""
    teacher: bool = False
    """TCC also learns what an encoder hears in the training speech."""
    sampling: str = "windows"
    balance_speakers: bool = False
    task: str | None = None
    """None takes every task but the vowels."""
    target: str | None = None
    """The scale whose total is estimated. None tells two classes apart."""
    classes_from: str | None = None
    """With `cutoff`, it makes classes from a scale, in place of the cohort's own."""
    cutoff: float | None = None
    encoder: str | None = None
    """A hub name or a folder. None is the workspace's usual one. A run keeps only a folder's name."""
    features: str | None = None
    """A table of the user's own columns. A run keeps only its name."""
    adapt_to_site: bool = False
    reference: str | None = None
    """COLUMN=VALUE: the visits on which each site is centred, in place of all its visits."""

    @property
    def is_tutored(self) -> bool:
        """Whether it trains by `models.recipe`, and not as the paper does."""
        return self.pretrained or self.teacher

    @property
    def recipe(self) -> str:
        """How it learns, in a word. Empty where that is from the labels alone."""
        if self.teacher:
            return "taught" if self.pretrained else "taught-only"
        return "pretrained" if self.pretrained else ""

    @property
    def model_in_words(self) -> str:
        return f"{self.recipe} {self.model}".strip()

    @property
    def adapts(self) -> bool:
        return self.adapt_to_site or self.reference is not None

    def each_seed(self) -> list["Settings"]:
        return [self.but(seed=self.seed + step, seeds=1) for step in range(self.seeds)]
