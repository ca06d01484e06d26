"""The current release's tables in PostgreSQL. Only `connection` may be imported without the postgres extra."""
