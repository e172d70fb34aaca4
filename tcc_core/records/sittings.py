"""How far a participant has come on the screens at one visit. Its takes and totals lie in the visit itself."""

from tcc_core.records.base import Record
from tcc_core.records.protocols import Option
from tcc_core.records.visits import Field, Place

QUESTION = " question "
"""It stands between a scale and a number, in the column of a question that is not scored."""


class Consent(Record):
    version: str
    at: str
    is_given: bool


class Microphone(Record):
    """What the browser really granted. None is what it did not tell."""

    label: str = ""
    browser: str = ""
    sample_rate_hz: int | None = None
    channels: int | None = None
    automatic_gain: bool | None = None
    echo_cancellation: bool | None = None
    noise_suppression: bool | None = None


class MicrophoneCheck(Record):
    room_db: float
    voice_db: float
    """Both against full scale."""


class Notice(Record):
    """Something that the nurse is shown until they acknowledge it."""

    text: str
    at: str
    is_self_harm: bool = False
    has_come_back: bool = False
    """The screen on which it arose has been handed back since."""
    acknowledged_at: str = ""
    acknowledged_by: str = ""


class Result(Record):
    """What a participant's answers to one questionnaire give."""

    items: list[float | None]
    total: float | None = None
    is_prorated: bool = False

    def values(self, scale: str) -> dict[Field, object]:
        """As a visit has them."""
        return {
            Field("items", scale): self.items if any(item is not None for item in self.items) else None,
            Field("total", scale): self.total,
            Field("prorated", scale): self.is_prorated or None,
        }


class Sitting(Record):
    participant: str
    visit: str
    number: int = 0
    """That of its visit, which is made only once consent is given."""
    key: str = ""
    """The hash of the token of the screen that has it. It is empty once that screen has come back."""
    microphone: Microphone | None = None
    """As the nurse saw it at the handing over."""
    consents: list[Consent] = []
    check: MicrophoneCheck | None = None
    answers: dict[str, Option] = {}
    skipped: list[str] = []
    sealed: list[str] = []
    """All by a step's key. Sealed answers are from before the screen was last handed over, and are not shown again."""
    results: dict[str, Result] = {}
    """By scale. The visit may have other values, from a table or a correction."""
    gone_back_to: str = ""
    is_support_due: bool = False
    is_stopped: bool = False
    finished_at: str = ""
    notices: list[Notice] = []

    @property
    def place(self) -> Place:
        return self.participant, self.visit

    @property
    def totals(self) -> dict[str, float]:
        return {name: result.total for name, result in self.results.items() if result.total is not None}

    @property
    def has_declined(self) -> bool:
        return bool(self.consents) and not self.consents[-1].is_given

    def has_agreed_to(self, version: str) -> bool:
        return bool(self.consents) and self.consents[-1].is_given and self.consents[-1].version == version
