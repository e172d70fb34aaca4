"""Where records lie in the workspace, and how they are read and written."""
