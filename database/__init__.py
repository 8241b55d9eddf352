"""The catalogue: read a table, describe its columns, query it."""
