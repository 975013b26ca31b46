"""Opening, migrating and cleaning up a project's model versions."""
