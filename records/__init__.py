"""Reading users' files, code lists, and routine records to a patient table."""
