"""Runs each topic at each of its sizes, in a process of its own, and prints the figures."""

import ast
import json
import multiprocessing
import os
import tempfile
from importlib import import_module
from pathlib import Path

import click

from benchmarks.harness import programmes
from benchmarks.harness.bench import Bench, Figure

TOPICS = {
    path.stem: path
    for path in sorted(Path(__file__).parents[1].glob("*.py"))
    if path.stem[0] != "_"
}
SIZES = {1: "Usual size", 10: "Ten times"}


def _summary(topic: str) -> str:
    return (ast.get_docstring(ast.parse(TOPICS[topic].read_text())) or "").partition("\n")[0]


def _measure(topic: str, bench: Bench) -> None:
    module = import_module(f"benchmarks.{topic}")
    if bench.scale in getattr(module, "SCALES", SIZES):
        try:
            module.run(bench)
        finally:
            bench.close()


def _run(topic: str, scale: int, postgres: str) -> tuple[list[Figure], bool]:
    """The figures, and whether the topic ran to its end."""
    with tempfile.TemporaryDirectory(prefix="sightline-benchmark-") as name:
        folder = Path(name)
        os.environ["SIGHTLINE_DATA"] = str(folder / "data")
        process = multiprocessing.get_context("spawn").Process(
            target=_measure, args=(topic, Bench(scale, folder, postgres))
        )
        process.start()
        process.join()
        results = folder / "figures.jsonl"
        lines = results.read_text().splitlines() if results.exists() else []
        return [Figure(**json.loads(line)) for line in lines], process.exitcode == 0


def _amount(value: float, unit: str) -> str:
    if unit == "s" and value < 1:
        value, unit = value * 1000, "ms"
    return f"{value:{',.0f' if value >= 100 else '.3g'}} {unit}".strip()


def _cell(figure: Figure | None) -> str:
    if figure is None:
        return ""
    text = _amount(figure.value, figure.unit) + (" **missed**" if figure.missed else "")
    return f"{text} ({figure.note})" if figure.note else text


def _table(results: dict[int, dict[str, Figure]]) -> str:
    results = {scale: figures for scale, figures in results.items() if figures}
    rows = [["Measure", *(SIZES[scale] for scale in results), "Target"]]
    rows.append(["---"] * len(rows[0]))
    latest = {name: figure for figures in results.values() for name, figure in figures.items()}
    for name, figure in latest.items():
        sign = "≥" if figure.at_least else "≤"
        target = "" if figure.target is None else f"{sign} {_amount(figure.target, figure.unit)}"
        rows.append([name, *(_cell(figures.get(name)) for figures in results.values()), target])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


@click.command(epilog="\b\n" + "\n".join(f"{name:14}{_summary(name)}" for name in TOPICS))
@click.argument("topics", nargs=-1, type=click.Choice(list(TOPICS)), metavar="[TOPIC]...")
@click.option("--scale", type=click.Choice(["1", "10"]), help="Run one size only.")
@click.option("--postgres", default="", metavar="URL", help="A server to make databases on.")
@click.option("--fresh", is_flag=True, help="Generate the cached programmes again.")
def main(topics: tuple[str, ...], scale: str | None, postgres: str, fresh: bool) -> None:
    """Time Sightline, or the topics named. The exit status is 1 if a target is missed."""
    # Nothing may point a benchmark at a real programme, its broker or its mail server.
    for name in list(os.environ):
        if name.startswith("SIGHTLINE_") or name in ("DATABASE_URL", "CELERY_BROKER_URL"):
            del os.environ[name]
    if fresh:
        programmes.forget()
    problems = []
    for topic in topics or TOPICS:
        click.echo(f"\n## {topic}: {_summary(topic)}\n")
        results = {}
        for size in [int(scale)] if scale else SIZES:
            figures, finished = _run(topic, size, postgres)
            results[size] = {figure.name: figure for figure in figures}
            problems += [f"{topic} ×{size}: {figure.name}" for figure in figures if figure.missed]
            problems += [] if finished else [f"{topic} ×{size} stopped with an error"]
        click.echo(_table(results))
    if problems:
        raise click.ClickException("\n  ".join(["Missed or failed:", *problems]))
