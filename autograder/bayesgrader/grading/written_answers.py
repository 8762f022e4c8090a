"""Decide whether a manually graded question was left blank, which is the only automatic 0."""

import re

from bayesgrader.models import CellGrade
from bayesgrader.notebook.alignment import AlignedCell, CellAlignment
from bayesgrader.notebook.template import TemplateCell
from bayeslab.checking.result import Status
from bayeslab.execution.statements import parse_statements

# Above the question, or in code, shorter text is a name, a heading or a note on the code.
MIN_DISTANT_WORDS = 10
# Chinese and Japanese put no spaces between words.
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|\w+")
_COMMENT_OR_STRING = re.compile(r"""#.*|"{3}(?s:.*?)"{3}|'{3}(?s:.*?)'{3}|".*"|'.*'""")


def grade_written_answer(question: TemplateCell, alignment: CellAlignment) -> CellGrade:
    """Return 0 for `question` if `alignment` has no possible answer, and else `needs_review`."""
    if question.role != "answer" or alignment.get_answer_cells(question):
        return CellGrade(None, Status.NEEDS_REVIEW)
    if candidates := find_possible_answers(question, alignment):
        message = "The answer's own cell is blank or missing, but another cell may hold the answer."
        return CellGrade(None, Status.NEEDS_REVIEW, message=message, code="\n\n".join(candidates))
    return CellGrade(0, Status.NOT_ATTEMPTED)


def find_possible_answers(question: TemplateCell, alignment: CellAlignment) -> list[str]:
    """Return the text in `alignment` that was added near or after `question`, or that is long."""
    question_numbers = [cell.number for cell in alignment.get_matching_cells(question)]
    boundaries = [cell.number for cell in alignment.cells if _is_other_question(cell, question)]
    start = max((n for n in boundaries if n < min(question_numbers, default=0)), default=0)
    end = min(
        (n for n in boundaries if n > max(question_numbers, default=n)),
        default=len(alignment.cells),
    )
    candidates = []
    for cell in alignment.cells:
        is_answer = alignment.is_answer_cell(cell.number)
        is_adjacent = cell.kind == "code" and any(
            abs(cell.number - n) == 1 for n in question_numbers
        )
        if (is_answer and not is_adjacent) or not (text := _extract_added_text(cell)):
            continue
        word_count = len(_WORD.findall(text if cell.kind != "code" else _extract_prose(text)))
        if is_answer:
            is_candidate = word_count >= MIN_DISTANT_WORDS
        elif start <= cell.number <= end:
            is_candidate = word_count > 0 or cell.kind in (question.kind, "markdown")
        else:
            is_later_text = cell.kind != "code" and cell.number > end
            is_candidate = is_later_text or word_count >= MIN_DISTANT_WORDS
        if is_candidate:
            candidates.append(text)
    return candidates


def _is_other_question(cell: AlignedCell, question: TemplateCell) -> bool:
    return (
        cell.template_cell is not None
        and cell.template_cell is not question
        and cell.template_cell.role in ("answer", "test")
    )


def _extract_added_text(cell: AlignedCell) -> str:
    if cell.template_cell is None:
        return cell.source.strip()
    template_lines = {line.strip() for line in cell.template_cell.source.split("\n")}
    lines = (line for line in cell.source.split("\n") if line.strip() not in template_lines)
    return "\n".join(lines).strip()


def _extract_prose(code: str) -> str:
    """Return the comments and strings of `code`, or all of it if it is not Python."""
    return " ".join(_COMMENT_OR_STRING.findall(code)) if parse_statements(code) else code
