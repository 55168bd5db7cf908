"""One module for each family of checks. Each looks at one view of the store and knows nothing of history."""
