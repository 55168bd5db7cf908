"""What happens to a lesson once it is stored: use, recurrence, the ladder, guards and receipts."""
