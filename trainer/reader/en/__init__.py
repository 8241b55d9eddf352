"""The English that the reader is trained on, all of it written by a language model."""
