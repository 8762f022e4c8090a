import math

from bayeslab import expose


def test_equal_values_do_not_expose_the_bug(capsys):
    expose({"one way": [1, 2], "another": (1.0, 2.0)})
    assert "hides the fault" in capsys.readouterr().out


def test_different_values_expose_the_bug(capsys):
    expose({"one way": 1.0, "another": math.nan})
    assert "Exposed" in capsys.readouterr().out
