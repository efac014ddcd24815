"""`stream-edl train`: one subcommand for each model."""

import click

from stream_edl.cli import train_clusters, train_ranker, train_tagger

command = click.Group(
    "train",
    [
        train_tagger.command,
        train_ranker.ranker,
        train_ranker.cnn,
        train_ranker.vectors,
        train_clusters.command,
    ],
    help="Fit a model.",
)
