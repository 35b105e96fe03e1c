"""The graders' and coordinators' pages."""
