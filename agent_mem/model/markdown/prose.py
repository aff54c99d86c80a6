"""Splits prose into the blocks by which it is searched and merged."""

from agent_mem.model.encoding import BOM
from agent_mem.model.markdown.blocks import SEPARATOR, is_heading
from agent_mem.model.markdown.conflict_markers import fence_after
from agent_mem.model.markdown.front_matter import front_matter


def paragraphs(text: str) -> list[str]:
    """Splits text into headings, paragraphs, list items, table rows and fenced code.

    Each piece includes the blank lines before it, so that the joined pieces equal the original text.
    """
    end = front_matter(text).end
    pieces: list[list[str]] = [[text[:end]]] if end else []
    blank_lines: list[str] = []
    fence, block_ended = "", True
    lines = text[end:].split("\n")
    for line in (*(line + "\n" for line in lines[:-1]), lines[-1]):
        if fence:
            pieces[-1].append(line)
        elif not line.strip():
            blank_lines.append(line)
            block_ended = True
        else:
            if block_ended or _opens_block(line):
                pieces.append([])
            pieces[-1] += [*blank_lines, line]
            blank_lines, block_ended = [], is_heading(line)
        fence = fence_after(line.lstrip(), fence)
    return [piece for piece in map("".join, (*pieces, blank_lines)) if piece]


def _opens_block(line: str) -> bool:
    number, dot, _ = line[:6].partition(". ")
    return line.startswith(("- ", "* ", "+ ", "|")) or is_heading(line) or bool(dot and number.isdecimal())


def is_content_block(paragraph: str) -> bool:
    """Whether the block has content: it is not front matter, a heading, a separator or blank."""
    text = paragraph.lstrip(BOM).strip()
    return bool(text) and text != SEPARATOR and not is_heading(text) and not front_matter(paragraph).end
