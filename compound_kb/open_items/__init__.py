"""Holds, predictions and conflicts: the records that stay open until `kb resolve` closes them."""
