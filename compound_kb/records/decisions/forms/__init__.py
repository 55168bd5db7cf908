"""Decisions that are not one markdown file each. Each form is read and edited through a markdown view of it."""
