"""What coding agents keep in the home folder: their transcripts, and Claude Code's memory."""
