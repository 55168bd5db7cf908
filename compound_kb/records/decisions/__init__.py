"""Decision logs, in whichever dialect they are kept."""
