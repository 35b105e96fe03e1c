"""Cameras in and record systems out: the watched folder, DICOM, FHIR and the research export."""
