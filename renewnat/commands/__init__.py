"""The commands that look at a folder's studies and work/, and run no job."""
