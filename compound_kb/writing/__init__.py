"""The one write path: route, gate, plan, apply."""
