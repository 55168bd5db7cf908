"""OpenCode: its plugin, the events that the plugin passes on, and its conversations."""
