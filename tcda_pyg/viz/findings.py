"""Conversations and sentences as the report shows them, and their findings grouped by name."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from tcda_pyg.core.conversation import ROLES, SENTIMENTS, Conversation
from tcda_pyg.core.errors import InputError
from tcda_pyg.core.sentence import Sentence
from tcda_pyg.core.trees import depths, preorder
from tcda_pyg.core.words import spelling_key
from tcda_pyg.formats.reading import read_text
from tcda_pyg.formats.records import around, fragments_text

_QUOTE_REACH = 80


class Finding(NamedTuple):
    """A quadruple. Of a sentence's opinion, the holder takes the place of the aspect."""

    number: int
    target: str | None
    aspect: str | None
    opinion: str | None
    sentiment: str
    score: float | None
    post: "Post"
    quote: str


@dataclass
class Post:
    number: int
    speaker: str | None
    text: str
    meta: Mapping[str, Any]
    depth: int = 0
    parent: "Post | None" = None
    placeholder: bool = False
    findings: list[Finding] = field(default_factory=list)
    # The start, end, style and finding of each span.
    marks: list[tuple[int, int, str, int]] = field(default_factory=list)

    def stretches(self) -> Iterator[tuple[str, list[str], list[int]]]:
        """Cut the text wherever a span starts or ends, and give each part's styles and findings."""
        edges = sorted({0, len(self.text), *(edge for mark in self.marks for edge in mark[:2])})
        waiting = sorted(self.marks, reverse=True)
        open_marks: list[tuple[int, int, str, int]] = []
        for start, end in pairwise(edges):
            while waiting and waiting[-1][0] <= start:
                open_marks.append(waiting.pop())
            open_marks = [mark for mark in open_marks if mark[1] > start]
            yield (
                self.text[start:end],
                sorted({m[2] for m in open_marks}),
                [m[3] for m in open_marks],
            )


class Thread(NamedTuple):
    id: str
    posts: list[Post]


def lay_out(documents: Iterable[Conversation | Sentence]) -> list[Thread]:
    numbers = count()
    return [
        _conversation(item, numbers) if isinstance(item, Conversation) else _sentence(item, numbers)
        for item in documents
    ]


def _conversation(conversation: Conversation, numbers: Iterator[int]) -> Thread:
    posts: dict[str | None, Post] = {}
    depth = depths(conversation.parents)
    for index in preorder(conversation.parents):
        u = conversation.utterances[index]
        parent = posts.get(u.parent)
        posts[u.id] = Post(
            next(numbers), u.speaker, u.text, u.meta, depth[index], parent, u.placeholder
        )
    for item in conversation.quadruples:
        if not item.opinion or not item.sentiment:
            continue
        number, post = next(numbers), posts[item.opinion.utterance]
        target, aspect, opinion = (span.text if span else None for span in item.spans)
        quote = around(post.text, item.opinion.start, item.opinion.end, _QUOTE_REACH)
        post.findings.append(
            Finding(number, target, aspect, opinion, item.sentiment, item.score, post, quote)
        )
        for style, span in zip((*ROLES[:2], item.sentiment), item.spans, strict=True):
            if span:
                posts[span.utterance].marks.append((span.start, span.end, style, number))
    return Thread(conversation.id, list(posts.values()))


def _sentence(sentence: Sentence, numbers: Iterator[int]) -> Thread:
    post = Post(next(numbers), None, sentence.text, sentence.meta)
    for item in sentence.opinions:
        number, polarity = next(numbers), str(item.polarity).lower()
        sentiment = polarity if polarity in SENTIMENTS else "neutral"
        holder, target, expression = map(fragments_text, item.roles)
        start = item.expression[0].start if item.expression else 0
        quote = around(sentence.text, start, start, _QUOTE_REACH)
        post.findings.append(
            Finding(number, target, holder, expression, sentiment, None, post, quote)
        )
        for style, role in zip(("aspect", "target", sentiment), item.roles, strict=True):
            post.marks += [(part.start, part.end, style, number) for part in role]
    return Thread(sentence.id, [post])


def read_aliases(path: Path, encoding: str = "utf-8") -> dict[str, str]:
    """Read lines of a name to show and its other spellings, and map each spelling to its name."""
    aliases: dict[str, str] = {}
    for number, line in enumerate(read_text(path, encoding).splitlines(), 1):
        separator = max(",;\t", key=line.count)
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        names = [cell.strip() for cell in cells if cell.strip()]
        if len(names) == 1 and len(cells) == 1 and re.search(r"[:=]", line):
            raise InputError(f"{path}, line {number}: separate a name and its spellings by commas")
        for name in names:
            if aliases.setdefault(spelling_key(name), names[0]) != names[0]:
                raise InputError(
                    f"{path}, line {number}: {name!r} already stands for "
                    f"{aliases[spelling_key(name)]!r}; put the name to show first on each line"
                )
    return aliases


class Group(NamedTuple):
    name: str | None
    findings: list[Finding]


def group_by(findings: Iterable[Finding], role: str, aliases: Mapping[str, str]) -> list[Group]:
    """Group by target or aspect, largest first, under the alias or else the commonest spelling."""
    groups: defaultdict[str | None, list[Finding]] = defaultdict(list)
    for finding in findings:
        name = getattr(finding, role)
        groups[name and spelling_key(aliases.get(spelling_key(name), name))].append(finding)
    named = [
        Group(
            aliases.get(key or "") or Counter(getattr(f, role) for f in own).most_common(1)[0][0],
            own,
        )
        for key, own in groups.items()
    ]
    return sorted(named, key=lambda group: (group.name is None, -len(group.findings)))
