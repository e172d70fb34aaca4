"""Learn TCC's starting weights without labels: `python -m scripts.train_starting_weights READERS.csv`.

The readers are restyled into many voices. TCC hears moments of each in a random room, and learns to say what
Whisper's encoder hears in the clean voice. It resumes if repeated.
"""

from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from safetensors.torch import load_file, save, save_file
from torch import Tensor, nn
from typer import Argument, Option

from scripts.people import people
from scripts.restyling import Reader, Style, spoken
from tcc_core import hardware, workspace
from tcc_core.audio.mel import mel_filters
from tcc_core.features import encoder, encoder_files
from tcc_core.features.mfcc import BANDS, DCT, FFT, FLOOR_DB, TOP_HZ, WINDOW
from tcc_core.models.attention import KINDS
from tcc_core.models.student import HEARD, Student, starting_weights_path
from tcc_core.training.rooms import elsewhere

VOICES_IN_A_PART, MOMENT_FRAMES = 100, 224
LEARNING_RATE, WEIGHT_DECAY, SAVED_EVERY = 0.004, 0.02, 500


def whisper_input(power: Tensor, bands: int) -> Tensor:
    """(voices, bands, frames), as Whisper's own feature extractor gives from the sound. Its FFT is the window's."""
    logs = (power @ mel_filters(FFT, bands, 8000) * WINDOW / FFT).clamp_min(1e-10).log10().mT
    return (logs.maximum(logs.amax((1, 2), keepdim=True) - 8) + 4) / 4


@torch.inference_mode()
def make_part(number: int, readers: list[Reader], device: torch.device) -> dict[str, Tensor]:
    """Some voices' mel bands, and each of Whisper's layers averaged over time."""
    rng, whisper = np.random.default_rng(number), encoder.load(encoder_files.HUB_NAME).network.to(device)
    torch.manual_seed(number)
    chosen = [readers[each] for each in rng.integers(len(readers), size=VOICES_IN_A_PART)]
    power = torch.stack([spoken(each, int(rng.integers(len(each.melody))), Style.draw(rng)) for each in chosen])
    heard = []
    for inputs in whisper_input(power, whisper.config.num_mel_bins).to(device).split(4):
        layers = whisper(inputs, output_hidden_states=True).hidden_states
        heard.append(torch.cat([layer.mean(1) for layer in layers], dim=1))
    decibels = 10 * (power @ mel_filters(FFT, BANDS, TOP_HZ) + 1e-9).log10()
    return {"decibels": decibels.half(), "heard": torch.cat(heard).cpu()}


def gather(table: Path, voices: int, work: Path, device: torch.device) -> tuple[Tensor, Tensor]:
    paths = [work / f"voices-{number}.safetensors" for number in range(voices // VOICES_IN_A_PART)]
    if not all(path.exists() for path in paths):
        readers = [Reader.of(np.concatenate(person.utterances())) for person in people(table)]
        # Each part has its own seed, so the order is free, and several processes can share the work.
        for number in np.random.default_rng().permutation(len(paths)).tolist():
            if not paths[number].exists():
                workspace.write(paths[number], save(make_part(number, readers, device)))
    parts = [load_file(path) for path in paths]
    return torch.cat([part["decibels"] for part in parts]), torch.cat([part["heard"] for part in parts])


def main_components(heard: Tensor) -> Tensor:
    """Half whitened, so that the small ones count too. Their mean square is 1."""
    standard = (heard - heard.mean(0)) / (heard.std(0) + 1e-3)
    scores, sizes, _ = torch.svd_lowrank(standard, HEARD + 32, niter=4)
    components = (scores * sizes.sqrt())[:, :HEARD]
    return components / components.square().mean().sqrt()


def _students(decibels: Tensor) -> nn.ModuleDict:
    """One for each attention. They share their CNN streams, so that only the transformer differs."""
    students = {kind: Student(kind) for kind in KINDS}
    deviation = (decibels[:128].float().clamp_min(FLOOR_DB) @ DCT).flatten(0, 1).std(0)
    for student in students.values():
        student.tcc.cnn = students["kernel"].tcc.cnn
        student.tcc.deviation.copy_(deviation)
    return nn.ModuleDict(students)


def _loss(students: nn.ModuleDict, mfcc: Tensor, truth: Tensor) -> Tensor:
    every = [student for student in students.values() if isinstance(student, Student)]
    scaled = every[0].tcc.scaled({"mfcc": mfcc})
    convolved = every[0].tcc.mean_convolved(scaled)
    heard = [each.hearing(torch.cat([convolved, each.tcc.transformed(scaled)], dim=1)) for each in every]
    return (torch.stack(heard) - truth).square().mean()


def train(decibels: Tensor, heard: Tensor, steps: int, batch: int, work: Path, device: torch.device) -> nn.ModuleDict:
    torch.manual_seed(0)
    truth, students = main_components(heard).to(device), _students(decibels).to(device)
    moments = decibels.to(device).unfold(1, MOMENT_FRAMES, 1).mT
    optimiser = torch.optim.AdamW(students.parameters(), LEARNING_RATE, (0.9, 0.98), weight_decay=WEIGHT_DECAY)
    state, done = work / f"training-{len(heard)}-{steps}-{batch}.pt", 0
    if state.exists():
        done, weights, moving = torch.load(state, weights_only=True)
        students.load_state_dict(weights)
        optimiser.load_state_dict(moving)
    for step in range(done, steps):
        torch.manual_seed(step)
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min((step + 1) / 100, 1, (1 - step / steps) / 0.7)
        voices, starts = torch.randint(len(heard), (batch,)), torch.randint(moments.shape[1], (batch,))
        loss = _loss(students, elsewhere(moments[voices, starts].float()), truth[voices])
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(students.parameters(), 1)
        optimiser.step()
        if (step + 1) % SAVED_EVERY == 0:
            torch.save((step + 1, students.state_dict(), optimiser.state_dict()), state.with_suffix(".new"))
            state.with_suffix(".new").replace(state)
            print(f"Step {step + 1}: loss {loss.item():.2f}", flush=True)
    return students


def main(
    readers: Annotated[Path, Argument(help="A table with path, participant and sex.")],
    voices: int = 8_000,
    steps: int = 20_000,
    batch: int = 16,
    work: Annotated[Path, Option(help="A folder for the voices and the training's state.")] = Path("build/start"),
    device: str = "cpu",
) -> None:
    hardware.reuse_memory()
    work.mkdir(parents=True, exist_ok=True)
    place = hardware.pick_device(device)
    for kind, student in train(*gather(readers, voices, work, place), steps, batch, work, place).items():
        starting_weights_path(kind).parent.mkdir(exist_ok=True)
        weights = {name: values.cpu().contiguous() for name, values in student.state_dict().items()}
        save_file(weights, starting_weights_path(kind))


if __name__ == "__main__":
    typer.run(main)
