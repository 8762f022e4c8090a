import pytest

from tests.support.homework import copy_course, create_homework_course


@pytest.fixture(scope="session")
def released_course(tmp_path_factory):
    """A course with one homework released. It is shared, so a test must not change it."""
    return create_homework_course(tmp_path_factory.mktemp("homework"))


@pytest.fixture
def course(released_course, tmp_path):
    return copy_course(released_course, tmp_path)
