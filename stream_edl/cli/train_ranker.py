"""`stream-edl train ranker`: fit the model that chooses among candidates."""

from functools import partial
from pathlib import Path

import click

from stream_edl.cli.options import kb_option, ner_option, option, preset_option


@click.command("ranker")
@click.argument(
    "sources", nargs=-1, required=True, metavar="SOURCE...", type=click.Path(True, path_type=Path)
)
@option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The model to write.")
@kb_option
@preset_option
@ner_option
def command(sources: tuple[Path, ...], out: Path, kb: str, preset: str, ner: str | None) -> None:
    """Fit a ranker, for `--model`.

    A SOURCE is a JSON Lines file of labelled documents, or the folder of a Wikipedia extract. With
    labelled documents alone, the preset's shipped model is refitted to them.
    """
    from rich.console import Console
    from rich.progress import track

    from stream_edl.evaluation.jsonl import read_labelled
    from stream_edl.kb.snapshot import find_snapshot
    from stream_edl.kb.store import open_kb
    from stream_edl.linking.model import load_model, save_model, shipped_model
    from stream_edl.linking.presets import preset_named
    from stream_edl.mentions.detector import load_detector
    from stream_edl.training.ranker.extract import NEWS_WEIGHT, extract_lessons
    from stream_edl.training.ranker.fit import fit_ranker
    from stream_edl.training.ranker.held_out import HeldOutKB
    from stream_edl.training.ranker.lessons import labelled_lessons

    if not out.parent.is_dir():
        raise click.BadParameter(f"the folder {out.parent} does not exist", param_hint="--out")
    whole_kb, lessons = open_kb(kb), []
    for source in sources:
        if source.is_dir():
            lessons += extract_lessons(source, whole_kb)
        else:
            lessons += labelled_lessons(read_labelled(source), whole_kb, NEWS_WEIGHT)
    start = None if any(map(Path.is_dir, sources)) else load_model(shipped_model(preset))[0]
    progress = partial(track, description="Reading the lessons", console=Console(stderr=True), transient=True)
    held_out = HeldOutKB(find_snapshot(kb))
    save_model(fit_ranker(lessons, preset_named(preset), load_detector(ner), held_out, start, progress), out)
    click.echo(f"Learnt from {sum(len(lesson.links) for lesson in lessons):,} labels. Wrote {out}", err=True)
