from bayesgrader.lms.registry import ADAPTERS
from bayesgrader.models import LmsName


def test_every_lms_name_has_an_adapter():
    assert ADAPTERS.keys() == set(LmsName) - {LmsName.NONE}
