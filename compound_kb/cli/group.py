"""The list of commands, each loaded only when it is used, and the one place where failures become exit codes."""

import io
import os
import sys
from importlib import import_module

import click

from compound_kb import __version__
from compound_kb.cli import output
from compound_kb.errors import KbError

SECTIONS = {
    "Every day": ("harvest", "inbox", "add", "search", "recall", "dismiss", "show", "list", "status", "review"),
    "Making mistakes stop": ("repeats", "promote", "prove", "receipts", "report", "resolve"),
    "Set-up and upkeep": ("init", "check", "sync", "audit", "merge"),
    "For agents": ("hook", "mcp"),
}
BAD_INPUT, INTERRUPTED, FAULT = 2, 130, 70


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in SECTIONS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"compound_kb.cli.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self.list_commands(ctx) and not ctx.resilient_parsing:
            raise click.exceptions.NoSuchCommand(args[0], possibilities=self.list_commands(ctx), ctx=ctx)
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in SECTIONS.items():
            commands = ((name, self.get_command(ctx, name)) for name in names)
            with formatter.section(heading):
                formatter.write_dl([(name, command.get_short_help_str(70)) for name, command in commands if command])


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="kb")
def kb() -> None:
    """Make a git repository remember what its coding agents and people learn.

    Start with `kb init`. Then run `kb harvest` before you commit.
    """


def run() -> int:
    try:
        return int(kb.main(prog_name="kb", standalone_mode=False) or 0)
    except click.ClickException as error:
        shown = io.StringIO()  # it may quote a file's name
        error.show(shown)
        output.note(shown.getvalue().rstrip())
        return BAD_INPUT
    except (click.Abort, KeyboardInterrupt):
        output.note("kb: stopped.")
        return INTERRUPTED
    except KbError as error:
        output.note(f"kb: {error}")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        output.note(f"kb: {error.filename or 'a file'}: {error.strerror or error}. Put that right, and try again.")
    except Exception as error:
        from compound_kb.repo.log import record_fault

        output.note(f"kb: this is a fault in kb ({type(error).__name__}: {error}). {record_fault()}")
        return FAULT
    return BAD_INPUT
