"""Page furniture shared by every app: navigation, form rendering and components."""
