"""Long runs against real servers, outside CI: faults, memory and scaling."""
