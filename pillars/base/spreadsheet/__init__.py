"""The one reader for users' tables: CSV, TSV and XLSX as spreadsheets really save them."""
