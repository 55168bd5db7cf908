"""Other repositories' stores, which this one reads and never writes."""
