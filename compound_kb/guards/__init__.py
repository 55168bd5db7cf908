"""Guards: their types, their files, enforcement, proof and drafting."""
