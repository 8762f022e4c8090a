import pytest

from bayesgrader.workflows.grade import grade_course
from tests.bayesgrader.workflows.grade.helpers import create_course_with_submissions


@pytest.fixture
def course(tmp_path):
    return create_course_with_submissions(tmp_path)


@pytest.fixture
def graded_course(course):
    grade_course(course)
    return course
