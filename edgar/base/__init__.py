"""What every layer needs: folders, settings, projects, text and redaction."""
