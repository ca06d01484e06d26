"""What everything stands on: errors, settings, the home, releases, DuckDB, the catalog, users' tables, citations."""
