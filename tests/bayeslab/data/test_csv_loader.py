import csv
import io
import os
import re
import zipfile

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import BernoulliNB, MultinomialNB

from bayeslab import data
from bayeslab.data import csv_loader

SMS_PATH = os.environ.get("SMS_SPAM_COLLECTION")
ROWS = [
    ("spam", 'Win "cash", now; really'),
    ("ham", "Two lines,\nand a café"),
    ("ham", "NA"),
    ("spam", '"Free"\tprize'),
]
MERGED_ROWS_CSV = 'ham,"one\nspam,two"\nspam,three\nham,four\n'
REVIEWS_CSV = "id,Stars,Opinion\n1,5,Très bon\n2,1,Bad\n3,5,Fine\n"
REVIEW_ROWS = [("5", "Très bon"), ("1", "Bad"), ("5", "Fine")]
QUESTION_HEADER = ("Is it spam?", "What did the message say?")
UNKNOWN_HEADER = ("Kategorie", "Nachricht")
SHORT_ROWS = [("a", "one"), ("b", "two"), ("a", "three"), ("b", "four")]
LONG_TEXT_ROWS = [("a", "word " * 40_000 + "end"), ("b", "x"), ("a", "y")]


@pytest.fixture
def load_rows(tmp_path):
    """A function that writes `content` to a file, and loads it as (label, text) pairs."""

    def write_and_load(content, **options):
        path = tmp_path / "messages.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        texts, labels = data.labelled_text(path, **options)
        return list(zip(labels.tolist(), texts, strict=True))

    return write_and_load


def format_csv(rows, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(rows)
    return buffer.getvalue()


@pytest.mark.parametrize("header", [[], [("Label", "Text")], [QUESTION_HEADER]])
@pytest.mark.parametrize("column_step", [1, -1])
@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_layout_is_detected(load_rows, header, column_step, delimiter, quoting):
    rows = [row[::column_step] for row in header + ROWS]
    assert load_rows(format_csv(rows, delimiter=delimiter, quoting=quoting)) == ROWS


@pytest.mark.parametrize("delimiter", ",;\t")
def test_bom_delimiter_declaration_and_blank_rows_are_ignored(load_rows, delimiter):
    table = format_csv(ROWS, delimiter=delimiter)
    assert load_rows(f"\ufeffsep={delimiter}\r\n{table}{delimiter}\r\n \r\n") == ROWS


@pytest.mark.parametrize("title", ["", "My messages\n\n", "SMS, May 2024\n", "One, two, three\n"])
@pytest.mark.parametrize("header", [[], [("label", "text")], [QUESTION_HEADER]])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_title_header_and_total_are_skipped(load_rows, title, header, delimiter):
    table = format_csv([*header, *ROWS, ("Total", "4")], delimiter=delimiter)
    assert load_rows(title + table) == ROWS


@pytest.mark.parametrize("footer", ["Total,4", ",4", "Source: my phone", "Total,2\nTotal,4"])
def test_footer_is_skipped(load_rows, footer):
    assert load_rows(format_csv(SHORT_ROWS) + footer) == SHORT_ROWS


@pytest.mark.parametrize("options", [{"header": True}, {"label": "is it spam?"}, {"text": 1}])
def test_title_is_skipped_when_options_are_given(load_rows, options):
    content = "Messages, 2024\n" + format_csv([QUESTION_HEADER, *SHORT_ROWS])
    assert load_rows(content, **options) == SHORT_ROWS


def test_repeated_header_is_skipped(load_rows):
    assert load_rows(format_csv([("label", "text"), *SHORT_ROWS] * 2)) == SHORT_ROWS * 2


def test_skipped_rows_are_reported(load_rows, capsys):
    load_rows(format_csv([UNKNOWN_HEADER, *SHORT_ROWS, ("Total", "4")]))
    assert "{1: ['Kategorie', 'Nachricht'], 6: ['Total', '4']}" in capsys.readouterr().out


def test_unique_label_inside_the_table_is_reported(load_rows, capsys):
    load_rows(format_csv([*SHORT_ROWS[:2], ("Subtotal", "2"), *SHORT_ROWS[2:]]))
    assert "no other row has (1): {3: 'Subtotal'}" in capsys.readouterr().out


def test_clean_file_prints_nothing(load_rows, capsys):
    load_rows(format_csv([("label", "text"), *ROWS]))
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8", "utf-8-sig"])
@pytest.mark.parametrize(
    "text", ["café", "Größe", "¿Qué año?", "não é ação", "blåbær", "£5 or €6", "It’s “ok” – yes…"]
)
def test_encoding_of_a_short_file_is_detected(load_rows, text, encoding):
    rows = [*SHORT_ROWS, ("a", text)]
    assert load_rows(format_csv(rows, delimiter="\t").encode(encoding)) == rows


@pytest.mark.parametrize("text", ["\x92s", "Ã©", "😀 ★★★", "charset=windows-1252 é"])
def test_valid_utf8_is_never_decoded_as_cp1252(load_rows, text):
    assert load_rows(f"a,{text}", header=False) == [("a", text)]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Привет мир", "cp1251"), ("Καλημέρα", "cp1253"), ("こんにちは", "cp932")],
)
def test_legacy_encoding_of_another_script_is_rejected(load_rows, text, encoding):
    with pytest.raises(ValueError, match=r"Cannot decode .* encoding="):
        load_rows(f"a,{text}\na,{text}!\n".encode(encoding))


