"""The REST and FHIR interfaces. Views are thin and call the services that pages call."""
