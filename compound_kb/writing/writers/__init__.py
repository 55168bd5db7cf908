"""How each kind of record is created, added to and retired."""
