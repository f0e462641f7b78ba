"""Importing a folder or zip of record files into the plain layout."""
