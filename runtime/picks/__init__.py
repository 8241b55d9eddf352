"""What becomes of a caller's pick: it is stored, posted to the shop's webhook, and listed."""
