"""The recordings of one user of the Analyze page."""

import threading

from tcc_ui.analyze.shelf import Shelf, Take
from tests.speech import voice, wav


def test_the_scores_of_a_batch_include_those_that_were_waiting():
    shelf, gate = Shelf(), threading.Event()
    shelf.add([Take("a.wav", wav(voice(1, 6))), Take("bad.wav", b"not sound"), Take("b.wav", wav(voice(2, 6)))])
    shelf.recording = lambda take: gate.wait() and take.open()
    works = [shelf.score(take, "tcc-kernel") for take in shelf.takes]
    assert not any(work.done.is_set() for work in works)
    threading.Timer(0.2, gate.set).start()
    found = [(each["file"], "score" in each) for each in shelf.score_all(["tcc-kernel"])]
    assert found == [("a.wav", True), ("bad.wav", False), ("b.wav", True)]


def test_a_sample_is_added_once_and_leaves_an_upload_of_its_name():
    shelf = Shelf()
    shelf.add([Take("man.flac", b"the user's")])
    for _ in range(2):
        shelf.add_sample("man.flac", b"the sample")
    assert [(take.name, take.audio) for take in shelf.takes] == [
        ("man.flac", b"the user's"),
        ("man.flac (2)", b"the sample"),
    ]
    assert shelf.newest is shelf.takes[1]
