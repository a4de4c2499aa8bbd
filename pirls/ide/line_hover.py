"""What one line says by itself, for a file that is being read."""

from collections.abc import Sequence

from pirls.dialects.spelling import spell_type
from pirls.documents.document import Document, Options
from pirls.ide.description import Code, literal
from pirls.ide.hover import Hover, hover_at
from pirls.ide.navigation import mention_at, program_of
from pirls.ide.ops import describe_value

_CAVEAT = "From this line alone: the file is being read."
_LONGEST_LINE = 10_000  # a longer one may itself be slow to read


def hover_in_line(lines: Sequence[str], options: Options, line: int, column: int) -> Hover | None:
    header = lines[0] if lines[0].startswith("//") else ""  # it may state the release
    if len(header) + len(lines[line]) > _LONGEST_LINE:
        return None
    document = Document(f"{header}\n{lines[line]}", options, "text")
    found = hover_at(document, 1, column)
    if found is None or document.source.errors():  # the next line may hold the rest
        return None
    description = found.description
    mention = mention_at(document, 1, column)
    if mention and mention.span == found.span:  # its uses and its definition are in other lines
        value = mention.value
        if mention.defines and value.op.types_are_stated:
            description = describe_value(value, document.table(program_of(document, value.op)))
        elif not mention.defines and (stated := value.op.operand_types):
            type = stated[value.op.operands.index(value)]
            description = [
                f"{literal(value.label)} is used here as",
                Code("pir", spell_type(type, exact=True)),
            ]
        else:
            return None
    return Hover(found.span._replace(line=line, end_line=line), [*description, _CAVEAT])
