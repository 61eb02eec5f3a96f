"""Pictures of the machines."""
