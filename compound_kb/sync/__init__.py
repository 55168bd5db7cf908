"""`kb sync`: what is done when branches meet."""
