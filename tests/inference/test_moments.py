"""What is said of one segment: the moments that move its score, and how its speech differs from the rest."""

import re
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import expit

from tcc_core.features.voice import measuring, praat
from tcc_core.features.words.in_segment import SegmentWords
from tcc_core.inference.moments import Occlusion
from tcc_core.opening import open_recording
from tcc_core.records.scales import Labels
from tcc_core.reporting import segment_figures, segment_words
from tests.speech import RATE, sample, wav, with_pauses

SAD = SimpleNamespace(positive_label="sad", negative_label="neutral", scale=None)


def falls(**by_half_second):
    values = np.zeros((18, 3))
    for name, own in by_half_second.items():
        values[int(name[1:])] = own
    return Occlusion(values, 4 * values, 0.05, 9.0)


@given(arrays(float, (18, 3), elements=st.sampled_from([-0.2, -0.06, -0.01, 0, 0.01, 0.06, 0.2])))
def test_a_moment_is_named_exactly_where_every_cover_agrees(values):
    named = np.zeros(18)
    for moment in Occlusion(values, 4 * values, 0.05, 9.0).telling():
        named[round(2 * moment.start_s) : round(2 * moment.end_s)] = np.sign(moment.push)
    for way, covers in zip(named, values, strict=True):
        middle = sorted(covers)[1]
        assert way == (1 if min(covers) > 0 and middle >= 0.05 else -1 if max(covers) < 0 and middle <= -0.05 else 0)


def test_moments_are_named_with_their_words_only_where_those_are_timed():
    found = falls(_4=0.1, _5=0.2, _12=-0.08, _15=[0.3, 0.3, -0.01])
    words = [("so", 1.5, 1.9), ("very", 2.0, 2.4), ("tired", 2.5, 3.2), ("today", 6.1, 6.4)]
    assert segment_words.what_moved(found, SAD, SegmentWords(words, True)) == (
        "What raises the score, towards “sad”: the sound at 2.0 to 3.0 s (“very tired”, +0.20). "
        "What lowers the score, towards “neutral”: the sound at 6.0 to 6.5 s (“today”, -0.08)."
    )
    assert "tired" not in segment_words.what_moved(found, SAD, SegmentWords(words, False))
    assert "comes from the whole sound" in segment_words.what_moved(falls(_3=0.04), SAD, None)


def test_a_score_near_the_end_of_its_range_still_has_its_moments():
    outputs = np.zeros((18, 3))
    outputs[6] = 1
    found = Occlusion(expit(5) - expit(5 - outputs), outputs, 0.05, 9.0)
    said = segment_words.what_moved(found, SAD, None)
    assert said.startswith("No single moment matters much")
    assert said.endswith("What raises the score a little, towards “sad”: the sound at 3.0 to 3.5 s (+0.01).")
    assert "nothing can be said" in segment_words.what_moved(Occlusion(0 * outputs, outputs, 0.05, 9.0), SAD, None)


def compared(middle, **emptied):
    """The same speech before and after `middle`, which is set against it."""
    own = sample("synthetic-man")[: 13 * RATE]
    analysis = measuring.analyse([open_recording(wav(np.r_[own, middle(own), own]), "It")], 0)
    values = measuring.measurement_of(analysis, "").values | emptied
    return segment_words.against_the_rest(analysis.tracks[0], (13, 13 + len(middle(own)) / RATE), values)


def test_a_stretch_that_was_changed_is_said_to_differ_in_just_that_way():
    same = compared(lambda sound: sound)
    assert re.search("is about as fast .* has about as much pause .* has about the same pitch .* not tested", same)
    assert re.search("is slower .* about the same pitch", compared(lambda own: praat.change_voice(own, 1, 0, 1, 1.4)))
    assert re.search("about as fast .* higher in pitch", compared(lambda own: praat.change_voice(own, 1, 135, 1, 1)))
    paused = compared(lambda own: np.insert(own, round(7.1 * RATE), np.zeros(4 * RATE)))
    assert re.search("about as fast .* has more pause .* about the same pitch", paused)


def test_a_measure_that_is_not_sound_is_not_compared():
    said = compared(lambda sound: sound, f0_median_hz=None)
    assert ("Hz" in said, said.endswith("Its pitch could not be measured soundly.")) == (False, True)


def test_a_recording_of_one_segment_has_nothing_to_compare():
    analysis = measuring.analyse([open_recording(wav(sample()[: 10 * RATE]), "It")], 0)
    said = segment_words.against_the_rest(analysis.tracks[0], (0, 9), measuring.measurement_of(analysis, "").values)
    assert "too little other speech" in said


def test_a_single_turn_is_not_said_to_pause_less_than_turns_like_it():
    recording = open_recording(wav(with_pauses([1] * 5)), "It")
    analysis = measuring.analyse([recording], 0)
    values = measuring.measurement_of(analysis, "").values
    said = segment_words.against_the_rest(analysis.tracks[0], recording.speech_spans_s[2], values, is_one_turn=True)
    assert ("about as fast" in said, "pause" in said) == (True, False)


def test_a_spike_is_labelled_and_leaves_both_attentions_legible():
    spiked, even, labels = np.ones(225), 1 + 0.5 * np.sin(np.arange(225)), Labels(negative="no", positive="yes")
    spiked[50] = 40
    models = [segment_figures.Moments(name, labels, each, None) for name, each in (("soft", spiked), ("kernel", even))]
    figure = segment_figures.moments(sample()[: 9 * RATE], None, models)
    assert figure.layout.yaxis2.range == figure.layout.yaxis3.range == pytest.approx((0, 4.4))
    ((text,),) = [trace.text for trace in figure.data if trace.type == "scatter" and trace.text]
    assert "40 times" in text
