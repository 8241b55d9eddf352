"""A call around its search: the phases, the offer, the keypad, and acts as evidence."""
