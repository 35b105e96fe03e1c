"""What graders and coordinators type, checked."""
