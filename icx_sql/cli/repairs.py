"""The command that trains and repairs a model."""

import json
import pickle
from pathlib import Path
from typing import Any

import click

from ..files import write_whole
from ..findings.repairs.queries import CHOICES
from ..findings.repairs.words import repair_text, with_warnings
from ..problems import COMMAND
from . import options, output_files
from .output import progress_bar, suggest, tell, tell_notices


def _choice(name: str, meaning: str) -> options.Decorator:
    allowed = CHOICES[name]
    return click.option(f"--{name}", type=click.Choice(allowed), default=allowed[0], show_default=True, help=meaning)


def _count(flag: str, default: int, meaning: str) -> options.Decorator:
    return click.option(flag, type=click.IntRange(1), default=default, show_default=True, help=meaning)


@click.command()
@options.source
@options.spec(required=True)
@click.option("--model", metavar="MODEL", required=True, help="lr, rf, ada, bag, FILE.py:NAME or MODULE:NAME.")
@_choice("explainer", "How single predictions are explained.")
@_choice("sampling", "Aggregate every explained row, or a submodular pick of them.")
@_choice("aggregation", "By mean absolute value, or by signed sum.")
@_choice("weighting", "How the ensemble's members are weighted.")
@click.option("--top-k", metavar="K", default="10", show_default=True, help="How many features are the top, or auto.")
@_count("--min-sensitive", 2, "How many sensitive features in the top make the model unfair.")
@_count("--explained-rows", 200, "How many training rows are explained.")
@click.option("--smote", is_flag=True, help="Oversample the rarer outcome in training.")
@click.option("--tune-threshold", is_flag=True, help="Tune each threshold on a quarter of the training rows.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True, help="Fixes every draw.")
@click.option("--save", type=click.Path(path_type=Path), help="Write the repaired model here, as a pickle.")
@options.force
@options.results
@options.new_name
@options.as_json("Print the row of N_fixout_summary, with the other small tables, the gaps and the warnings.")
def fixout(source: str, spec: str, top_k: str, save: Path | None, as_json: bool, force: bool, **settings: Any) -> None:
    """Train a model, repair its reliance on the protected columns, and audit the repair.

    MODEL is scikit-learn's logistic regression, random forest, AdaBoost or bagging, or names your own estimator or a
    function that returns one. The audit's name may have up to 24 bytes. A warehouse's table needs --copy.
    """
    if save and not save.parent.is_dir():
        raise click.ClickException(
            f"There is no folder {save.parent} for the model. Create it, or choose another --save."
        )
    db = options.results_db(settings.pop("db"), source, settings)
    output_files.claim_output(save, force, output_files.MODEL, [source, spec, db])
    with progress_bar() as progress:
        from ..fixout import run_fixout

        top: Any = int(top_k) if top_k.isdecimal() else top_k
        result = run_fixout(source, spec, db=db, top_k=top, progress=progress, **settings)
    tell_notices(result._notices)
    if save:
        _save(result.classifier, save)
    findings = with_warnings(result.findings, COMMAND)
    if as_json:
        tell_notices({"severity": "warning", "message": message} for message in findings["warnings"])
        click.echo(json.dumps(findings))
        return
    name, label = findings["name"], result._store.label
    click.echo(f"{repair_text(findings)}\n\nThe tables {name}_fixout_* are in {label}. Next:")
    suggest(["serve", label], "the chart, and each model's flagged cases")


def _save(model: Any, path: Path) -> None:
    try:
        pickled = pickle.dumps(model)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise click.ClickException(
            f"The results are stored, but the model cannot be saved: {error}. Avoid lambdas in it."
        ) from None
    write_whole(path, pickled)
    tell(f"Wrote {path}.")
