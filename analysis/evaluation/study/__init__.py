"""Jelinek's study, repeated on any labelled folders of photographs or vessel tracings."""
