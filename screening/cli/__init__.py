"""The `sightline` command. Each subcommand is a module here, imported only when it runs."""

from importlib import import_module

import click

COMMANDS = {
    "demo": "Fill an empty data folder with a fictional programme.",
    "train": "Fit the learned engine on labelled folders.",
    "analyse": "Analyse photographs and print one line of JSON for each.",
    "evaluate": "Score an engine on labelled folders.",
    "train-classical": "Fit the classical engine's weights on labelled folders.",
    "study": "Test whether vessel shape tells two classes of eye apart.",
    "import-register": "Add and update people from a CSV or XLSX file.",
    "export-register": "Write the register to standard output as CSV.",
    "adduser": "Add a member of staff, and optionally an API token.",
    "password-link": "Print a one-time link that sets a user's password.",
    "serve": "Migrate, then run the web server, a worker and the sweeper.",
    "web": "Run the web server alone.",
    "worker": "Run a worker alone.",
    "sweeper": "Run the sweeper alone.",
    "watch-folder": "Run the watched folder alone.",
    "receive-dicom": "Run the DICOM receiver and worklist alone.",
    "send-results": "Run the delivery of results to a FHIR server alone.",
    "export-research": "Write graded photographs and labels without identity.",
    "backup": "Copy the database and the files while the service runs.",
    "restore": "Verify a backup and put it into an empty programme.",
    "verify": "Check the files, the database and the audit log.",
    "export-person": "Write everything held on one person to a ZIP archive.",
    "erase": "Erase everything held on one person.",
    "retention": "List or erase the records that are past a retention period.",
    "model": "Install, shadow, compare and switch models.",
    "alive": "Check that a web server, worker or sweeper is at work here.",
}


class LazyGroup(click.Group):
    """Lists commands from `COMMANDS`, so that `--help` imports none of them."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name.replace('-', '_')}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(sorted(COMMANDS.items()))


@click.group("sightline", cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sightline")
def main() -> None:
    """Run a diabetic eye screening programme.

    State lives in the folder named by SIGHTLINE_DATA (default: ~/.sightline).
    """
