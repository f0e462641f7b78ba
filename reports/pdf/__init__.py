"""A report as a PDF, with charts drawn as vectors."""
