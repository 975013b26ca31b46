"""Opening, migrating and tidying a project's model versions."""
