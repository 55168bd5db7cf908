"""`kb hook`. Only its help comes through here: the entry point runs the hook itself without loading click."""

import click

from compound_kb.hooks import hook


@click.command("hook")
def command() -> int:
    """Answer one event of a coding agent, given as JSON on stdin.

    \b
    Example:
      echo '{"hook_event_name": "UserPromptSubmit", "session_id": "1", "prompt": "the tests lock up"}' | kb hook
    """
    return hook.main()
