"""`kb check`. Each family of checks looks at one view of the store and knows nothing of history."""
