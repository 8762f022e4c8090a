import math

import pytest

from bayeslab.activities.prediction import diagnose_prediction


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["33.3%"], [1 / 3]),
        (["1,000"], [1000.0]),
        (["0,8", "1/5"], [0.8, 0.2]),
        (["80 %, 20 %", ""], [0.8, 0.2]),
        (["NaN"], [math.nan]),
        (["∞", "-inf"], [math.inf, -math.inf]),
        ([" 'b' "], ["B"]),
    ],
)
def test_a_correct_prediction_has_no_message(texts, expected):
    assert diagnose_prediction(texts, expected) == ""


@pytest.mark.parametrize(
    ("texts", "expected", "message"),
    [
        (["0,5"], [5.0], "That is not right."),
        (["0,005"], [5.0], "That is not right."),
        (["0,5", ""], [0.0, 5.0], "needs 2 values, one in each box. You have typed 1."),
        (["1; 2"], [1.0], "needs one value. You have typed 2."),
        ([""], ["B"], "You have typed none."),
        (["0.2", "0.8"], [0.8, 0.2], "wrong order"),
        (["80", "0.2"], [0.8, 0.2], "The first value looks like a percentage"),
        (["0.8%"], [0.8], "without its % sign"),
        (["4", "4", "3"], [4.0, 0.0, 3.0], "third values are right. The second value is not"),
        (["3.61"], [-3.612], "wrong sign"),
        (["0.1"], [0.0952], "three significant digits"),
        (["1001"], [1000.0], "That is not right."),
        (["1"], [math.nan], "That is not right."),
        (["A"], ["B"], "That is not right."),
        (["<b>"], [1.0], "Cannot read <code>&lt;b&gt;</code>"),
    ],
)
def test_an_incorrect_prediction_is_told_what_is_wrong(texts, expected, message):
    assert message in diagnose_prediction(texts, expected)
