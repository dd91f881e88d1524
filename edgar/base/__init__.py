"""What every layer needs: folders, settings, errors, the log, projects, files and text."""
