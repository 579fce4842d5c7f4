"""`flowsift train TASK` and `flowsift eval TASK`. Each task has a module here with both."""

from typer import Typer

from flowsift.cli.training import clones, name, pretrain, search

train = Typer(
    help="Train a model. Repeat a command to resume it; start it under torchrun to use several processes.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
train.command("pretrain")(pretrain.train)
train.command("search")(search.train)
train.command("clones")(clones.train)
train.command("name")(name.train)

evaluate = Typer(help="Score a model on a data set.", no_args_is_help=True, rich_markup_mode=None)
evaluate.command("search")(search.evaluate)
evaluate.command("clones")(clones.evaluate)
evaluate.command("name")(name.evaluate)
