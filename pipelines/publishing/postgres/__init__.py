"""The current release's tables in PostgreSQL. `connection` and `copying` import psycopg only when they are used."""
