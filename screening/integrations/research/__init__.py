"""The de-identified export of graded photographs."""
