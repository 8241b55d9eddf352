import pytest
from hypothesis import given
from hypothesis import strategies as st

from askwise.voicexml.results import OFF_SCALE, RecognitionResult, read_nbest
from askwise.voicexml.typed import read_line


def confidences(sent, scale=1):
    nbest = "\r\n".join(f"{confidence}\tvoice\tdell\tdell" for confidence in sent)
    return [result.confidence for result in read_nbest(nbest, scale).results]


@pytest.mark.parametrize(
    ("sent", "scale", "read"),
    [
        (["0.6", "0.3"], 1, [0.6, 0.3]),
        (["60", "1"], 100, [0.6, 0.01]),
        (["1"], 100, [0.01]),
        (["95"], 1000, [0.095]),
        (["105"], 1000, [0.105]),
        (["0,6", "1.0000001"], 1, [0.6, 1]),
        (["0.8", ""], 1, [0.8, 0.4]),
        (["undefined", "NaN", "-1", "inf"], 1, [1, 0.5, 0.25, 0.125]),
    ],
)
def test_confidences_come_out_between_0_and_1(sent, scale, read):
    assert confidences(sent, scale) == read


@given(st.floats(2, 1000), st.floats(2, 1000))
def test_no_scale_is_guessed(one, other):
    assert confidences([one, 1]) == confidences([other, 1]) == [OFF_SCALE, OFF_SCALE / 2]


def test_keys_and_results_with_a_part_missing():
    assert read_nbest("0\tDTMF\t1\t1").results == [RecognitionResult(keys="1")]
    for line in ("1\tVOICE\tdell\t", "1\t\t\tdell"):
        assert read_nbest(line).results == [RecognitionResult("dell")]
    assert read_nbest("").results == read_nbest("1\tvoice\t\t").results == []


@given(st.lists(st.lists(st.text() | st.floats().map(str), min_size=3, max_size=5), max_size=8))
def test_any_submission_gives_a_short_sound_list(lines):
    heard = read_nbest("\n".join(map("\t".join, lines))).results
    assert len(heard) <= 5
    assert all(0 <= entry.confidence <= 1 for entry in heard)


@pytest.mark.parametrize(
    ("line", "heard"),
    [
        ("a dell\r\n", [RecognitionResult("a dell")]),
        ("dell@.4", [RecognitionResult("dell", confidence=0.4)]),
        (
            "dell @0.6 | hp @ 0,3",
            [RecognitionResult("dell", confidence=0.6), RecognitionResult("hp", confidence=0.3)],
        ),
        (
            "dell @0.6 | hp",
            [RecognitionResult("dell", confidence=0.6), RecognitionResult("hp", confidence=0.6)],
        ),
        ("i7 @ 2.4 GHz", [RecognitionResult("i7 @ 2.4 GHz")]),
        ("/press *", [RecognitionResult(keys="*")]),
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
