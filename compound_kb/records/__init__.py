"""What is stored: documents, kinds and dialects."""
