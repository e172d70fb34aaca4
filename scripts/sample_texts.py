"""What the synthetic samples say, and how."""

MORNING = (
    "This is a synthetic voice, made by a computer. On most days I get up at seven and put the kettle on. "
    "Then I walk along the canal to the market, where I buy bread and whatever fruit is in season. "
    "If the weather holds, I take the long way back, past the school and the old railway bridge. "
    "In the afternoon my neighbour comes round, and we work in the garden until it gets dark. "
    "We are growing beans this year, and far too many tomatoes."
)
JOURNEY = (
    "This is a synthetic voice, made by a computer. Last month I took the train to the coast to see my brother. "
    "The journey took three hours, and it rained for most of the way. "
    "We had lunch near the harbour and watched the boats come in. "
    "Afterwards we looked through some old photographs, and I caught the last train home."
)
# Name: voice, text, how much slower than usual, and seconds between sentences.
SAMPLES = {
    "synthetic-woman": ("ljspeech", MORNING, 1.0, 0.35),
    "synthetic-man": ("john", MORNING, 1.0, 0.35),
    "synthetic-man-slow": ("john", JOURNEY, 1.45, 1.2),
}
