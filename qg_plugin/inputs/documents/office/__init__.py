"""Word, PowerPoint, OpenDocument and RTF files, and what their readers share."""
