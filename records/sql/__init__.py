"""The SQL that takes records to a cohort. No text of the user's is ever written into it.

It keeps to what DuckDB and Spark agree on: differences are taken in days, never in months or
years, and nothing is divided.
"""