def test_code_page_that_resembles_cp1252_prints_the_garbled_word(load_rows, capsys):
    load_rows(format_csv([*SHORT_ROWS, ("a", "çok teşekkür ederim")]).encode("cp1254"))
    assert re.search("pass `encoding`.*teþekkür", capsys.readouterr().out)


def test_zip_based_spreadsheet_is_rejected(tmp_path):
    with zipfile.ZipFile(tmp_path / "messages.xlsx", "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    with pytest.raises(ValueError, match=r"messages.xlsx is a spreadsheet .* \"CSV UTF-8\""):
        data.labelled_text(tmp_path / "messages.xlsx")


@pytest.mark.parametrize(
    "content",
    [
        "ham,a b\rspam,c d\rham,e f",
        '\n ham , "a b"\n\n,\nspam, c d \nham,e f\n',
        "label,text,,\nham,a b,,\nspam,c d,,\nham,e f,,\n",
        "ham,a b,\nspam,c d\nham,e f\n",
        ",ham,a b\n,spam,c d\n,ham,e f\n",
        ",text,label\n0,a b,ham\n1,c d,spam\n2,e f,ham\n",
    ],
)
def test_blank_rows_padding_and_line_endings_are_normalized(load_rows, content):
    assert load_rows(content) == [("ham", "a b"), ("spam", "c d"), ("ham", "e f")]


@pytest.mark.parametrize("delimiter", ";\t")
def test_comma_in_every_text_is_not_the_delimiter(load_rows, delimiter):
    rows = [("ham", "Yes, do"), ("spam", "No, never"), ("ham", "Well, maybe")]
    assert load_rows(format_csv(rows, delimiter=delimiter)) == rows


@pytest.mark.parametrize("third_text", ["no end", 'an "end" here'])
def test_unmatched_quotes_in_a_tab_separated_file_do_not_merge_rows(load_rows, third_text):
    rows = [("ham", '"It starts'), ("spam", "in between"), ("ham", third_text), ("spam", "after")]
    assert load_rows("".join(f"{label}\t{text}\n" for label, text in rows)) == rows


@pytest.mark.parametrize("delimiter", ",\t")
def test_quoted_text_that_looks_like_two_rows_is_rejected(load_rows, delimiter):
    with pytest.raises(ValueError, match=r"Line 1 .* other rows.* quoted=False"):
        load_rows(MERGED_ROWS_CSV.replace(",", delimiter))


def test_quoted_true_reads_a_multiline_text(load_rows):
    assert load_rows(MERGED_ROWS_CSV, quoted=True)[0] == ("ham", "one\nspam,two")


def test_quoted_false_reads_quotation_marks_literally(load_rows):
    assert load_rows(MERGED_ROWS_CSV, quoted=False)[:2] == [("ham", '"one'), ("spam", 'two"')]


def test_columns_are_selected_by_case_insensitive_name(load_rows):
    assert load_rows(REVIEWS_CSV, label="stars", text="Opinion") == REVIEW_ROWS


def test_columns_are_selected_by_index(load_rows):
    assert load_rows(REVIEWS_CSV, label=1, text=2, header=True) == REVIEW_ROWS


@pytest.mark.parametrize("encoding", ["mac_roman", "utf-16-le"])
def test_encoding_option_decodes_the_file(load_rows, encoding):
    content = REVIEWS_CSV.encode(encoding)
    assert load_rows(content, label="Stars", text=2, encoding=encoding) == REVIEW_ROWS


def test_header_false_keeps_the_first_row(load_rows):
    rows = [("rare", "Nothing like this again."), *SHORT_ROWS]
    assert load_rows(format_csv(rows), header=False) == rows


@pytest.mark.parametrize("first_row", [("class", "text me"), ("a", "text")])
def test_first_example_that_resembles_a_header_is_kept(load_rows, first_row):
    rows = [first_row, ("a", "one"), ("class", "two"), ("a", "three"), ("class", "four")]
    assert load_rows(format_csv(rows)) == rows


