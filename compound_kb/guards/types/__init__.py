"""One module for each type of guard. All are light enough for the agent hook."""
