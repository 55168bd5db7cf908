"""`kb review`: what a branch does to the repository's knowledge."""
