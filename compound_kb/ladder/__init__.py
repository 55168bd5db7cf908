"""How a lesson that recurs climbs to a rule and a guard, and whether its mistake stopped."""
