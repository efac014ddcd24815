"""What a page's templates say of it. None is expanded: they are known by name."""

import re
from typing import NamedTuple

from stream_edl.kb.build.dumps.links import titles_of
from stream_edl.kb.build.dumps.markup import unstyled

TEMPLATE = re.compile(r"\{\{([^{}|]{1,80})(?=[|}])")
ARGUMENTS = re.compile(r"[^{}]*")

DISAMBIGUATION = re.compile(
    r"(?!italic)(?:[\w -]+ )?disambig(?:uation)?(?:[ -]cleanup)?|disamb|dab|dbig|mathdab|mil-unit-dis"
    r"|(?:hn|geo|number|road|school|hospital)dis(?:-cleanup)?"
    r"|surname|given name|nickname|sia|set ?index(?: article)?|(?:ship|mountain|lake|river|road|sport) ?index"
)
"""Set indexes and lists of people who share a name count too: they list namesakes, and are not one."""
TOPICS = {"main", "main article", "main articles", "see also", "seealso"}
BOXES = {"taxobox": "taxon", "automatic taxobox": "taxon", "speciesbox": "taxon", "chembox": "chemical"}


class Facts(NamedTuple):
    """`types` are the names of infoboxes, and `topics` the titles in "Main" and "See also" templates."""

    disambiguation: bool
    description: str | None
    types: list[str]
    topics: list[str]


def facts(markup: str) -> Facts:
    disambiguation, description = "__DISAMBIG__" in markup, None
    types: list[str] = []
    topics: list[str] = []
    for written in dict.fromkeys(TEMPLATE.findall(markup)):
        name = " ".join(written.replace("_", " ").lower().split()).removeprefix("template:")
        if name.startswith("infobox ") or name in BOXES:
            types.append(BOXES.get(name, name.removeprefix("infobox ")))
        elif name in TOPICS:
            topics += filter(None, titles_of(_arguments(markup, written)))
        elif name == "short description":
            description = description or next(iter(unstyled(_arguments(markup, written))), None)
        elif DISAMBIGUATION.fullmatch(name):
            disambiguation = True
    return Facts(disambiguation, None if description in ("none", "None") else description, types, topics)


def _arguments(markup: str, name: str) -> list[str]:
    """The unnamed arguments of every use of a template."""
    uses = (ARGUMENTS.findall(rest[:1000])[0] for rest in markup.split("{{" + name + "|")[1:])
    arguments = (argument.strip().removeprefix("1=") for use in uses for argument in use.split("|"))
    return [argument for argument in arguments if "=" not in argument]
