"""Doing as a message says."""

import re


def follow(repo, message):
    """Run the last git command that the message quotes."""
    assert "failed:" not in message and "fatal:" not in message, message
    repo.run("sh", "-c", re.findall(r"`(git [^`]+)`", message)[-1])
