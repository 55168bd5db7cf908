"""Is a candidate the same as a stored record, its opposite, or new? Where words cannot tell, the answer is unsure."""
