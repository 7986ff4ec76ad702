"""From a corpus's files to cleaned, segmented text."""
