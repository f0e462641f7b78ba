"""The account of a risk model that the CMS Measures Management System asks for."""
