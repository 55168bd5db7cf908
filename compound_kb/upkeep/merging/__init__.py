"""What `kb sync` does when branches meet: joining conflicts, and renumbering decisions."""
