"""Results as FHIR R4, and their delivery to a record system."""
