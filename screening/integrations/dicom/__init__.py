"""The DICOM receiver and its worklist."""
