import pytest

from bayesgrader.ingest.pipeline import ingest_submissions
from tests.support.archives import make_zip
from tests.support.lms_course import create_lms_course


@pytest.fixture
def course(tmp_path):
    return create_lms_course(tmp_path)


@pytest.fixture
def ingest(course, tmp_path):
    """Ingest a zip of `files`, dated `modified_at` or else noon on `day` of February 2027."""

    def ingest(files, day=1, modified_at=None):
        path = tmp_path / "download.zip"
        path.write_bytes(make_zip(files, modified_at or (2027, 2, day, 12, 0, 0)))
        return ingest_submissions(path, course)

    return ingest
