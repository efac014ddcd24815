"""`stream-edl train`: one subcommand for each model."""

import click

from stream_edl.cli import train_clusters, train_ranker, train_tagger

command = click.Group("train", help="Fit a model.")
for module in (train_tagger, train_ranker, train_clusters):
    command.add_command(module.command)
