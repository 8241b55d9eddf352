import pytest
from hypothesis import given
from hypothesis import strategies as st

from askwise.voicexml.results import Heard, read_nbest
from askwise.voicexml.typed import read_line


@pytest.mark.parametrize(
    ("sent", "read"),
    [
        (["0.6", "0.3"], [0.6, 0.3]),
        (["60", "1"], [0.6, 0.01]),
        (["600", "30"], [0.6, 0.03]),
        (["0,6", "1.0000001"], [0.6, 1]),
        (["0.8", ""], [0.8, 0.4]),
        (["undefined", "NaN", "-1", "1e99"], [1, 0.5, 0.25, 0.125]),
    ],
)
def test_confidences_come_out_between_0_and_1(sent, read):
    nbest = "\r\n".join(f"{confidence}\tvoice\tdell\ttags" for confidence in sent)
    assert read_nbest(nbest) == [Heard("dell", "tags", None, confidence) for confidence in read]


def test_keys_and_results_without_tags():
    assert read_nbest("0\tDTMF\t1\t1") == [Heard(keys="1")]
    assert read_nbest("1\tVOICE\tdell\t") == read_nbest("1\t\tdell\tdell") == [Heard("dell")]
    assert read_nbest("") == read_nbest("1\tvoice\t\t") == []


@given(st.lists(st.lists(st.text() | st.floats().map(str), min_size=3, max_size=5), max_size=8))
def test_any_submission_gives_a_short_sound_list(lines):
    heard = read_nbest("\n".join(map("\t".join, lines)))
    assert len(heard) <= 5
    assert all(0 <= entry.confidence <= 1 for entry in heard)


@pytest.mark.parametrize(
    ("line", "heard"),
    [
        ("a dell\r\n", [Heard("a dell")]),
        ("dell@.4", [Heard("dell", confidence=0.4)]),
        ("dell @0.6 | hp @ 0,3", [Heard("dell", confidence=0.6), Heard("hp", confidence=0.3)]),
        ("dell @0.6 | hp", [Heard("dell", confidence=0.6), Heard("hp", confidence=0.6)]),
        ("i7 @ 2.4 GHz", [Heard("i7 @ 2.4 GHz")]),
        ("/press *", [Heard(keys="*")]),
        ("  ", []),
        ("/hangup", None),
    ],
)
def test_typed_lines(line, heard):
    assert read_line(line) == heard


@pytest.mark.parametrize("line", ["dell @40", "dell @-0.1", "dell @1.5", "/press", "/hang"])
def test_a_mistyped_line_is_refused(line):
    with pytest.raises(ValueError, match=r"0 to 1|/hangup"):
        read_line(line)
