from bayesgrader.reporting.csv_file import write_csv


def test_text_is_escaped_and_negative_numbers_are_not(tmp_path):
    path = tmp_path / "grades.csv"
    write_csv(path, [("=1+1", -1.0, None)], format_number="{:g}".format, line_terminator="\r\n")
    assert path.read_bytes() == b"'=1+1,-1,\r\n"
