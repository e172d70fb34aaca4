"""The model's own terms, in a sentence each, for the places where they appear."""

TCC = (
    "**TCC** is a small neural network that hears 9 s of speech at a time: two of its parts (CNNs) pick up short "
    "patterns in the sound, and a third (a transformer) relates each moment to the others, which is called attention."
)
ATTENTION = {
    "softmax": "**Softmax** attention compares every moment with every other, and can settle sharply on a few.",
    "kernel": "**Kernel** attention sums all the moments up once, which is quicker, and tends to spread more evenly.",
}
BOTH_ATTENTIONS = " ".join(ATTENTION.values())
LAYER = "A **layer** is one of four rounds of attention, each of which works on what the one before made."
HEAD = "A **head** is one of several attentions that run side by side in a layer, each free to look for something else."