def test_text_may_exceed_the_csv_field_size_limit(load_rows):
    assert load_rows(format_csv(LONG_TEXT_ROWS)) == LONG_TEXT_ROWS


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "No row has a label and a text"),
        ("label,text\n", {}, "No row below the header"),
        ("just words\nand more\n", {}, "No row has a label and a text"),
        ("a,x\nb,y, and z\na,w\n", {}, "Line 2 .* over 2 columns"),
        ("label,text\na,x, y\nb,y, z\na,w, v\n", {}, "Line 2 .* over 2 columns"),
        ("a\tx\nb\ty\nand so on\na\tz\n", {}, "Line 3 .* needs a text"),
        ('sep=,\na,"x\ny"\n\nb,\na,z\n', {}, "Line 5 .* needs a text"),
        ("a,x\n,y\na,z\n", {}, "Line 2 .* label"),
        ('a,x\nb,"y\na,z\n', {}, "Line 2 has a stray quote.* quoted=False"),
        ('"a"\t"x"\n"b"\t"y"\n"a"\t"cut sh', {}, "Line 3 has a stray quote"),
        ("ham,x\nspam,y\nHam,z\nham,w\n", {}, "Line 3 .* spells the label 'ham' differently"),
        (f"a,x\na,y\na,z\n{'long ' * 30},b\n", {}, "Line 4 .* up to 100 characters"),
        ("1,a,x\n2,b,y\n", {}, "Choose two of {0: '1', 1: 'a', 2: 'x'}"),
        ("label,text\na,x\n", {"label": "stars"}, "Choose two of {0: 'label', 1: 'text'}"),
        ("a,x\na,y\n", {"text": 2}, "Choose two"),
        ("a,x\na,y\n", {"label": 0, "text": 0}, "Choose two"),
        ("a,hello\nb,bye\n", {}, "Is line 1 .* header=True or False"),
        ("".join(f"{i},Text number {i}.\n" for i in range(12)), {}, "every label is unique"),
        ("a,x\nb,y\n".encode("utf-16-le"), {}, "Cannot decode"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", {}, "is a spreadsheet"),
    ],
)
def test_invalid_file_raises_an_error_that_names_the_cause(load_rows, content, options, message):
    with pytest.raises(ValueError, match=message):
        load_rows(content, **options)


def test_missing_file_is_rejected(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        data.labelled_text(tmp_path / "absent.csv")


def test_file_over_the_size_limit_is_rejected(load_rows):
    with pytest.raises(ValueError, match="over 20 MB"):
        load_rows(bytes(csv_loader.MAX_FILE_BYTES + 1))


def test_a_suffix_that_every_text_has_is_not_taken_for_the_label(tmp_path):
    path = tmp_path / "texts.csv"
    path.write_text("ham,a;.\nspam,b;.\nham,c;.\nspam,d;.\n")
    assert data.labelled_text(path).labels.tolist() == ["ham", "spam", "ham", "spam"]


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(
    st.lists(st.text('xy ,;\t"\n', max_size=12), min_size=4, max_size=8),
    st.sampled_from(",;\t"),
    st.booleans(),
)
def test_csv_writer_output_round_trips(tmp_path_factory, texts, delimiter, has_header):
    # Without a header, the delimiter is ambiguous if every text contains another candidate.
    common_characters = set.intersection(*map(set, texts))
    assume(has_header or common_characters.isdisjoint(set(",;\t") - {delimiter}))
    rows = [("spam" if i % 2 else "ham", f"{i}{text}.") for i, text in enumerate(texts)]
    header = [("label", "text")] if has_header else []
    path = tmp_path_factory.getbasetemp() / "round_trip.csv"
    path.write_bytes(format_csv(header + rows, delimiter=delimiter).encode())
    actual = data.labelled_text(path)
    assert list(zip(actual.labels, actual.texts, strict=True)) == rows


@pytest.fixture(scope="module")
def sms_collection():
    if not SMS_PATH:
        pytest.skip("set SMS_SPAM_COLLECTION to the path of that data set's file")
    return data.labelled_text(SMS_PATH)


def test_sms_spam_collection_has_the_expected_class_counts(sms_collection):
    texts, labels = sms_collection
    assert (len(texts), np.sum(labels == "ham"), np.sum(labels == "spam")) == (5574, 4827, 747)


def test_sms_spam_collection_gives_the_expected_accuracies(sms_collection):
    texts, labels = sms_collection
    vectorizer = CountVectorizer()
    X_train, y_train = vectorizer.fit_transform(texts[:1674]), labels[:1674]
    X_test, y_test = vectorizer.transform(texts[1674:]), labels[1674:]
    accuracies = [
        MultinomialNB().fit(X_train, y_train).score(X_test, y_test),
        BernoulliNB().fit(X_train, y_train).score(X_test, y_test),
        np.mean(y_test == "ham"),
    ]
    assert [f"{accuracy:.2%}" for accuracy in accuracies] == ["98.21%", "96.49%", "86.95%"]


def test_a_rare_class_in_the_last_row_is_kept(tmp_path):
    rows = [
        "ham,see you",
        "spam,win now",
        "ham,on my way",
        "spam,free prize",
        "bank,your code is 1",
    ]
    (tmp_path / "messages.csv").write_text("\n".join([*rows, "Total,5 messages"]))
    assert data.labelled_text(tmp_path / "messages.csv").labels[-1] == "bank"
