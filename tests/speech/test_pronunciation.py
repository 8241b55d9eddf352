import pytest
from hypothesis import given
from hypothesis import strategies as st

from askwise.runtime.speech.pronunciation import pronounce


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("at $1,299.99.", "at 1,299 dollars 99."),
        ("£1.00 or €0.50", "1 pound or 50 cents"),
        ("12.50 pounds", "12 pounds 50"),
        ("It is 1500 dollars.", "It is 1500 dollars."),
        ("a house at 1250000 dollars", "a house at 1250000 dollars"),
        ("16GB and 2.4 GHz", "16 gigabytes and 2.4 gigahertz"),
        ("20-40 cm", "20 to 40 centimeters"),
        ("a 2 in 1 with 5G", "a 2 in 1 with five G"),
        ("the XPS 9310", "the X P S ninety-three ten"),
        ("a ThinkPad T480s", "a ThinkPad T four eighty S"),
        ("the Latitude 5405", "the Latitude fifty-four oh five"),
        ("I have 350 computers.", "I have 350 computers."),
        ("from 2019", "from twenty nineteen"),
        ("the 3rd, a 4-door", "the 3rd, a 4-door"),
        ("Call (555) 010-0199.", "Call five five five, oh one oh, oh one nine nine."),
        ("+44 20 7946 0132", "plus four four, two oh, seven nine four six, oh one three two"),
        ("at 17:30 on 2027-03-02", "at 5 30 P M on March second, twenty twenty-seven"),
        ("sales@shop.example.com", "sales at shop dot example dot com"),
    ],
)
def test_text_is_said_as_a_person_would(text, said):
    assert pronounce(text) == said


@given(st.text() | st.text("0123456789 .,:-+$%()[]aGBp\n", max_size=40))
def test_any_text_gives_one_line_with_no_markup_for_the_synthesiser(text):
    said = pronounce(text)
    assert said.isprintable()
    assert "[" not in said
