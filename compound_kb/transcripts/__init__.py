"""Finding the conversations of coding agents, and reading each format into one shape."""
